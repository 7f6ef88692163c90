//! A kernel's arguments, as they were when it was enqueued.

use scoria_interface::ArgumentKind;
use smallvec::SmallVec;

use super::module::Function;
use crate::base::handle::Shared;
use crate::memory::Memory;

#[derive(Clone, Default)]
pub struct Arguments {
    /// At [`Function::value_ranges`]. A pointer's value is its offset in its memory, or else its address.
    pub values: SmallVec<[u8; 64]>,
    /// By argument, followed by memory that the kernel reaches indirectly.
    pub memories: SmallVec<[Option<Shared<Memory>>; 8]>,
}

impl Arguments {
    /// Whether an argument points into no known memory, and so may lead anywhere.
    pub fn is_wild(&self, function: &Function, index: usize) -> bool {
        self.memories[index].is_none()
            && matches!(function.signature.arguments[index].kind, ArgumentKind::Buffer(_))
            && number(&self.values[function.value_ranges[index].clone()]) != 0
    }
}

/// An argument's value as a number, if it has at most 8 bytes.
pub fn number(value: &[u8]) -> u64 {
    value.try_into().map_or_else(|_| value.iter().rfold(0, |high, &low| high << 8 | u64::from(low)), u64::from_le_bytes)
}

/// Replaces each local argument's size with its offset in the arena, and the size in the upper half. The kernel's
/// own variables take the first bytes. Returns the arena's size.
pub fn lay_out_locals(function: &Function, own_bytes: u64, values: &mut [u8]) -> u64 {
    let mut end = own_bytes;
    for (argument, range) in function.signature.arguments.iter().zip(&function.value_ranges) {
        if let ArgumentKind::Local { alignment } = argument.kind {
            let (value, size) = (range.clone(), number(&values[range.clone()]).min(u32::MAX.into()));
            let start = if size == 0 { end } else { end.next_multiple_of(alignment.max(1).into()) };
            values[value].copy_from_slice(&(start | size << 32).to_le_bytes());
            end = start + size;
        }
    }
    end
}
