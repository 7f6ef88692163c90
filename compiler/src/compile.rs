//! Answers one request.

use scoria_interface::{Goal, Input, Output, Request, Response};

use crate::chain;
use crate::error::{Error, Result};
use crate::first_release;
use crate::front_end::{self, Compiled, Source};
use crate::llvm::Module;
use crate::marks::EXACT_DIVIDE_MARK;
use crate::objects;
use crate::outline;
use crate::passes::link::flush_denormals;
use crate::pipeline::{self, Inspection};
use crate::program::Program;

pub fn compile(request: &Request, inspection: &Inspection) -> Response {
    let mut response = blank_response();
    let result = if let Goal::Fused { .. } = request.goal {
        chain::compile(request, inspection).map(|it| Output { bitcode: Default::default(), executable: Some(it) })
    } else {
        read(request, &mut response).and_then(|module| build(module, request, inspection))
    };
    response.result = result.map_err(|error| {
        if !error.message.is_empty() {
            response.log += &format!("error: {}\n", error.message.trim_end());
        }
        error.failure
    });
    response
}

pub fn blank_response() -> Response {
    let result = Ok(Output { bitcode: Default::default(), executable: None });
    Response { log: String::new(), files: Vec::new(), repeatable: true, is_recalled: false, result }
}

/// The program as IR. The response gets the log, and what that depends on.
pub fn read(request: &Request, response: &mut Response) -> Result<Module> {
    let is_object = matches!(request.goal, Goal::Object);
    let module = match &request.input {
        Input::Source { text, headers } => {
            let source = Source { text, headers, options: &request.options, device: &request.capabilities, is_object };
            let Compiled { run, twin } = front_end::run(&source)?;
            (response.log, response.files) = (run.log, run.files);
            response.repeatable = !run.reads_clock;
            let module = run.module.ok_or(Error::program(""))?;
            if let Some(twin) = twin {
                apply_options(twin, request);
                objects::attach_twin(module, twin);
            }
            module
        }
        Input::Spirv { module, constants } => {
            let text = scoria_spirv_reader::translate(module, constants).map_err(Error::program)?;
            Module::from_text(&text)
                .and_then(verified)
                .map_err(|error| Error::program(format!("bad SPIR-V: {error}")))?
        }
        Input::Bitcode(bitcodes) if let (Goal::Kernel { name, .. }, [outlined]) = (&request.goal, &bitcodes[..]) => {
            return Module::reached_from(outlined, name).map_err(Error::malformed);
        }
        Input::Bitcode(bitcodes) => objects::link(bitcodes, is_object, |it| first_release::upgrade(it, request))?,
    };
    apply_options(module, request);
    // Linking would drop such a body, which every caller needs.
    for function in module.definitions() {
        if function.0.is_inline_only() {
            function.0.make_mergeable();
        }
    }
    Ok(module)
}

/// Records in the module the options that clang does not.
fn apply_options(module: Module, request: &Request) {
    if !matches!(request.input, Input::Bitcode(_)) {
        flush_denormals::run(module, &request.options, &request.capabilities);
    }
    if request.options.has("-cl-fp32-correctly-rounded-divide-sqrt") {
        module.set_mark(EXACT_DIVIDE_MARK);
    }
}

fn verified(module: Module) -> std::result::Result<Module, String> {
    module.verify().map(|()| module)
}

fn build(module: Module, request: &Request, inspection: &Inspection) -> Result<Output> {
    let bitcode = match request.goal {
        Goal::Object => return Ok(Output { bitcode: module.bitcode().into(), executable: None }),
        Goal::Outline => module.bitcode(),
        Goal::Kernel { .. } | Goal::Executable | Goal::Fused { .. } => Vec::new(),
    };
    inspection.after("front_end", module)?;
    let device = flush_denormals::device_for(module, &request.capabilities);
    let mut program = Program::new(module, &device, &request.goal);
    if matches!(request.goal, Goal::Outline) {
        outline::make(&mut program, inspection)?;
    } else {
        pipeline::run(&mut program, pipeline::PASSES, inspection)?;
    }
    if program.only.is_some() {
        // The driver has these from the outline.
        (program.output.variables, program.output.constants) = Default::default();
    }
    Ok(Output { bitcode: bitcode.into(), executable: Some(program.output) })
}
