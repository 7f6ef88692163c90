//! Leaves an fp64 division to a driver whose own is exact and short. The library's pays only where its reciprocal serves
//! several divisions, or leaves a loop.
//!
//! Needs: the optimiser done.
//! Leaves: `scoria.opaque` on the operands, since a driver may round differently where it knows one.

use scoria_quirks::Quirks;
use spirv::Op;

use crate::analysis::graph::Graph;
use crate::error::Result;
use crate::intrinsic::Intrinsic;
use crate::llvm::Opcode::LLVMFDiv;
use crate::llvm::{Builder, Value};
use crate::program::Program;
use crate::rewrite::arithmetic::make_operands_opaque;

pub fn run(program: &mut Program) -> Result<()> {
    if !program.device.has(Quirks::DIVIDES_FP64_WELL) || !program.device.exact_fp64_divide_sqrt {
        return Ok(());
    }
    for function in program.entries.iter().map(|entry| entry.function) {
        let divisions = Vec::from_iter(function.instructions().into_iter().filter(|&it| is_candidate(it)));
        if divisions.is_empty() {
            continue;
        }
        let graph = Graph::of(function);
        let innermost = |value| graph.loops.around(graph.block_of(value)).next().map(|it| it.header);
        for division in divisions.into_iter().filter(|&it| innermost(it) == innermost(it.operand(1))) {
            make_operands_opaque(division);
            let operands = [Value::u32(Op::FDiv as u32), division.operand(0), division.operand(1)];
            division.replace(Intrinsic::Op.call(&Builder::before(division), division.ty(), &operands));
        }
    }
    Ok(())
}

fn is_candidate(division: Value) -> bool {
    if !division.is(LLVMFDiv) || division.ty().bits() != 64 || division.ty() != division.ty().scalar() {
        return false;
    }
    let [dividend, divisor] = [0, 1].map(|index| division.operand(index));
    let is_ordinary = !dividend.is_constant() || dividend.is_number() && f64::from_bits(dividend.word(0)).is_normal();
    let divides_another = |user: &Value| *user != division && user.is(LLVMFDiv) && user.operand(1) == divisor;
    is_ordinary && divisor.is_instruction() && !divisor.users().iter().any(divides_another)
}
