//! Memory that the application knows only by address: shared virtual memory, and its *unified* kinds, which need no maps.

use scoria_vulkan::Placement;

use super::context::Context;
use super::storage::{BackingKind, Storage};
use super::{Creation, Memory, PAST_THE_END, Role};
use crate::base::error::Result;
use crate::base::handle::Handle;
use crate::base::layout::{Extent, HostBox, Layout};

/// An allocation of `cl_intel_unified_shared_memory`.
#[derive(Clone, Copy)]
pub struct Unified {
    pub owner: Owner,
    pub flags: u64,
    /// Whether the application named the device.
    pub has_device: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Host,
    Device,
    /// Vulkan cannot move memory when the host touches it, so this stays with the host.
    Both,
}

impl Memory {
    /// In a context of one device. Returns the address.
    pub fn allocate_svm(context: &Handle<Context>, size: u64, alignment: u64, unified: Option<Unified>) -> Result<u64> {
        let placement = match unified.map(|unified| unified.owner) {
            None => Placement::Shared,
            Some(Owner::Device) => Placement::Reserved,
            Some(Owner::Host | Owner::Both) => Placement::Common,
        };
        let room = size + PAST_THE_END + alignment.saturating_sub(context.members[0].device.base_alignment());
        let storage = Storage::new(context, BackingKind::Linear(placement), room, None)?;
        let (base, extent) = (storage.backing(0).address(), Extent::line(size));
        let address = base.next_multiple_of(alignment);
        let mut svm = Self::root(context, Role::Svm(unified), storage, size, Creation::default());
        svm.offset = address - base;
        if placement != Placement::Reserved {
            // SAFETY: the addresses of such storage are valid on the host for as long as it lives.
            svm.host = Some(unsafe { HostBox::new(Layout::packed(address, extent)) });
        }
        let svm = Handle::new(svm);
        svm.retain();
        context.add_address(address, &svm);
        Ok(address)
    }

    /// Does nothing unless the address is that of an allocation. Commands that use the memory keep it alive.
    pub fn free_svm(context: &Context, address: u64) {
        if let Some((svm, 0)) = context.find_svm(address) {
            drop(svm.release());
        }
    }

    pub fn is_svm(&self) -> bool {
        matches!(self.role, Role::Svm(_))
    }

    pub fn unified(&self) -> Option<Unified> {
        if let Role::Svm(unified) = self.role { unified } else { None }
    }
}
