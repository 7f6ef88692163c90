//! Memory on one device, linear or a texture, and positions in it.

use scoria_vulkan::external::Resource;
use scoria_vulkan::{self as vulkan, Allocation};

use super::end::CopyEnd;
use crate::base::layout::{Extent, Layout, Origin};

const LARGEST_MAPPED_BYTES: u64 = 256 << 20;

pub enum Backing {
    Linear(Allocation),
    Texture { image: Box<vulkan::Image>, texel_bytes: u64 },
}

/// Where a box starts within a backing.
#[derive(Clone, Copy)]
pub enum Position {
    Linear(Layout),
    Texture(Origin),
}

impl Position {
    pub fn at(self, origin: Origin) -> Self {
        match self {
            Self::Linear(layout) => Self::Linear(layout.at(origin)),
            Self::Texture(base) => Self::Texture(std::array::from_fn(|axis| base[axis] + origin[axis])),
        }
    }

    /// Whether a box here shares a byte with another in the same backing.
    pub fn overlaps(self, extent: Extent, other: Self, other_extent: Extent) -> bool {
        match (self, other) {
            (Self::Linear(ours), Self::Linear(theirs)) => ours.overlaps(extent, theirs, other_extent),
            (Self::Texture(ours), Self::Texture(theirs)) => (0..3).all(|axis| {
                ours[axis] < theirs[axis] + other_extent.0[axis] && theirs[axis] < ours[axis] + extent.0[axis]
            }),
            _ => false,
        }
    }
}

impl Backing {
    pub fn copy_end(&self, position: Position) -> CopyEnd<'_> {
        match (self, position) {
            (Self::Linear(allocation), Position::Linear(layout)) => CopyEnd::Linear(allocation.region(), layout),
            (&Self::Texture { ref image, texel_bytes }, Position::Texture(origin)) => {
                CopyEnd::Texture { image, origin, texel_bytes }
            }
            _ => unreachable!("a position is of the same kind as its backing"),
        }
    }

    /// A position as the host sees it, if it can. The layout's offset is an address.
    pub fn host_layout(&self, position: Position) -> Option<Layout> {
        let (Self::Linear(allocation), Position::Linear(layout)) = (self, position) else { return None };
        Some(layout.shifted(allocation.host()?.as_ptr() as u64))
    }

    /// Mapping a very large buffer for the sake of a small write would cost more than it saves.
    pub fn is_cheap_to_map(&self) -> bool {
        matches!(self, Self::Linear(allocation) if allocation.region().size <= LARGEST_MAPPED_BYTES)
    }

    pub fn resource(&self) -> Resource<'_> {
        match self {
            Self::Linear(allocation) => Resource::Buffer(allocation.region()),
            Self::Texture { image, .. } => Resource::Image(image),
        }
    }

    pub fn address(&self) -> u64 {
        match self {
            Self::Linear(allocation) => allocation.region().address,
            Self::Texture { .. } => 0,
        }
    }
}
