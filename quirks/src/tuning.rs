//! The choices that are best made differently for different drivers. Any values give right results.

use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub compiler: CompilerTuning,
    /// How long a waiting thread polls before it sleeps.
    pub poll_time: Duration,
    /// How much of that passes before it gives way to other threads between polls.
    pub busy_poll_time: Duration,
    /// How much of the device's time a kernel uses before its first variant is compiled.
    pub nanos_before_variant: u64,
    /// A large kernel takes longer to compile, and so must also have used this much for each word of its code.
    pub nanos_per_word_before_variant: u64,
    /// Whether a long launch is spread over several batches, so that a display's watchdog does not end it.
    pub splits_long_launches: bool,
    /// The most work-items, and the most groups, that a compute unit runs at once.
    pub items_per_unit: u32,
    pub groups_per_unit: u32,
    /// Whether Scoria's own kernels are worth building for copies and fills of memory that the host can reach.
    pub copies_with_kernels: bool,
    /// Whether variants reach small buffers by 32-bit offsets.
    pub narrows_offsets: bool,
    /// The device memory that one dispatch may take for private arrays.
    pub private_bytes_per_dispatch: u64,
    /// Where sub-groups can be narrower than the driver's choice, they are no wider than this unless a kernel asks.
    pub widest_usual_sub_group: u32,
    /// For a GPU of which neither Vulkan nor the system tells.
    pub assumed_compute_units: u32,
}

/// The part that shapes compiled code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CompilerTuning {
    /// Whether `#pragma unroll` is followed, and loops that cannot be unrolled whole are unrolled in part.
    pub unrolls_freely: bool,
    /// Whether a loop gets several turns in one, or is unrolled with the loops in it, only if a trial shows a gain.
    pub unrolls_on_trial: bool,
    /// The most instructions that coarsening may leave in a kernel.
    pub coarsened_instructions: usize,
    /// The most instructions that a kernel may have before it shares functions rather than inlining them.
    pub inlined_instructions: u32,
    /// The frames of a kernel's routines are kept out of registers if together they are larger than this.
    pub frame_bytes_in_registers: u32,
    /// Whether a work-item of an asynchronous copy starts several loads before it stores the first.
    pub overlaps_loads: bool,
}
