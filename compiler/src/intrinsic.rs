//! The calls that stand for what LLVM IR cannot say. Those that the library makes are declared in its `intrinsics.h`;
//! the rest are made by passes.

use scoria_interface::{Parameter, SegmentId};
use scoria_library::base_name;
use scoria_library::contract::{Constant, PointerSpace};

use crate::error::{Error, Result};
use crate::llvm::{Builder, Function, Module, Space, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    Device,
    Item,
    Op,
    GroupOp,
    Glsl,
    Barrier,
    Fence,
    Atomic,
    Scratch,
    SpaceOf,
    KnownZeros,
    AllArrive,
    MayBeDenormal,
    Bits,
    ImageProperty,
    ImageRead,
    ImageWrite,
    ImageSample,
    DeviceClock,
    SubGroupClock,
    /// `(parameter, offset)`: part of a [`Parameter`], before it has a slot.
    Parameter,
    /// `(offset)`: part of the push constants.
    Pushed,
    /// `(builtin, axis)`: a [`Builtin`].
    Builtin,
    /// `(execution scope, memory scope, semantics)`, as in SPIR-V.
    ControlBarrier,
    /// `(memory scope, semantics)`, as in SPIR-V.
    MemoryBarrier,
    /// Does nothing, in a place that work-items must reach together.
    Join,
    /// `(word)`: the lowest that any work-item has which gets here together with this one. It only schedules stages.
    Least,
    /// `(any local pointer, semantics)`: keeps a sub-group's accesses to this storage on their sides of it.
    Order,
    /// `(value)`: the same floating-point value, which no compiler is to know.
    Opaque,
    /// `(dividend, divisor)` or `(square)`: a division or square root that need not be correctly rounded.
    Rough,
    /// `(a, b, c, table)`: PTX's `lop3`, until its table is known.
    TruthTable,
}

const NAMES: &[(&str, Intrinsic)] = &[
    ("__scoria_device", Intrinsic::Device),
    ("__scoria_item", Intrinsic::Item),
    ("__scoria_op", Intrinsic::Op),
    ("__scoria_group_op", Intrinsic::GroupOp),
    ("__scoria_glsl", Intrinsic::Glsl),
    ("__scoria_barrier", Intrinsic::Barrier),
    ("__scoria_fence", Intrinsic::Fence),
    ("__scoria_atomic", Intrinsic::Atomic),
    ("__scoria_scratch", Intrinsic::Scratch),
    ("__scoria_space", Intrinsic::SpaceOf),
    ("__scoria_known_zeros", Intrinsic::KnownZeros),
    ("__scoria_all_arrive", Intrinsic::AllArrive),
    ("__scoria_may_be_denormal", Intrinsic::MayBeDenormal),
    ("__scoria_bits", Intrinsic::Bits),
    ("__scoria_image_property", Intrinsic::ImageProperty),
    ("__scoria_image_read", Intrinsic::ImageRead),
    ("__scoria_image_write", Intrinsic::ImageWrite),
    ("__scoria_image_sample", Intrinsic::ImageSample),
    ("__scoria_clock_of_device", Intrinsic::DeviceClock),
    ("__scoria_clock_of_sub_group", Intrinsic::SubGroupClock),
    ("scoria.parameter", Intrinsic::Parameter),
    ("scoria.pushed", Intrinsic::Pushed),
    ("scoria.builtin", Intrinsic::Builtin),
    ("scoria.control_barrier", Intrinsic::ControlBarrier),
    ("scoria.memory_barrier", Intrinsic::MemoryBarrier),
    ("scoria.join", Intrinsic::Join),
    ("scoria.least", Intrinsic::Least),
    ("scoria.order", Intrinsic::Order),
    ("scoria.opaque", Intrinsic::Opaque),
    ("scoria.rough", Intrinsic::Rough),
    ("scoria.truth_table", Intrinsic::TruthTable),
];

/// The 32-bit values that a dispatch gives each invocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    /// Counted from the dispatch's first work-item.
    GlobalId,
    LocalId,
    /// Counted from the dispatch's first group.
    GroupId,
    GroupSize,
    SubGroupId,
    SubGroupLocalId,
}

impl Intrinsic {
    pub fn of(function: Function) -> Option<Self> {
        if function.is_defined() {
            return None;
        }
        let name = base_name(function.name());
        NAMES.iter().find(|(prefix, _)| name.starts_with(prefix)).map(|&(_, intrinsic)| intrinsic)
    }

    pub fn called_by(instruction: Value) -> Option<Self> {
        Self::of(instruction.callee()?)
    }

    pub fn calls(self, module: Module) -> Vec<Value> {
        let declarations = module.functions().into_iter().filter(|&function| Self::of(function) == Some(self));
        declarations.flat_map(Function::calls).collect()
    }

    /// Whether the result depends on the arguments alone, and computing it early or twice does no harm.
    pub fn is_pure(self) -> bool {
        use Intrinsic::*;
        !matches!(self, ImageRead | ImageWrite | ImageSample | Atomic | Least)
            && !self.is_clock()
            && !self.is_collective()
    }

    pub fn is_clock(self) -> bool {
        matches!(self, Self::DeviceClock | Self::SubGroupClock)
    }

    /// Whether it matters which work-items reach it together.
    pub fn is_collective(self) -> bool {
        use Intrinsic::*;
        matches!(self, GroupOp | AllArrive | Barrier | Fence | ControlBarrier | MemoryBarrier | Join | Order)
    }

    /// Tells LLVM what a declaration of this intrinsic may do.
    pub fn describe(self, declaration: Function) {
        declaration.add_attributes(&["nounwind", "willreturn"]);
        declaration.remove_attribute(Function::ITSELF, "convergent");
        if self.is_pure() {
            declaration.add_attributes(&["memory", "speculatable", "nosync"]);
        } else if self.is_collective() {
            declaration.add_attributes(&["convergent"]);
        }
        if self == Self::Order {
            // LLVM keeps `volatile` accesses in order by itself, and other global ones may pass.
            declaration.limit_to_argument_memory();
        }
        // Merging two calls would make their constant operands variable.
        declaration.add_attributes(&["nomerge"]);
    }

    pub fn call(self, build: &Builder, result: Type, arguments: &[Value]) -> Value {
        let (prefix, _) = NAMES.iter().find(|&&(_, intrinsic)| intrinsic == self).expect("every intrinsic has a name");
        let name = format!("{prefix}.{result}.{}", arguments.len());
        let is_new = build.module().function(&name).is_none();
        let call = build.call_named(&name, result, arguments);
        if is_new {
            self.describe(call.callee().expect("a direct call"));
        }
        call
    }
}

impl Builtin {
    pub fn read(self, build: &Builder, axis: u32) -> Value {
        Intrinsic::Builtin.call(build, Type::int(32), &[Value::u32(self as u32), Value::u32(axis)])
    }

    /// The builtin and axis that an instruction reads.
    pub fn read_by(instruction: Value) -> Option<(Self, u32)> {
        use Builtin::*;
        let all = [GlobalId, LocalId, GroupId, GroupSize, SubGroupId, SubGroupLocalId];
        (Intrinsic::called_by(instruction)? == Intrinsic::Builtin)
            .then(|| (all[instruction.operand(0).word(0) as usize], instruction.operand(1).word(0) as u32))
    }
}

/// The low `bits` of a word that has no others, by an instruction that LLVM and drivers do not see through.
pub fn opaque_word(build: &Builder, word: Value, bits: u32) -> Value {
    let operands = [Value::u32(spirv::Op::BitFieldUExtract as u32), word, Value::u32(0), Value::u32(bits)];
    Intrinsic::Op.call(build, Type::int(32), &operands)
}

/// Reads 4 or 8 bytes of a parameter, as an integer or pointer.
pub fn read_parameter(build: &Builder, parameter: Parameter, offset: u32, ty: Type) -> Value {
    // The parameter's own encoding is its name. It is at most seven bytes, and knows where it ends.
    let mut name = [0; 8];
    let encoded = scoria_interface::encode(&parameter);
    name[..encoded.len()].copy_from_slice(&encoded);
    Intrinsic::Parameter.call(build, ty, &[Value::u64(u64::from_le_bytes(name)), Value::u32(offset)])
}

pub fn read_segment_address(build: &Builder, segment: SegmentId, space: Space) -> Value {
    read_parameter(build, Parameter::Segment(segment), 0, Type::pointer(space))
}

/// The parameter and offset that an instruction reads.
pub fn parameter_read_by(instruction: Value) -> Option<(Parameter, u32)> {
    if Intrinsic::called_by(instruction)? != Intrinsic::Parameter {
        return None;
    }
    let parameter = scoria_interface::decode(&instruction.operand(0).word(0).to_le_bytes())?;
    Some((parameter, instruction.operand(1).word(0) as u32))
}

/// An operand of an intrinsic that must have folded to a constant.
pub fn constant_operand(call: Value, index: u32) -> Result<u32> {
    let value = call.operand(index).as_int().map(|value| value as u32);
    value.ok_or_else(|| Error::internal(format!("operand {index} is not constant in {call}")))
}

/// The index of the kernel argument that an image intrinsic works on.
pub fn image_argument(call: Value) -> Result<u32> {
    constant_operand(call, 0).map_err(|_| Error::program("an image is chosen at run time, which OpenCL does not allow"))
}

/// An operand that the library gives as one of the constants of its contract.
pub fn named_operand<T: Constant>(call: Value, index: u32) -> Result<T> {
    let named = T::from_number(constant_operand(call, index)?);
    named.ok_or_else(|| Error::internal(format!("operand {index} has no meaning in {call}")))
}

/// What `__scoria_space` gives for a pointer into this space.
pub fn space_number(space: Space) -> i64 {
    let named = match space {
        Space::Private => PointerSpace::Private,
        Space::Local => PointerSpace::Local,
        Space::Global | Space::Constant | Space::Generic => PointerSpace::Global,
    };
    named as i64
}
