//! Fused code: a variant with a work-item for each element of a chain.

use std::sync::Arc;

use opencl_sys as cl;
use scoria_interface::{ArgumentFacts, Bitcode, Facts, Failure, Goal, Input, Member, Options, Request};

use super::run::{Step, Use};
use crate::base::error::{Result, ensure};
use crate::base::{process, trace};
use crate::device::Description;
use crate::launch::compiled::Compiled;
use crate::launch::module::Module;
use crate::launch::verify::{Said, Schedule};
use crate::launch::{facts, usual_group};
use crate::shader::pipelines::{Choice, Effort};

/// What fused code assumes of the number of elements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    group: u32,
    most_lanes: u32,
    /// Whether the number is a multiple of any number of lanes.
    is_round: bool,
}

impl Shape {
    pub fn of(device: &Description, elements: u64) -> Self {
        let most_lanes = if super::is_eager() { Facts::ALL_LANES } else { facts::most_lanes(device, elements) };
        let is_round = elements.is_multiple_of(Facts::ALL_LANES.into());
        Self { group: usual_group(device, elements), most_lanes, is_round }
    }

    /// Whether so many elements make one dispatch.
    pub fn fits(device: &Description, elements: u64) -> bool {
        elements <= u64::from(usual_group(device, elements)) * u64::from(device.adapter.limits.group_count[0])
    }
}

pub struct Fused {
    /// The names of its members' kernels.
    pub name: String,
    pub compiled: Compiled,
    pub choice: Choice,
    pub group: u32,
    /// For each of its arguments before the arrays: a member, and that one's argument.
    pub arguments: Vec<(usize, u32)>,
    pub schedule: Schedule,
    pub said: Said,
}

impl Fused {
    /// `None` if a program has gone, or the compiler will not fuse them.
    pub fn compile(steps: &[Step], shape: Shape) -> Result<Option<Self>> {
        let Some(modules) = steps.iter().map(|step| step.module.upgrade()).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let (mut programs, mut members, mut arguments) = (Vec::<&Arc<Module>>::new(), Vec::new(), Vec::new());
        for (step, module) in steps.iter().zip(&modules) {
            let program = programs.iter().position(|known| Arc::ptr_eq(known, module)).unwrap_or(programs.len());
            if program == programs.len() {
                programs.push(module);
            }
            let function = &module.functions[step.function];
            arguments.extend((0..function.signature.arguments.len() as u32).map(|index| (members.len(), index)));
            members.push(Member {
                program,
                kernel: function.signature.name.clone(),
                pattern: module.code(step.function)?.element_wise.clone().expect("a member is element-wise"),
                bindings: step.uses.iter().filter_map(Use::binding).collect(),
            });
        }
        let name = Vec::from_iter(members.iter().map(|member| member.kernel.as_str())).join("+");
        let request = Request {
            input: Input::Bitcode(programs.iter().map(|module| Bitcode::clone(&module.source.bitcode)).collect()),
            goal: Goal::Fused { members, facts: Box::new(facts_of(steps, shape, arguments.len())) },
            options: Options::default(),
            capabilities: modules[0].source.capabilities.clone(),
        };
        let response = trace::span("compile chain", || scoria_client::compile(&request));
        let failure = response.result.as_ref().err().copied();
        let Some(executable) = response.result.ok().and_then(|output| output.executable) else {
            log::info!("the chain {name} did not build: {}", response.log);
            ensure(failure == Some(Failure::Program), cl::CL_OUT_OF_RESOURCES, "a chain did not build")?;
            return Ok(None);
        };
        let compiled = process::unless_exiting(|| Compiled::load(&modules[0], executable))?;
        let (shader, group) = (&compiled.shader, shape.group);
        let constants = shader.code.specialisation([group, 1, 1], 0);
        let pipeline = process::unless_exiting(|| shader.obtain(constants, Effort::Compile))?;
        let Some(pipeline) = pipeline.filter(|_| shader.code.overflow.bytes == 0) else { return Ok(None) };
        log::info!("the chain {name} is fused, with {} lanes", shader.code.coarsening.lanes);
        let (schedule, said) = Default::default();
        Ok(Some(Self { name, compiled, choice: Choice::own(pipeline), group, arguments, schedule, said }))
    }
}

fn facts_of(steps: &[Step], shape: Shape, first_array: usize) -> Facts {
    // No area of a run clashes with another.
    let distinct = ArgumentFacts { distinct: true, ..ArgumentFacts::default() };
    let mut arguments = vec![distinct; first_array];
    for &Use { array, zeros, .. } in steps.iter().flat_map(|step| &step.uses) {
        let index = first_array + array as usize;
        arguments.resize(arguments.len().max(index + 1), distinct);
        arguments[index].zeros = zeros;
    }
    Facts {
        group_size: [shape.group, 1, 1],
        width_zeros: if shape.is_round { Facts::ALL_LANES.ilog2() as u8 } else { 0 },
        ragged: true,
        arguments: arguments.into(),
        most_lanes: shape.most_lanes,
        ..Facts::default()
    }
}
