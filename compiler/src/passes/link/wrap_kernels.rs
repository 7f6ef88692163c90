//! Gives each kernel an entry function that reads its arguments from the launch's parameters and calls it.
//!
//! Needs: kernels with clang's metadata about their arguments.
//! Leaves: no opaque types; only entries visible outside the module.

use scoria_interface::{ArgumentKind, Capabilities, Kernel, Parameter};

use crate::describe;
use crate::error::{Error, Result};
use crate::intrinsic::read_parameter;
use crate::llvm::{Builder, Function, Global, Kind, Module, Opcode, Space, Type, Value};
use crate::program::{Entry, Program};

/// A larger struct is not copied into registers: the kernel reads it where the driver put it.
const MAX_COPIED_STRUCT_BYTES: u32 = 96;

pub fn run(program: &mut Program) -> Result<()> {
    let module = program.module;
    let kernels = module.definitions().into_iter().filter(|function| function.is_kernel());
    let mut kernels = kernels.map(|function| describe::kernel(module, function)).collect::<Result<Vec<_>>>()?;
    for kernel in &kernels {
        check_sub_group_size(kernel, program.device)?;
    }
    let constructors = take_constructors(module);
    module.erase_opaque_types();

    let mut initialisers = Vec::new();
    for &function in constructors.iter().filter(|function| function.is_defined()) {
        initialisers.push(describe::kernel(module, function)?);
    }
    kernels.retain(|kernel| !initialisers.iter().any(|initialiser| initialiser.name == kernel.name));
    if let Some(name) = program.only {
        kernels.append(&mut initialisers);
        kernels.retain(|kernel| kernel.name == name);
        if kernels.is_empty() {
            return Err(Error::program(format!("the program has no kernel '{name}'")));
        }
    }

    for function in module.definitions() {
        function.0.make_internal();
    }
    for (group, is_initialiser) in [(kernels, false), (initialisers, true)] {
        for kernel in group {
            let entry = wrap(program, kernel, is_initialiser);
            program.entries.push(entry);
        }
    }
    Ok(())
}

fn check_sub_group_size(kernel: &Kernel, device: &Capabilities) -> Result<()> {
    let offered = device.sub_group_sizes();
    let Some(size) = kernel.code.required_sub_group_size.filter(|size| !offered.contains(size)) else { return Ok(()) };
    let (name, offered) = (&kernel.name, Vec::from_iter(offered.iter().map(u32::to_string)).join(" or "));
    Err(Error::program(format!("kernel '{name}' requires sub-groups of {size}, but the device's are of {offered}")))
}

/// Removes C++'s list of constructors, and gives them in order. Destructors never run.
fn take_constructors(module: Module) -> Vec<Function> {
    let mut constructors = Vec::new();
    for list in module.globals().into_iter().filter(|global| global.0.name().starts_with("llvm.")) {
        if let ("llvm.global_ctors", Some(rows)) = (list.0.name(), list.initialiser()) {
            constructors.extend(rows.operands().map(|row| (row.member(0).as_int(), row.member(1))));
        }
        list.erase();
    }
    constructors.sort_by_key(|&(priority, _)| priority);
    constructors.into_iter().filter_map(|(_, function)| function.as_function()).collect()
}

fn wrap(program: &Program, kernel: Kernel, is_initialiser: bool) -> Entry {
    let body = program.module.function(&kernel.name).expect("the kernel that was described");
    let function = program.module.declare(&format!("entry.{}", kernel.name), Type::void().function(&[]));
    function.add_attributes(Entry::ATTRIBUTES);
    let mut reader = Reader { program, body, build: Builder::at_end(function.append_block()), in_place: Vec::new() };
    let arguments: Vec<_> = kernel.arguments.iter().zip(0..).map(|(it, index)| reader.read(it.kind, index)).collect();
    reader.build.call(body, &arguments);
    reader.build.return_void();
    Entry { is_initialiser, in_place: reader.in_place, ..Entry::new(function, kernel) }
}

struct Reader<'a> {
    program: &'a Program<'a>,
    body: Function,
    build: Builder,
    in_place: Vec<(Global, u32)>,
}

impl Reader<'_> {
    fn read(&mut self, kind: ArgumentKind, index: u32) -> Value {
        let ty = self.body.parameters()[index as usize].ty();
        let build = &self.build;
        let read = |ty| read_parameter(build, Parameter::Argument(index), 0, ty);
        let aligned = |pointer: Value, alignment: u32| {
            pointer.add_call_attribute(Function::RESULT, "align", alignment.into());
            pointer
        };
        match kind {
            ArgumentKind::Buffer(_) => read(ty),
            ArgumentKind::Local { alignment } => aligned(read(ty), alignment),
            ArgumentKind::Image { .. } => Value::u64(index.into()),
            ArgumentKind::Sampler => build.resize(read(Type::int(32)), 64),
            ArgumentKind::Pipe { .. } => build.pointer_bits(aligned(read(Type::pointer(Space::Global)), 16)),
            ArgumentKind::Value { size: size @ ..=8, .. } if matches!(ty.kind(), Kind::Int(_) | Kind::Float(_)) => {
                let bits = build.resize(read(Type::int(8 * size.max(4))), ty.bits());
                build.cast(Opcode::LLVMBitCast, bits, ty)
            }
            ArgumentKind::Value { size, .. } => self.read_aggregate(ty, size, index),
        }
    }

    fn read_aggregate(&mut self, ty: Type, size: u32, index: u32) -> Value {
        let (build, module) = (&self.build, self.program.module);
        let by_value = self.body.by_value_type(index);
        let alignment = self.body.parameter_alignment(index).unwrap_or(module.alignment_of(by_value.unwrap_or(ty)));
        let storage = Type::int(32).array(size.div_ceil(4).into());
        let copy = build.alloca(storage).aligned(alignment.max(4));
        if by_value.is_some() && size > MAX_COPIED_STRUCT_BYTES {
            // LLVM drops the copy if the kernel never writes to it.
            let source = module.add_global("argument", storage, Space::Constant);
            source.make_constant();
            build.copy_memory(copy, source.0.aligned(128), 4 * u64::from(size.div_ceil(4)), alignment.min(128));
            self.in_place.push((source, index));
        } else {
            for offset in (0..size).step_by(4) {
                let word = read_parameter(build, Parameter::Argument(index), offset, Type::int(32));
                build.store(word, build.offset(copy, Value::u32(offset)));
            }
        }
        if by_value.is_some() { copy } else { build.load(ty, copy) }
    }
}
