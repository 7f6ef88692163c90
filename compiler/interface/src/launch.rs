//! The launch ABI: what the driver gives a kernel's SPIR-V, and where.
//!
//! An NDRange becomes one or more dispatches. The groups of one dispatch all have the same size, and it spans fewer
//! than 2^31 work-items on each axis. The smaller last groups of a non-uniform range are dispatches of their own.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{ElementWise, SegmentId};

/// A pipe's memory is this many bytes of header, then its packets. The driver zeroes the header and sets its first
/// 32-bit word to the capacity in packets; the rest belongs to the built-in library.
pub const PIPE_HEADER_BYTES: u64 = 512;

/// The `printf` buffer starts with four 32-bit words: the bytes reserved so far (0 at first, and it may pass the
/// capacity), the capacity after the header, the offset of the first record that did not fit (`u32::MAX` at first), and
/// a count of failed bounds checks (0 at first). Records follow, packed: a 32-bit index into
/// [`crate::Executable::printf_calls`], the 64-bit address of the format within a segment, then the arguments.
pub const PRINTF_HEADER_BYTES: u32 = 16;

/// A small buffer is reached by 32-bit offsets into a *window*, which starts this far before it. So a kernel that reads a
/// little outside the buffer gets the address that it asked for.
pub const WINDOW_MARGIN: u64 = 1 << 31;
pub const SMALL_BUFFER_BYTES: u64 = 1 << 30;

/// A compute shader with the entry point `main`, and how to launch it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Code {
    pub spirv: Vec<u32>,
    /// The push constants.
    pub pushed: Vec<Slot>,
    /// What did not fit there: a block of device memory, aligned to 128 bytes, at [`Parameter::Spilled`].
    pub spilled: Vec<Slot>,
    /// Set 0. A descriptor's binding is its index.
    pub descriptors: Vec<Descriptor>,
    /// The start of the local arena, which the kernel's own variables take. The driver lays local arguments after it.
    pub local_bytes: u32,
    /// Private memory that did not stay in registers.
    pub private_bytes: u32,
    pub overflow: Overflow,
    /// The pipeline must be pinned to [`crate::Capabilities::sub_group_size`], or to the required size.
    pub uses_sub_groups: bool,
    /// From `intel_reqd_sub_group_size` or [`Facts::sub_group_size`], or for work-items that count on running in step.
    pub required_sub_group_size: Option<u32>,
    /// Whether work-items can tell how they are grouped: through barriers, local memory, sub-groups, their ids, or
    /// atomics and fences that reach only their group.
    pub sees_groups: bool,
    /// Such accesses are how work-items exchange values and wait for each other with no barrier.
    pub uses_volatile: bool,
    /// Either of these lets a variant's results differ from the general code's.
    pub uses_atomics: bool,
    pub uses_fast_maths: bool,
    pub coarsening: Coarsening,
    /// Whether a private array is in registers though its index varies.
    pub selects_elements: bool,
    /// The arguments that integer divisors are made of, whose values are worth knowing.
    pub divisors: Vec<u32>,
    pub effects: Effects,
    /// Set if the kernel's launches may be fused.
    pub element_wise: Option<ElementWise>,
}

/// The part of a work-item's private memory that lies in device memory, because Vulkan drivers cannot hold it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Overflow {
    pub bytes: u32,
}

impl Overflow {
    /// How many neighbouring invocations interleave their elements, so that their accesses to one index merge.
    pub fn interleaving(self) -> u32 {
        // A lone work-item with a huge array should not need 32 of them.
        if self.bytes <= 512 << 10 { 32 } else { 1 }
    }

    pub fn bytes_for(self, invocations: u64) -> u64 {
        invocations.next_multiple_of(self.interleaving().into()) * u64::from(self.bytes)
    }
}

/// How work-items map to invocations.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Coarsening {
    /// How many work-items, adjacent on the first axis, one invocation runs.
    pub lanes: u32,
    /// Whether each work-group is still one workgroup, of fewer invocations. Otherwise workgroups keep their size, and
    /// there are fewer: the driver rounds their number up, and the code skips the excess.
    pub within_groups: bool,
}

impl Default for Coarsening {
    fn default() -> Self {
        Self { lanes: 1, within_groups: false }
    }
}

/// Where one parameter goes. Offsets are multiples of 4.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    pub parameter: Parameter,
    pub offset: u32,
    pub size: u32,
}

/// A value that the driver supplies at each dispatch. Only those that the code uses have slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Parameter {
    /// By the argument's kind: a buffer's or pipe's address (8 bytes, 0 for null), a local argument's offset in the
    /// arena (4), a sampler as the `CLK_*` bits of OpenCL C (4), or a value's bytes.
    Argument(u32),
    /// For bounds checks: where the memory of a buffer or local argument starts, as for the argument itself, and its
    /// size (8 each).
    Extent(u32),
    /// A property of an image argument (4).
    Image(u32, ImageProperty),
    /// The global id of this dispatch's first work-item, global offset included (8).
    FirstItem(u8),
    /// The id of this dispatch's first group (8).
    FirstGroup(u8),
    /// The next four describe the whole NDRange on one axis (8 each).
    GlobalOffset(u8),
    GlobalSize(u8),
    GroupCount(u8),
    EnqueuedGroupSize(u8),
    /// `work_dim` (4).
    Dimensions,
    /// A zero that the Vulkan driver cannot know while it compiles (4).
    Zero,
    /// For a [stand-in](Code::stand_in): four words that describe this dispatch's groups. See [`shape_words`].
    Shape,
    /// The rest are device addresses (8 each).
    Segment(SegmentId),
    PrintfBuffer,
    /// Memory of [`Overflow::bytes_for`] this dispatch, which no other uses meanwhile.
    Overflow,
    Spilled,
    /// The address of a [small](ArgumentFacts::small) buffer argument, less [`WINDOW_MARGIN`].
    Window(u32),
}

/// Sizes are in pixels, and 1 on axes that the image lacks. Order and type are the `CL_*` values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ImageProperty {
    Width,
    Height,
    Depth,
    Layers,
    ChannelOrder,
    ChannelType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Descriptor {
    /// An image argument: a sampled image if it is read-only, else a storage image; for a 1D buffer image, a uniform
    /// or storage texel buffer. Code that reads one image as several component types has a binding for each.
    Image(u32),
    /// A sampler with linear filtering, normalised coordinates and a transparent black border. The built-in library
    /// does all other sampling by arithmetic and texel fetches.
    LinearSampler(Addressing),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Addressing {
    ClampToEdge,
    ClampToBorder,
    Repeat,
    MirroredRepeat,
}

/// The memory that a kernel may touch, from which the driver plans barriers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effects {
    /// Through each argument.
    pub arguments: Vec<Usage>,
    pub variables: Usage,
    /// Through pointers that were not traced to any of those, and so may point anywhere.
    pub untraced: Usage,
    pub sums: Vec<Sum>,
}

/// An argument through which a kernel does nothing but add to integers, atomically and without using the results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sum {
    pub argument: u32,
    /// 32 or 64.
    pub bits: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub reads: bool,
    pub writes: bool,
}

/// What holds for every launch that a variant serves.
///
/// Besides the fields: the global offset is zero, the group size divides the global size (but see `ragged`), every global size is
/// below 2^31, and the launch is a single dispatch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Facts {
    pub group_size: [u32; 3],
    /// The global size on the first axis is a multiple of `1 << width_zeros`; at most 4.
    pub width_zeros: u8,
    /// The group size need not divide the global size on the first two axes. Only for kernels whose general code does
    /// not see groups. The driver rounds the number of groups up, and the code skips the excess.
    pub ragged: bool,
    pub arguments: SmallVec<[ArgumentFacts; 12]>,
    /// How far the compiler may coarsen the kernel, where it sees a gain.
    pub most_lanes: u32,
    /// Whether the arguments' values become constants everywhere, and not only in divisors.
    pub folds_values: bool,
    /// The rest change only the speed.
    pub unrolling: Unrolling,
    /// Whether even the smallest private arrays stay in memory if data indexes them.
    pub arrays_in_memory: bool,
    /// For a kernel that uses no sub-groups and requires no size for them.
    pub sub_group_size: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Unrolling {
    /// No loop gets several turns in one, unless its pragma asks.
    Less,
    #[default]
    Usual,
    More,
}

impl Facts {
    /// Sixteen bytes fill the widest access.
    pub const ALL_LANES: u32 = 16;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ArgumentFacts {
    /// How many low bits, at most 4, are zero in a buffer's address, a local argument's offset or an integer's value.
    pub zeros: u8,
    /// This buffer shares no byte with another argument, or neither of the two is written.
    pub distinct: bool,
    /// This points into a buffer of at most [`SMALL_BUFFER_BYTES`].
    pub small: bool,
    /// The bits of an integer, zero-extended.
    pub value: Option<u64>,
    pub format: Option<Format>,
}

/// How an image is stored, or how a sampler reads one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Format {
    /// The `CL_*` values.
    Image { order: u16, data_type: u16 },
    /// The `CLK_*` bits.
    Sampler(u16),
}

/// The 32-bit specialisation constants. A module may leave any of them out.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub enum SpecId {
    /// Three: the size of the Vulkan workgroup.
    Invocations = 0,
    /// Three: the size of the OpenCL work-group, or zeros for a stand-in.
    GroupSize = 3,
    /// The size of the local arena.
    LocalBytes = 6,
}

/// Every Vulkan device allows a workgroup of this size.
pub const STAND_IN_INVOCATIONS: u32 = 128;

/// [`Parameter::Shape`], for a dispatch of fewer than 2^31 work-items and 2^16 groups on the second axis.
pub fn shape_words([x, y, z]: [u32; 3], count: [u32; 3]) -> [u32; 4] {
    let items = [x, y, z].into_iter().chain(count).fold(1, u32::wrapping_mul);
    [x | y << 16, z | count[1] << 16, count[0], items]
}

impl Code {
    /// The specialisation constants, indexed by [`SpecId`], for groups of this size and an arena of this many bytes.
    pub fn specialisation(&self, group_size: [u32; 3], local_bytes: u32) -> [u32; 7] {
        let [x, y, z] = group_size;
        // Only a one-dimensional workgroup is sure to fill its sub-groups in order.
        let invocations = match self.coarsening {
            _ if self.uses_sub_groups => [x * y * z, 1, 1],
            Coarsening { lanes, within_groups: true } => [x / lanes, y, z],
            _ => group_size,
        };
        [invocations[0], invocations[1], invocations[2], x, y, z, local_bytes.max(1).next_multiple_of(16)]
    }

    /// The specialisation constants of one pipeline that runs groups of any size, if the code has such a *stand-in*.
    /// Its invocations lie in a line, and work out their ids by division. The driver rounds the number of workgroups
    /// up, and the code skips the excess.
    pub fn stand_in(&self) -> Option<[u32; 7]> {
        self.uses(Parameter::Shape).then_some([STAND_IN_INVOCATIONS, 1, 1, 0, 0, 0, 16])
    }

    /// How many workgroups run this many work-groups.
    pub fn workgroups(&self, [x, y, z]: [u32; 3]) -> [u32; 3] {
        [if self.coarsening.within_groups { x } else { x.div_ceil(self.coarsening.lanes) }, y, z]
    }

    /// Whether the code needs this parameter.
    pub fn uses(&self, parameter: Parameter) -> bool {
        self.pushed.iter().chain(&self.spilled).any(|slot| slot.parameter == parameter)
    }
}
