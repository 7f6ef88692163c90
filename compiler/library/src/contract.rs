//! The constants that the library passes to the compiler's intrinsics, which `source/intrinsics.h` declares.
//!
//! The build script shares this file, and makes `contract.h` of it. There, `ItemQuery::GlobalId` is `ITEM_GLOBAL_ID`.
//! Programs are stored before the library is linked, so the numbers may change.

/// `LITERAL(0)`, the bit of a raw instruction's number that marks its first operand as a literal.
pub const FIRST_LITERAL: u32 = 1 << 16;

/// An enum whose variants the library knows by number.
pub trait Constant: Sized {
    fn from_number(number: u32) -> Option<Self>;
}

macro_rules! constants {
    ($($(#[$about:meta])* $name:ident as $prefix:literal { $($(#[$note:meta])* $variant:ident,)* })*) => {
        $(
            $(#[$about])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub enum $name {
                $($(#[$note])* $variant,)*
            }

            impl Constant for $name {
                fn from_number(number: u32) -> Option<Self> {
                    [$(Self::$variant),*].get(number as usize).copied()
                }
            }
        )*

        /// The prefix, name and number of every constant.
        const ALL: &[(&str, &str, u32)] = &[$($(($prefix, stringify!($variant), $name::$variant as u32),)*)*];
    };
}

constants! {
    /// What `__scoria_device` can be asked.
    DeviceFact as "DEVICE" {
        MaxGroupSize,
        /// The size of the device's smallest sub-groups if some kernel requires smaller ones, or else 0.
        SplitSize,
        FusedFma16,
        FusedFma32,
        FusedFma64,
        ExactFp64DivideSqrt,
        AtomicAddF32,
        AtomicAddF64,
        IntegerDotProduct,
        Int64,
        Fp16,
        Fp64,
        AccurateExp2,
        RoundsFp16ToEven,
        ConvertsFp16Denormals,
        FlushesUnlessAsked,
        FiltersImprecisely,
        RoundsFp64Wrongly,
        ComparesDenormalsAsZero,
        OverlapsLoads,
        KeepsDenormals,
        /// Though other operations keep denormals.
        MultiplyAddFlushes,
        DividesDenormals,
        RootsOfDenormals,
        Exp2GivesDenormals,
    }

    /// What `__scoria_item` can be asked.
    ItemQuery as "ITEM" {
        GlobalId,
        LocalId,
        GroupId,
        GlobalSize,
        LocalSize,
        EnqueuedLocalSize,
        GroupCount,
        GlobalOffset,
        /// This and those below ignore the axis.
        Dimensions,
        /// Sub-groups are filled in the order of the local linear id.
        SubGroupId,
        SubGroupLocalId,
        /// A constant for each kernel.
        MaxSubGroupSize,
    }

    /// What `__scoria_atomic` can do.
    AtomicOperation as "ATOMIC" {
        Load,
        Store,
        CompareExchange,
        Exchange,
        Add,
        Sub,
        And,
        Or,
        Xor,
        SignedMin,
        SignedMax,
        UnsignedMin,
        UnsignedMax,
        /// Only where the device has it.
        FloatAdd,
    }

    /// What `__scoria_space` answers.
    PointerSpace as "SPACE" {
        Private,
        Global,
        Local,
    }

    /// What `__scoria_image_property` can be asked.
    ImageQuery as "IMAGE" {
        Width,
        Height,
        Depth,
        Layers,
        ChannelOrder,
        ChannelType,
    }

    /// What `__scoria_image_sample` does outside the image.
    AddressingMode as "ADDRESSING" {
        ClampToEdge,
        ClampToBorder,
        Repeat,
        MirroredRepeat,
    }
}

/// The text of `contract.h`.
pub fn header() -> String {
    let mut text = format!("#define LITERAL(n) ({FIRST_LITERAL:#x}u << (n))\n");
    for (prefix, name, number) in ALL {
        text += &format!("#define {prefix}");
        for letter in name.chars() {
            if letter.is_ascii_uppercase() {
                text.push('_');
            }
            text.push(letter.to_ascii_uppercase());
        }
        text += &format!(" {number}\n");
    }
    text
}
