//! Arrays of scalars, as a kernel test states them.

use super::formula::Formula;
use crate::{Error, Result, compare_by, fail};

/// A scalar type of OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Float,
    Double,
}

impl Scalar {
    pub fn parse(name: &str) -> Result<Self> {
        Ok(match name {
            "char" => Self::Signed(1),
            "short" => Self::Signed(2),
            "int" => Self::Signed(4),
            "long" => Self::Signed(8),
            "uchar" => Self::Unsigned(1),
            "ushort" => Self::Unsigned(2),
            "uint" => Self::Unsigned(4),
            "ulong" => Self::Unsigned(8),
            "float" => Self::Float,
            "double" => Self::Double,
            _ => fail!("{name:?} is no scalar type"),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::Signed(size) | Self::Unsigned(size) => size,
            Self::Float => 4,
            Self::Double => 8,
        }
    }

    fn bits_of_real(self, value: f64) -> Option<u64> {
        match self {
            Self::Float => Some((value as f32).to_bits().into()),
            Self::Double => Some(value.to_bits()),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Values {
    pub scalar: Scalar,
    pub bytes: Vec<u8>,
}

impl Values {
    /// Reads a comma-separated list, which repeats until there are `count` values. An item is a [`Formula`], or for
    /// the floating-point types a decimal number.
    pub fn parse(
        scalar: Scalar,
        count: usize,
        list: &str,
        element: &dyn Fn(&str, i128) -> Option<i128>,
    ) -> Result<Self> {
        let item = |text: &str| match text.trim().parse().ok().and_then(|real| scalar.bits_of_real(real)) {
            Some(bits) => Ok(Err(bits)),
            None => Formula::parse(text).map(Ok),
        };
        let items = list.split(',').map(item).collect::<Result<Vec<_>>>()?;
        let mut bytes = Vec::new();
        for (i, item) in items.iter().cycle().take(count).enumerate() {
            let bits = match item {
                Ok(formula) => {
                    let value = formula.evaluate(i as i128, element);
                    let value = value.ok_or_else(|| Error::Failed(format!("element {i} has no value")))?;
                    scalar.bits_of_real(value as f64).unwrap_or(value as u64)
                }
                Err(literal) => *literal,
            };
            bytes.extend(&bits.to_le_bytes()[..scalar.size()]);
        }
        Ok(Self { scalar, bytes })
    }

    pub fn count(&self) -> usize {
        self.bytes.len() / self.scalar.size()
    }

    fn bits(&self, index: usize) -> Option<u64> {
        let element = self.bytes.chunks(self.scalar.size()).nth(index)?;
        Some(element.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    /// An element as an integer; a floating-point one is truncated.
    pub fn integer(&self, index: usize) -> Option<i128> {
        let (bits, unused) = (self.bits(index)?, 64 - 8 * self.scalar.size());
        Some(match self.scalar {
            Scalar::Signed(_) => ((bits << unused).cast_signed() >> unused).into(),
            Scalar::Unsigned(_) => bits.into(),
            Scalar::Float => f32::from_bits(bits as u32) as i128,
            Scalar::Double => f64::from_bits(bits) as i128,
        })
    }

    /// The elements as a test would write them. Equal text means equal bits, except that all NaNs are alike.
    pub fn text(&self) -> Vec<String> {
        let text = |index| match self.scalar {
            Scalar::Float => Some(format!("{:?}", f32::from_bits(self.bits(index)? as u32))),
            Scalar::Double => Some(format!("{:?}", f64::from_bits(self.bits(index)?))),
            _ => Some(self.integer(index)?.to_string()),
        };
        (0..).map_while(text).collect()
    }

    pub fn compare(&self, expected: &Self) -> Result {
        if self.bytes == expected.bytes { Ok(()) } else { compare_by(&self.text(), &expected.text(), String::eq) }
    }
}
