//! One compilation of a kernel, on its device: the general code, or a variant.

use opencl_sys as cl;
use scoria_interface::{
    ArgumentKind, Executable, Facts, Goal, ImageAccess, Kernel, Parameter, PrintfArgument, Segment, Usage,
};
use scoria_vulkan::Summand;

use super::module::Module;
use super::segment::Loaded;
use crate::base::error::{Error, Result};
use crate::base::{process, trace};
use crate::shader::Shader;
use crate::shader::pipelines::Effort;

pub struct Compiled {
    pub shader: Shader,
    pub tables: Loaded,
    /// What the kernel does to the memory behind each argument.
    pub usages: Vec<Usage>,
    /// By argument, what it does nothing to but add.
    pub sums: Vec<Option<Summand>>,
    pub prints: bool,
    pub printf_calls: Vec<Vec<PrintfArgument>>,
    /// The contents of the tables, if the kernel prints, since some of its formats may be there.
    pub printed_tables: Segment,
}

impl Compiled {
    pub const FAILURE: Error = Error::new(cl::CL_OUT_OF_RESOURCES, "the kernel did not compile; see the build log");

    /// Gives none if it cannot be had with this effort.
    pub fn obtain(module: &Module, index: usize, facts: Option<&Facts>, effort: Effort) -> Result<Option<Self>> {
        let name = &module.functions[index].signature.name;
        let goal = Goal::Kernel { name: name.clone(), facts: facts.cloned().map(Box::new) };
        let span = if facts.is_some() { "compile variant" } else { "compile kernel" };
        let response = match effort {
            Effort::Recall => module.source.recall(&goal),
            Effort::Compile => Some(trace::span(span, || module.source.compile(&goal))),
        };
        let Some(response) = response else { return Ok(None) };
        let Some(executable) = response.result.ok().and_then(|output| output.executable) else {
            log::info!("{span} {name}: {}", response.log);
            if facts.is_none() {
                module.set_late_log(response.log);
            }
            return Err(Self::FAILURE);
        };
        process::unless_exiting(|| Self::load(module, executable)).map(Some)
    }

    /// The executable has one kernel.
    pub fn load(module: &Module, mut executable: Executable) -> Result<Self> {
        let Kernel { code, arguments, .. } = executable.kernels.pop().ok_or(Self::FAILURE)?;
        let tables = Loaded::allocate(&module.pool, &executable.tables)?;
        tables.fill(module.engine, &executable.tables, &module.variables, &module.constants)?;
        let usage = |(index, kind)| match kind {
            ArgumentKind::Pipe { .. } => Usage { reads: true, writes: true },
            ArgumentKind::Image { access, .. } => Usage { reads: true, writes: access != ImageAccess::Read },
            _ => code.effects.arguments.get::<usize>(index).copied().unwrap_or_default(),
        };
        let usages = arguments.iter().map(|argument| argument.kind).enumerate().map(usage).collect();
        let summand = |index| match code.effects.sums.iter().find(|sum| sum.argument == index)?.bits {
            32 => Some(Summand::Word),
            _ => Some(Summand::DoubleWord),
        };
        let sums = (0..arguments.len() as u32).map(summand).collect();
        let prints = code.uses(Parameter::PrintfBuffer);
        let printed_tables = if prints { executable.tables } else { Segment::default() };
        let shader = Shader::new(module.engine, code, &arguments);
        Ok(Self { shader, tables, usages, sums, prints, printf_calls: executable.printf_calls, printed_tables })
    }

    /// The arena to specialise for when `used` bytes are needed. Sizes that depend on arguments are rounded up by
    /// at most an eighth, so that they do not each need a pipeline.
    pub fn arena(&self, used: u32, limit: u32) -> u32 {
        if used == self.shader.code.local_bytes {
            return used;
        }
        used.next_multiple_of((used.next_power_of_two() / 16).max(128)).min(limit)
    }
}
