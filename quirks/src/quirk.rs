//! The ways in which a driver does less than Vulkan promises, or more.

use std::fmt;

use serde::{Deserialize, Serialize};

bitflags::bitflags! {
    /// Each fault gives its symptom and then the way round it. `table.rs` says which drivers have it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Quirks: u64 {
        // Faults in compiling shaders.

        /// A 16-bit byte swap comes out wrong, and the driver finds one in bytes that move by shifts. So bytes move by
        /// bit-field instructions.
        const SWAPS_BYTES_WRONGLY = 1 << 0;
        /// The driver crashes when loops hand a Boolean from one phi to another. So those Booleans become integers.
        const CRASHES_ON_LOOP_FLAGS = 1 << 1;
        /// The zero of `x + 0` and `0 - x` is dropped, though it must turn -0 into +0. So those become a comparison and
        /// a selection.
        const DROPS_ADDED_ZERO = 1 << 2;
        /// A division or a sum is wrong if the driver finds that an operand is zero, which the group's size can reveal.
        /// So the operands of divisions, and numbers converted from integers, are made to look variable.
        const MISUSES_KNOWN_ZERO = 1 << 3;
        /// In fp64, `Trunc` leaves numbers above 2^24 as they are, and `RoundEven` takes 1.5 to 1. So they are made of
        /// `Floor` and of additions. In lavapipe this shows only on a CPU without AVX-512.
        const ROUNDS_FP64_WRONGLY = 1 << 4;
        /// In fp32, `NMin` and `NMax` compare denormals as zeros, and may return the wrong one. So their results are
        /// flushed.
        const COMPARES_DENORMALS_AS_ZERO = 1 << 5;
        /// A load from an address that all invocations share runs in a branch that none took, and may fault. So such
        /// addresses are made to look varied.
        const SPECULATES_UNIFORM_LOADS = 1 << 6;
        /// Linear filtering is less precise than OpenCL's conformance tests ask. So the library filters.
        const FILTERS_IMPRECISELY = 1 << 7;
        /// The carry of a 64-bit sum is sometimes that of its lower half, if one operand is known to fit in 32 bits. So
        /// carries are worked out from the top bits.
        const LOSES_WIDE_CARRIES = 1 << 42;
        /// A conversion to `half` and one back to `float` cancel, `NoContraction` or not, and the rounding is lost. So
        /// the `half` passes through a bit-field instruction.
        const CANCELS_HALF_CONVERSIONS = 1 << 15;
        /// A 64-bit integer becomes a `float` by way of a `double`, and is rounded twice. So its top 32 bits are
        /// converted.
        const ROUNDS_LONGS_TWICE = 1 << 13;
        /// A sub-group's barrier is taken for the work-group's, so a sub-group that passes more of them than another is
        /// never finished. Its work-items are in step anyway, so it becomes a fence.
        const WIDENS_SUB_GROUP_BARRIERS = 1 << 31;

        // Faults in running them.

        /// A pipeline is compiled when it first runs, not when it is made. So that run is not timed, no pipeline is
        /// made on a guess, and nothing is launched once the process is exiting.
        const COMPILES_AT_FIRST_RUN = 1 << 16;
        /// Pipeline caches hold nothing. So none is read from the disk or written to it.
        const CACHES_NO_PIPELINES = 1 << 17;
        /// A request for timestamps waits until the device is idle. So each batch copies its own to host memory.
        const IDLES_FOR_TIMESTAMPS = 1 << 18;
        /// An allocation for which there is no address space succeeds, and crashes when it is used. So each is mapped at
        /// once, which gives `MAP_FAILED` for such a one.
        const HIDES_FAILED_ALLOCATIONS = 1 << 24;
        /// While a second queue for kernels is open and idle, each submission to the first may start to take 35 µs
        /// longer, and go on so. So the idle one gets an empty batch now and then.
        const SLOWS_BESIDE_IDLE_QUEUE = 1 << 25;
        /// The end of each batch raises an interrupt, also while nothing sleeps on it. So a thread that waits often keeps
        /// off the processor that takes those.
        const INTERRUPTS_FOR_EACH_BATCH = 1 << 27;
        /// Each queue adds about 15 ms to the opening of a device. So a command that has only ever used one queue of its
        /// own gets only one.
        const OPENS_QUEUES_SLOWLY = 1 << 26;
        /// Imported memory is pinned for writing at each submission, and if it is read-only the device is lost. So each
        /// range is tested before it is imported.
        const PINS_IMPORTS_LATE = 1 << 30;
        /// Its OpenGL may copy a texture many times more slowly than a compute shader does, and takes seconds to read
        /// a framebuffer into imported memory. So a shader copies where it can, and such a read goes by another buffer.
        const GL_MOVES_PIXELS_SLOWLY = 1 << 29;

        // What Scoria relies on, though Vulkan does not promise it.

        /// `DenormPreserve` works for fp32 without being offered. The arithmetic probe must agree.
        const HEEDS_FP32_DENORMAL_MODE = 1 << 32;
        /// fp32 denormals are kept without a mode. The arithmetic probe must agree.
        const KEEPS_FP32_DENORMALS = 1 << 33;
        /// fp64 denormals are kept without a mode, so fp64 is offered without running the probe.
        const KEEPS_FP64_DENORMALS = 1 << 34;
        /// fp32 denormals are flushed unless a mode keeps them, which spares the library the code for them.
        const FLUSHES_UNLESS_ASKED = 1 << 35;
        /// `Exp2` is within 2 ULP over its whole range, special values included, so exponentials are built on it.
        const ACCURATE_EXP2 = 1 << 36;
        /// fp64 `FDiv` is right for zeros, infinities and NaNs, and shorter than the library's division. The arithmetic
        /// probe must find it exact.
        const DIVIDES_FP64_WELL = 1 << 43;
        /// A fence of sub-group scope holds accesses in order. Other drivers may drop it, and get work-group scope.
        const HEEDS_SUB_GROUP_FENCES = 1 << 37;
        /// A work-group runs on one thread, and `Volatile` accesses stay in their order. So those to local memory are
        /// marked in that way and need no fence, which would stall the processor.
        const KEEPS_VOLATILE_ORDER = 1 << 44;
        /// Sub-groups make independent forward progress, which `cl_khr_subgroups` needs.
        const SUB_GROUP_PROGRESS = 1 << 38;
        /// Device addresses are possible host addresses, which shared virtual memory needs.
        const SHARED_ADDRESSES = 1 << 39;
        /// An allocation can be as large as its heap, whatever `maxMemoryAllocationSize` says.
        const ALLOCATES_WHOLE_HEAP = 1 << 40;
        /// The host sees a batch's writes without a barrier of its own, which would cost 2 µs: it reaches device memory
        /// through the device's last cache, and a semaphore follows earlier writes to host memory.
        const HOST_NEEDS_NO_BARRIER = 1 << 41;
        /// fp32 and fp64 round to even without a mode.
        const ROUNDS_TO_EVEN_UNASKED = 1 << 54;
        /// Conversions to and from `half` keep its denormals without a mode.
        const CONVERTS_FP16_DENORMALS = 1 << 55;
        /// A word that a batch writes after its barrier to the host proves its other writes visible, as a semaphore does.
        const HOST_MAY_POLL_MEMORY = 1 << 48;
        /// On an integrated GPU, cached host memory serves kernels about as well as what is called device-local.
        const HOST_MEMORY_IS_LOCAL = 1 << 49;
        /// Device addresses that are marked for capture are possible host addresses, though others are not.
        const CAPTURED_ADDRESSES_ARE_LOW = 1 << 50;
        /// Its OpenGL can take and leave an exported image in the general layout, with only waits on the host between.
        const GL_NEEDS_NO_SEMAPHORES = 1 << 62;
        /// An image with optimal tiling is laid out as a linear one, so an imported image may be taken to be linear.
        const TILES_NO_IMAGES = 1 << 63;

        // What programs expect of a device that has the vendor's id.

        /// `cl_nv_device_attribute_query`.
        const NV_ATTRIBUTE_QUERIES = 1 << 56;
        /// `cl_amd_device_attribute_query`.
        const AMD_ATTRIBUTE_QUERIES = 1 << 57;
    }
}

/// Limits past which a driver fails, and for which Vulkan has no query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ShaderLimits {
    /// The loops and selections around a block. Deeper code is flattened, or else refused.
    pub nesting: usize,
    /// The same, in a kernel that has a barrier.
    pub nesting_with_barrier: usize,
    /// The returns in a shader. The rest are led to one more.
    pub returns: usize,
    /// The private arrays of a work-item. Past this, the largest are in device memory.
    pub private_bytes: u64,
}

impl Quirks {
    /// Applies a list such as `drops_added_zero,-accurate_exp2`, in which a minus takes a quirk away.
    pub fn adjusted(mut self, list: &str) -> Result<Self, String> {
        for word in list.split(',').map(str::trim).filter(|word| !word.is_empty()) {
            let name = word.trim_start_matches('-');
            let quirk = Self::from_name(&name.to_uppercase()).ok_or_else(|| format!("there is no quirk '{name}'"))?;
            self.set(quirk, name == word);
        }
        Ok(self)
    }
}

/// The names, as [`Quirks::adjusted`] takes them.
impl fmt::Display for Quirks {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let names: Vec<_> = self.iter_names().map(|(name, _)| name.to_lowercase()).collect();
        if names.is_empty() { out.write_str("none") } else { out.write_str(&names.join(", ")) }
    }
}

#[cfg(test)]
mod tests {
    use super::Quirks;

    #[test]
    fn a_list_adds_and_removes() {
        let before = Quirks::ACCURATE_EXP2 | Quirks::SHARED_ADDRESSES;
        let after = Quirks::DROPS_ADDED_ZERO | Quirks::SHARED_ADDRESSES;
        assert_eq!(before.adjusted("drops_added_zero, -accurate_exp2"), Ok(after));
        assert_eq!(before.adjusted(""), Ok(before));
        assert_eq!(before.adjusted("-fast"), Err("there is no quirk 'fast'".into()));
    }

    #[test]
    fn every_quirk_has_a_bit_and_a_name_of_its_own() {
        assert_eq!(Quirks::all().bits().count_ones() as usize, <Quirks as bitflags::Flags>::FLAGS.len());
        assert_eq!(Quirks::empty().adjusted(&Quirks::all().to_string()), Ok(Quirks::all()));
    }
}
