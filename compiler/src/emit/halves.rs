//! Vectors of `half`, two components at a time: a GPU holds such a pair in one register, and has instructions for it.
//!
//! The components are still parts like any others. Each pair remembers the SPIR-V vector that it was taken from, so a
//! chain of operations never joins what it has split, and the driver drops the parts that nothing reads.

use rustc_hash::FxHashMap;
use scoria_quirks::Quirks;
use spirv::{GlslStd450Op, Op};

use super::Emitter;
use super::writer::{GLSL_SET, Id, Part, Scalar, U32};
use crate::llvm::Opcode::*;
use crate::llvm::{Block, Type, Value};

pub const HALF: Scalar = Scalar::Float(16);

#[derive(Default)]
pub struct Pairs {
    /// The vector that holds each two parts.
    vectors: FxHashMap<[Id; 2], Id>,
    /// What each block hands to each phi.
    pub incoming: FxHashMap<(Value, Block), Vec<Id>>,
}

pub fn is_paired(ty: Type) -> bool {
    ty.components().is_multiple_of(2) && ty.is_float() && ty.bits() == 16
}

impl Emitter<'_> {
    /// Nothing, for an instruction that must go component by component.
    pub fn arithmetic_in_pairs(&mut self, instruction: Value) -> Option<Vec<Part>> {
        if !is_paired(instruction.ty()) {
            return None;
        }
        let (op, head, count): (_, &[u32], _) = match instruction.opcode()? {
            LLVMFNeg => (Op::FNegate, &[], 1),
            LLVMFAdd => (Op::FAdd, &[], 2),
            LLVMFSub => (Op::FSub, &[], 2),
            LLVMFMul => (Op::FMul, &[], 2),
            LLVMCall if instruction.llvm_intrinsic() == Some("fmuladd") && self.device.fused_fma16 => {
                (Op::ExtInst, &[GLSL_SET, GlslStd450Op::Fma as u32], 3)
            }
            _ => return None,
        };
        let operands: Vec<_> = (0..count).map(|index| self.parts(instruction.operand(index))).collect();
        let may_drop_zero = matches!(op, Op::FAdd | Op::FSub) && self.device.has(Quirks::DROPS_ADDED_ZERO);
        if may_drop_zero && operands.iter().flatten().any(|&part| self.is_zero(part)) {
            return None;
        }
        let (ty, mut parts) = (self.out.vector_type(HALF, 2), Vec::new());
        for at in (0..operands[0].len()).step_by(2) {
            let pairs: Vec<_> = operands.iter().map(|all| self.join_pair(&all[at..at + 2])).collect();
            let result = self.out.result(op, ty, &[head, &pairs].concat());
            if op != Op::FNegate {
                self.keep_rounding(instruction, result);
            }
            parts.extend(self.split_pair(result));
        }
        Some(parts)
    }

    /// Joins the pairs that the phis of the next blocks take, since a phi itself cannot.
    pub fn hand_on_pairs(&mut self, block: Block) {
        for phi in block.successors().into_iter().flat_map(Block::phis).filter(|phi| is_paired(phi.ty())) {
            let value = phi.incoming_from(block);
            let pairs = self.parts(value).chunks(2).map(|pair| self.join_pair(pair)).collect();
            self.pairs.incoming.insert((phi, block), pairs);
        }
    }

    pub fn split_pair(&mut self, vector: Id) -> Vec<Part> {
        let parts = self.out.scatter(vector, HALF, 2);
        self.pairs.vectors.insert([parts[0].id, parts[1].id], vector);
        parts
    }

    fn join_pair(&mut self, pair: &[Part]) -> Id {
        self.pairs.vectors.get(&[pair[0].id, pair[1].id]).copied().unwrap_or_else(|| self.out.gather(pair))
    }

    pub fn halves_of_word(&mut self, word: Part) -> Vec<Part> {
        let ty = self.out.vector_type(HALF, 2);
        let vector = self.out.result(Op::Bitcast, ty, &[word.id]);
        self.split_pair(vector)
    }

    /// Nothing, unless the two are in a vector already.
    pub fn word_of_halves(&mut self, pair: &[Part]) -> Option<Part> {
        let vector = *self.pairs.vectors.get(&[pair[0].id, pair[1].id])?;
        Some(self.out.scalar(Op::Bitcast, U32, &[vector]))
    }
}
