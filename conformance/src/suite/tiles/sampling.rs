//! Image reads in kernels, against the formulas of the OpenCL specification.

use std::array::from_fn;

use super::points;
use crate::cl::ImageShape;
use crate::cl::sys::*;
use crate::suite::Suite;
use crate::{Result, Session, add_tests, compare, compare_near, random, require};

const SAMPLES: usize = 500;

/// An image type: its name in kernels, the components of its coordinates, and how many of them are not a layer.
#[derive(Clone, Copy)]
struct Kind {
    name: &'static str,
    shape: ImageShape,
    components: &'static str,
    axes: usize,
}

pub fn register(suite: &mut Suite) {
    let kinds = [
        ("image1d", CL_MEM_OBJECT_IMAGE1D, [13, 1, 1], "x", 1),
        ("image1d_array", CL_MEM_OBJECT_IMAGE1D_ARRAY, [13, 3, 1], "xy", 1),
        ("image2d", CL_MEM_OBJECT_IMAGE2D, [13, 6, 1], "xy", 2),
        ("image2d_array", CL_MEM_OBJECT_IMAGE2D_ARRAY, [13, 6, 3], "xyzw", 2),
        ("image3d", CL_MEM_OBJECT_IMAGE3D, [13, 6, 5], "xyzw", 3),
    ];
    for (name, kind, region, components, axes) in kinds {
        let kind = Kind { name, shape: ImageShape { kind, region }, components, axes };
        suite.add(format!("sampling/{name}"), move |s| every_sampler(s, kind));
    }
    add_tests!(suite, "sampling", [signed_texels_blend_closely, integers_saturate_and_have_a_border]);
}

#[derive(Clone, Copy, Debug)]
struct Sampler {
    normalised: bool,
    addressing: u32,
    filter: u32,
}

impl Sampler {
    fn all() -> impl Iterator<Item = Self> {
        let clamps = [CL_ADDRESS_CLAMP, CL_ADDRESS_CLAMP_TO_EDGE];
        let normalised = clamps.into_iter().chain([CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT]);
        let modes = normalised.map(|mode| (true, mode)).chain(clamps.map(|mode| (false, mode)));
        modes.flat_map(|(normalised, addressing)| {
            [CL_FILTER_NEAREST, CL_FILTER_LINEAR].map(|filter| Self { normalised, addressing, filter })
        })
    }

    /// The texel that an index stands for, or `None` for the border.
    fn address(self, index: i32, size: usize) -> Option<usize> {
        let size = size as i32;
        let index = match self.addressing {
            CL_ADDRESS_CLAMP_TO_EDGE => index.clamp(0, size - 1),
            CL_ADDRESS_REPEAT => index.rem_euclid(size),
            CL_ADDRESS_MIRRORED_REPEAT => index.rem_euclid(2 * size).min((-1 - index).rem_euclid(2 * size)),
            _ => index,
        };
        (0..size).contains(&index).then_some(index as usize)
    }

    /// The two texels that one unnormalised coordinate blends, with their weights.
    fn taps(self, at: f32, size: usize, is_layer: bool) -> [(Option<usize>, f32); 2] {
        if is_layer {
            return [(Some((at.round_ties_even() as usize).min(size - 1)), 1.0), (None, 0.0)];
        }
        let at = if self.filter == CL_FILTER_LINEAR { at - 0.5 } else { at.floor() };
        let (first, weight) = (at.floor() as i32, at - at.floor());
        [(self.address(first, size), 1.0 - weight), (self.address(first + 1, size), weight)]
    }

    /// A sample of texels with `channels` channels. Those that are missing read as 0, or 1 for alpha.
    fn read(self, kind: Kind, texels: &[f32], channels: usize, at: [f32; 3]) -> [f32; 4] {
        let size = kind.shape.region;
        let taps: [_; 3] = from_fn(|axis| self.taps(at[axis], size[axis], axis >= kind.axes));
        let tap = |corner: [usize; 3], channel: usize| {
            let [(x, a), (y, b), (z, c)] = from_fn(|axis| taps[axis][corner[axis]]);
            Some(a * b * c * texels[((z? * size[1] + y?) * size[0] + x?) * channels + channel])
        };
        from_fn(|channel| match channel {
            _ if channel < channels => points([2; 3]).filter_map(|corner| tap(corner, channel)).sum(),
            _ => f32::from(channel == 3),
        })
    }
}

fn every_sampler(s: &Session, kind: Kind) -> Result {
    require(s.device.info::<u32>(CL_DEVICE_IMAGE_SUPPORT)? != 0, "images")?;
    let Kind { name, components, shape, axes } = kind;
    let source = format!(
        "kernel void k(read_only {name}_t image, sampler_t sampler, global float4 *data) {{
            data[get_global_id(0)] = read_imagef(image, sampler, data[get_global_id(0)].{components});
        }}"
    );
    let (kernel, mut rng) = (s.kernel(&source, "")?, s.rng());
    for (order, channels) in [(CL_RGBA, 4), (CL_R, 1)] {
        let texels = random::floats(&mut rng, shape.pixels() * channels, 0.0..1.0);
        let image = s.context.image(CL_MEM_READ_ONLY, [order, CL_FLOAT], shape)?;
        s.queue.write_image(&image, [0; 3], shape.region, &texels)?;
        for sampler in Sampler::all() {
            // Odd eighths of a texel, so that rounding never decides which texel is nearest.
            let mut coordinate = |size: usize| (rng.i32(-8 * size as i32..12 * size as i32) as f32 + 0.5) / 4.0;
            let places: Vec<[f32; 3]> = (0..SAMPLES).map(|_| shape.region.map(&mut coordinate)).collect();
            let scale = |axis: usize| if sampler.normalised && axis < axes { shape.region[axis] as f32 } else { 1.0 };
            let given = |at: &[f32; 3]| [at[0] / scale(0), at[1] / scale(1), at[2] / scale(2), 0.0];
            let data = s.upload(&places.iter().map(given).collect::<Vec<_>>())?;
            let object = s.context.sampler(sampler.normalised, sampler.addressing, sampler.filter)?;
            s.queue.run(&kernel, SAMPLES, &[&image, &object, &data])?;
            let expected: Vec<f32> = places.iter().flat_map(|&at| sampler.read(kind, &texels, channels, at)).collect();
            // Hardware filters with weights of eight bits.
            let tolerance = if sampler.filter == CL_FILTER_LINEAR { 1.0 / 128.0 } else { 0.0 };
            compare_near(&s.read::<f32>(&data)?, &expected, tolerance)
                .map_err(|error| error.during(format!("{sampler:?} on {channels} channels")))?;
        }
    }
    Ok(())
}

/// Weights of eight bits would be off by up to 1/256 here.
fn signed_texels_blend_closely(s: &Session) -> Result {
    s.require("__opencl_c_images")?;
    require(s.is_scoria(), "Scoria's filtering")?;
    let source = "kernel void k(read_only image2d_t image, global float *out) {
        const sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
        out[get_global_id(0)] = read_imagef(image, smooth, (float2)(0.5f + get_global_id(0) / 100.0f, 0.5f)).x;
    }";
    let image = s.context.image(CL_MEM_READ_ONLY, [CL_R, CL_SNORM_INT8], ImageShape::plane(2, 1))?;
    s.queue.write_image(&image, [0; 3], [2, 1, 1], &[-127i8, 127])?;
    let out = s.zeros::<f32>(100)?;
    s.queue.run(&s.kernel(source, "")?, 100, &[&image, &out])?;
    compare_near(&s.read::<f32>(&out)?, &from_fn::<_, 100, _>(|i| i as f32 / 50.0 - 1.0), 1e-5)
}

fn integers_saturate_and_have_a_border(s: &Session) -> Result {
    require(s.device.info::<u32>(CL_DEVICE_IMAGE_SUPPORT)? != 0, "images")?;
    let source = "
        kernel void put(write_only image2d_t a, write_only image2d_t b) {
            write_imagei(a, (int2)0, (int4)(-200, 200, -5, 127));
            write_imageui(b, (int2)0, (uint4)70000);
        }
        kernel void get(read_only image2d_t a, read_only image2d_t b, global int4 *out) {
            const sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
            const int2 at = (int2)(get_global_id(0), 0);
            out[2 * at.x] = read_imagei(a, border, at);
            out[2 * at.x + 1] = as_int4(read_imageui(b, border, at));
        }";
    let (program, out) = (s.context.build(source, "")?, s.zeros::<[i32; 4]>(4)?);
    let image = |format| s.context.image(CL_MEM_READ_WRITE, format, ImageShape::plane(1, 1));
    let (a, b) = (image([CL_RGBA, CL_SIGNED_INT8])?, image([CL_R, CL_UNSIGNED_INT16])?);
    s.queue.run(&program.kernel("put")?, 1, &[&a, &b])?;
    s.queue.run(&program.kernel("get")?, 2, &[&a, &b, &out])?;
    compare(&s.read::<[i32; 4]>(&out)?, &[[-128, 127, -5, 127], [65535, 0, 0, 1], [0; 4], [0, 0, 0, 1]])
}
