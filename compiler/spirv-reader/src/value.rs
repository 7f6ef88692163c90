//! Values, as operands of LLVM instructions.

use std::fmt::{self, Display, Write};
use std::rc::Rc;

use crate::types::{INT, SIZE, Type};
use crate::{Result, malformed, unsupported};

/// Displays as its type and then its text.
#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    pub text: Rc<str>,
    pub known: Known,
}

/// What later instructions may need to know of a value.
#[derive(Clone)]
pub enum Known {
    Nothing,
    /// A constant number, zero-extended.
    Bits(u64),
    Members(Rc<[Value]>),
    Zero,
    Undefined,
    /// An address within a packed struct.
    Unaligned,
    /// An image, to be read with this sampler.
    Sampler(Rc<Value>),
}

impl Value {
    pub fn new(ty: Type, text: impl Into<Rc<str>>) -> Self {
        Self { ty, text: text.into(), known: Known::Nothing }
    }

    /// What an instruction without a result gives.
    pub fn none() -> Self {
        Self::new(Type::Void, "")
    }

    pub fn zero(ty: Type) -> Self {
        let known = if matches!(ty, Type::Int(_) | Type::Float(_)) { Known::Bits(0) } else { Known::Zero };
        Self { known, ..Self::new(ty, "zeroinitializer") }
    }

    pub fn undefined(ty: Type) -> Self {
        Self { known: Known::Undefined, ..Self::new(ty, "undef") }
    }

    pub fn int(bits: u32) -> Self {
        Self { known: Known::Bits(bits.into()), ..Self::new(INT, bits.to_string()) }
    }

    /// A scalar with the low bits of `bits`.
    pub fn number(ty: Type, bits: u64) -> Result<Self> {
        let width = ty.bits()?;
        let bits = bits & (u64::MAX >> (64 - width));
        let text = match ty {
            Type::Int(_) => bits.to_string(),
            // Unlike LLVM's float literals, this keeps every NaN as it is.
            Type::Float(_) => format!("bitcast (i{width} {bits} to {ty})"),
            _ => return Err(malformed(format!("{ty} is not a scalar"))),
        };
        Ok(Self { known: Known::Bits(bits), ..Self::new(ty, text) })
    }

    pub fn composite(ty: Type, members: Vec<Self>) -> Result<Self> {
        let fits = |(index, member): (u64, &Self)| ty.member(index).is_ok_and(|slot| slot.is_like(&member.ty));
        if ty.count() != Some(members.len() as u64) || !(0..).zip(&members).all(fits) {
            return Err(malformed(format!("these are not the members of {ty}")));
        }
        let text = match &ty {
            Type::Struct(layout) => layout.enclose(&list(&members)),
            Type::Array(..) => format!("[{}]", list(&members)),
            _ => format!("<{}>", list(&members)),
        };
        Ok(Self { known: Known::Members(members.into()), ..Self::new(ty, text) })
    }

    /// The size of a type in bytes, left for LLVM to work out.
    pub fn size_of(ty: &Type) -> Self {
        Self::new(SIZE, format!("ptrtoint (ptr getelementptr ({ty}, ptr null, i32 1) to i64)"))
    }

    pub fn bits(&self) -> Result<u64> {
        match self.known {
            Known::Bits(bits) => Ok(bits),
            _ => Err(unsupported("an operand must be a constant number")),
        }
    }

    /// One member of a constant.
    pub fn member(&self, index: u64) -> Result<Self> {
        let ty = self.ty.member(index)?.clone();
        match &self.known {
            Known::Members(members) => members.get(index as usize).cloned().ok_or_else(|| malformed("a bad index")),
            Known::Zero => Ok(Self::zero(ty)),
            Known::Undefined => Ok(Self::undefined(ty)),
            _ => Err(malformed("an operand must be a constant composite")),
        }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.text)
    }
}

/// The items, separated by commas.
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// Any text as an LLVM string or name.
pub fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for byte in text.bytes() {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => quoted.push(byte.into()),
            _ => drop(write!(quoted, "\\{byte:02X}")),
        }
    }
    quoted + "\""
}
