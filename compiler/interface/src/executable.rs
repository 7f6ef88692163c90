//! A compiled program, as the driver needs to know it.

use serde::{Deserialize, Serialize};

use crate::Code;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Executable {
    pub kernels: Vec<Kernel>,
    /// Program-scope and static variables. One copy per program and device.
    pub variables: Segment,
    /// The program's own constant tables and strings, which kernels never write.
    pub constants: Segment,
    /// The constants that this code needs besides, such as the built-in library's.
    pub tables: Segment,
    /// Kernels without arguments that construct program-scope objects. Each runs once, as one work-item, in this
    /// order and before any other kernel.
    pub initialisers: Vec<Kernel>,
    /// The arguments of each `printf` call; see [`crate::PRINTF_HEADER_BYTES`].
    pub printf_calls: Vec<Vec<PrintfArgument>>,
}

/// Device memory that belongs to the program.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Segment {
    pub size: u64,
    pub alignment: u64,
    /// The first bytes. The rest are zero.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SegmentId {
    Variables,
    Constants,
    Tables,
}

/// Asks for the device address of `target` to be added to the 64-bit number at `offset`, which lies within `bytes`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Relocation {
    pub offset: u64,
    pub target: SegmentId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kernel {
    pub name: String,
    pub arguments: Vec<Argument>,
    /// `CL_KERNEL_ATTRIBUTES`.
    pub attributes: String,
    pub required_group_size: Option<[u32; 3]>,
    /// Whether the group size must divide the global size: OpenCL C 1.x, or `-cl-uniform-work-group-size`.
    pub uniform_groups: bool,
    pub demands: Demands,
    pub code: Code,
}

/// What an outline foresees of a kernel's code, without the built-in library's small share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Demands {
    pub most_local_bytes: u64,
    pub most_private_bytes: u64,
    /// Only compiling the kernel can tell whether it has an error, so the build must do that.
    pub may_be_refused: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Argument {
    pub kind: ArgumentKind,
    /// Empty when a SPIR-V program does not give it.
    pub name: String,
    pub type_name: String,
    pub is_const: bool,
    pub is_restrict: bool,
    pub is_volatile: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArgumentKind {
    /// A pointer to global or constant memory.
    Buffer(AddressSpace),
    Local {
        alignment: u32,
    },
    /// Passed by value. `integer` is set for scalar integers.
    Value {
        size: u32,
        integer: bool,
    },
    Image {
        shape: ImageShape,
        access: ImageAccess,
    },
    Sampler,
    Pipe {
        writes: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AddressSpace {
    Global,
    Constant,
}

/// Depth images have the shape of their colour counterparts, and are one-channel colour images to Vulkan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ImageShape {
    D1,
    D1Buffer,
    D1Array,
    D2,
    D2Array,
    D3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ImageAccess {
    Read,
    Write,
    ReadWrite,
}

/// A `printf` argument after the format, as the kernel stores it: `lanes` values of `bytes` each, packed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PrintfArgument {
    pub kind: PrintfKind,
    pub bytes: u8,
    pub lanes: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PrintfKind {
    Integer,
    Float,
    /// For `%s`, an address within one of the executable's segments.
    Pointer,
}

impl PrintfArgument {
    /// The room that the argument takes in a record: a whole number of 32-bit words.
    pub fn stored_bytes(self) -> u32 {
        (u32::from(self.bytes) * u32::from(self.lanes)).next_multiple_of(4)
    }
}
