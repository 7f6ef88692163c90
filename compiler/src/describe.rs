//! Reads what the host API reports about a kernel from clang's metadata.

use scoria_interface::{AddressSpace, Argument, ArgumentKind, Code, Demands, ImageAccess, ImageShape, Kernel};

use crate::error::{Error, Result};
use crate::llvm::{Function, Kind, Module, Space, Value};

/// The kernel's description, with no code yet.
pub fn kernel(module: Module, function: Function) -> Result<Kernel> {
    let texts = |kind| function.metadata(kind).into_iter().map(Value::text).collect::<Vec<_>>();
    let columns = ["name", "type", "base_type", "type_qual", "access_qual"].map(|kind| format!("kernel_arg_{kind}"));
    let columns = columns.each_ref().map(|kind| texts(kind));
    let argument = |index: u32| {
        let [name, type_name, base_type, qualifiers, access] =
            columns.each_ref().map(|column| column.get(index as usize).map_or("", String::as_str));
        let has = |word| qualifiers.split(' ').any(|qualifier| qualifier == word);
        let kind = if has("pipe") {
            ArgumentKind::Pipe { writes: access == "write_only" }
        } else {
            opaque_kind(base_type, access).map_or_else(|| plain_kind(module, function, index), Ok)?
        };
        Ok(Argument {
            kind,
            name: name.into(),
            type_name: type_name.into(),
            is_const: has("const"),
            is_restrict: has("restrict"),
            is_volatile: has("volatile"),
        })
    };
    Ok(Kernel {
        name: function.name().into(),
        arguments: (0..function.parameters().len() as u32).map(argument).collect::<Result<_>>()?,
        attributes: attributes(function),
        required_group_size: group_size(function),
        uniform_groups: function.text_attribute("uniform-work-group-size").is_some_and(|value| value != b"false"),
        demands: Demands::default(),
        code: Code { required_sub_group_size: sub_group_size(function), ..Code::default() },
    })
}

fn opaque_kind(base_type: &str, access: &str) -> Option<ArgumentKind> {
    let shape = match base_type {
        "sampler_t" => return Some(ArgumentKind::Sampler),
        "image1d_t" => ImageShape::D1,
        "image1d_buffer_t" => ImageShape::D1Buffer,
        "image1d_array_t" => ImageShape::D1Array,
        "image2d_t" | "image2d_depth_t" => ImageShape::D2,
        "image2d_array_t" | "image2d_array_depth_t" => ImageShape::D2Array,
        "image3d_t" => ImageShape::D3,
        _ => return None,
    };
    let access = match access {
        "write_only" => ImageAccess::Write,
        "read_write" => ImageAccess::ReadWrite,
        _ => ImageAccess::Read,
    };
    Some(ArgumentKind::Image { shape, access })
}

fn plain_kind(module: Module, function: Function, index: u32) -> Result<ArgumentKind> {
    let ty = function.by_value_type(index).unwrap_or(function.parameters()[index as usize].ty());
    Ok(match ty.kind() {
        Kind::Pointer(Space::Global) => ArgumentKind::Buffer(AddressSpace::Global),
        Kind::Pointer(Space::Constant) => ArgumentKind::Buffer(AddressSpace::Constant),
        // Kernels cast local arguments to wider types, and vendors' drivers align them enough for that.
        Kind::Pointer(Space::Local) => {
            ArgumentKind::Local { alignment: function.parameter_alignment(index).unwrap_or(128).max(16) }
        }
        Kind::Pointer(_) | Kind::Other | Kind::Void => {
            return Err(Error::program(format!("argument {index} of kernel '{}' has the type {ty}", function.name())));
        }
        kind => ArgumentKind::Value { size: module.size_of(ty) as u32, integer: matches!(kind, Kind::Int(_)) },
    })
}

fn sizes(function: Function, kind: &str) -> Option<[u32; 3]> {
    let sizes: Option<Vec<_>> = function.metadata(kind).into_iter().map(|size| Some(size.as_int()? as u32)).collect();
    sizes?.try_into().ok()
}

/// The one that a kernel requires.
pub fn group_size(function: Function) -> Option<[u32; 3]> {
    sizes(function, "reqd_work_group_size")
}

/// The kind of metadata that holds the size that a kernel requires.
pub const SUB_GROUP_SIZE: &str = "intel_reqd_sub_group_size";

pub fn sub_group_size(function: Function) -> Option<u32> {
    Some(function.metadata(SUB_GROUP_SIZE).first()?.as_int()? as u32)
}

fn attributes(function: Function) -> String {
    let sized = |kind| sizes(function, kind).map(|[x, y, z]| format!("{kind}({x},{y},{z})"));
    let sub_groups = sub_group_size(function).map(|size| format!("intel_reqd_sub_group_size({size})"));
    let all = [sized("reqd_work_group_size"), sized("work_group_size_hint"), vector_hint(function), sub_groups];
    all.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn vector_hint(function: Function) -> Option<String> {
    let [example, signed] = function.metadata("vec_type_hint").try_into().ok()?;
    let ty = example.ty();
    let element = match (ty.is_float(), ty.bits()) {
        (true, 16) => "half",
        (true, 32) => "float",
        (true, _) => "double",
        (false, 8) => "char",
        (false, 16) => "short",
        (false, 32) => "int",
        (false, _) => "long",
    };
    let sign = if ty.is_float() || !signed.is_zero() { "" } else { "u" };
    let components = if ty.components() > 1 { ty.components().to_string() } else { String::new() };
    Some(format!("vec_type_hint({sign}{element}{components})"))
}
