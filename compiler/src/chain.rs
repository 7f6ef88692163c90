//! Compiles a chain of launches into one kernel.
//!
//! Each member goes through the first passes in a module of its own, as for its general code, so its rounding is settled
//! in the same way. Only then are the modules linked.

use scoria_interface::{Executable, Goal, Input, Kernel, Member, Request};

use crate::error::{Error, Result};
use crate::llvm::Module;
use crate::marks::{EXACT_DIVIDE_MARK, OWN_CONSTANT};
use crate::passes::link::flush_denormals;
use crate::pipeline::{self, Inspection, PASSES};
use crate::program::{Entry, Program};

const ENTRY: &str = "entry.member";

pub fn compile(request: &Request, inspection: &Inspection) -> Result<Executable> {
    let (Input::Bitcode(programs), Goal::Fused { members, .. }) = (&request.input, &request.goal) else {
        return Err(Error::malformed("a chain is compiled from bitcode"));
    };
    let (apart, together) = PASSES.split_at(PASSES.iter().position(|&(name, _)| name == "fuse").expect("a pass"));
    let mut prepared: Vec<(Module, Kernel)> = Vec::new();
    for member in members {
        let is_same = |other: &Member| other.program == member.program && other.kernel == member.kernel;
        if let Some((module, kernel)) = members.iter().position(is_same).and_then(|first| prepared.get(first)) {
            prepared.push((Module::from_bitcode(&module.bitcode()).map_err(Error::internal)?, kernel.clone()));
            continue;
        }
        let module = Module::reached_from(&programs[member.program], &member.kernel).map_err(Error::malformed)?;
        let device = flush_denormals::device_for(module, &request.capabilities);
        let goal = Goal::Kernel { name: member.kernel.clone(), facts: None };
        let mut program = Program::new(module, &device, &goal);
        pipeline::run(&mut program, apart, inspection)?;
        let entry = program.entries.remove(0);
        entry.function.0.set_name(ENTRY);
        // The chain has no program's segments, so their constants go among its tables.
        for global in module.globals().into_iter().filter(|global| global.0.name().starts_with(OWN_CONSTANT)) {
            global.0.set_name("table");
        }
        prepared.push((module, entry.kernel));
    }

    let &(whole, _) = prepared.first().ok_or(Error::malformed("a chain has no members"))?;
    let device_for = |module| flush_denormals::device_for(module, &request.capabilities);
    let (device, divides_exactly) = (device_for(whole), whole.has_mark(EXACT_DIVIDE_MARK));
    let mut entries = Vec::new();
    for (number, (module, kernel)) in prepared.into_iter().enumerate() {
        if device_for(module) != device || module.has_mark(EXACT_DIVIDE_MARK) != divides_exactly {
            return Err(Error::program("the kernels were built for different arithmetic"));
        }
        if number > 0 {
            whole.link([module].into_iter()).map_err(Error::program)?;
        }
        let function = whole.function(ENTRY).expect("a member's entry");
        function.0.set_name(&format!("{ENTRY}.{number}"));
        entries.push(Entry::new(function, kernel));
    }
    let mut program = Program::new(whole, &device, &request.goal);
    program.entries = entries;
    pipeline::run(&mut program, together, inspection)?;
    Ok(program.output)
}
