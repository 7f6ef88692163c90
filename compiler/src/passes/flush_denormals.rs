//! Does what `-cl-denorms-are-zero` asks for, on a device that keeps fp32 denormals. OpenCL would let it be ignored, but
//! programs count on it.
//!
//! It runs on one source's own code, before linking mixes that with code built otherwise.

use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Kind, Module, Type};

pub const OPTION: &str = "-cl-denorms-are-zero";

pub fn run(module: Module) {
    for result in module.instructions() {
        let is_arithmetic = matches!(result.opcode(), Some(LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv | LLVMFPTrunc))
            || result.callee().is_some_and(|callee| callee.name().starts_with("llvm.fmuladd"));
        if !is_arithmetic || !matches!(result.ty().scalar().kind(), Kind::Float(32)) {
            continue;
        }
        let build = Builder::before(result);
        let flush = |lane| {
            let (word, bits) = (Type::int(32), build.bitcast(lane, Type::int(32)));
            let is_denormal = build.equals(build.and(bits, word.constant(0x7f80_0000)), 0);
            build
                .bitcast(build.select(is_denormal, build.and(bits, word.constant(1 << 31)), bits), result.ty().scalar())
        };
        let lanes: Vec<_> = build.lanes(build.copy(result)).into_iter().map(flush).collect();
        result.replace(build.join_lanes(result.ty(), &lanes));
    }
}
