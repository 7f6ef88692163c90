//! The driver's own kernels, which go through the same compiler as any other.

use opencl_sys as cl;
use scoria_interface::{Capabilities, Goal, Input, Kernel, Options, Parameter, Request};
use scoria_vulkan::Region;

use super::grid::NdRange;
use super::pipelines::Choice;
use super::{Shader, put};
use crate::base::error::{OrFail, Result};
use crate::engine::Engine;
use crate::engine::work::Encoder;

pub fn compile(source: &str, capabilities: Capabilities) -> Result<Vec<Kernel>> {
    let input = Input::Source { text: source.into(), headers: Vec::new() };
    let response =
        scoria_client::compile(&Request { input, goal: Goal::Executable, options: Options::default(), capabilities });
    let executable = response.result.ok().and_then(|output| output.executable);
    if executable.is_none() {
        log::info!("{}", response.log);
    }
    Ok(executable.or_fail(cl::CL_OUT_OF_RESOURCES, "the driver's own kernels did not build")?.kernels)
}

pub fn load(engine: &'static Engine, kernels: Vec<Kernel>) -> Vec<Shader> {
    kernels.into_iter().map(|kernel| Shader::new(engine, kernel.code, &kernel.arguments)).collect()
}

pub fn build(engine: &'static Engine, source: &str, capabilities: Capabilities) -> Result<Vec<Shader>> {
    Ok(load(engine, compile(source, capabilities)?))
}

/// Runs a kernel whose arguments are all numbers or addresses, on a range that its group size divides. It reads one
/// region and writes the other.
pub fn launch(
    encoder: &mut Encoder,
    shader: &Shader,
    range: NdRange,
    values: &[u64],
    [from, to]: [Region; 2],
) -> Result<()> {
    let choice = Choice::own(shader.pipeline(range.group, 0)?);
    encoder.commands.prepare_plain_dispatches(&[from.access(false), to.access(true)], to.is_pinned, false);
    range.parts(false).try_for_each(|part| {
        shader.dispatch(encoder, &choice, &range, part, &|parameter, field| {
            if let Parameter::Argument(index) = parameter {
                put(field, values[index as usize]);
            }
        })
    })
}
