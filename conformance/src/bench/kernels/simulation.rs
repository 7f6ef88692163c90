//! Physics, finance and rendering.

use super::Kernels;
use crate::Result;
use crate::bench::Bench;
use crate::cl::Range;

pub const KERNELS: Kernels = &[
    ("particles", particles),
    ("black-scholes", black_scholes),
    ("monte-carlo", monte_carlo),
    ("mandelbrot", mandelbrot),
    ("ray-march", ray_march),
    ("orbits-fp64", orbits),
];

/// An array of structs.
fn particles(b: &Bench, n: usize) -> Result {
    let source = "typedef struct { float x, y, z, vx, vy, vz; } Particle;
        kernel void k(global const Particle *in, global Particle *out, float dt) {
            Particle p = in[get_global_id(0)];
            p.x += p.vx * dt; p.y += p.vy * dt; p.z += p.vz * dt;
            p.vz -= 10 * dt;
            out[get_global_id(0)] = p;
        }";
    let count = n / 4;
    let (input, out) = (b.floats(6 * count)?, b.output::<f32>(6 * count)?);
    b.measure_source(source, count, &[&input, &out, &0.125f32])?;
    b.check_near(&out, 1e-6, |i| {
        input.real(i) + 0.125 * [input.real(i + 3), 0.0, -10.0][usize::from(i % 6 > 2) + i % 6 / 5]
    })
}

fn black_scholes(b: &Bench, n: usize) -> Result {
    let source = "float normal(float x) {
            float t = 1 / (1 + 0.33267f * fabs(x));
            float tail = 0.3989423f * exp(-0.5f * x * x) * t * (0.4361836f + t * (-0.1201676f + t * 0.937298f));
            return x < 0 ? tail : 1 - tail;
        }
        kernel void k(global const float *spot, global const float *years, global float *call,
                      float rate, float sigma) {
            int i = get_global_id(0);
            float spread = sigma * sqrt(years[i]), d = (log(spot[i]) + (rate + sigma * sigma / 2) * years[i]) / spread;
            call[i] = spot[i] * normal(d) - exp(-rate * years[i]) * normal(d - spread);
        }";
    let near_one = || b.input(n, |rng| 0.5 + rng.f32());
    let (spot, years, call) = (near_one()?, near_one()?, b.output::<f32>(n)?);
    b.measure_source(source, n, &[&spot, &years, &call, &0.03f32, &0.3f32])?;
    let normal = |x: f64| {
        let t = 1.0 / (1.0 + 0.33267 * x.abs());
        let tail = 0.398_942_3 * (-0.5 * x * x).exp() * t * (0.436_183_6 + t * (-0.120_167_6 + t * 0.937_298));
        if x < 0.0 { tail } else { 1.0 - tail }
    };
    b.check_near(&call, 1e-4, |i| {
        let spread = 0.3 * years.real(i).sqrt();
        let d = (spot.real(i).ln() + 0.075 * years.real(i)) / spread;
        spot.real(i) * normal(d) - (-0.03 * years.real(i)).exp() * normal(d - spread)
    })
}

/// Counts points in a quarter circle, from a 64-bit generator. The coordinates are short enough to square exactly.
fn monte_carlo(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global uint *hits, int throws) {
        ulong state = get_global_id(0);
        uint inside = 0;
        for (int t = 0; t < throws; t++) {
            state = state * 6364136223846793005UL + 1442695040888963407UL;
            float x = (state >> 53) / 2048.0f, y = (state >> 42 & 2047) / 2048.0f;
            inside += x * x + y * y < 1;
        }
        hits[get_global_id(0)] = inside;
    }";
    let hits = b.output::<u32>(n / 16)?;
    b.measure_source(source, n / 16, &[&hits, &256])?;
    b.check(&hits, |i| {
        let next =
            |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407));
        let states = std::iter::successors(Some(i as u64), next).skip(1).take(256);
        states.filter(|state| (state >> 53).pow(2) + (state >> 42 & 2047).pow(2) < 1 << 22).count() as u32
    })
}

fn mandelbrot(b: &Bench, n: usize) -> Result {
    let source = "kernel void k(global int *turns, int side, int limit) {
        int column = get_global_id(0), row = get_global_id(1), t = 0;
        float cx = 4.0f * column / side - 2, cy = 4.0f * row / side - 2, x = 0, y = 0;
        for (; t < limit && x * x + y * y <= 4; t++) {
            float next = x * x - y * y + cx;
            y = 2 * x * y + cy;
            x = next;
        }
        turns[row * side + column] = t;
    }";
    let (side, turns) = (n.isqrt(), b.output::<i32>(n)?);
    b.measure_source(source, [side, side], &[&turns, &(side as i32), &200])?;
    let expected = |i: usize| {
        let [cx, cy] = [i % side, i / side].map(|place| 4.0 * place as f64 / side as f64 - 2.0);
        let orbit = std::iter::successors(Some((0.0, 0.0)), |&(x, y): &(f64, f64)| {
            Some((x * x - y * y + cx, 2.0 * x * y + cy))
        });
        orbit.take(200).take_while(|(x, y)| x * x + y * y <= 4.0).count() as i32
    };
    // Rounding decides how long a point near the edge of the set stays.
    b.check_by(&turns, expected, |&actual: &i32, &expected| actual.min(30).abs_diff(expected.min(30)) <= 1)
}

/// The depth of a rippling floor with a ball on it.
fn ray_march(b: &Bench, n: usize) -> Result {
    let source = "float scene(float3 p) { return fmin(length(p - (float3)(0, 0, 4)) - 1, p.y + 1 + 0.1f * sin(p.x)); }
        kernel void k(global float *depths, int side) {
            int x = get_global_id(0), y = get_global_id(1);
            float3 ray = normalize((float3)((float)x / side - 0.5f, (float)y / side - 0.6f, 1));
            float depth = 0;
            for (int step = 0; step < 48 && depth < 20; step++) {
                float gap = scene(ray * depth);
                if (gap < 1e-4f) break;
                depth += gap;
            }
            depths[y * side + x] = fmin(depth, 20);
        }";
    let (side, depths) = (n.isqrt() / 2, b.output::<f32>(n / 4)?);
    b.measure_source(source, Range::new(&[side, side]).local(&[8, 8]), &[&depths, &(side as i32)])?;
    b.check_near(&depths, 1e-2, |i| {
        let ray = [(i % side) as f64 / side as f64 - 0.5, (i / side) as f64 / side as f64 - 0.6, 1.0];
        let length = |[x, y, z]: [f64; 3]| x.hypot(y).hypot(z);
        (0..48).fold(0.0f64, |depth, _| {
            let [x, y, z] = ray.map(|part| part * depth / length(ray));
            (depth + (length([x, y, z - 4.0]) - 1.0).min(y + 1.0 + 0.1 * x.sin()).max(0.0)).min(20.0)
        })
    })
}

/// Steps of a planet round a sun.
fn orbits(b: &Bench, n: usize) -> Result {
    b.require("cl_khr_fp64")?;
    let source = "kernel void k(global const float *speeds, global float *out, int steps) {
        double2 place = (double2)(1, 0), velocity = (double2)(0, 0.8 + 0.4 * speeds[get_global_id(0)]);
        for (int t = 0; t < steps; t++) {
            double squared = dot(place, place);
            velocity -= place * (0.05 / (squared * sqrt(squared)));
            place += velocity * 0.05;
        }
        out[get_global_id(0)] = place.x;
    }";
    let (speeds, out) = (b.floats(n / 16)?, b.output::<f32>(n / 16)?);
    b.measure_source(source, n / 16, &[&speeds, &out, &64])?;
    b.check_near(&out, 1e-6, |i| {
        let step = |[x, y, vx, vy]: [f64; 4], _| {
            let pull = 0.05 / x.hypot(y).powi(3);
            let (vx, vy) = (vx - x * pull, vy - y * pull);
            [x + vx * 0.05, y + vy * 0.05, vx, vy]
        };
        (0..64).fold([1.0, 0.0, 0.0, 0.8 + 0.4 * speeds.real(i)], step)[0]
    })
}
