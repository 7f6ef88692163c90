//! Intel's block reads and writes, of memory and of images.

use crate::cl::sys::*;
use crate::cl::{ImageShape, Range};
use crate::suite::Suite;
use crate::{Result, Session, compare};

/// The suffix of the functions, their type, and its size.
type Form = (&'static str, &'static str, usize);

const FORMS: [Form; 4] = [("_uc", "uchar", 1), ("_us", "ushort", 2), ("", "uint", 4), ("_ul", "ulong", 8)];
const LANES: usize = 8;
const ROWS: usize = 4;

pub fn register(suite: &mut Suite) {
    for form in FORMS {
        suite.add(format!("builtins/blocks/memory/{}", form.1), move |s| in_memory(s, form));
        suite.add(format!("builtins/blocks/image/{}", form.1), move |s| in_images(s, form));
    }
}

fn require(s: &Session) -> Result {
    ["", "_char", "_short", "_long"].iter().try_for_each(|suffix| s.require(&format!("cl_intel_subgroups{suffix}")))
}

/// What a work-item has as its vector, when the rows of a block are `pitch` bytes apart.
fn gathered(bytes: &[u8], size: usize, pitch: usize) -> Vec<u8> {
    let starts = (0..LANES).flat_map(|lane| (0..ROWS).map(move |row| row * pitch + lane * size));
    starts.flat_map(|start| &bytes[start..start + size]).copied().collect()
}

/// Each of two sub-groups reads a block, and passes it on through local memory.
fn in_memory(s: &Session, (suffix, name, size): Form) -> Result {
    require(s)?;
    s.require("cl_intel_subgroup_local_block_io")?;
    let source = format!(
        "__attribute__((intel_reqd_sub_group_size({LANES})))
        kernel void k(global const {name} *in, global {name}4 *own, global {name} *out) {{
            local {name} tile[64];
            uint start = 32 * get_sub_group_id();
            own[get_local_id(0)] = intel_sub_group_block_read{suffix}4(in + start);
            intel_sub_group_block_write{suffix}4(tile + start, own[get_local_id(0)]);
            barrier(CLK_LOCAL_MEM_FENCE);
            intel_sub_group_block_write{suffix}4(out + start, intel_sub_group_block_read{suffix}4(tile + start));
        }}"
    );
    let (mut rng, count) = (s.rng(), 2 * LANES * ROWS * size);
    let bytes = Vec::from_iter((0..count).map(|_| rng.u8(..)));
    let (input, own, out) = (s.upload(&bytes)?, s.zeros::<u8>(count)?, s.zeros::<u8>(count)?);
    s.queue.run(&s.kernel(&source, "")?, Range::groups(2 * LANES, 2 * LANES), &[&input, &own, &out])?;
    let expected = Vec::from_iter(bytes.chunks(count / 2).flat_map(|block| gathered(block, size, LANES * size)));
    compare(&s.read::<u8>(&own)?, &expected)?;
    compare(&s.read::<u8>(&out)?, &bytes)
}

/// The bytes are the same whatever the format. The read starts within a texel.
fn in_images(s: &Session, (suffix, name, size): Form) -> Result {
    const PITCH: usize = 80;
    const HEIGHT: usize = ROWS + 2;
    require(s)?;
    s.require("__opencl_c_images")?;
    let source = format!(
        "__attribute__((intel_reqd_sub_group_size({LANES})))
        kernel void k(read_only image2d_t in, global {name}4 *own, write_only image2d_t out) {{
            own[get_local_id(0)] = intel_sub_group_block_read{suffix}4(in, (int2)(3, 1));
            intel_sub_group_block_write{suffix}4(out, (int2)(8, 2), own[get_local_id(0)]);
        }}"
    );
    let (kernel, own, mut rng) = (s.kernel(&source, "")?, s.zeros::<u8>(LANES * ROWS * size)?, s.rng());
    let formats = [
        (CL_R, CL_UNORM_INT8, 1),
        (CL_RG, CL_SIGNED_INT8, 2),
        (CL_BGRA, CL_UNORM_INT8, 4),
        (CL_RG, CL_SNORM_INT16, 4),
        (CL_R, CL_HALF_FLOAT, 2),
        (CL_R, CL_UNSIGNED_INT32, 4),
        (CL_R, CL_FLOAT, 4),
    ];
    let offered = s.context.image_formats(CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D)?;
    for (order, channel, texel_bytes) in formats.into_iter().filter(|it| offered.contains(&[it.0, it.1])) {
        // These make no NaN, no denormal and no lowest signed value, wherever they land.
        let bytes = Vec::from_iter((0..PITCH * HEIGHT).map(|_| rng.u8(4..0x7C) | rng.u8(0..2) << 7));
        let shape = ImageShape::plane(PITCH / texel_bytes, HEIGHT);
        let image = || s.context.image(CL_MEM_READ_WRITE, [order, channel], shape);
        let (input, out, mut expected) = (image()?, image()?, bytes.clone());
        [&input, &out].iter().try_for_each(|image| s.queue.write_image(image, [0; 3], shape.region, &bytes))?;
        s.queue.run(&kernel, Range::groups(LANES, LANES), &[&input, &own, &out])?;
        for row in 0..ROWS {
            let (from, to) = ((1 + row) * PITCH + 3, (2 + row) * PITCH + 8);
            expected[to..][..LANES * size].copy_from_slice(&bytes[from..][..LANES * size]);
        }
        let mut written = vec![0u8; bytes.len()];
        s.queue.read_image(&out, [0; 3], shape.region, &mut written)?;
        compare(&s.read::<u8>(&own)?, &gathered(&bytes[PITCH + 3..], size, PITCH))
            .and_then(|()| compare(&written, &expected))
            .map_err(|error| error.during(format!("order {order:#x}, type {channel:#x}")))?;
    }
    Ok(())
}
