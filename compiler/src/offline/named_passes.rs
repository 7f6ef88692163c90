//! `--passes`: runs some passes by themselves.

use scoria_interface::{ArgumentKind, Binding, Input, Member, Parameter, Reach, Request};

use super::{Arguments, listing};
use crate::address::DATA_LAYOUT;
use crate::analysis::elements;
use crate::error::{Error, Result};
use crate::intrinsic::{Intrinsic, read_parameter};
use crate::llvm::{Builder, Function, Kind, Module, Type, keep_value_names};
use crate::passes::link::flush_denormals;
use crate::pipeline::{self, PASSES};
use crate::program::{Entry, Program};
use crate::{compile, describe};

/// The one pass that runs outside the pipeline, as each source is read.
const FLUSH_DENORMALS: &str = "flush_denormals";

pub fn names() -> Vec<&'static str> {
    [FLUSH_DENORMALS].into_iter().chain(PASSES.iter().map(|&(name, _)| name)).collect()
}

/// Gives the listing of the program afterwards.
pub fn run(request: &Request, arguments: &Arguments) -> Result<String> {
    let (first, is_ir) = (arguments.passes[0].as_str(), arguments.input_ends_in("ll"));
    let module = if is_ir { read_ir(request)? } else { read_source(request)? };
    let device = flush_denormals::device_for(module, &request.capabilities);
    let mut program = Program::new(module, &device, &request.goal);
    if !arguments.arrays.is_empty() {
        program.only = None;
    }
    if !is_ir {
        let position = PASSES.iter().position(|&(name, _)| name == first);
        let position = position.ok_or(Error::program(format!("a source has been through {first}: give it IR")))?;
        pipeline::run(&mut program, &PASSES[..position], &arguments.inspection)?;
    } else if !arguments.passes.iter().any(|name| name == "wrap_kernels") {
        adopt_kernels(&mut program)?;
    }

    let chain = chain_of(&program, &arguments.arrays)?;
    program.chain = &chain;

    let run_pass = |program: &mut Program, wanted: &str| match PASSES.iter().find(|&&(name, _)| name == wanted) {
        Some(&pass) => pipeline::run(program, &[pass], &arguments.inspection),
        None => {
            flush_denormals::run(module, &request.options, &request.capabilities);
            Ok(())
        }
    };
    let (last, others) = arguments.passes.split_last().expect("a pass was named");
    for name in others {
        run_pass(&mut program, name)?;
    }
    // With names, what the last pass leaves alone reads the same before and after it.
    keep_value_names();
    name_values(module, "v", "b");
    if !arguments.stop_short {
        run_pass(&mut program, last)?;
        name_values(module, "new", "block");
    }
    listing::of(&program)
}

/// Takes the kernels as a chain in which every integer argument that a stride depends on is 1.
fn chain_of(program: &Program, arrays: &[String]) -> Result<Vec<Member>> {
    let member = |(entry, arrays): (&Entry, &String)| {
        let pattern = elements::find(program.module, entry.function, &entry.kernel)?.pattern;
        let binding = |text: &str| {
            let (argument, array) = text.split_once('=')?;
            let (argument, array): (u32, _) = (argument.parse().ok()?, array.parse().ok()?);
            let Reach::Element { stride, .. } = pattern.reaches.get(argument as usize)? else { return None };
            Some(Binding { argument, array, stride: stride.value(|_| 1)? as u32 })
        };
        let bindings = arrays.split(',').map(binding).collect::<Option<_>>()?;
        Some(Member { program: 0, kernel: entry.kernel.name.clone(), pattern, bindings })
    };
    let chain = program.entries.iter().zip(arrays).map(member).collect::<Option<_>>();
    chain.ok_or(Error::program("--arrays must name arguments that are accessed by element"))
}

fn read_source(request: &Request) -> Result<Module> {
    let mut response = compile::blank_response();
    let module = compile::read(request, &mut response);
    eprint!("{}", response.log);
    module.map_err(|error| if error.message.is_empty() { Error::program("the build failed") } else { error })
}

fn read_ir(request: &Request) -> Result<Module> {
    let Input::Source { text, .. } = &request.input else { unreachable!("IR is given as text") };
    // On the first line, so that errors give the right numbers. A layout in the text takes its place.
    let text = format!("target datalayout = \"{DATA_LAYOUT}\" {}", String::from_utf8_lossy(text));
    let module = Module::from_text(&text).map_err(Error::program)?;
    module.verify().map_err(Error::program)?;
    Ok(module)
}

/// Makes each kernel its own entry, as if it had been wrapped and inlined, and changes nothing else about its code.
fn adopt_kernels(program: &mut Program) -> Result<()> {
    for function in program.module.functions() {
        if let Some(intrinsic) = Intrinsic::of(function) {
            intrinsic.describe(function);
        } else if function.is_defined() && function.is_kernel() {
            let kernel = describe::kernel(program.module, function)?;
            for (index, argument) in kernel.arguments.iter().enumerate().rev() {
                read_argument(function, argument.kind, index as u32)?;
            }
            function.0.set_name(&format!("entry.{}", kernel.name));
            function.use_c_convention();
            program.entries.push(Entry::new(function, kernel));
        }
    }
    Ok(())
}

/// Replaces a function's parameter with a read of the launch's, under the same name.
fn read_argument(function: Function, kind: ArgumentKind, index: u32) -> Result<()> {
    let parameter = function.parameters()[index as usize];
    let (build, ty) = (Builder::before(function.entry().start()), parameter.ty());
    let read = |ty| read_parameter(&build, Parameter::Argument(index), 0, ty);
    let value = match (kind, ty.kind()) {
        (ArgumentKind::Buffer(_) | ArgumentKind::Local { .. }, _) => read(ty),
        (ArgumentKind::Value { .. }, Kind::Int(bits @ (32 | 64)) | Kind::Float(bits @ (32 | 64))) => {
            build.bitcast(read(Type::int(bits)), ty)
        }
        _ => return Err(Error::program(format!("argument {index} of '{}' needs wrap_kernels", function.name()))),
    };
    let name = parameter.name().to_owned();
    parameter.replace_uses(value);
    parameter.set_name(&format!("unused{index}"));
    value.set_name(&name);
    Ok(())
}

/// Numbers the instructions and blocks that have no name, after these prefixes.
fn name_values(module: Module, instruction_prefix: &str, block_prefix: &str) {
    for function in module.definitions() {
        let results = function.instructions().into_iter().filter(|it| it.ty().kind() != Kind::Void);
        let values: Vec<_> = function.parameters().into_iter().chain(results).collect();
        let labels = function.blocks().into_iter().map(|block| block.label()).collect();
        for (prefix, list) in [(instruction_prefix, values), (block_prefix, labels)] {
            for (value, number) in list.into_iter().filter(|value| value.name().is_empty()).zip(1..) {
                value.set_name(&format!("{prefix}{number}"));
            }
        }
    }
}
