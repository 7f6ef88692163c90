//! Arithmetic on vectors of 8 and 16 bits. Each kernel is one long chain, so its time is its count of instructions.

use super::{Bench, Rows};
use crate::Result;
use crate::cl::Range;

const TURNS: usize = 256;

pub fn register(rows: &mut Rows) {
    rows.add("language/half-pairs", half_pairs);
    rows.add("language/short-pairs", short_pairs);
    rows.add("language/byte-dot-products", byte_dot_products);
}

/// Runs `body` on the words `x` and `y`, and expects in `x` what `model` gives.
fn chain(b: &Bench, prelude: &str, body: &str, model: impl Fn(u32, u32) -> u32) -> Result {
    let source = format!(
        "{prelude}
        kernel void k(global const uint *in, global uint *out, float minus_one) {{
            uint x = in[get_global_id(0)], y = in[get_global_id(0) + 1];
            {body}
            out[get_global_id(0)] = x;
        }}"
    );
    let n = b.size(1 << 22, 1 << 12);
    let (input, out) = (b.words(n + 1)?, b.output::<u32>(n)?);
    b.measure_source(&source, Range::groups(n, 256), &[&input, &out, &-1.0f32])?;
    b.check(&out, |i| model(input[i], input[i + 1]))
}

/// Applies a model of one 16-bit component to both.
fn by_halves(x: u32, y: u32, model: impl Fn(u16, u16) -> u16) -> u32 {
    u32::from(model(x as u16, y as u16)) | u32::from(model((x >> 16) as u16, (y >> 16) as u16)) << 16
}

/// The numbers stay small and whole, so they are exact.
fn half_pairs(b: &Bench) -> Result {
    // NVIDIA's OpenCL computes with halves, but does not say so.
    if !b.device.has("cl_nv_compiler_options") {
        b.require("cl_khr_fp16")?;
    }
    let body = format!(
        "half2 p = (half2)((float)(x & 255), (float)(x >> 16 & 255)), m = (half)minus_one;
        half2 q = (half2)((float)(y & 255), (float)(y >> 16 & 255));
        for (int i = 0; i < {TURNS}; i++) {{ p = p * m + q; q = q * m + p; }}
        x = ((int)(float)p.x & 0xFFFF) | (uint)(int)(float)p.y << 16;"
    );
    let turn = |(p, q): (u16, u16), _| (q.wrapping_sub(p), p.wrapping_neg());
    let model = |x, y| by_halves(x, y, |p, q| (0..TURNS).fold((p & 255, q & 255), turn).0);
    chain(b, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable", &body, model)
}

/// One number is kept odd, or both would soon be zero.
fn short_pairs(b: &Bench) -> Result {
    let body = format!(
        "ushort2 p = as_ushort2(x), q = as_ushort2(y);
        for (int i = 0; i < {TURNS}; i++) {{ p = p * q + q; q = (q * p + p) | (ushort)1; }}
        x = as_uint(p);"
    );
    let turn = |(p, q): (u16, u16), _| {
        let p = p.wrapping_mul(q).wrapping_add(q);
        (p, q.wrapping_mul(p).wrapping_add(p) | 1)
    };
    chain(b, "", &body, |x, y| by_halves(x, y, |p, q| (0..TURNS).fold((p, q), turn).0))
}

fn byte_dot_products(b: &Bench) -> Result {
    let prelude = "int by_hand(char4 p, char4 q) { return p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w; }";
    let body = format!(
        "for (int i = 0; i < {TURNS}; i++) {{
            x += by_hand(as_char4(x), as_char4(y));
            y += by_hand(as_char4(y), as_char4(x));
        }}"
    );
    let add_dot = |x: u32, y: u32| {
        let products = x.to_le_bytes().into_iter().zip(y.to_le_bytes());
        x.wrapping_add_signed(products.map(|(p, q)| i32::from(p as i8) * i32::from(q as i8)).sum())
    };
    let turn = |(x, y), _| (add_dot(x, y), add_dot(y, add_dot(x, y)));
    chain(b, prelude, &body, |x, y| (0..TURNS).fold((x, y), turn).0)
}
