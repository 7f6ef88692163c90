//! Making images, and asking about them.

use opencl_sys as cl;
use scoria_entry_point::entry_point;
use scoria_interface::{ImageProperty, ImageShape};

use super::buffer::Rect;
use super::device::{largest_image_buffer, largest_image_side};
use super::external::NestedProperties;
use super::external_memory::Request;
use super::ffi::{FromC, In, Out, Size, Source, Target, give_list};
use super::info::{Info, Query, UNKNOWN_QUERY};
use super::memory::{check_flags, creation, fits, inherit_flags};
use crate::base::error::{Error, OrFail, Result, ensure, fail};
use crate::base::handle::{Handle, Shared};
use crate::base::layout::{Extent, Layout};
use crate::memory::context::Context;
use crate::memory::format::{Format, Texel};
use crate::memory::image::{Geometry, Image, SHAPES};
use crate::memory::{Creation, Memory, Role};
use crate::platform::device::Device;

/// A `cl_image_desc`.
pub struct Description<'a> {
    kind: cl::cl_mem_object_type,
    /// Width, height, depth and layers. Only those that the type has count.
    sizes: [u64; 4],
    row: u64,
    slice: u64,
    parent: Option<&'a Handle<Memory>>,
}

impl FromC for Description<'_> {
    type Raw = *const cl::cl_image_desc;

    unsafe fn from_c(raw: Self::Raw) -> Result<Self> {
        const BAD: i32 = cl::CL_INVALID_IMAGE_DESCRIPTOR;
        // SAFETY: the caller's promise.
        let raw = unsafe { raw.as_ref() }.or_fail(BAD, "the description is null")?;
        ensure(raw.num_mip_levels == 0 && raw.num_samples == 0, BAD, "there are no mipmaps or samples")?;
        Ok(Self {
            kind: raw.image_type,
            sizes: [raw.image_width, raw.image_height, raw.image_depth, raw.image_array_size].map(|size| size as u64),
            row: raw.image_row_pitch as u64,
            slice: raw.image_slice_pitch as u64,
            // SAFETY: the caller's promise covers the handle within.
            parent: unsafe { FromC::from_c(raw.buffer) }.map_err(|_| Error::new(BAD, "mem_object is not valid"))?,
        })
    }
}

fn shape_of(kind: cl::cl_mem_object_type) -> Option<ImageShape> {
    SHAPES.iter().find(|row| row.0 == kind).map(|row| row.1)
}

fn largest_size(device: &Device, shape: ImageShape) -> [u64; 3] {
    let limits = &device.adapter.limits;
    let (side, layers) = (largest_image_side(device.adapter).into(), limits.image_layers.into());
    match shape {
        ImageShape::D1Buffer => [largest_image_buffer(device), 1, 1],
        ImageShape::D3 => [limits.image_side[2].into(); 3],
        _ => [side, side, layers],
    }
}

impl Description<'_> {
    fn geometry(&self, context: &Context, texel: Texel, has_memory: bool) -> Result<Geometry> {
        const BAD: i32 = cl::CL_INVALID_IMAGE_DESCRIPTOR;
        let shape = shape_of(self.kind).or_fail(BAD, "not an image type")?;
        let [width, height, depth, layers] = self.sizes;
        let size = match shape {
            ImageShape::D1 | ImageShape::D1Buffer => [width, 1, 1],
            ImageShape::D1Array => [width, 1, layers],
            ImageShape::D2 => [width, height, 1],
            ImageShape::D2Array => [width, height, layers],
            ImageShape::D3 => [width, height, depth],
        };
        ensure(!size.contains(&0), BAD, "a dimension is 0")?;
        let is_within =
            |device: &Handle<Device>| size.iter().zip(largest_size(device, shape)).all(|(&size, most)| size <= most);
        ensure(context.devices().any(is_within), cl::CL_INVALID_IMAGE_SIZE, "a dimension is over the device's limit")?;

        let extent = Extent([size[0] * texel.bytes(), size[1], size[2]]);
        let mut geometry = Geometry { kind: self.kind, shape, texel, size, pitches: Layout::packed(0, extent) };
        let slice = if geometry.has_slices() { self.slice } else { 0 };
        ensure(has_memory || self.row == 0 && slice == 0, BAD, "there are pitches but no memory for them")?;
        let pitches = Rect { origin: [0; 3], row: self.row, slice }.layout(extent);
        (geometry.pitches, _) = pitches.map_err(|error| Error::new(BAD, error.reason))?;
        let Layout { row, slice, .. } = geometry.pitches;
        ensure(
            row.is_multiple_of(texel.bytes()) && slice.is_multiple_of(row),
            BAD,
            "a pitch is not whole texels or rows",
        )?;
        Ok(geometry)
    }
}

/// `sizes` are the width, height, depth and layers.
pub fn packed_geometry(context: &Context, kind: u32, sizes: [u64; 4], texel: Texel) -> Result<Geometry> {
    Description { kind, sizes, row: 0, slice: 0, parent: None }.geometry(context, texel, false)
}

/// Checks that an image can be made over another object, and takes an image's pitches.
fn fit_to_parent(geometry: &mut Geometry, parent: &Memory) -> Result<()> {
    match (&parent.role, geometry.shape) {
        (Role::Buffer, ImageShape::D1Buffer | ImageShape::D2) => {
            let needed = geometry.pitches.span(geometry.extent()).end;
            ensure(needed <= parent.size, cl::CL_INVALID_IMAGE_DESCRIPTOR, "the buffer is too small")
        }
        (Role::Image(image), ImageShape::D2) if image.geometry.shape == ImageShape::D2 => {
            let (ours, theirs) = (geometry.texel.format, image.geometry.texel.format);
            let plain = |order| match order {
                cl::CL_sRGBA => cl::CL_RGBA,
                cl::CL_sBGRA => cl::CL_BGRA,
                cl::CL_DEPTH => cl::CL_R,
                other => other,
            };
            let is_alike = ours.data_type == theirs.data_type && plain(ours.order) == plain(theirs.order);
            ensure(is_alike, cl::CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is not compatible with the parent's")?;
            geometry.pitches = image.geometry.pitches;
            ensure(
                geometry.size == image.geometry.size,
                cl::CL_INVALID_IMAGE_DESCRIPTOR,
                "the size is not the parent's",
            )
        }
        _ => fail(cl::CL_INVALID_IMAGE_DESCRIPTOR, "an image of this type cannot be made over that object"),
    }
}

#[entry_point(clCreateImageWithProperties)]
fn create(
    context: &Handle<Context>,
    properties: NestedProperties,
    flags: u64,
    In(format): In<cl::cl_image_format>,
    description: Description,
    host: Target,
) -> Result<Shared<Memory>> {
    let (import, others) = Request::find(context, &properties, flags)?;
    ensure(others.is_empty(), cl::CL_INVALID_PROPERTY, "not an image property")?;
    let is_alone = import.is_none() || description.parent.is_none();
    ensure(is_alone, cl::CL_INVALID_IMAGE_DESCRIPTOR, "there is both an external handle and a parent")?;
    check_flags(flags)?;
    let has_images = context.devices().any(|device| device.adapter.features.unformatted_image_writes);
    ensure(has_images, cl::CL_INVALID_OPERATION, "no device of the context has images")?;
    let format = format.map(|raw| Format { order: raw.image_channel_order, data_type: raw.image_channel_data_type });
    let format = format.filter(|format| format.is_valid());
    let format =
        format.or_fail(cl::CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is null, or not one of OpenCL's")?;
    let texel = format.texel().or_fail(cl::CL_IMAGE_FORMAT_NOT_SUPPORTED, "the format has no Vulkan counterpart")?;

    let (host, parent) = (Source::from(host), description.parent);
    let mut geometry =
        description.geometry(context, texel, host.address() != 0 || parent.is_some() || import.is_some())?;
    let creation = if let Some(parent) = parent {
        ensure(parent.context.is(context), cl::CL_INVALID_CONTEXT, "mem_object belongs to another context")?;
        let flags = inherit_flags(flags, parent)?;
        ensure(host.address() == 0, cl::CL_INVALID_HOST_PTR, "there is both a host pointer and a parent")?;
        fit_to_parent(&mut geometry, parent)?;
        Creation { flags, ..Creation::default() }
    } else {
        ensure(geometry.shape != ImageShape::D1Buffer, cl::CL_INVALID_IMAGE_DESCRIPTOR, "the buffer is null")?;
        creation(flags, host, geometry.pitches)?
    };
    let is_supported =
        context.devices().all(|device| texel.is_supported(device.adapter, geometry.kind, creation.flags));
    ensure(is_supported, cl::CL_IMAGE_FORMAT_NOT_SUPPORTED, "the device lacks the format, for this type and access")?;
    ensure(fits(context, geometry.extent().volume()), cl::CL_MEM_OBJECT_ALLOCATION_FAILURE, "the image is too large")?;
    let creation = Creation { properties: properties.0, ..creation };
    match import {
        Some(import) => import.image(context, geometry, description.row != 0, creation),
        None => Image::create(context, geometry, parent, creation),
    }
}

#[entry_point(clCreateImage)]
fn create_plain(
    context: &Handle<Context>,
    flags: u64,
    format: In<cl::cl_image_format>,
    description: Description,
    host: Target,
) -> Result<Shared<Memory>> {
    create(context, NestedProperties(Vec::new()), flags, format, description, host)
}

/// Before there were descriptions, their errors were those of the size.
fn as_size_error(error: Error) -> Error {
    if error.code == cl::CL_INVALID_IMAGE_DESCRIPTOR {
        Error { code: cl::CL_INVALID_IMAGE_SIZE, ..error }
    } else {
        error
    }
}

#[entry_point(clCreateImage2D)]
fn create_2d(
    context: &Handle<Context>,
    flags: u64,
    format: In<cl::cl_image_format>,
    Size(width): Size,
    Size(height): Size,
    Size(row): Size,
    host: Target,
) -> Result<Shared<Memory>> {
    let (kind, sizes) = (cl::CL_MEM_OBJECT_IMAGE2D, [width, height, 1, 1]);
    let description = Description { kind, sizes, row, slice: 0, parent: None };
    create_plain(context, flags, format, description, host).map_err(as_size_error)
}

#[entry_point(clCreateImage3D)]
fn create_3d(
    context: &Handle<Context>,
    flags: u64,
    format: In<cl::cl_image_format>,
    Size(width): Size,
    Size(height): Size,
    Size(depth): Size,
    Size(row): Size,
    Size(slice): Size,
    host: Target,
) -> Result<Shared<Memory>> {
    let (kind, sizes) = (cl::CL_MEM_OBJECT_IMAGE3D, [width, height, depth, 1]);
    let description = Description { kind, sizes, row, slice, parent: None };
    create_plain(context, flags, format, description, host).map_err(as_size_error)
}

/// # Safety
/// `formats` is null or has room for `room` formats.
#[entry_point(clGetSupportedImageFormats)]
unsafe fn get_formats(
    context: &Handle<Context>,
    flags: u64,
    kind: u32,
    room: u32,
    formats: *mut cl::cl_image_format,
    count: Out<u32>,
) -> Result<()> {
    check_flags(flags)?;
    shape_of(kind).or_fail(cl::CL_INVALID_VALUE, "not an image type")?;
    ensure(formats.is_null() || room > 0, cl::CL_INVALID_VALUE, "num_entries is 0")?;
    let supported =
        Texel::all().filter(|texel| context.devices().all(|device| texel.is_supported(device.adapter, kind, flags)));
    let raw = |Texel { format, .. }| cl::cl_image_format {
        image_channel_order: format.order,
        image_channel_data_type: format.data_type,
    };
    // SAFETY: the caller's promise.
    unsafe { give_list(Vec::from_iter(supported.map(raw)).into_iter(), room, formats, count) };
    Ok(())
}

pub fn image_of(memory: &Memory) -> Result<&Image> {
    memory.image().or_fail(cl::CL_INVALID_MEM_OBJECT, "not an image")
}

#[entry_point(clGetImageInfo)]
fn get_info(memory: &Handle<Memory>, name: u32, query: Query) -> Result<()> {
    use ImageShape::{D1Array, D2, D2Array, D3};
    let geometry = &image_of(memory)?.geometry;
    let size_if = |shapes: &[ImageShape], property| {
        Info::size(if shapes.contains(&geometry.shape) { geometry.property(property) } else { 0 })
    };
    query.answer(match name {
        cl::CL_IMAGE_FORMAT => Info::each([geometry.texel.format.order, geometry.texel.format.data_type], Info::uint),
        cl::CL_IMAGE_ELEMENT_SIZE => Info::size(geometry.texel.bytes()),
        cl::CL_IMAGE_ROW_PITCH => Info::size(geometry.pitches.row),
        cl::CL_IMAGE_SLICE_PITCH => Info::size(if geometry.has_slices() { geometry.pitches.slice } else { 0 }),
        cl::CL_IMAGE_WIDTH => Info::size(geometry.size[0]),
        cl::CL_IMAGE_HEIGHT => size_if(&[D2, D2Array, D3], ImageProperty::Height),
        cl::CL_IMAGE_DEPTH => size_if(&[D3], ImageProperty::Depth),
        cl::CL_IMAGE_ARRAY_SIZE => size_if(&[D1Array, D2Array], ImageProperty::Layers),
        cl::CL_IMAGE_BUFFER => memory.parent.as_ref().map_or_else(Info::null, |parent| Info::handle(parent)),
        cl::CL_IMAGE_NUM_MIP_LEVELS | cl::CL_IMAGE_NUM_SAMPLES => Info::uint(0),
        _ => return Err(UNKNOWN_QUERY),
    })
}
