//! Contexts.

use std::ffi::{CString, c_char, c_void};

use opencl_sys as cl;
use scoria_entry_point::entry_point;

use super::ffi::{Callback, List, Notify, Properties, reference_counting};
use super::gl;
use super::info::{Info, Query, UNKNOWN_QUERY};
use crate::base::error::{Result, ensure, fail};
use crate::base::handle::{Handle, Object, Shared};
use crate::base::nesting;
use crate::base::printer::{PrintCallback, Printer};
use crate::memory::context::{Context, Notifier};
use crate::platform::device::Device;
use crate::platform::{PLATFORM, Platform};

type OnError = unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void);
type OnPrint = unsafe extern "C" fn(*const c_char, usize, usize, *mut c_void);

fn create(
    properties: Properties<isize>,
    callback: Callback<OnError>,
    devices: impl FnOnce() -> Result<Vec<&'static Handle<Device>>>,
) -> Result<Shared<Context>> {
    let (mut print_bytes, mut on_print) = (0, None);
    for (name, value) in properties.pairs(cl::CL_INVALID_PROPERTY)? {
        match name {
            cl::CL_CONTEXT_PLATFORM if value == PLATFORM.raw() as isize => {}
            cl::CL_CONTEXT_PLATFORM => return Err(Platform::INVALID),
            cl::CL_CONTEXT_INTEROP_USER_SYNC => {
                ensure(matches!(value, 0 | 1), cl::CL_INVALID_PROPERTY, "not a Boolean")?
            }
            _ if name == cl::CL_PRINTF_BUFFERSIZE_ARM as isize => print_bytes = value as u64,
            // SAFETY: the extension gives this property's value this type.
            _ if name == cl::CL_PRINTF_CALLBACK_ARM as isize => unsafe {
                on_print = std::mem::transmute::<isize, Option<OnPrint>>(value);
            },
            _ if gl::PROPERTIES.contains(&name) => {}
            _ => return fail(cl::CL_INVALID_PROPERTY, "not a context property"),
        }
    }
    // The user data is for the printf callback too.
    let on_print = callback.sharing_data(on_print);
    if !on_print.is_given() {
        callback.optional()?;
    }
    let notifier = callback.is_given().then(|| -> Notifier {
        Box::new(move |reason| {
            let text = CString::new(reason).unwrap_or_default();
            nesting::run(move || {
                // SAFETY: the application gave the function for this purpose.
                callback.invoke(|function, data| unsafe { function(text.as_ptr(), std::ptr::null(), 0, data) });
            });
        })
    });
    let printer = on_print.is_given().then(|| -> PrintCallback {
        Box::new(move |text| {
            // No terminator is promised, but some applications rely on one.
            let terminated = [text, &[0]].concat();
            // SAFETY: as above.
            on_print.invoke(|function, data| unsafe { function(terminated.as_ptr().cast(), text.len(), 1, data) });
        })
    });
    let devices = devices()?;
    let link = gl::link(&properties, &devices)?;
    let context = Context::new(&devices, properties.0, Printer::new(print_bytes, printer), notifier)?;
    if let Some(link) = link {
        context.gl.get_or_init(|| link);
    }
    Ok(context)
}

#[entry_point(clCreateContext)]
fn create_from_devices(
    properties: Properties<isize>,
    devices: List<&'static Handle<Device>>,
    callback: Callback<OnError>,
) -> Result<Shared<Context>> {
    create(properties, callback, || devices.required())
}

#[entry_point(clCreateContextFromType)]
fn create_from_type(properties: Properties<isize>, types: u64, callback: Callback<OnError>) -> Result<Shared<Context>> {
    create(properties, callback, || super::platform::devices_of(types))
}

reference_counting!(Context: clRetainContext, clReleaseContext);

#[entry_point(clGetContextInfo)]
fn get_info(context: &Handle<Context>, name: u32, query: Query) -> Result<()> {
    query.answer(match name {
        cl::CL_CONTEXT_REFERENCE_COUNT => Info::uint(context.references()),
        cl::CL_CONTEXT_NUM_DEVICES => Info::uint(context.members.len() as u32),
        cl::CL_CONTEXT_DEVICES => Info::each(context.devices(), Info::handle),
        cl::CL_CONTEXT_PROPERTIES => Info::each(&context.properties, |&word| Info::size(word as u64)),
        _ => return Err(UNKNOWN_QUERY),
    })
}

#[entry_point(clSetContextDestructorCallback)]
fn set_destructor(context: &Handle<Context>, callback: Callback<Notify>) -> Result<()> {
    callback.required()?;
    context.destructors.push(callback.bind(context));
    Ok(())
}
