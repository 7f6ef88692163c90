//! Addresses in the device memory that holds large private arrays. See [`scoria_interface::Overflow`].
//!
//! The invocations of a dispatch are numbered, and each run of `interleaving` of them has a block. In a block the arrays
//! follow each other, and each element of an array is there once for each invocation.

use scoria_interface::SpecId;
use spirv::{BuiltIn, Op};

use super::Emitter;
use super::memory::Piece;
use super::writer::{Id, Part, Scalar, U32};
use crate::error::Result;
use crate::llvm::Type;

const U64: Scalar = Scalar::Int(64);

/// One invocation's share of an array.
#[derive(Clone, Copy)]
pub struct DeviceArray {
    first_element: Part,
    last_index: u32,
}

/// Where an invocation's block is, and which of the block's invocations it is.
#[derive(Clone, Copy)]
pub struct OverflowShare {
    block: Part,
    within: Part,
}

impl Emitter<'_> {
    /// `pushed_at` is the offset of the memory's address among the push constants.
    pub fn find_overflow_share(&mut self, pushed_at: u32) -> Result<OverflowShare> {
        let mut group = self.out.constant(U32, 0);
        for axis in [2, 1, 0] {
            let (count, id) =
                (self.input(BuiltIn::NumWorkgroups, Some(axis)), self.input(BuiltIn::WorkgroupId, Some(axis)));
            group = self.out.binary(Op::IMul, group, count);
            group = self.out.binary(Op::IAdd, group, id);
        }
        let first = (0..3).fold(group, |product, axis| {
            let size = self.specialisable(SpecId::Invocations, axis);
            self.out.binary(Op::IMul, product, size)
        });
        let local = self.input(BuiltIn::LocalInvocationIndex, None);
        let number = self.out.binary(Op::IAdd, first, local);
        let overflow = self.code.overflow;
        let within = self.out.with_constant(Op::BitwiseAnd, number, u64::from(overflow.interleaving() - 1));
        let before = self.out.binary(Op::ISub, number, within);
        let memory = self.pushed(Type::int(64), pushed_at)?[0];
        Ok(OverflowShare { block: self.advance(memory, before, overflow.bytes), within })
    }

    /// The array that starts `skipped` bytes into each work-item's overflow.
    pub fn device_array(&mut self, share: OverflowShare, skipped: u32, element: Piece, length: u32) -> DeviceArray {
        let skipped = u64::from(skipped) * u64::from(self.code.overflow.interleaving());
        let start = self.out.with_constant(Op::IAdd, share.block, skipped);
        DeviceArray { first_element: self.advance(start, share.within, element.bytes()), last_index: length - 1 }
    }

    /// A pointer to an element. An index out of range stays within the array, rather than ruin another's memory.
    pub fn device_element(&mut self, array: DeviceArray, element: Piece, index: Part) -> Id {
        let last = self.out.constant(U32, array.last_index.into());
        let is_inside = self.out.test(Op::ULessThan, index, last);
        let index = self.out.select(is_inside, index, last);
        let address = self.advance(array.first_element, index, element.bytes() * self.code.overflow.interleaving());
        let content = self.out.vector_type(element.scalar, element.components);
        self.out.pointer_at(address, content, &[])
    }

    fn advance(&mut self, address: Part, steps: Part, step_bytes: u32) -> Part {
        let steps = self.out.convert(Op::UConvert, steps, U64);
        let bytes = self.out.with_constant(Op::IMul, steps, step_bytes.into());
        self.out.binary(Op::IAdd, address, bytes)
    }
}
