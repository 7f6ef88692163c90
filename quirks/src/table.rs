//! The quirks and the tuning of every driver and vendor. A new one is a row here.
//!
//! Compiled code relies on four things in all drivers, though Vulkan does not promise them.
//!
//! - `SignedZeroInfNanPreserve` also holds for GLSL.std.450, such as `Fma`, `NMin` and `Floor`. Mesa applies the mode to
//!   every operation of a width, whichever instruction it came from, and NVIDIA's driver passes the CTS.
//! - `Sqrt` is within OpenCL's 3 ULP. Vulkan allows the error of `1 / InverseSqrt`, but GPUs have an instruction for it,
//!   or else a reciprocal and an inverse root of about 1 ULP each. `scoria-conformance test maths` measures it.
//! - A workgroup that is one line fills its sub-groups in the order of `LocalInvocationIndex`. Drivers derive one from
//!   the other, and Scoria launches no other shape for a kernel that uses sub-groups.
//! - A fence of device scope before each `seq_cst` atomic gives them one order. Vulkan has only acquire and release, but
//!   a GPU does all atomics in one cache, and its fence waits for the earlier ones.

use std::time::Duration;

use crate::{CompilerTuning, Driver, Model, Quirks, Serves, ShaderLimits, Tuning, Vendor};

macro_rules! quirks {
    ($($name:ident),* $(,)?) => { Quirks::empty()$(.union(Quirks::$name))* };
}

/// A device has the first row that serves it.
pub const DRIVERS: &[Driver] = &[
    NVIDIA,
    NVIDIA_INTEGRATED,
    ANV,
    NVK,
    TURNIP,
    HONEYKRISP,
    PANVK,
    V3DV,
    LAVAPIPE_26,
    LAVAPIPE_25,
    OLD_LAVAPIPE,
    OTHER_CPU,
    OTHER_GPU,
];

/// What `scoria-cc` compiles for when it is not told.
pub const OFFLINE_DRIVER: Driver = NVIDIA;

pub(crate) const VENDORS: &[Vendor] = &[
    Vendor {
        id: 0x1002,
        name: "Advanced Micro Devices, Inc.",
        quirks: quirks![ACCURATE_EXP2, FLUSHES_UNLESS_ASKED, HOST_MEMORY_IS_LOCAL, AMD_ATTRIBUTE_QUERIES],
    },
    Vendor { id: 0x1010, name: "Imagination Technologies", quirks: quirks![] },
    Vendor {
        id: 0x10de,
        name: "NVIDIA Corporation",
        quirks: quirks![ACCURATE_EXP2, FLUSHES_UNLESS_ASKED, NV_ATTRIBUTE_QUERIES],
    },
    Vendor { id: 0x13b5, name: "ARM", quirks: quirks![] },
    Vendor { id: 0x14e4, name: "Broadcom", quirks: quirks![] },
    Vendor { id: 0x5143, name: "Qualcomm", quirks: quirks![] },
    Vendor { id: 0x8086, name: "Intel(R) Corporation", quirks: quirks![] },
    Vendor { id: 0x1_0005, name: "Mesa", quirks: quirks![] },
];

/// Values of `VkDriverId`.
const NVIDIA_PROPRIETARY: i32 = 4;
const INTEL_MESA: i32 = 6;
const MESA_LLVMPIPE: i32 = 13;
const MESA_TURNIP: i32 = 18;
const MESA_V3DV: i32 = 19;
const MESA_PANVK: i32 = 20;
const MESA_NVK: i32 = 24;
const MESA_HONEYKRISP: i32 = 26;

/// As seen in version 580.
///
/// It has three more faults, which the code for every driver stays clear of. It gets an address wrong when it unrolls a
/// loop of unknown length, fails on a widened product that is tested for overflow, and takes two 64-bit remainders in
/// one block to be the same address.
const NVIDIA: Driver = Driver {
    name: "nvidia",
    serves: Serves::Discrete { id: NVIDIA_PROPRIETARY },
    quirks: quirks![
        SWAPS_BYTES_WRONGLY,
        CRASHES_ON_LOOP_FLAGS,
        CANCELS_HALF_CONVERSIONS,
        LOSES_WIDE_CARRIES,
        SLOWS_BESIDE_IDLE_QUEUE,
        INTERRUPTS_FOR_EACH_BATCH,
        OPENS_QUEUES_SLOWLY,
        GL_MOVES_PIXELS_SLOWLY,
        // These two were not seen here, but the tests have never run without them.
        DROPS_ADDED_ZERO,
        ROUNDS_FP64_WRONGLY,
        HEEDS_FP32_DENORMAL_MODE,
        KEEPS_FP64_DENORMALS,
        DIVIDES_FP64_WELL,
        HEEDS_SUB_GROUP_FENCES,
        SUB_GROUP_PROGRESS,
        SHARED_ADDRESSES,
        ALLOCATES_WHOLE_HEAP,
        HOST_NEEDS_NO_BARRIER,
        HOST_MAY_POLL_MEMORY,
        GL_NEEDS_NO_SEMAPHORES,
        ROUNDS_TO_EVEN_UNASKED,
        CONVERTS_FP16_DENORMALS,
    ],
    // An address is one instruction either way, and a loop that stays rolled keeps only one load in flight.
    tuning: Tuning {
        compiler: CompilerTuning { unrolls_on_trial: false, ..GPU_TUNING.compiler },
        narrows_offsets: false,
        ..GPU_TUNING
    },
    ..OTHER_GPU
};

/// Jetson and the like. The host reads their memory past the GPU's caches, and their heap is the system's.
const NVIDIA_INTEGRATED: Driver = Driver {
    name: "nvidia-integrated",
    serves: Serves::Driver { id: NVIDIA_PROPRIETARY, since: 0 },
    quirks: NVIDIA.quirks.difference(quirks![HOST_NEEDS_NO_BARRIER, HOST_MAY_POLL_MEMORY, ALLOCATES_WHOLE_HEAP]),
    ..NVIDIA
};

/// The rows from here to V3DV are of Mesa 26, as seen without the GPUs: see `docs/gpus.md`. RADV needs none. Its addresses
/// are all in the upper half, captured or not, so it has no shared virtual memory.
///
/// A thread has as many registers for 32 work-items as for 16, so a kernel with sub-groups of 32 spills far more.
const ANV: Driver = Driver {
    name: "anv",
    serves: Serves::Driver { id: INTEL_MESA, since: 0 },
    quirks: quirks![PINS_IMPORTS_LATE, CAPTURED_ADDRESSES_ARE_LOW],
    tuning: Tuning { widest_usual_sub_group: 16, ..GPU_TUNING },
    ..OTHER_GPU
};

const NVK: Driver = Driver {
    name: "nvk",
    serves: Serves::Driver { id: MESA_NVK, since: 0 },
    quirks: quirks![SHARED_ADDRESSES],
    ..OTHER_GPU
};

const TURNIP: Driver = Driver {
    name: "turnip",
    serves: Serves::Driver { id: MESA_TURNIP, since: 0 },
    models: &[
        // These have half the room for nesting, at the largest size that they report.
        Model { names: &["702", "704"], compute_units: 1, largest_group: 256 },
        Model { names: &["605", "608", "610", "612"], compute_units: 1, largest_group: 512 },
        Model { names: &["615", "616", "618", "619", "620", "7c"], compute_units: 1, largest_group: 1024 },
        Model { names: &["630", "640", "643"], compute_units: 2, largest_group: 1024 },
        Model { names: &["650", "660", "735", "X1-45"], compute_units: 3, largest_group: 1024 },
        Model { names: &["680", "725", "730"], compute_units: 4, largest_group: 1024 },
        Model { names: &["740", "750", "830", "X1-85"], compute_units: 6, largest_group: 1024 },
    ],
    quirks: quirks![SHARED_ADDRESSES],
    // It ends the process when a kernel with a barrier nests over 32 deep and has a large group. It adds a level for each
    // return, and a few of its own.
    limits: ShaderLimits { nesting_with_barrier: 24, returns: 4, ..OTHER_GPU.limits },
    // Sub-groups of 128 have half the registers.
    tuning: Tuning { widest_usual_sub_group: 64, assumed_compute_units: 4, ..GPU_TUNING },
    ..OTHER_GPU
};

const HONEYKRISP: Driver = Driver {
    name: "honeykrisp",
    serves: Serves::Driver { id: MESA_HONEYKRISP, since: 0 },
    vendor: Some("Apple"),
    quirks: quirks![SHARED_ADDRESSES],
    ..OTHER_GPU
};

const PANVK: Driver = Driver {
    name: "panvk",
    serves: Serves::Driver { id: MESA_PANVK, since: 0 },
    quirks: quirks![SHARED_ADDRESSES],
    tuning: Tuning { assumed_compute_units: 2, ..GPU_TUNING },
    ..OTHER_GPU
};

const V3DV: Driver = Driver {
    name: "v3dv",
    serves: Serves::Driver { id: MESA_V3DV, since: 0 },
    quirks: quirks![SHARED_ADDRESSES],
    // It has one core.
    tuning: Tuning { assumed_compute_units: 1, ..GPU_TUNING },
    ..OTHER_GPU
};

/// Lavapipe also uses two freedoms that Vulkan gives any driver, so the code for all guards against them. It cancels a
/// conversion to float and back that lacks `NoContraction`, and rounds the product of an `Fma` whose factors it knows.
const LAVAPIPE_FAULTS: Quirks = quirks![
    WIDENS_SUB_GROUP_BARRIERS,
    MISUSES_KNOWN_ZERO,
    ROUNDS_FP64_WRONGLY,
    FILTERS_IMPRECISELY,
    COMPILES_AT_FIRST_RUN,
    CACHES_NO_PIPELINES,
    IDLES_FOR_TIMESTAMPS,
];
/// Of the code that LLVM makes for this processor.
const PROCESSOR_FAULTS: Quirks = if cfg!(target_arch = "aarch64") { quirks![ROUNDS_LONGS_TWICE] } else { quirks![] };
const LAVAPIPE: Quirks = LAVAPIPE_FAULTS.union(PROCESSOR_FAULTS).union(quirks![
    HIDES_FAILED_ALLOCATIONS,
    KEEPS_FP32_DENORMALS,
    SHARED_ADDRESSES,
    TILES_NO_IMAGES,
    HOST_MAY_POLL_MEMORY,
    KEEPS_VOLATILE_ORDER,
    CONVERTS_FP16_DENORMALS
]);

const LAVAPIPE_26: Driver = Driver {
    name: "lavapipe-26",
    serves: Serves::Driver { id: MESA_LLVMPIPE, since: 26 },
    quirks: LAVAPIPE.union(quirks![COMPARES_DENORMALS_AS_ZERO, SPECULATES_UNIFORM_LOADS]),
    tuning: Tuning { narrows_offsets: true, ..CPU_TUNING },
    ..OTHER_CPU
};

/// Its `OpGroupNonUniformAllEqual` also finds a NaN equal to itself. The code for every driver does without that.
///
/// With LLVM 15 or 19, a few coarsened variants crash the register allocator as it hoists spills. No way round that is
/// known but `GALLIVM_PERF=nopt`.
const LAVAPIPE_25: Driver = Driver {
    name: "lavapipe-25",
    serves: Serves::Driver { id: MESA_LLVMPIPE, since: 25 },
    quirks: LAVAPIPE.union(quirks![DROPS_ADDED_ZERO, KEEPS_FP64_DENORMALS]),
    ..OTHER_CPU
};

const OLD_LAVAPIPE: Driver = Driver {
    name: "lavapipe-old",
    serves: Serves::Driver { id: MESA_LLVMPIPE, since: 0 },
    refusal: Some("lavapipe before Mesa 25 silently ends loops after 65,535 turns"),
    ..OTHER_CPU
};

/// Most likely some lavapipe, behind a virtual machine's driver.
const OTHER_CPU: Driver = Driver {
    name: "other-cpu",
    serves: Serves::AnyCpu,
    quirks: LAVAPIPE_FAULTS.union(quirks![DROPS_ADDED_ZERO, SPECULATES_UNIFORM_LOADS, ROUNDS_LONGS_TWICE]),
    // Lavapipe crashes or goes wrong past 80 nested constructs, and adds one for each return.
    limits: ShaderLimits { nesting: 64, nesting_with_barrier: 64, returns: 8, ..OTHER_GPU.limits },
    tuning: CPU_TUNING,
    ..OTHER_GPU
};

const OTHER_GPU: Driver = Driver {
    name: "other-gpu",
    serves: Serves::Any,
    refusal: None,
    vendor: None,
    models: &[],
    quirks: quirks![],
    limits: ShaderLimits {
        // SPIR-V allows 1,023, and a few are added on the way.
        nesting: 1000,
        nesting_with_barrier: 1000,
        returns: usize::MAX,
        // NVIDIA's driver fails at about 15 KiB and Intel's for Battlemage at 20, and registers that spill need room too.
        private_bytes: 12 << 10,
    },
    tuning: GPU_TUNING,
};

/// Measured on an NVIDIA H100, but for what that driver's row changes. Those go by the code of AMD's and Intel's drivers.
pub(crate) const GPU_TUNING: Tuning = Tuning {
    compiler: CompilerTuning {
        unrolls_freely: true,
        unrolls_on_trial: true,
        // Larger kernels are not bound by their accesses, and would spill registers.
        coarsened_instructions: 4000,
        inlined_instructions: 20_000,
        frame_bytes_in_registers: 768,
        overlaps_loads: true,
    },
    // Sleeping costs a waiter some 30 µs, which matters little after this long.
    poll_time: Duration::from_millis(8),
    busy_poll_time: Duration::from_micros(100),
    nanos_before_variant: 1_000_000,
    nanos_per_word_before_variant: 200,
    splits_long_launches: true,
    items_per_unit: 2048,
    groups_per_unit: 32,
    copies_with_kernels: true,
    narrows_offsets: true,
    // A pool keeps a block of this size when it is freed, so the next launch need not wait for Vulkan.
    private_bytes_per_dispatch: 960 << 20,
    widest_usual_sub_group: u32::MAX,
    // A small GPU's count.
    assumed_compute_units: 8,
};

const CPU_TUNING: Tuning = Tuning {
    // Each memory access compiles at great length, and nothing is gained from having several in flight.
    compiler: CompilerTuning {
        unrolls_freely: false,
        unrolls_on_trial: false,
        coarsened_instructions: 1000,
        inlined_instructions: 20_000,
        frame_bytes_in_registers: u32::MAX,
        overlaps_loads: false,
    },
    // Polling takes a core from the kernel.
    poll_time: Duration::from_micros(100),
    busy_poll_time: Duration::ZERO,
    // So does compiling a variant, which also holds up the queue: by 20 to 110 µs for each word, on lavapipe.
    nanos_before_variant: 50_000_000,
    nanos_per_word_before_variant: 200_000,
    splits_long_launches: false,
    copies_with_kernels: false,
    narrows_offsets: false,
    // Few work-items run at once.
    private_bytes_per_dispatch: 64 << 20,
    ..GPU_TUNING
};
