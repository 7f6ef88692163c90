//! Creating images and samplers, and moving pixels without kernels.

use super::{step, step_kernel};
use crate::cl::sys::*;
use crate::cl::{CommandBuffer, Context, ImageShape, Kernel, Mem};
use crate::random::{self, Rng};
use crate::suite::Suite;
use crate::{Result, Session, add_tests, compare, ensure, ensure_eq, ensure_refused};

const SHAPES: [(&str, ImageShape); 5] = [
    ("1d", ImageShape { kind: CL_MEM_OBJECT_IMAGE1D, region: [301, 1, 1] }),
    ("1d_array", ImageShape { kind: CL_MEM_OBJECT_IMAGE1D_ARRAY, region: [37, 9, 1] }),
    ("2d", ImageShape { kind: CL_MEM_OBJECT_IMAGE2D, region: [37, 21, 1] }),
    ("2d_array", ImageShape { kind: CL_MEM_OBJECT_IMAGE2D_ARRAY, region: [19, 7, 5] }),
    ("3d", ImageShape { kind: CL_MEM_OBJECT_IMAGE3D, region: [13, 11, 6] }),
];
const WORD: [u32; 2] = [CL_R, CL_UNSIGNED_INT32];
const IMAGES: &str = "__opencl_c_images";

pub fn register(suite: &mut Suite) {
    for (name, shape) in SHAPES {
        suite.add(format!("api/image/transfers_{name}"), move |s| transfers(s, shape));
    }
    add_tests!(
        suite,
        "api/image",
        [
            required_formats,
            fill_converts_its_colour,
            host_pointer_with_a_pitch,
            shares_a_buffer,
            follows_writes_to_its_buffer,
            follows_writes_in_a_command_buffer,
            between_kernels,
            passed_down_many_calls,
            written_from_unaligned_pinned_memory,
            creation_errors,
            transfer_errors,
            samplers,
        ]
    );
}

/// Pixels that start after a short header go through temporary memory, which a platform may have to clear if another
/// context has used it.
fn written_from_unaligned_pinned_memory(s: &Session) -> Result {
    s.require(IMAGES)?;
    drop(Context::new(&[s.device])?.buffer(0, 4096)?);
    let shape = ImageShape::plane(1024, 1024);
    let file: Vec<u8> = random::bits(&mut s.rng(), 4 + 16 * shape.pixels());
    let pinned = s.context.buffer(CL_MEM_ALLOC_HOST_PTR, file.len())?;
    let mapping = s.queue.map(&pinned, CL_MAP_WRITE, 0, file.len())?;
    mapping.bytes.copy_from_slice(&file);
    let image = s.context.image(CL_MEM_READ_WRITE, [CL_RGBA, CL_UNSIGNED_INT32], shape)?;
    s.queue.write_image(&image, [0; 3], shape.region, &mapping.bytes[4..])?;
    s.queue.unmap(mapping)?;
    let mut pixels = vec![0u8; file.len() - 4];
    s.queue.read_image(&image, [0; 3], shape.region, &mut pixels)?;
    compare(&pixels, &file[4..])
}

/// An image beside the bytes that it should hold.
struct Modelled {
    image: Mem,
    shape: ImageShape,
    pixel: usize,
    bytes: Vec<u8>,
}

impl Modelled {
    fn new(s: &Session, rng: &mut Rng, format: [u32; 2], shape: ImageShape) -> Result<Self> {
        let image = s.context.image(CL_MEM_READ_WRITE, format, shape)?;
        let pixel: usize = image.image_info(CL_IMAGE_ELEMENT_SIZE)?;
        let bytes = random::bits(rng, pixel * shape.pixels());
        s.queue.write_image(&image, [0; 3], shape.region, &bytes)?;
        Ok(Self { image, shape, pixel, bytes })
    }

    fn rows(&self, origin: [usize; 3], region: [usize; 3]) -> Vec<std::ops::Range<usize>> {
        let [width, height, _] = self.shape.region;
        let start = |row| ((origin[2] + row / region[1]) * height + origin[1] + row % region[1]) * width + origin[0];
        (0..region[1] * region[2]).map(|row| self.pixel * start(row)..self.pixel * (start(row) + region[0])).collect()
    }

    fn get(&self, origin: [usize; 3], region: [usize; 3]) -> Vec<u8> {
        self.rows(origin, region).into_iter().flat_map(|row| &self.bytes[row]).copied().collect()
    }

    fn set(&mut self, origin: [usize; 3], region: [usize; 3], packed: &[u8]) {
        for (row, pixels) in self.rows(origin, region).into_iter().zip(packed.chunks(self.pixel * region[0])) {
            self.bytes[row].copy_from_slice(pixels);
        }
    }

    fn check(&self, s: &Session, origin: [usize; 3], region: [usize; 3]) -> Result {
        let expected = self.get(origin, region);
        let mut seen = vec![0; expected.len()];
        s.queue.read_image(&self.image, origin, region, &mut seen)?;
        compare(&seen, &expected)
    }

    /// Checks a region through a map, and replaces it with `packed`.
    fn exchange(&self, s: &Session, origin: [usize; 3], region: [usize; 3], packed: &[u8]) -> Result {
        let mapping = s.queue.map_image(&self.image, CL_MAP_READ | CL_MAP_WRITE, origin, region)?;
        let row_pitch =
            if self.shape.kind == CL_MEM_OBJECT_IMAGE1D_ARRAY { mapping.slice_pitch } else { mapping.row_pitch };
        for ((index, row), new) in
            self.rows(origin, region).into_iter().enumerate().zip(packed.chunks(self.pixel * region[0]))
        {
            let start = index % region[1] * row_pitch + index / region[1] * mapping.slice_pitch;
            compare(&mapping.bytes[start..][..row.len()], &self.bytes[row])?;
            mapping.bytes[start..][..new.len()].copy_from_slice(new);
        }
        s.queue.unmap(mapping)
    }
}

/// Every kind of transfer, over random regions, at three pixel sizes.
fn transfers(s: &Session, shape: ImageShape) -> Result {
    s.require(IMAGES)?;
    let mut rng = s.rng();
    for format in [[CL_R, CL_UNSIGNED_INT8], [CL_RGBA, CL_UNORM_INT8], [CL_RGBA, CL_UNSIGNED_INT32]] {
        let (mut target, source) =
            (Modelled::new(s, &mut rng, format, shape)?, Modelled::new(s, &mut rng, format, shape)?);
        let buffer = s.zeros::<u8>(target.bytes.len() + 64)?;
        for turn in 0..20 {
            // A map of a whole image may find the last one's copy still valid.
            let region = shape.region.map(|extent| if turn % 8 > 5 { extent } else { rng.usize(1..=extent) });
            let [from, to] =
                [(); 2].map(|()| std::array::from_fn(|axis| rng.usize(..=shape.region[axis] - region[axis])));
            let (pixels, offset) = (source.get(from, region), target.pixel * rng.usize(..4));
            match turn % 4 {
                0 => s.queue.write_image(&target.image, to, region, &pixels),
                1 => s.queue.copy_image(&source.image, from, &target.image, to, region),
                2 => s
                    .queue
                    .copy_image_to_buffer(&source.image, from, region, &buffer, offset)
                    .and_then(|()| s.queue.copy_buffer_to_image(&buffer, offset, &target.image, to, region)),
                _ => target.exchange(s, to, region, &pixels),
            }
            .and_then(|()| {
                target.set(to, region, &pixels);
                target.check(s, from, region).and(target.check(s, [0; 3], shape.region))
            })
            .map_err(|error| error.during(format!("turn {turn}, {region:?} to {to:?} in format {format:x?}")))?;
        }
    }
    Ok(())
}

fn required_formats(s: &Session) -> Result {
    s.require(IMAGES)?;
    let kinds = [
        CL_UNORM_INT8,
        CL_UNORM_INT16,
        CL_SIGNED_INT8,
        CL_SIGNED_INT16,
        CL_SIGNED_INT32,
        CL_UNSIGNED_INT8,
        CL_UNSIGNED_INT16,
        CL_UNSIGNED_INT32,
        CL_HALF_FLOAT,
        CL_FLOAT,
    ];
    let required: Vec<_> = kinds.iter().map(|&kind| [CL_RGBA, kind]).chain([[CL_BGRA, CL_UNORM_INT8]]).collect();
    for (name, shape) in SHAPES {
        let listed = s.context.image_formats(CL_MEM_READ_ONLY, shape.kind)?;
        ensure!(required.iter().all(|format| listed.contains(format)), "{name} images lack a required format");
        for format in listed {
            let image = s
                .context
                .image(CL_MEM_READ_ONLY, format, shape)
                .map_err(|error| error.during(format!("{name} {format:x?}")))?;
            ensure_eq!(image.image_info::<Vec<u32>>(CL_IMAGE_FORMAT)?, format);
            ensure_eq!(image.image_info::<usize>(CL_IMAGE_WIDTH)?, shape.region[0]);
            ensure_eq!(image.info::<u32>(CL_MEM_TYPE)?, shape.kind);
        }
    }
    Ok(())
}

fn fill_converts_its_colour(s: &Session) -> Result {
    s.require(IMAGES)?;
    let reals = [1.0f32, 0.2, -3.0, 2.0].map(f32::to_bits);
    let cases: [([u32; 2], [u32; 4], &[u8]); 5] = [
        ([CL_RGBA, CL_UNORM_INT8], reals, &[255, 51, 0, 255]),
        ([CL_BGRA, CL_UNORM_INT8], reals, &[0, 51, 255, 255]),
        ([CL_RGBA, CL_HALF_FLOAT], [1.0f32, 0.5, -3.0, 2.0].map(f32::to_bits), &[0, 0x3C, 0, 0x38, 0, 0xC2, 0, 0x40]),
        ([CL_RGBA, CL_SIGNED_INT8], [1, -2, 100, -100].map(i32::cast_unsigned), &[1, 254, 100, 156]),
        (WORD, [0x0403_0201, 9, 9, 9], &[1, 2, 3, 4]),
    ];
    for (format, colour, pixel) in cases {
        let mut filled = Modelled::new(s, &mut s.rng(), format, ImageShape::volume([9, 5, 3]))?;
        let (origin, region) = ([1, 2, 1], [7, 2, 2]);
        s.queue.fill_image(&filled.image, colour, origin, region)?;
        filled.set(origin, region, &pixel.repeat(28));
        filled.check(s, [0; 3], filled.shape.region).map_err(|error| error.during(format!("format {format:x?}")))?;
    }
    Ok(())
}

fn host_pointer_with_a_pitch(s: &Session) -> Result {
    s.require(IMAGES)?;
    let shape = ImageShape::plane(3, 2);
    for placement in [CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR] {
        let (mut host, mut seen) = ([1u32, 2, 3, 0, 0, 4, 5, 6, 0, 0], [0u32; 6]);
        let description = cl_image_desc { image_row_pitch: 20, ..shape.description() };
        // SAFETY: `host` holds two rows at that pitch, and outlives the image and its commands.
        let image = unsafe { s.context.image_over(placement, WORD, &description, host.as_mut_ptr().cast()) }?;
        s.queue.fill_image(&image, [9u32; 4], [1, 1, 0], [1; 3])?;
        s.queue.read_image(&image, [0; 3], shape.region, &mut seen)?;
        compare(&seen, &[1, 2, 3, 4, 9, 6])?;
        let mapping = s.queue.map_image(&image, CL_MAP_READ, [1, 1, 0], [1; 3])?;
        compare(mapping.bytes, &[9, 0, 0, 0])?;
        if placement == CL_MEM_USE_HOST_PTR {
            ensure_eq!((mapping.bytes.as_ptr(), mapping.row_pitch), (host[6..].as_ptr().cast(), 20));
        }
        s.queue.unmap(mapping)?;
        s.queue.finish()?;
    }
    Ok(())
}

/// What is written through a buffer shows in an image over it, and the other way round.
fn shares_a_buffer(s: &Session) -> Result {
    s.require(IMAGES)?;
    let line = ImageShape { kind: CL_MEM_OBJECT_IMAGE1D_BUFFER, region: [4096, 1, 1] };
    let plane = s.device.has("cl_khr_image2d_from_buffer").then_some(ImageShape::plane(1024, 4));
    for shape in [line].into_iter().chain(plane) {
        let mut model: Vec<u32> = random::bits(&mut s.rng(), 4096);
        let (buffer, mut seen) = (s.upload(&model)?, vec![0u32; 4096]);
        let image = s.context.image_of_buffer(WORD, shape, &buffer, 0)?;
        s.queue.fill_image(&image, [77u32; 4], [5, 0, 0], [10, 1, 1])?;
        s.queue.run(&step_kernel(s)?, 4096, &[&buffer, &1u32])?;
        s.queue.read_image(&image, [0; 3], shape.region, &mut seen)?;
        model[5..15].fill(77);
        step(&mut model, 1);
        compare(&seen, &model)?;
    }
    Ok(())
}

/// A kernel for each of three steps along a row, which reads a pixel of an image and writes the next one through the
/// buffer under it.
fn steps_through_a_buffer(s: &Session) -> Result<(Vec<Kernel>, [Mem; 2])> {
    s.require("cl_khr_image2d_from_buffer")?;
    let source = "kernel void k(read_only image2d_t image, global uint *under, int x) {
        under[x + 1] += read_imageui(image, (int2)(x, 0)).x + 1;
    }";
    let (program, buffer) = (s.context.build(source, "")?, s.zeros::<u32>(2048)?);
    let image = s.context.image_of_buffer(WORD, ImageShape::plane(1024, 2), &buffer, 0)?;
    let step = |x: i32| {
        let kernel = program.kernel("k")?;
        kernel.set_args(&[&image, &buffer, &x]).map(|()| kernel)
    };
    Ok(((0..3).map(step).collect::<Result<_>>()?, [buffer, image]))
}

fn follows_writes_to_its_buffer(s: &Session) -> Result {
    let (steps, [buffer, _image]) = steps_through_a_buffer(s)?;
    steps.iter().try_for_each(|kernel| s.queue.launch(kernel, 1))?;
    compare(&s.queue.read_part::<u32>(&buffer, 0, 4)?, &[0, 1, 2, 3])
}

fn follows_writes_in_a_command_buffer(s: &Session) -> Result {
    let (steps, [buffer, _image]) = steps_through_a_buffer(s)?;
    let recording = CommandBuffer::new(s.device, &s.queue)?;
    steps.iter().try_for_each(|kernel| recording.launch(kernel, 1))?;
    recording.finalize()?;
    for expected in [[0, 1, 2, 3], [0, 2, 5, 9]] {
        recording.enqueue()?;
        compare(&s.queue.read_part::<u32>(&buffer, 0, 4)?, &expected)?;
    }
    Ok(())
}

/// Two images take turns as a kernel's source and target, with no wait in between.
fn between_kernels(s: &Session) -> Result {
    s.require(IMAGES)?;
    let source = "kernel void k(read_only image2d_t from, write_only image2d_t to) {
        int2 here = (int2)(get_global_id(0), get_global_id(1));
        write_imageui(to, here, read_imageui(from, (int2)255 - here) + 1);
    }";
    let (kernel, shape) = (s.kernel(source, "")?, ImageShape::plane(256, 256));
    let images = [s.context.image(0, WORD, shape)?, s.context.image(0, WORD, shape)?];
    let mut pixels: Vec<u32> = (0..1 << 16).collect();
    s.queue.write_image(&images[0], [0; 3], shape.region, &pixels)?;
    (0..20).try_for_each(|turn| s.queue.run(&kernel, [256, 256], &[&images[turn % 2], &images[1 - turn % 2]]))?;
    s.queue.read_image(&images[0], [0; 3], shape.region, &mut pixels)?;
    compare(&pixels, &(20..20 + (1 << 16)).collect::<Vec<_>>())
}

/// Inlined, the read would have 2^31 copies. A work-item reaches one for each image.
fn passed_down_many_calls(s: &Session) -> Result {
    s.require(IMAGES)?;
    let head = |level: u32| format!("uint f{level}(read_only image2d_t image, sampler_t sampler, int x, int way)");
    let mut source = format!("{} {{ return read_imageui(image, sampler, (int2)(x, 0)).x; }}\n", head(0));
    for level in 1..=30 {
        let below = format!("f{}(image, sampler, x", level - 1);
        source += &format!("{} {{ return way & 1 ? {below}, way / 2) : {below} + 1, way / 2) - 1; }}\n", head(level));
    }
    source += "kernel void k(read_only image2d_t a, read_only image2d_t b, global uint *out) {
        const sampler_t sampler = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        int x = get_global_id(0);
        out[x] = f30(a, sampler, x, x) + f30(b, sampler, x, ~x);
    }";
    let (shape, out) = (ImageShape::plane(64, 1), s.zeros::<u32>(32)?);
    let [a, b] = [s.context.image(0, WORD, shape)?, s.context.image(0, WORD, shape)?];
    s.queue.write_image(&a, [0; 3], shape.region, &(0..64).collect::<Vec<u32>>())?;
    s.queue.write_image(&b, [0; 3], shape.region, &(1000..1064).collect::<Vec<u32>>())?;
    s.queue.run(&s.kernel(&source, "")?, 32, &[&a, &b, &out])?;
    compare(&s.read::<u32>(&out)?, &(0..32).map(|x| 1000 + 2 * x).collect::<Vec<_>>())
}

fn creation_errors(s: &Session) -> Result {
    s.require(IMAGES)?;
    let (small, widest) = (ImageShape::plane(4, 4), s.device.info::<usize>(CL_DEVICE_IMAGE2D_MAX_WIDTH)?);
    ensure_refused!(s.context.image(0, [0x7777, CL_FLOAT], small), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    ensure_refused!(s.context.image(0, [CL_RGBA, CL_UNORM_SHORT_565], small), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    ensure_refused!(s.context.image(0, WORD, ImageShape::plane(widest + 1, 1)), CL_INVALID_IMAGE_SIZE);
    ensure_refused!(
        s.context.image(0, WORD, ImageShape { kind: CL_MEM_OBJECT_BUFFER, ..small }),
        CL_INVALID_IMAGE_DESCRIPTOR
    );
    ensure_refused!(s.context.image(CL_MEM_COPY_HOST_PTR, WORD, small), CL_INVALID_HOST_PTR);
    ensure_refused!(s.context.image(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, WORD, small), CL_INVALID_VALUE);
    Ok(())
}

fn transfer_errors(s: &Session) -> Result {
    s.require(IMAGES)?;
    let (shape, buffer) = (ImageShape::plane(8, 8), s.zeros::<u32>(16)?);
    let (image, other) = (s.context.image(0, WORD, shape)?, s.context.image(0, [CL_RGBA, CL_UNORM_INT8], shape)?);
    for (origin, region) in [([5, 0, 0], [4, 1, 1]), ([0, 0, 1], [1, 1, 1]), ([0; 3], [1, 1, 2]), ([0; 3], [0, 1, 1])] {
        ensure_refused!(s.queue.write_image(&image, origin, region, &[0u32; 8]), CL_INVALID_VALUE);
    }
    ensure_refused!(s.queue.copy_image(&image, [0; 3], &other, [0; 3], [1; 3]), CL_IMAGE_FORMAT_MISMATCH);
    ensure_refused!(s.queue.copy_image(&image, [0; 3], &image, [3, 3, 0], [4, 4, 1]), CL_MEM_COPY_OVERLAP);
    ensure_refused!(s.queue.copy_image_to_buffer(&image, [0; 3], [4, 4, 1], &buffer, 4), CL_INVALID_VALUE);
    ensure_refused!(s.queue.copy_image(&buffer, [0; 3], &image, [0; 3], [1; 3]), CL_INVALID_MEM_OBJECT);
    ensure_refused!(s.queue.write(&image, 0, &[0u32]), CL_INVALID_MEM_OBJECT);
    ensure_refused!(buffer.image_info::<usize>(CL_IMAGE_WIDTH), CL_INVALID_MEM_OBJECT);
    Ok(())
}

fn samplers(s: &Session) -> Result {
    s.require(IMAGES)?;
    let sampler = s.context.sampler(true, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_LINEAR)?;
    ensure!(sampler.info::<bool>(CL_SAMPLER_NORMALIZED_COORDS)?);
    ensure_eq!(sampler.info::<u32>(CL_SAMPLER_ADDRESSING_MODE)?, CL_ADDRESS_MIRRORED_REPEAT);
    ensure_eq!(sampler.info::<u32>(CL_SAMPLER_FILTER_MODE)?, CL_FILTER_LINEAR);
    ensure_refused!(s.context.sampler(true, 0x7777, CL_FILTER_LINEAR), CL_INVALID_VALUE);
    ensure_refused!(s.context.sampler(true, CL_ADDRESS_CLAMP, 0x7777), CL_INVALID_VALUE);
    Ok(())
}
