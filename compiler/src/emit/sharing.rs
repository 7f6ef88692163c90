//! How accesses and fences say that memory is shared, under Vulkan's memory model or under GLSL's.
//!
//! Under Vulkan's, each access and each fence has flags. Under GLSL's, fences have none, and act on local memory and on
//! whatever is declared `Coherent`.

use spirv::{Decoration, MemoryAccess, MemorySemantics, Scope};

use super::Emitter;
use super::memory::space_of;
use super::writer::Id;
use crate::llvm::{Opcode, Space, Value};
use crate::marks::READ_ONLY;

impl Emitter<'_> {
    /// Whether fences must order a plain access.
    fn is_ordered(&self, access: Value) -> bool {
        let is_shared = matches!(space_of(access), Space::Global | Space::Local) && !access.has_metadata(READ_ONLY);
        is_shared && (self.synchronises || access.is_volatile())
    }

    /// For an access to device memory. What nothing writes may be loaded through the read-only cache, and early.
    pub fn decorations_for(&self, access: Value) -> &'static [Decoration] {
        if access.has_metadata(READ_ONLY) {
            &[Decoration::NonWritable]
        } else if self.device.memory_model || !self.is_ordered(access) {
            &[]
        } else if access.is_volatile() {
            &[Decoration::Coherent, Decoration::Volatile]
        } else {
            &[Decoration::Coherent]
        }
    }

    /// The flags of a plain access, and the scope that goes with them. A volatile access is made visible across the
    /// device, because kernels that predate C11 atomics rely on that.
    pub fn sharing_operands(&mut self, access: Value) -> (MemoryAccess, Option<Id>) {
        let is_ordered = self.is_ordered(access);
        let mut mask = MemoryAccess::NONE;
        mask.set(MemoryAccess::VOLATILE, is_ordered && access.is_volatile());
        mask.set(MemoryAccess::NON_PRIVATE_POINTER, is_ordered && self.device.memory_model);
        if !mask.contains(MemoryAccess::VOLATILE | MemoryAccess::NON_PRIVATE_POINTER) {
            return (mask, None);
        }
        let loads = access.is(Opcode::LLVMLoad);
        mask |= if loads { MemoryAccess::MAKE_POINTER_VISIBLE } else { MemoryAccess::MAKE_POINTER_AVAILABLE };
        let scope = if space_of(access) == Space::Local { Scope::Workgroup } else { Scope::Device };
        (mask, Some(self.out.u32(scope as u32)))
    }

    /// Takes the bits that [`crate::memory_model::semantics`] gives.
    pub fn semantics_id(&mut self, bits: u32) -> Id {
        let flags = MemorySemantics::MAKE_AVAILABLE | MemorySemantics::MAKE_VISIBLE;
        self.out.u32(if self.device.memory_model { bits } else { bits & !flags.bits() })
    }
}
