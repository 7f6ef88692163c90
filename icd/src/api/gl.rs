//! `cl_khr_gl_sharing` and `cl_khr_gl_event`.

use opencl_sys as cl;
use scoria_entry_point::entry_point;
use scoria_interface::Versioned;
use scoria_vulkan::external::Handover;

use super::event::Events;
use super::ffi::{List, Out, Properties};
use super::info::{Info, Query, UNKNOWN_QUERY};
use super::memory::{KERNEL_ACCESS, check_context, check_flags, fits};
use crate::base::error::{OrFail, Result, ensure, fail};
use crate::base::handle::{Handle, Object, Shared};
use crate::base::workers;
use crate::command::gl_handover::GlHandover;
use crate::engine::ticket::Ticket;
use crate::gl::{self, Link, Share};
use crate::memory::context::Context;
use crate::memory::format::Format;
use crate::memory::{Memory, outside};
use crate::platform::device::Device;
use crate::platform::{self, PLATFORM, Platform};
use crate::queue::event::Event;
use crate::queue::{Order, Queue};

pub const PROPERTIES: [isize; 5] = [
    cl::CL_GL_CONTEXT_KHR,
    cl::CL_EGL_DISPLAY_KHR,
    cl::CL_GLX_DISPLAY_KHR,
    cl::CL_WGL_HDC_KHR,
    cl::CL_CGL_SHAREGROUP_KHR,
];

fn can_share(device: &Device) -> bool {
    device.adapter.features.unformatted_image_writes && gl::is_installed()
}

pub fn extensions(device: &Device) -> impl Iterator<Item = Versioned> {
    let is_offered = can_share(device);
    ["cl_khr_gl_sharing", "cl_khr_gl_event"].into_iter().filter(move |_| is_offered).map(|name| (name, [1, 0, 0]))
}

/// The context of OpenGL that a context's properties name, if any.
fn share(properties: &Properties<isize>) -> Result<Option<Share>> {
    let value = |name| properties.0.chunks_exact(2).find(|pair| pair[0] == name).map(|pair| pair[1] as usize);
    let is_mixed =
        value(cl::CL_CONTEXT_INTEROP_USER_SYNC).is_some() && PROPERTIES.into_iter().any(|name| value(name).is_some());
    ensure(!is_mixed, cl::CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC does not go with OpenGL")?;
    match PROPERTIES.map(|name| value(name).unwrap_or(0)) {
        [.., (1..), _] | [.., (1..)] => fail(cl::CL_INVALID_OPERATION, "there is sharing only through EGL and GLX"),
        [_, (1..), (1..), ..] => fail(cl::CL_INVALID_OPERATION, "there are displays of both EGL and GLX"),
        [0, ..] => Ok(None),
        [_, 0, 0, ..] => fail(cl::CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, "the OpenGL context has no display"),
        [context, display, 0, ..] => Ok(Some(Share::Egl { display, context })),
        [context, _, display, ..] => Ok(Some(Share::Glx { display, context })),
    }
}

/// The link for a new context, if its properties ask for one.
pub fn link(properties: &Properties<isize>, devices: &[&Handle<Device>]) -> Result<Option<Link>> {
    let Some(share) = share(properties)? else { return Ok(None) };
    let can_all = devices.iter().all(|device| can_share(device));
    ensure(can_all, cl::CL_INVALID_OPERATION, "a device cannot share with OpenGL")?;
    Link::open(share).map(Some)
}

#[entry_point(clGetGLContextInfoKHR)]
fn get_context_info(properties: Properties<isize>, name: u32, query: Query) -> Result<()> {
    for (name, value) in properties.pairs(cl::CL_INVALID_VALUE)? {
        if name == cl::CL_CONTEXT_PLATFORM && value != PLATFORM.raw() as isize {
            return Err(Platform::INVALID);
        }
        let is_known = name == cl::CL_CONTEXT_PLATFORM || PROPERTIES.contains(&name);
        let is_for_printing =
            [cl::CL_PRINTF_CALLBACK_ARM, cl::CL_PRINTF_BUFFERSIZE_ARM].iter().any(|&it| it as isize == name);
        ensure(is_known || is_for_printing, cl::CL_INVALID_VALUE, "not a property of a context that shares")?;
    }
    let count = match name {
        cl::CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR => 1,
        cl::CL_DEVICES_FOR_GL_CONTEXT_KHR => usize::MAX,
        _ => return Err(UNKNOWN_QUERY),
    };
    let share =
        share(&properties)?.or_fail(cl::CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, "no OpenGL context is named")?;
    let link = Link::open(share)?;
    let mut devices: Vec<_> = platform::devices().iter().copied().filter(|device| can_share(device)).collect();
    devices.sort_by_key(|device| !link.runs_on(device.adapter));
    query.answer(Info::each(devices.into_iter().take(count), Info::handle))
}

fn link_of(context: &Context) -> Result<&Link> {
    context.gl.get().or_fail(cl::CL_INVALID_CONTEXT, "the context was not made from one of OpenGL")
}

fn create(context: &Handle<Context>, flags: u64, name: gl::Name) -> Result<Shared<Memory>> {
    let link = link_of(context)?;
    check_flags(flags)?;
    ensure(flags & !KERNEL_ACCESS == 0, cl::CL_INVALID_VALUE, "only the flags of a kernel's access apply")?;
    let flags = if flags == 0 { cl::CL_MEM_READ_WRITE } else { flags };
    let object = link.describe(name)?;
    ensure(fits(context, object.bytes()), cl::CL_OUT_OF_RESOURCES, "the object is over the device's limit")?;
    let geometry = object.pixels.map(|pixels| {
        let texel = Format { order: pixels.format.order, data_type: pixels.format.data_type }.texel();
        let texel = texel
            .filter(|texel| context.devices().all(|device| texel.is_supported(device.adapter, pixels.kind, flags)));
        let texel = texel.or_fail(cl::CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the device lacks the object's format")?;
        super::image::packed_geometry(context, pixels.kind, pixels.image_sizes(), texel)
    });
    outside::of_gl(context, link, object, geometry.transpose()?, flags)
}

#[entry_point(clCreateFromGLBuffer)]
fn from_buffer(context: &Handle<Context>, flags: u64, name: u32) -> Result<Shared<Memory>> {
    create(context, flags, gl::Name::Buffer(name))
}

#[entry_point(clCreateFromGLRenderbuffer)]
fn from_renderbuffer(context: &Handle<Context>, flags: u64, name: u32) -> Result<Shared<Memory>> {
    create(context, flags, gl::Name::Renderbuffer(name))
}

#[entry_point(clCreateFromGLTexture)]
fn from_texture(context: &Handle<Context>, flags: u64, target: u32, level: i32, name: u32) -> Result<Shared<Memory>> {
    create(context, flags, gl::Name::Texture { name, target, level })
}

#[entry_point(clCreateFromGLTexture2D)]
fn from_plane(context: &Handle<Context>, flags: u64, target: u32, level: i32, name: u32) -> Result<Shared<Memory>> {
    let is_plane = gl::texture_kinds(target)?.0 == cl::CL_GL_OBJECT_TEXTURE2D;
    ensure(is_plane, cl::CL_INVALID_VALUE, "the target is not a 2D one")?;
    from_texture(context, flags, target, level, name)
}

#[entry_point(clCreateFromGLTexture3D)]
fn from_volume(context: &Handle<Context>, flags: u64, target: u32, level: i32, name: u32) -> Result<Shared<Memory>> {
    let is_volume = gl::texture_kinds(target)?.0 == cl::CL_GL_OBJECT_TEXTURE3D;
    ensure(is_volume, cl::CL_INVALID_VALUE, "the target is not GL_TEXTURE_3D")?;
    from_texture(context, flags, target, level, name)
}

fn name_of(memory: &Memory) -> Result<gl::Name> {
    Ok(memory.gl_share().or_fail(cl::CL_INVALID_GL_OBJECT, "the object was not made from one of OpenGL")?.object.name)
}

#[entry_point(clGetGLObjectInfo)]
fn get_object_info(memory: &Handle<Memory>, kind: Out<u32>, name: Out<u32>) -> Result<()> {
    let (its_kind, its_name) = match name_of(memory)? {
        gl::Name::Buffer(name) => (cl::CL_GL_OBJECT_BUFFER, name),
        gl::Name::Renderbuffer(name) => (cl::CL_GL_OBJECT_RENDERBUFFER, name),
        gl::Name::Texture { name, target, .. } => (gl::texture_kinds(target)?.0, name),
    };
    kind.set(its_kind);
    name.set(its_name);
    Ok(())
}

#[entry_point(clGetGLTextureInfo)]
fn get_texture_info(memory: &Handle<Memory>, name: u32, query: Query) -> Result<()> {
    let gl::Name::Texture { target, level, .. } = name_of(memory)? else {
        return fail(cl::CL_INVALID_GL_OBJECT, "the object was not made from a texture");
    };
    ensure(query.is_wanted(), cl::CL_INVALID_VALUE, "neither the value nor its size is wanted")?;
    query.answer(match name {
        cl::CL_GL_TEXTURE_TARGET => Info::uint(target),
        cl::CL_GL_MIPMAP_LEVEL => Info::int(level),
        cl::CL_GL_NUM_SAMPLES => Info::int(1),
        _ => return Err(UNKNOWN_QUERY),
    })
}

fn command(queue: &Queue, memories: List<&Handle<Memory>>, handover: Handover) -> Result<GlHandover> {
    let memories = memories.optional()?;
    link_of(&queue.context)?;
    for memory in &memories {
        name_of(memory)?;
        check_context(queue, memory)?;
    }
    Ok(GlHandover { memories: memories.iter().map(|memory| memory.share()).collect(), handover })
}

#[entry_point(clEnqueueAcquireGLObjects)]
fn acquire(queue: &Handle<Queue>, memories: List<&Handle<Memory>>, events: Events) -> Result<()> {
    let command = command(queue, memories, Handover::Acquire)?;
    let has_waited = !command.memories.is_empty() && link_of(&queue.context)?.finish_callers_commands();
    events.enqueue_with(queue, cl::CL_COMMAND_ACQUIRE_GL_OBJECTS, false, |order| {
        // A thread that has waited for OpenGL copies too, which saves waking another.
        queue.enqueue(Order { blocking: has_waited && queue.can_issue_at_once(order), ..order }, command)
    })
}

/// What the caller asks of OpenGL afterwards must see the objects.
#[entry_point(clEnqueueReleaseGLObjects)]
fn release(queue: &Handle<Queue>, memories: List<&Handle<Memory>>, events: Events) -> Result<()> {
    let command = command(queue, memories, Handover::Release)?;
    let blocking = !command.memories.is_empty() && link_of(&queue.context)?.caller_has_context();
    events.enqueue_and_wait_if(blocking, queue, cl::CL_COMMAND_RELEASE_GL_OBJECTS, command)
}

#[entry_point(clCreateEventFromGLsyncKHR)]
fn event_from_sync(context: &Handle<Context>, sync: cl::cl_GLsync) -> Result<Shared<Event>> {
    let (link, event) = (link_of(context)?, Event::unqueued(context, cl::CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR));
    let linked = event.clone();
    // What waits for the event may call the application, which must not find the link's context current.
    link.after_sync(sync as usize, move || workers::COMMANDS.spawn(move || _ = linked.complete(Ok(Ticket::DONE))))?;
    Ok(event)
}
