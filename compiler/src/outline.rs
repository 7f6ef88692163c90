//! What a build must know of a program before any of its kernels is compiled.
//!
//! A build has to report the program's errors, and a few show only when a kernel is compiled. So a kernel with anything
//! unusual in it is marked, and the driver compiles that one at once.

use rustc_hash::FxHashMap;
use scoria_interface::{Capabilities, Demands, Kernel};

use crate::analysis::sizes::Sizes;
use crate::emit::MAX_PRIVATE_BYTES;
use crate::error::Result;
use crate::library::is_unresolved;
use crate::llvm::{Function, Kind, Module, Opcode, Space, Value};
use crate::passes::link::link_library;
use crate::pipeline::{self, Inspection};
use crate::program::Program;

/// Those of LLVM's that clang makes of ordinary code, all of which can be lowered.
const USUAL_INTRINSICS: [&str; 10] =
    ["assume", "dbg", "expect", "experimental", "fabs", "fmuladd", "lifetime", "memcpy", "memmove", "memset"];
/// A kernel that would inline to more may be past a limit of size.
const USUAL_INSTRUCTIONS: u64 = 20_000_000;
/// More than the constructs that a loop, and the branches up to the next one within it, are reduced to.
const NESTING_OF_A_LOOP: usize = 4;

pub fn make(program: &mut Program, inspection: &Inspection) -> Result<()> {
    let chooses_images = program.module.instructions().into_iter().any(chooses_opaque_value);
    pipeline::run(program, pipeline::OUTLINE_PASSES, inspection)?;
    let mut survey = Survey::new(program.module, program.device);
    let mut sizes = Sizes::default();
    for entry in std::mem::take(&mut program.entries) {
        let Needs { local_bytes, private_bytes, loop_depth, is_unusual } = survey.needs_of(entry.function);
        let may_be_refused = is_unusual
            || chooses_images
            || private_bytes > MAX_PRIVATE_BYTES / 2
            || (loop_depth + 1) * NESTING_OF_A_LOOP > program.device.limits.nesting
            || !sizes.of(entry.function).is_ok_and(|size| size <= USUAL_INSTRUCTIONS);
        let demands = Demands { most_local_bytes: local_bytes, most_private_bytes: private_bytes, may_be_refused };
        let list = if entry.is_initialiser { &mut program.output.initialisers } else { &mut program.output.kernels };
        list.push(Kernel { demands, ..entry.kernel });
    }
    Ok(())
}

fn chooses_opaque_value(instruction: Value) -> bool {
    matches!(instruction.opcode(), Some(Opcode::LLVMSelect | Opcode::LLVMPHI)) && instruction.ty().kind() == Kind::Other
}

/// Whether it has a type or an atomic for which `emit` may refuse the kernel.
fn may_exceed(device: &Capabilities, instruction: Value) -> bool {
    if device.fp16 && device.fp64 && device.int64_atomics {
        return false;
    }
    let is_atomic = instruction.callee().is_some_and(|callee| callee.name().contains("atom"));
    instruction.operands().chain([instruction]).any(|value| match value.ty().scalar().kind() {
        Kind::Float(16) => !device.fp16,
        Kind::Float(64) if !device.fp64 => true,
        Kind::Float(64) | Kind::Int(64) => is_atomic && !device.int64_atomics,
        _ => false,
    })
}

/// Of a function with all its calls inlined.
#[derive(Clone, Copy, Default)]
struct Needs {
    local_bytes: u64,
    private_bytes: u64,
    loop_depth: usize,
    is_unusual: bool,
}

struct Survey<'a> {
    module: Module,
    device: &'a Capabilities,
    /// What each function needs for the globals that it names.
    for_globals: FxHashMap<Function, Needs>,
    known: FxHashMap<Function, Needs>,
}

impl<'a> Survey<'a> {
    fn new(module: Module, device: &'a Capabilities) -> Self {
        let mut for_globals = FxHashMap::<Function, Needs>::default();
        for global in module.globals() {
            let is_local = global.space() == Space::Local;
            // An argument that is read in place has no initialiser either.
            let is_undefined = global.initialiser().is_none() && !global.0.name().starts_with("argument");
            if !is_local && !is_undefined {
                continue;
            }
            let bytes = module.size_of(global.content_type()).saturating_add(global.0.alignment().into());
            for function in functions_using(global.0) {
                let needs = for_globals.entry(function).or_default();
                needs.local_bytes = needs.local_bytes.saturating_add(if is_local { bytes } else { 0 });
                needs.is_unusual |= is_undefined;
            }
        }
        Self { module, device, for_globals, known: FxHashMap::default() }
    }

    fn needs_of(&mut self, function: Function) -> Needs {
        if let Some(&known) = self.known.get(&function) {
            return known;
        }
        // Only recursion finds this.
        self.known.insert(function, Needs { is_unusual: true, ..Needs::default() });
        let needs = if function.is_defined() {
            self.needs_of_body(function)
        } else {
            Needs { is_unusual: !is_built_in(function), ..Needs::default() }
        };
        self.known.insert(function, needs);
        needs
    }

    fn needs_of_body(&mut self, function: Function) -> Needs {
        let mut needs = self.for_globals.get(&function).copied().unwrap_or_default();
        let (blocks, successors) = function.graph();
        for (block, depth) in blocks.into_iter().zip(loop_depths(&successors)) {
            needs.loop_depth = needs.loop_depth.max(depth);
            for instruction in block.instructions() {
                needs.is_unusual |= may_exceed(self.device, instruction);
                let more = match instruction.callee() {
                    Some(callee) => self.needs_of(callee),
                    None if instruction.is(Opcode::LLVMAlloca) => self.needs_of_variable(instruction),
                    None => continue,
                };
                needs.local_bytes = needs.local_bytes.saturating_add(more.local_bytes);
                needs.private_bytes = needs.private_bytes.saturating_add(more.private_bytes);
                needs.loop_depth = needs.loop_depth.max(depth + more.loop_depth);
                needs.is_unusual |= more.is_unusual;
            }
        }
        needs
    }

    fn needs_of_variable(&self, variable: Value) -> Needs {
        let count = variable.operand(0).as_int().unwrap_or(u64::MAX);
        Needs {
            private_bytes: self.module.size_of(variable.allocated_type()).saturating_mul(count),
            ..Needs::default()
        }
    }
}

fn is_built_in(function: Function) -> bool {
    let name = function.name();
    match name.strip_prefix("llvm.").and_then(|rest| rest.split('.').next()) {
        Some(intrinsic) => USUAL_INTRINSICS.contains(&intrinsic),
        None => !is_unresolved(function) || link_library::is_expanded(name) || scoria_library::defines(name),
    }
}

/// Once each, whether they use the value itself or a constant that is made of it.
fn functions_using(value: Value) -> Vec<Function> {
    let (mut functions, mut waiting) = (Vec::new(), value.users());
    while let Some(user) = waiting.pop() {
        if !user.is_instruction() {
            waiting.extend(user.users().into_iter().filter(|it| it.as_global().is_none()));
        } else if !functions.contains(&user.block().function()) {
            functions.push(user.block().function());
        }
    }
    functions
}

/// For each block, how many jumps back pass over it. Front ends keep a loop's blocks together, so that is its depth.
fn loop_depths(successors: &[Vec<usize>]) -> Vec<usize> {
    let mut last_jump_to = vec![None; successors.len()];
    for (from, targets) in successors.iter().enumerate() {
        for &to in targets.iter().filter(|&&to| to <= from) {
            last_jump_to[to] = Some(from);
        }
    }
    let (mut depth, mut ending) = (0, vec![0; successors.len()]);
    let depth_at = |(block, last): (usize, Option<usize>)| {
        if let Some(last) = last {
            depth += 1;
            ending[last] += 1;
        }
        let here = depth;
        depth -= ending[block];
        here
    };
    last_jump_to.into_iter().enumerate().map(depth_at).collect()
}

#[cfg(test)]
mod tests {
    use super::loop_depths;

    #[test]
    fn a_loop_counts_once_however_many_jumps_continue_it() {
        let successors = [vec![1], vec![2, 5], vec![2, 3], vec![1, 4], vec![1], vec![]];
        assert_eq!(loop_depths(&successors), [0, 1, 2, 1, 1, 0]);
    }
}
