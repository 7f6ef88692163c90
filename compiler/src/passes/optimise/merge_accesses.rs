//! Merges neighbouring loads and stores where their alignment allows.
//!
//! Needs: offsets separated, and coarsening done.
//! Leaves: vectors of up to 128 bits in place of neighbouring accesses, and no `llvm.vector.reduce`.

use crate::analysis::zeros::LowZeros;
use crate::error::Result;
use crate::llvm::{Function, Module, Opcode};
use crate::program::Program;

pub fn run(program: &mut Program) -> Result<()> {
    // This attribute has done its work, and would forbid vectors.
    for entry in &program.entries {
        entry.function.remove_attribute(Function::ITSELF, "noimplicitfloat");
        raise_alignments(program.module, entry.function);
    }
    program.module.run_on_functions(&["infer-alignment,load-store-vectorizer,expand-reductions"]);
    Ok(())
}

fn raise_alignments(module: Module, function: Function) {
    let zeros = LowZeros::find(module, function);
    for access in function.instructions().into_iter().filter(|it| it.is(Opcode::LLVMLoad) || it.is(Opcode::LLVMStore)) {
        let known = access.address().map_or(0, |address| zeros.of(address));
        access.aligned(access.alignment().max(1 << known));
    }
}
