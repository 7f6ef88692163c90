//! Barriers that the program did not write.

use spirv::{MemorySemantics, Scope};

use crate::intrinsic::Intrinsic;
use crate::llvm::{Builder, Ordering, Type, Value};
use crate::memory_model::semantics;

/// The same as `barrier(CLK_LOCAL_MEM_FENCE)`.
pub fn local_barrier(build: &Builder) {
    let order = semantics(Ordering::LLVMAtomicOrderingAcquireRelease, MemorySemantics::WORKGROUP_MEMORY);
    let operands = [Scope::Workgroup as u32, Scope::Workgroup as u32, order.bits()].map(Value::u32);
    Intrinsic::ControlBarrier.call(build, Type::void(), &operands);
}
