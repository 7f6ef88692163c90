//! Numbers with 113 significant bits, on the C library's `_Float128` functions: the reference for all precisions.

use std::cmp::Ordering;
use std::mem::transmute;
use std::ops::{Add, Div, Mul, Neg, Sub};

// Rust has no stable type for `_Float128`, but both ABIs pass it just as they pass a 128-bit vector.
#[cfg(target_arch = "x86_64")]
type Register = std::arch::x86_64::__m128i;
#[cfg(target_arch = "aarch64")]
type Register = std::arch::aarch64::uint64x2_t;

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Quad(Register);

/// Calls a function of the C library, with the types that its arguments and its use imply.
macro_rules! call {
    ($symbol:expr, $($argument:expr => $type:ty),+; $result:ty) => {{
        unsafe extern "C" {
            #[link_name = $symbol]
            fn untyped();
        }
        #[allow(improper_ctypes_definitions)]
        type Typed = extern "C" fn($($type),+) -> $result;
        // SAFETY: each use gives the signature that the function has in <math.h>, and none takes a pointer.
        let function = unsafe { transmute::<unsafe extern "C" fn(), Typed>(untyped) };
        function($($argument),+)
    }};
}

macro_rules! functions {
    (unary: $($unary:ident)*; binary: $($binary:ident)*) => {
        impl Quad {
            $(pub fn $unary(self) -> Self { call!(concat!(stringify!($unary), "f128"), self => Quad; Quad) })*
            $(pub fn $binary(self, other: Self) -> Self {
                call!(concat!(stringify!($binary), "f128"), self => Quad, other => Quad; Quad)
            })*
        }
    };
}

functions! {
    unary: acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 exp10 expm1 fabs floor lgamma log
        log2 log10 log1p logb rint round sin sinh sqrt tan tanh tgamma trunc;
    binary: atan2 copysign fdim fmax fmin fmod hypot pow remainder
}

impl Quad {
    const SIGN: u128 = 1 << 127;
    const INFINITY: u128 = 0x7fff << 112;

    fn from_bits(bits: u128) -> Self {
        // SAFETY: both types are 16 bytes, with no invalid values.
        Self(unsafe { transmute::<u128, Register>(bits) })
    }

    fn bits(self) -> u128 {
        // SAFETY: both types are 16 bytes, with no invalid values.
        unsafe { transmute::<Register, u128>(self.0) }
    }

    pub fn pi() -> Self {
        Self::from_bits(0x4000_921f_b544_42d1_8469_898c_c517_01b8)
    }

    /// Exact for integers of up to 64 bits.
    pub fn from_integer(value: i128) -> Self {
        let high = value as f64;
        Self::from(high) + (value - high as i128) as f64
    }

    /// Exact for integers of up to 64 bits, saturating beyond, and 0 for NaN.
    pub fn to_integer(self) -> i128 {
        let high = self.to_f64().clamp(-1e30, 1e30);
        high as i128 + (self - high).to_f64() as i32 as i128
    }

    pub fn to_f64(self) -> f64 {
        call!("f64addf128", self => Quad, Self::from(-0.0) => Quad; f64)
    }

    pub fn fma(self, factor: Self, addend: Self) -> Self {
        call!("fmaf128", self => Quad, factor => Quad, addend => Quad; Quad)
    }

    pub fn ldexp(self, exponent: i32) -> Self {
        call!("ldexpf128", self => Quad, exponent => i32; Quad)
    }

    pub fn exponent(self) -> i32 {
        call!("ilogbf128", self => Quad; i32)
    }

    pub fn is_nan(self) -> bool {
        self.bits() & !Self::SIGN > Self::INFINITY
    }

    pub fn is_finite(self) -> bool {
        self.bits() & !Self::SIGN < Self::INFINITY
    }

    pub fn is_negative(self) -> bool {
        self.bits() & Self::SIGN != 0
    }
}

impl From<f64> for Quad {
    fn from(value: f64) -> Self {
        if value.is_subnormal() {
            return Self::from(value * 2f64.powi(64)).ldexp(-64);
        }
        let magnitude = u128::from(value.abs().to_bits()) << 60;
        let rebias = if value.is_finite() { 16383 - 1023 } else { 0x7fff - 0x7ff };
        let magnitude = if value == 0.0 { 0 } else { magnitude + (rebias << 112) };
        Self::from_bits(magnitude | (u128::from(value.is_sign_negative()) << 127))
    }
}

impl<T: Into<Quad> + Copy> PartialOrd<T> for Quad {
    fn partial_cmp(&self, other: &T) -> Option<Ordering> {
        let rank = |x: Self| (!x.is_nan()).then(|| x.fabs().bits() as i128 * if x.is_negative() { -1 } else { 1 });
        Some(rank(*self)?.cmp(&rank((*other).into())?))
    }
}

impl<T: Into<Quad> + Copy> PartialEq<T> for Quad {
    fn eq(&self, other: &T) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl Neg for Quad {
    type Output = Self;

    fn neg(self) -> Self {
        Self::from_bits(self.bits() ^ Self::SIGN)
    }
}

macro_rules! operator {
    ($trait:ident, $name:ident, |$a:ident, $b:ident| $result:expr) => {
        impl<T: Into<Quad>> $trait<T> for Quad {
            type Output = Self;

            fn $name(self, other: T) -> Self {
                let ($a, $b): (Self, Self) = (self, other.into());
                $result
            }
        }
    };
}

operator!(Add, add, |a, b| a.fma(1.0.into(), b));
operator!(Sub, sub, |a, b| a.fma(1.0.into(), b.neg()));
operator!(Mul, mul, |a, b| a.fma(b, (-0.0).into()));
operator!(Div, div, |a, b| a.mul(b.pow((-1.0).into())));
