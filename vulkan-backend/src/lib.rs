//! Vulkan for compute: devices, memory, images, pipelines and submission. Nothing here knows OpenCL.
//!
//! [`adapters`] lists the machine's devices without opening any. A [`Device`], once opened, lasts as long as the
//! process. Work is recorded as [`Commands`], which place their own barriers, and submitted in numbered batches
//! through a [`Stream`], whose [`Timeline`] tells how far the device has come.

mod adapter;
pub mod address_space;
mod addresses;
mod block;
mod chip;
mod claims;
mod commands;
mod device;
mod error;
pub mod external;
mod features;
mod formats;
mod free_list;
mod hazards;
mod hiding;
mod host_cache;
mod image;
mod instance;
mod interrupts;
mod levels;
mod limits;
mod memory_types;
mod offer;
mod older;
mod physical;
mod pipeline;
mod pool;
mod pulse;
mod recording;
mod requirements;
mod sampler;
mod spirv_1_0;
mod stamps;
mod stream;
mod system;
mod texel_view;
mod timeline;
mod zeroed_pool;

pub use adapter::{Adapter, Kind};
pub use ash::vk::{ComponentSwizzle as Swizzle, Format, SamplerAddressMode as AddressMode};
pub use block::Region;
pub use chip::Chip;
pub use commands::{Commands, Texels};
pub use device::{Device, MOST_STREAMS, QueueKind, Queues};
pub use error::{Error, Result};
pub use features::{Features, Independence};
pub use formats::FormatUses;
pub use hazards::{Access, Footprint, Summand};
pub use image::{Image, ImageDescription, Shape};
pub use instance::{Rejected, adapters};
pub use limits::Limits;
pub use pipeline::{Binding, BindingKind, Pipeline, PipelineDescription};
pub use pool::{Allocation, Placement, Pool};
pub use recording::Recording;
pub use stamps::Stamps;
pub use stream::Stream;
pub use system::Speeds;
pub use texel_view::TexelView;
pub use timeline::Timeline;
pub use zeroed_pool::ZeroedPool;
