//! The maths functions: how each is called, its bounds in the full profile, and its true value.

use super::quad::Quad;

pub struct Function {
    pub group: &'static str,
    pub expression: &'static str,
    /// `T` for each floating-point argument, and `n` for an int.
    pub parameters: &'static str,
    /// The largest error allowed, in ulps, for half, float and double. NaN where there is no such form.
    pub bounds: [f64; 3],
    pub reference: fn(Quad, Quad, Quad) -> Quad,
}

const EXACT: [f64; 3] = [0.0; 3];
const ROUNDED: [f64; 3] = [0.5; 3];
const HALF_PRECISION: [f64; 3] = [f64::NAN, 8192.0, f64::NAN];
const ONLY_FLOAT_ROUNDED: [f64; 3] = [f64::NAN, 0.5, f64::NAN];

/// The options that a group's program is built with.
pub fn options(group: &str) -> &'static str {
    if group == "correctly_rounded" { "-cl-fp32-correctly-rounded-divide-sqrt" } else { "" }
}

const fn ulps(half: f64, others: f64) -> [f64; 3] {
    [half, others, others]
}

macro_rules! table {
    ($($group:ident {$(
        $expression:literal, $parameters:literal, $bounds:expr, |$a:ident $(, $b:ident $(, $c:ident)?)?| $value:expr;
    )*})*) => {
        &[$($(Function {
            group: stringify!($group),
            expression: $expression,
            parameters: $parameters,
            bounds: $bounds,
            reference: |$a, _b, _c| { $(let $b = _b; $(let $c = _c;)?)? $value },
        },)*)*]
    };
}

pub const FUNCTIONS: &[Function] = table! {
    arithmetic {
        "a + b", "TT", ROUNDED, |a, b| a + b;
        "a * b", "TT", ROUNDED, |a, b| a * b;
        "a / b", "TT", [1.0, 2.5, 0.5], |a, b| a / b;
        "sqrt(a)", "T", [1.5, 3.0, 0.5], |a| a.sqrt();
        "rsqrt(a)", "T", ulps(1.0, 2.0), |a| one() / a.sqrt();
        "fma(a, b, c)", "TTT", ROUNDED, |a, b, c| a.fma(b, c);
        "fdim(a, b)", "TT", ROUNDED, |a, b| a.fdim(b);
        "hypot(a, b)", "TT", ulps(2.0, 4.0), |a, b| a.hypot(b);
        "cbrt(a)", "T", ulps(2.0, 2.0), |a| a.cbrt();
    }
    correctly_rounded {
        "a / b", "TT", ONLY_FLOAT_ROUNDED, |a, b| a / b;
        "sqrt(a)", "T", ONLY_FLOAT_ROUNDED, |a| a.sqrt();
    }
    rounding {
        "ceil(a)", "T", EXACT, |a| a.ceil();
        "floor(a)", "T", EXACT, |a| a.floor();
        "trunc(a)", "T", EXACT, |a| a.trunc();
        "rint(a)", "T", EXACT, |a| a.rint();
        "round(a)", "T", EXACT, |a| a.round();
        "modf(a, &t)", "T", EXACT, |a| fraction(a, a.trunc()).copysign(a);
        "modf(a, &t), t", "T", EXACT, |a| a.trunc();
        "fract(a, &t)", "T", [1.0; 3], |a| fraction(a, a.floor());
        "fract(a, &t), t", "T", EXACT, |a| a.floor();
        "fmod(a, b)", "TT", EXACT, |a, b| a.fmod(b);
        "remainder(a, b)", "TT", EXACT, |a, b| a.remainder(b);
        "remquo(a, b, &i)", "TT", EXACT, |a, b| a.remainder(b);
    }
    fields {
        "fabs(a)", "T", EXACT, |a| a.fabs();
        "copysign(a, b)", "TT", EXACT, |a, b| a.copysign(b);
        "fabs(fmin(a, b))", "TT", EXACT, |a, b| a.fmin(b).fabs();
        "fabs(fmax(a, b))", "TT", EXACT, |a, b| a.fmax(b).fabs();
        "fabs(minmag(a, b))", "TT", EXACT, |a, b| a.fabs().fmin(b.fabs());
        "fabs(maxmag(a, b))", "TT", EXACT, |a, b| a.fabs().fmax(b.fabs());
        "ldexp(a, b)", "Tn", ROUNDED, |a, n| a.ldexp(n.to_integer().clamp(-5000, 5000) as i32);
        "logb(a)", "T", EXACT, |a| a.logb();
        "frexp(a, &i)", "T", EXACT, |a| a.ldexp(-a.exponent().clamp(-5000, 5000) - 1);
        "sign(a)", "T", EXACT, |a| if a.is_nan() { 0.0.into() } else if a == 0.0 { a } else { one().copysign(a) };
        "step(a, b)", "TT", EXACT, |a, b| if b < a { 0.0.into() } else { one() };
        "degrees(a)", "T", ulps(2.0, 2.0), |a| a * 180.0 / Quad::pi();
        "radians(a)", "T", ulps(2.0, 2.0), |a| a * Quad::pi() / 180.0;
    }
    exponential {
        "exp(a)", "T", ulps(2.0, 3.0), |a| a.exp();
        "exp2(a)", "T", ulps(2.0, 3.0), |a| a.exp2();
        "exp10(a)", "T", ulps(2.0, 3.0), |a| a.exp10();
        "expm1(a)", "T", ulps(2.0, 3.0), |a| a.expm1();
        "log(a)", "T", ulps(2.0, 3.0), |a| a.log();
        "log2(a)", "T", ulps(2.0, 3.0), |a| a.log2();
        "log10(a)", "T", ulps(2.0, 3.0), |a| a.log10();
        "log1p(a)", "T", ulps(2.0, 2.0), |a| a.log1p();
    }
    power {
        "pow(a, b)", "TT", ulps(4.0, 16.0), |a, b| a.pow(b);
        "powr(a, b)", "TT", ulps(4.0, 16.0), |a, b| (a.log() * b).exp();
        "pown(a, b)", "Tn", ulps(4.0, 16.0), |a, n| a.pow(n);
        "rootn(a, b)", "Tn", ulps(4.0, 16.0), |a, n| root(a, n);
    }
    circular {
        "sin(a)", "T", ulps(2.0, 4.0), |a| a.sin();
        "cos(a)", "T", ulps(2.0, 4.0), |a| a.cos();
        "tan(a)", "T", ulps(2.0, 5.0), |a| a.tan();
        "sincos(a, &t)", "T", ulps(2.0, 4.0), |a| a.sin();
        "sincos(a, &t), t", "T", ulps(2.0, 4.0), |a| a.cos();
        "sinpi(a)", "T", ulps(2.0, 4.0), |a| sine_of_half_turns(a);
        "cospi(a)", "T", ulps(2.0, 4.0), |a| cosine_of_half_turns(a);
        "tanpi(a)", "T", ulps(2.0, 6.0), |a| sine_of_half_turns(a) / cosine_of_half_turns(a);
    }
    inverse_circular {
        "asin(a)", "T", ulps(2.0, 4.0), |a| a.asin();
        "acos(a)", "T", ulps(2.0, 4.0), |a| a.acos();
        "atan(a)", "T", ulps(2.0, 5.0), |a| a.atan();
        "atan2(a, b)", "TT", ulps(2.0, 6.0), |a, b| a.atan2(b);
        "asinpi(a)", "T", ulps(2.0, 5.0), |a| a.asin() / Quad::pi();
        "acospi(a)", "T", ulps(2.0, 5.0), |a| a.acos() / Quad::pi();
        "atanpi(a)", "T", ulps(2.0, 5.0), |a| a.atan() / Quad::pi();
        "atan2pi(a, b)", "TT", ulps(2.0, 6.0), |a, b| a.atan2(b) / Quad::pi();
    }
    hyperbolic {
        "sinh(a)", "T", ulps(2.0, 4.0), |a| a.sinh();
        "cosh(a)", "T", ulps(2.0, 4.0), |a| a.cosh();
        "tanh(a)", "T", ulps(2.0, 5.0), |a| a.tanh();
        "asinh(a)", "T", ulps(2.0, 4.0), |a| a.asinh();
        "acosh(a)", "T", ulps(2.0, 4.0), |a| a.acosh();
        "atanh(a)", "T", ulps(2.0, 5.0), |a| a.atanh();
    }
    special {
        "erf(a)", "T", ulps(4.0, 16.0), |a| a.erf();
        "erfc(a)", "T", ulps(4.0, 16.0), |a| a.erfc();
        "tgamma(a)", "T", ulps(4.0, 16.0), |a| a.tgamma();
        // The specification sets no bound, for want of one near the zeros below -1. This is Scoria's own.
        "lgamma(a < -1 ? -a : a)", "T", ulps(4.0, 16.0), |a| if a < -1.0 { -a } else { a }.lgamma();
    }
    half_precision {
        "half_exp(a)", "T", HALF_PRECISION, |a| a.exp();
        "half_exp2(a)", "T", HALF_PRECISION, |a| a.exp2();
        "half_exp10(a)", "T", HALF_PRECISION, |a| a.exp10();
        "half_log(a)", "T", HALF_PRECISION, |a| a.log();
        "half_sin(a)", "T", HALF_PRECISION, |a| a.sin();
        "half_sqrt(a)", "T", HALF_PRECISION, |a| a.sqrt();
        "half_rsqrt(a)", "T", HALF_PRECISION, |a| one() / a.sqrt();
        "half_recip(a)", "T", HALF_PRECISION, |a| one() / a;
    }
};

fn one() -> Quad {
    1.0.into()
}

fn is_odd(n: Quad) -> bool {
    n.fmod(2.0.into()) != 0.0
}

fn fraction(x: Quad, whole: Quad) -> Quad {
    if x.is_nan() || x.is_finite() && x != 0.0 { x - whole } else { Quad::from(0.0).copysign(x) }
}

fn root(x: Quad, n: Quad) -> Quad {
    let magnitude = x.fabs().pow(one() / n);
    match is_odd(n) {
        true => magnitude.copysign(x),
        false if n == 0.0 || x < 0.0 => f64::NAN.into(),
        false => magnitude,
    }
}

fn sine_of_half_turns(x: Quad) -> Quad {
    let turn = x.remainder(2.0.into());
    if turn == turn.rint() { Quad::from(0.0).copysign(x) } else { (turn * Quad::pi()).sin() }
}

fn cosine_of_half_turns(x: Quad) -> Quad {
    let turn = x.remainder(2.0.into());
    if turn.fabs() == 0.5 { 0.0.into() } else { (turn * Quad::pi()).cos() }
}
