//! Links compiled objects, which may have come out in different dialects though all had the same options.
//!
//! `int f(int *)` takes a private pointer in an object that is valid OpenCL C 1.2, and a generic one in an object that
//! fell back to 3.0. So an object of the first kind that shares such pointers carries a twin, compiled with generic
//! ones, and the twins are linked wherever an object of the second kind takes part.

use rustc_hash::FxHashMap;
use scoria_library::base_name;

use crate::error::{Error, Result};
use crate::library::is_unresolved;
use crate::llvm::{Function, Kind, Module, Space, Type, Value};

/// Marks a module that has generic pointers without having asked for them.
pub const GENERIC_MARK: &str = "scoria.generic";
/// Holds the twin's bitcode.
const TWIN: &str = "scoria.twin";

/// Whether a private pointer can pass between this object and another.
pub fn shares_private_pointers(module: Module) -> bool {
    let is_shared = |function: Function| {
        if function.is_defined() {
            !function.0.is_internal() && !function.is_kernel() && !function.name().starts_with("__clang_ocl_kern")
        } else {
            is_unresolved(function) && !scoria_library::defines(function.name())
        }
    };
    let has_private_pointer = |function: &Function| {
        let mut types = function.parameters().into_iter().map(Value::ty).chain([function.result_type()]);
        types.any(|ty| ty.space() == Some(Space::Private))
    };
    module.functions().into_iter().filter(has_private_pointer).any(is_shared)
}

pub fn attach_twin(module: Module, twin: Module) {
    module.attach(TWIN, &twin.bitcode());
}

/// `is_library` says that the result may be linked again. `prepare` sees each object while it is still apart.
pub fn link(objects: &[impl AsRef<[u8]>], is_library: bool, prepare: impl Fn(Module)) -> Result<Module> {
    let read = |bitcode: &[u8]| {
        let module = Module::from_bitcode(bitcode).map_err(Error::malformed)?;
        prepare(module);
        Ok(module)
    };
    let modules = objects.iter().map(|object| read(object.as_ref())).collect::<Result<Vec<_>>>()?;
    let twins: Vec<_> = modules.iter().map(|module| module.detach(TWIN)).collect();
    if twins.iter().all(Option::is_none) {
        return join(modules);
    }
    let generic = || {
        let bitcodes = twins.iter().zip(objects).map(|(twin, object)| twin.as_deref().unwrap_or(object.as_ref()));
        join(bitcodes.map(read).collect::<Result<_>>()?)
    };
    if modules.iter().any(|module| module.has_mark(GENERIC_MARK)) {
        return generic();
    }
    let module = join(modules)?;
    if is_library && let Ok(twin) = generic() {
        attach_twin(module, twin);
    }
    Ok(module)
}

fn join(modules: Vec<Module>) -> Result<Module> {
    if modules.iter().any(|module| module.has_mark(GENERIC_MARK)) {
        check_structs_agree(&modules)?;
    }
    let (&first, others) = modules.split_first().ok_or(Error::malformed("nothing to link"))?;
    for &other in others {
        first.link(std::iter::once(other)).map_err(Error::program)?;
    }
    Ok(first)
}

/// An object with no twin may have private pointers in a struct where another has generic ones. Signatures hide that.
fn check_structs_agree(modules: &[Module]) -> Result<()> {
    let mut seen = FxHashMap::default();
    for function in modules.iter().flat_map(|module| module.functions()).filter(|it| !it.0.is_internal()) {
        let parameters = 0..function.parameters().len() as u32;
        let structs = parameters.filter_map(|it| function.by_value_type(it).or(function.type_attribute(it, "sret")));
        let has_generic = Vec::from_iter(structs.map(holds_generic_pointer));
        if *seen.entry(function.name()).or_insert_with(|| has_generic.clone()) != has_generic {
            let name = base_name(function.name());
            return Err(Error::program(format!(
                "'{name}' is declared with conflicting types: a struct has generic pointers in only one object"
            )));
        }
    }
    Ok(())
}

fn holds_generic_pointer(ty: Type) -> bool {
    match ty.kind() {
        Kind::Array(element, _) => holds_generic_pointer(element),
        Kind::Struct => ty.members().into_iter().any(holds_generic_pointer),
        _ => ty.space() == Some(Space::Generic),
    }
}
