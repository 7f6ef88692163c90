//! Finds the low bits of integers and addresses that are always zero. LLVM looks only six steps back, and not round loops.

use rustc_hash::FxHashMap;

use crate::llvm::{Function, Kind, Module, Opcode, Value};

/// No access is wider than 16 bytes. It also bounds how often a value is looked at again.
const MOST: u32 = 4;

pub struct LowZeros {
    module: Module,
    found: FxHashMap<Value, u32>,
}

impl LowZeros {
    /// Starts from the best case, which is what lets a value that goes round a loop keep its zeros.
    pub fn find(module: Module, function: Function) -> Self {
        let mut waiting = function.instructions();
        waiting.retain(|it| matches!(it.ty().kind(), Kind::Int(_) | Kind::Pointer(_)));
        waiting.reverse();
        let mut zeros = Self { module, found: waiting.iter().map(|&it| (it, MOST)).collect() };
        while let Some(value) = waiting.pop() {
            let Some(&known) = zeros.found.get(&value).filter(|&&known| known > 0) else { continue };
            let derived = zeros.derive(value);
            if derived < known {
                zeros.found.insert(value, derived);
                waiting.extend(value.users());
            }
        }
        zeros
    }

    pub fn of(&self, value: Value) -> u32 {
        self.found.get(&value).copied().unwrap_or_else(|| self.module.known_trailing_zeros(value).min(MOST))
    }

    fn derive(&self, instruction: Value) -> u32 {
        use Opcode::*;
        let operand = |index| self.of(instruction.operand(index));
        let is_choice = matches!(instruction.llvm_intrinsic(), Some("umin" | "umax" | "smin" | "smax"));
        match instruction.opcode() {
            Some(LLVMAdd | LLVMSub | LLVMOr | LLVMXor | LLVMURem | LLVMSRem) => operand(0).min(operand(1)),
            Some(LLVMCall) if is_choice => operand(0).min(operand(1)),
            Some(LLVMSelect) => operand(1).min(operand(2)),
            Some(LLVMPHI) => instruction.operands().map(|value| self.of(value)).min().unwrap_or(0),
            Some(LLVMAnd) => operand(0).max(operand(1)),
            Some(LLVMMul) => operand(0) + operand(1),
            Some(LLVMShl) => operand(0) + instruction.operand(1).as_int().map_or(0, |by| by.min(MOST.into()) as u32),
            Some(LLVMZExt | LLVMSExt | LLVMTrunc | LLVMPtrToInt | LLVMIntToPtr) => operand(0),
            Some(LLVMGetElementPtr) => {
                let (constant, terms) = self.module.decompose_address(instruction);
                let terms = terms.into_iter().map(|(index, scale)| self.of(index) + scale.trailing_zeros());
                terms.fold(operand(0).min(constant.trailing_zeros()), u32::min)
            }
            _ => self.module.known_trailing_zeros(instruction),
        }
    }
}
