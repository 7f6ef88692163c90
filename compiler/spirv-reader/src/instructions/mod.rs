//! The instructions within a block. Each file takes one family, and gives `None` for an instruction of another.

mod arithmetic;
mod atomics;
mod built_in_variables;
mod composites;
mod conversions;
mod groups;
mod images;
mod intel_sub_groups;
mod memory;
mod opencl_std;
mod pipes;

use spirv::Op;

pub use conversions::{is_pointer_cast, pointer_cast};
pub use memory::address_of_member;

use crate::binary::{Id, Operands};
use crate::function::Function;
use crate::types::Type;
use crate::value::Value;
use crate::{Result, unsupported};

/// An instruction, past its result's type and id. Without a result they are `Void` and 0.
pub struct Operation<'a> {
    pub op: Op,
    pub ty: Type,
    pub id: Id,
    pub operands: Operands<'a>,
}

type Translated = Result<Option<Value>>;

pub fn has_result(op: Op) -> bool {
    use Op::*;
    let memory = [Store, CopyMemory, CopyMemorySized, AtomicStore, AtomicFlagClear, ImageWrite];
    let waits = [ControlBarrier, MemoryBarrier, GroupWaitEvents];
    let commits = [CommitReadPipe, CommitWritePipe, GroupCommitReadPipe, GroupCommitWritePipe];
    let blocks = [SubgroupBlockWriteINTEL, SubgroupImageBlockWriteINTEL];
    ![&memory[..], &waits, &commits, &blocks].iter().any(|family| family.contains(&op))
}

impl Function<'_, '_> {
    pub fn operation(&mut self, operation: &mut Operation) -> Result<Value> {
        let families = [
            Self::memory,
            Self::arithmetic,
            Self::conversion,
            Self::composite,
            Self::opencl_std,
            Self::atomic,
            Self::group,
            Self::intel_sub_group,
            Self::image,
            Self::pipe,
        ];
        let translated = families.into_iter().find_map(|family| family(self, operation).transpose());
        translated.unwrap_or_else(|| Err(unsupported("this instruction")))
    }

    /// The next operands, as values.
    fn take<const N: usize>(&mut self, operation: &mut Operation) -> Result<[Value; N]> {
        let mut values = std::array::from_fn(|_| Value::none());
        for value in &mut values {
            *value = self.operand(&mut operation.operands)?;
        }
        Ok(values)
    }
}
