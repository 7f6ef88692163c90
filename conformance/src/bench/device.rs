//! Seven kinds of kernel, from those that only move memory to those that only compute.

use super::data::Input;
use super::{Bench, Rows};
use crate::Result;
use crate::cl::{Arg, Local, Mem, Range};

pub fn register(rows: &mut Rows) {
    rows.add("device/element-wise-float", element_wise_float);
    rows.add("device/element-wise-bytes", element_wise_bytes);
    rows.add("device/async-copy-bytes", async_copy_bytes);
    rows.add("device/tree-reduction", tree_reduction);
    rows.add("device/all-pairs", all_pairs);
    rows.add("device/hash-rounds", hash_rounds);
    rows.add("device/tiled-gemm", tiled_gemm);
}

fn items(b: &Bench) -> usize {
    b.size(64 << 20, 1 << 20)
}

fn element_wise_float(b: &Bench) -> Result {
    let source = "kernel void k(global const float *in, global float *out, float scale) {
        size_t i = get_global_id(0);
        out[i] = in[i] * scale + 1;
    }";
    let (input, out) = (b.floats(items(b))?, b.output::<f32>(items(b))?);
    b.measure_source(source, Range::groups(items(b), 256), &[&input, &out, &3f32])?;
    b.check_near(&out, 1e-6, |i| input.real(i) * 3.0 + 1.0)
}

fn element_wise_bytes(b: &Bench) -> Result {
    let source = "kernel void k(global const uchar *in, global uchar *out) {
        size_t i = get_global_id(0);
        out[i] = in[i] * 3 + 1;
    }";
    let (input, out) = (b.bytes(items(b))?, b.output::<u8>(items(b))?);
    b.measure_source(source, Range::groups(items(b), 256), &[&input, &out])?;
    b.check(&out, |i| input[i].wrapping_mul(3).wrapping_add(1))
}

fn async_copy_bytes(b: &Bench) -> Result {
    let source = "kernel void k(global const uchar *in, global uchar *out) {
        local uchar tile[8192];
        size_t start = get_group_id(0) * sizeof tile;
        event_t arrived = async_work_group_copy(tile, in + start, sizeof tile, 0);
        wait_group_events(1, &arrived);
        event_t left = async_work_group_copy(out + start, tile, sizeof tile, 0);
        wait_group_events(1, &left);
    }";
    let size = 4 * items(b);
    let (input, out) = (b.bytes(size)?, b.output::<u8>(size)?);
    b.measure_source(source, Range::groups(size / 8192 * 256, 256), &[&input, &out])?;
    b.check(&out, |i| input[i])
}

fn tree_reduction(b: &Bench) -> Result {
    let source = "kernel void k(global const float *in, global float *sums, local float *partial) {
        size_t l = get_local_id(0);
        partial[l] = in[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
            if (l < step) partial[l] += partial[l + step];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (l == 0) sums[get_group_id(0)] = partial[0];
    }";
    let (input, sums) = (b.floats(items(b))?, b.output::<f32>(items(b) / 256)?);
    b.measure_source(source, Range::groups(items(b), 256), &[&input, &sums, &Local(1024)])?;
    b.check_near(&sums, 1e-5, |group| (0..256).map(|l| input.real(group * 256 + l)).sum())
}

fn all_pairs(b: &Bench) -> Result {
    let source = "kernel void k(global const float4 *bodies, global float *forces, int n) {
        local float4 tile[256];
        float4 me = bodies[get_global_id(0)];
        float3 force = 0;
        for (int start = 0; start < n; start += 256) {
            tile[get_local_id(0)] = bodies[start + get_local_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int j = 0; j < 256; j++) {
                float3 d = tile[j].xyz - me.xyz;
                float r = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
                force += d * (tile[j].w * r * r * r);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        vstore3(force / n, get_global_id(0), forces);
    }";
    let n = b.size(1 << 17, 1 << 11);
    let (bodies, forces) = (b.input(n, |rng| [(); 4].map(|()| rng.f32()))?, b.output::<f32>(3 * n)?);
    b.measure_source(source, Range::groups(n, 256), &[&bodies, &forces, &(n as i32)])?;
    b.check_near(&forces, 1e-3, |i| {
        let me = bodies[i / 3];
        let pull = |other: [f32; 4]| {
            let d = [other[0] - me[0], other[1] - me[1], other[2] - me[2]];
            let squared = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.01;
            f64::from(d[i % 3] * other[3] / (squared * squared.sqrt()))
        };
        (0..n).map(|j| pull(bodies[j])).sum::<f64>() / n as f64
    })
}

fn hash_rounds(b: &Bench) -> Result {
    let source = "kernel void k(global uint *out, uint rounds) {
        uint x = get_global_id(0), y = 0x9E3779B9;
        for (uint r = 0; r < rounds; r++) {
            x = (x ^ x >> 15) * 0x2C1B3C6D + y;
            y = rotate(y, 13u) ^ x;
        }
        out[get_global_id(0)] = x ^ y >> 1;
    }";
    let n = b.size(1 << 24, 1 << 16);
    let out = b.output::<u32>(n)?;
    b.measure_source(source, Range::groups(n, 256), &[&out, &160u32])?;
    b.check(&out, |i| {
        let (x, y) = (0..160).fold((i as u32, 0x9E37_79B9u32), |(x, y), _| {
            let x = (x ^ x >> 15).wrapping_mul(0x2C1B_3C6D).wrapping_add(y);
            (x, y.rotate_left(13) ^ x)
        });
        x ^ y >> 1
    })
}

/// Each group makes 64 × 64 elements of the product, and each work-item 4 × 4 of those.
pub const GEMM: &str = "kernel void k(global const float *a, global const float *b, global float *c, uint n) {
    local float as[16][65], bs[16][64];
    /* prologue */
    uint x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 64, top = get_group_id(1) * 64;
    float sums[4][4] = {{0}};
    for (uint start = 0; start < n; start += 16) {
        #pragma unroll
        for (uint j = 0; j < 4; j++) {
            as[x][y + 16 * j] = a[(top + y + 16 * j) * n + start + x];
            bs[y][x + 16 * j] = b[(start + y) * n + left + x + 16 * j];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        #pragma unroll
        for (uint t = 0; t < 16; t++)
            #pragma unroll
            for (uint j = 0; j < 16; j++) sums[j / 4][j % 4] += as[t][y + 16 * (j / 4)] * bs[t][x + 16 * (j % 4)];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    #pragma unroll
    for (uint j = 0; j < 16; j++) c[(top + y + 16 * (j / 4)) * n + left + x + 16 * (j % 4)] = sums[j / 4][j % 4];
}";

/// The square matrices of a product.
pub struct Product {
    side: u32,
    left: Input<f32>,
    right: Input<f32>,
    out: Mem,
}

impl Product {
    pub fn new(b: &Bench, side: usize) -> Result<Self> {
        let count = side * side;
        Ok(Self { side: side as u32, left: b.floats(count)?, right: b.floats(count)?, out: b.output::<f32>(count)? })
    }

    /// The range for [`GEMM`].
    pub fn range(&self) -> Range {
        Range::new(&[self.side as usize / 4; 2]).local(&[16, 16])
    }

    pub fn arguments(&self) -> [&dyn Arg; 4] {
        [&self.left, &self.right, &self.out, &self.side]
    }

    /// The two factors and the product.
    pub fn buffers(&self) -> [&Mem; 3] {
        [&self.left.buffer, &self.right.buffer, &self.out]
    }

    pub fn check(&self, b: &Bench) -> Result {
        let n = self.side as usize;
        b.check_near(&self.out, 1e-4, |i| {
            (0..n).map(|t| self.left.real(i / n * n + t) * self.right.real(t * n + i % n)).sum()
        })
    }
}

fn tiled_gemm(b: &Bench) -> Result {
    let product = Product::new(b, b.size(4096, 256))?;
    b.measure_source(GEMM, product.range(), &product.arguments())?;
    product.check(b)
}
