//! OpenCL's scalar types. A value of any of them is held as its bits.

use std::fmt;

use super::quad::Quad;
use crate::cl::sys::*;
use crate::random::{self, Rng};
use crate::{Result, Session};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type {
    pub kind: Kind,
    pub bits: u32,
}

pub const INT: Type = Type { kind: Kind::Signed, bits: 32 };
pub const UINT: Type = INT.unsigned();
pub const HALF: Type = Type { kind: Kind::Float, bits: 16 };
pub const FLOAT: Type = Type { kind: Kind::Float, bits: 32 };
pub const DOUBLE: Type = Type { kind: Kind::Float, bits: 64 };
pub const FLOATS: [Type; 3] = [HALF, FLOAT, DOUBLE];

pub fn integers() -> impl Iterator<Item = Type> {
    [8, 16, 32, 64].into_iter().flat_map(|bits| [Kind::Signed, Kind::Unsigned].map(|kind| Type { kind, bits }))
}

pub fn all() -> impl Iterator<Item = Type> {
    integers().chain(FLOATS)
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let size = self.bits.ilog2() as usize - 3;
        match self.kind {
            Kind::Signed => write!(out, "{}", ["char", "short", "int", "long"][size]),
            Kind::Unsigned => write!(out, "u{}", self.signed()),
            Kind::Float => write!(out, "{}", ["half", "float", "double"][size - 1]),
        }
    }
}

impl Type {
    pub const fn signed(self) -> Self {
        Self { kind: Kind::Signed, ..self }
    }

    pub const fn unsigned(self) -> Self {
        Self { kind: Kind::Unsigned, ..self }
    }

    pub fn is_float(self) -> bool {
        self.kind == Kind::Float
    }

    /// Skips the test unless the device has this type.
    pub fn require(self, session: &Session) -> Result {
        match self {
            HALF => session.require("cl_khr_fp16"),
            DOUBLE => session.require("cl_khr_fp64"),
            _ => Ok(()),
        }
    }

    /// Whether the device may take denormals of this type for zero.
    pub fn may_flush(self, session: &Session) -> Result<bool> {
        let name = match self {
            HALF => CL_DEVICE_HALF_FP_CONFIG,
            FLOAT => CL_DEVICE_SINGLE_FP_CONFIG,
            _ => return Ok(false),
        };
        Ok(session.device.info::<u64>(name)? & CL_FP_DENORM == 0)
    }

    pub fn integer(self, bits: u64) -> i128 {
        let unused = 64 - self.bits;
        if self.kind == Kind::Signed { ((bits << unused) as i64 >> unused).into() } else { bits.into() }
    }

    pub fn wrap(self, value: i128) -> u64 {
        value as u64 & (u64::MAX >> (64 - self.bits))
    }

    pub fn saturate(self, value: i128) -> i128 {
        let lowest = if self.kind == Kind::Signed { -1 << (self.bits - 1) } else { 0 };
        value.clamp(lowest, lowest + (1 << self.bits) - 1)
    }

    pub fn fraction_bits(self) -> i32 {
        [10, 23, 52][self.bits as usize / 32]
    }

    pub fn max_exponent(self) -> i32 {
        [15, 127, 1023][self.bits as usize / 32]
    }

    pub fn infinity(self) -> u64 {
        (2 * self.max_exponent() as u64 + 1) << self.fraction_bits()
    }

    pub fn is_denormal(self, value: Quad) -> bool {
        self.is_float() && value != 0.0 && value.exponent() <= -self.max_exponent() && value.is_finite()
    }

    /// The exponent of the last place of numbers as large as `value`.
    pub fn last_place(self, value: Quad) -> i32 {
        value.exponent().clamp(1 - self.max_exponent(), self.max_exponent()) - self.fraction_bits()
    }

    pub fn decode(self, bits: u64) -> Quad {
        match self {
            HALF => {
                let (field, fraction) = ((bits >> 10) as i32 & 31, (bits & 0x3ff) as f64);
                let magnitude = match field {
                    0 => fraction * 2f64.powi(-24),
                    31 => {
                        if fraction == 0.0 {
                            f64::INFINITY
                        } else {
                            f64::NAN
                        }
                    }
                    _ => (fraction + 1024.0) * 2f64.powi(field - 25),
                };
                if bits >> 15 == 0 { magnitude } else { -magnitude }.into()
            }
            FLOAT => f64::from(f32::from_bits(bits as u32)).into(),
            DOUBLE => f64::from_bits(bits).into(),
            _ => Quad::from_integer(self.integer(bits)),
        }
    }

    /// The bits of `value`, where `round` says how to round to an integer. Integers saturate.
    pub fn encode(self, value: Quad, round: fn(Quad) -> Quad) -> u64 {
        if !self.is_float() {
            return self.wrap(self.saturate(round(value).to_integer()));
        }
        let magnitude = if value.is_finite() {
            // Anything beyond the range rounds as a number just below its end does.
            let end = (Quad::from(2.0) - 1e-30).ldexp(self.max_exponent());
            let value = value.fmin(end).fmax(-end);
            let place = self.last_place(value);
            let field = (place + self.fraction_bits() + self.max_exponent() - 1) as u64;
            (field << self.fraction_bits()) + round(value.ldexp(-place)).fabs().to_f64() as u64
        } else {
            self.infinity() | (u64::from(value.is_nan()) << (self.fraction_bits() - 1))
        };
        magnitude | (u64::from(value.is_negative()) << (self.bits - 1))
    }

    pub fn nearest(self, value: impl Into<Quad>) -> u64 {
        self.encode(value.into(), Quad::rint)
    }

    /// The values that functions get wrong.
    pub fn specials(self) -> Vec<u64> {
        let top = 1 << (self.bits - 1);
        if !self.is_float() {
            return [0, 1, 2, 3, 7, -1, -2, -3, top, top - 1, top + 1].map(|value| self.wrap(value)).into();
        }
        let (one, normal, infinity) = (self.nearest(1.0), 1 << self.fraction_bits(), self.infinity());
        let plain = [0.5, 1.5, 2.0, 2.5, 3.0, std::f64::consts::FRAC_PI_2, 100.0, f64::NAN].map(|x| self.nearest(x));
        let ends = [0, 1, normal - 1, normal, one - 1, one, one + 1, infinity - 1, infinity];
        plain.into_iter().chain(ends).flat_map(|bits| [bits, bits | top as u64]).collect()
    }

    /// Any value but a signalling NaN, with more of those where functions are neither constant nor linear.
    pub fn sample(self, rng: &mut Rng) -> u64 {
        let unit = rng.f64() * 2.0 - 1.0;
        let any = self.wrap(rng.u64(..).into());
        match (self.is_float(), rng.u8(..4)) {
            (true, 0) if self.decode(any).is_nan() => self.nearest(f64::NAN),
            (_, 0) => any,
            (true, 1) => self.nearest(unit * 2.0),
            (true, 2) => self.nearest(unit * 2f64.powi(rng.i32(-10..24))),
            (true, _) => self.nearest(unit * 1.2 * f64::from(self.max_exponent())),
            (false, 1) => self.wrap(rng.i128(-10..=10)),
            (false, _) => self.wrap(self.signed().integer(any) >> rng.u32(..self.bits)),
        }
    }
}

/// Arguments of these types: every pair of special values for the first two, then `count` random sets.
pub fn arguments(rng: &mut Rng, types: &[Type], count: usize) -> Vec<Vec<u64>> {
    let mut sets = vec![Vec::new()];
    for (index, specials) in types.iter().map(|of| of.specials()).enumerate() {
        let mut extend = |set: &Vec<u64>| {
            let choices = if index < 2 { specials.clone() } else { vec![random::pick(rng, &specials)] };
            choices.into_iter().map(|next| [set, &[next][..]].concat()).collect::<Vec<_>>()
        };
        sets = sets.iter().flat_map(&mut extend).collect();
    }
    sets.extend((0..count).map(|_| types.iter().map(|of| of.sample(rng)).collect()));
    sets
}
