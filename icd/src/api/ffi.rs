//! The C boundary: how parameters become Rust values, and how results and panics become status codes.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use opencl_sys as cl;

use super::shown::Arguments;
use crate::base::error::{Error, OrFail, Result, ensure, fail};
use crate::base::handle::{Handle, Object, Shared};
use crate::base::layout::{HostBox, Layout};
use crate::base::{process, trace};

/// A parameter of an entry point.
pub trait FromC: Sized {
    /// The C parameter, or a tuple of several.
    type Raw;

    /// # Safety
    /// `raw` is as the OpenCL specification asks of applications: pointers are null or valid during the call.
    unsafe fn from_c(raw: Self::Raw) -> Result<Self>;
}

/// Names the type of a tuple's element.
pub trait Nth<const N: usize> {
    type Type;
}

macro_rules! nth {
    ($tuple:tt: $($index:literal $element:ident),+) => { $(nth!(@ $tuple $index $element);)+ };
    (@ ($($all:ident),+) $index:literal $element:ident) => {
        impl<$($all),+> Nth<$index> for ($($all),+) {
            type Type = $element;
        }
    };
}
nth!((A, B): 0 A, 1 B);
nth!((A, B, C): 0 A, 1 B, 2 C);
nth!((A, B, C, D): 0 A, 1 B, 2 C, 3 D);

macro_rules! as_it_is {
    ($([$($generic:ident)?] $type:ty),+) => {$(
        impl<$($generic)?> FromC for $type {
            type Raw = Self;

            unsafe fn from_c(raw: Self) -> Result<Self> {
                Ok(raw)
            }
        }
    )+};
}
as_it_is!([] i32, [] u32, [] u64, [] usize, [T] *const T, [T] *mut T);

impl FromC for bool {
    type Raw = cl::cl_bool;

    unsafe fn from_c(raw: cl::cl_bool) -> Result<Self> {
        Ok(raw != cl::CL_FALSE)
    }
}

/// A `size_t` that measures memory.
pub struct Size(pub u64);

impl FromC for Size {
    type Raw = usize;

    unsafe fn from_c(raw: usize) -> Result<Self> {
        Ok(Self(raw as u64))
    }
}

impl<T: Object> FromC for &Handle<T> {
    type Raw = *mut c_void;

    unsafe fn from_c(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Handle::from_raw(raw) }
    }
}

impl<T: Object> FromC for Option<&Handle<T>> {
    type Raw = *mut c_void;

    unsafe fn from_c(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's promise.
        (!raw.is_null()).then(|| unsafe { Handle::from_raw(raw) }).transpose()
    }
}

impl FromC for Option<&CStr> {
    type Raw = *const c_char;

    unsafe fn from_c(raw: *const c_char) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok((!raw.is_null()).then(|| unsafe { CStr::from_ptr(raw) }))
    }
}

/// A pointer to one value, which may be null.
pub struct In<T>(pub Option<T>);

impl<T: Copy> FromC for In<T> {
    type Raw = *const T;

    unsafe fn from_c(raw: *const T) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(Self(unsafe { raw.as_ref() }.copied()))
    }
}

/// An origin or a region.
#[derive(Clone, Copy)]
pub struct Triple(pub [u64; 3]);

impl FromC for Triple {
    type Raw = *const usize;

    unsafe fn from_c(raw: *const usize) -> Result<Self> {
        // SAFETY: the caller's promise.
        let triple = unsafe { raw.cast::<[usize; 3]>().as_ref() };
        Ok(Self(triple.or_fail(cl::CL_INVALID_VALUE, "an origin or region is null")?.map(|count| count as u64)))
    }
}

/// Where a result goes, if the application wants it.
pub struct Out<'a, T>(Option<&'a mut MaybeUninit<T>>);

impl<T> FromC for Out<'_, T> {
    type Raw = *mut T;

    unsafe fn from_c(raw: *mut T) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(Self(unsafe { raw.cast::<MaybeUninit<T>>().as_mut() }))
    }
}

impl<T> Out<'_, T> {
    pub const UNWANTED: Self = Self(None);

    pub fn is_wanted(&self) -> bool {
        self.0.is_some()
    }

    pub fn set(self, value: T) {
        if let Some(location) = self.0 {
            location.write(value);
        }
    }
}

/// An array whose length another parameter gives.
///
/// # Safety
/// `start` is null, or points to `count` values that stay unchanged for `'a`.
pub unsafe fn array<'a, T>(start: *const T, count: usize) -> Option<&'a [T]> {
    // SAFETY: the caller's promise.
    (!start.is_null()).then(|| unsafe { std::slice::from_raw_parts(start, count) })
}

/// Answers with as many items as there is room for, and with how many there are.
///
/// # Safety
/// `start` is null, or has room for `room` values.
pub unsafe fn give_list<T>(items: impl ExactSizeIterator<Item = T>, room: u32, start: *mut T, count: Out<u32>) {
    count.set(items.len() as u32);
    for (index, item) in items.take(if start.is_null() { 0 } else { room as usize }).enumerate() {
        // SAFETY: the caller's promise.
        unsafe { start.add(index).write(item) };
    }
}

/// A count and an array.
pub struct List<'a, T: FromC> {
    count: u32,
    items: Option<&'a [T::Raw]>,
}

impl<T: FromC> FromC for List<'_, T> {
    type Raw = (u32, *const T::Raw);

    unsafe fn from_c((count, start): Self::Raw) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(Self { count, items: unsafe { array(start, count as usize) } })
    }
}

impl<T: FromC<Raw: Copy>> List<'_, T> {
    /// Whether the array is null exactly if the count is 0.
    pub fn is_consistent(&self) -> bool {
        self.items.is_some() == (self.count > 0)
    }

    pub fn iter(&self) -> impl Iterator<Item = Result<T>> {
        // SAFETY: the promise made for the list covers its items.
        self.items.into_iter().flatten().map(|&raw| unsafe { T::from_c(raw) })
    }

    /// The items, of which there may be none.
    pub fn optional(&self) -> Result<Vec<T>> {
        ensure(self.is_consistent(), cl::CL_INVALID_VALUE, "a list and its length disagree")?;
        self.iter().collect()
    }

    pub fn required(&self) -> Result<Vec<T>> {
        ensure(self.count > 0, cl::CL_INVALID_VALUE, "a list is empty")?;
        self.optional()
    }
}

/// A count and an array of pointers, of which there is at least one.
pub struct Pointers<T>(pub Vec<*const T>);

impl<T> FromC for Pointers<T> {
    type Raw = (u32, *mut *const T);

    unsafe fn from_c((count, start): Self::Raw) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { List::from_c((count, start.cast_const())) }?.required().map(Self)
    }
}

/// A pointer and a size.
pub struct Bytes<'a>(pub Option<&'a [u8]>);

impl FromC for Bytes<'_> {
    type Raw = (*const c_void, usize);

    unsafe fn from_c((start, size): Self::Raw) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(Self(unsafe { array(start.cast(), size.min(isize::MAX as usize)) }))
    }
}

/// Memory that the application lends, read-only if `P` is a constant pointer.
#[derive(Clone, Copy)]
pub struct Lent<P>(P);

impl<P> FromC for Lent<P> {
    type Raw = P;

    unsafe fn from_c(raw: P) -> Result<Self> {
        Ok(Self(raw))
    }
}

pub type Source = Lent<*const c_void>;
pub type Target = Lent<*mut c_void>;

impl From<Target> for Source {
    fn from(target: Target) -> Self {
        Self(target.0.cast_const())
    }
}

impl Source {
    pub fn address(self) -> u64 {
        self.0 as u64
    }

    /// The box that the call's other arguments describe there.
    pub fn with(self, layout: Layout) -> Result<HostBox> {
        ensure(!self.0.is_null(), cl::CL_INVALID_VALUE, "a host pointer is null")?;
        // SAFETY: the application lends the memory that its arguments describe, for as long as the call's work lasts.
        Ok(unsafe { HostBox::new(layout.shifted(self.address())) })
    }
}

/// A function, and the pointer that it wants back.
#[derive(Clone, Copy)]
pub struct Callback<F> {
    function: Option<F>,
    data: usize,
}

impl<F> FromC for Callback<F> {
    type Raw = (Option<F>, *mut c_void);

    unsafe fn from_c((function, data): Self::Raw) -> Result<Self> {
        Ok(Self { function, data: data as usize })
    }
}

impl<F: Copy> Callback<F> {
    pub fn is_given(&self) -> bool {
        self.function.is_some()
    }

    pub fn required(&self) -> Result<()> {
        ensure(self.is_given(), cl::CL_INVALID_VALUE, "the callback is null")
    }

    pub fn optional(&self) -> Result<()> {
        ensure(self.is_given() || self.data == 0, cl::CL_INVALID_VALUE, "there is user data but no callback")
    }

    /// Another function that wants the same pointer.
    pub fn sharing_data<G>(&self, function: Option<G>) -> Callback<G> {
        Callback { function, data: self.data }
    }

    /// Has `call` call the function with its pointer, if there is one. Only this leads to the application's code, which
    /// may call the driver again or wait for a thread that does.
    pub fn invoke(&self, call: impl FnOnce(F, *mut c_void)) {
        scoria_locks::assert_none_held("calls the application");
        if let Some(function) = self.function {
            call(function, self.data as *mut c_void);
        }
    }
}

/// A callback that takes a handle.
pub type Notify = unsafe extern "C" fn(*mut c_void, *mut c_void);

impl Callback<Notify> {
    /// A closure that makes the call for a handle, which it does not keep alive.
    pub fn bind<T: Object>(self, handle: &Handle<T>) -> impl FnOnce() + Send + 'static {
        let handle = handle.raw() as usize;
        // SAFETY: the application gave the function for this purpose.
        move || self.invoke(|function, data| unsafe { function(handle as _, data) })
    }
}

/// A list of names and values that ends with 0. It is empty if the pointer was null.
pub struct Properties<T>(pub Vec<T>);

impl<T: Copy + Default + PartialEq> FromC for Properties<T> {
    type Raw = *const T;

    unsafe fn from_c(start: *const T) -> Result<Self> {
        let mut length = 0;
        // SAFETY: the caller's promise; the list goes on until a name is 0.
        unsafe {
            while !start.is_null() && *start.add(length) != T::default() {
                length += 2;
            }
            Ok(Self(array(start, length + 1).unwrap_or_default().to_vec()))
        }
    }
}

impl<T: Copy + PartialEq> Properties<T> {
    /// `code` is the error for a name that is repeated.
    pub fn pairs(&self, code: cl::cl_int) -> Result<impl Iterator<Item = (T, T)>> {
        let pairs = || self.0.chunks_exact(2).map(|pair| (pair[0], pair[1]));
        let is_repeat = |(index, (name, _))| pairs().take(index).any(|(earlier, _)| earlier == name);
        ensure(!pairs().enumerate().any(is_repeat), code, "a property is repeated")?;
        Ok(pairs())
    }
}

/// The result of an entry point that returns a pointer. It may come with an error.
pub trait IntoC {
    fn into_c(self) -> (*mut c_void, Result<()>);
}

impl<T: Object> IntoC for Shared<T> {
    fn into_c(self) -> (*mut c_void, Result<()>) {
        (self.retain(), Ok(()))
    }
}

impl<T: Object> IntoC for (Shared<T>, Result<()>) {
    fn into_c(self) -> (*mut c_void, Result<()>) {
        (self.0.retain(), self.1)
    }
}

impl IntoC for *mut c_void {
    fn into_c(self) -> (*mut c_void, Result<()>) {
        (self, Ok(()))
    }
}

/// Runs the body of an entry point. No panic gets past this.
#[inline]
pub fn status(name: &'static str, body: impl FnOnce() -> Result<()>) -> cl::cl_int {
    status_showing(name, body, |_| {})
}

/// Like [`status`]. If the call fails and the log is on, `show` gives its arguments.
#[inline]
pub fn status_showing(
    name: &'static str,
    body: impl FnOnce() -> Result<()>,
    show: impl FnOnce(&mut Arguments),
) -> cl::cl_int {
    let result = if process::is_forked() {
        fail(cl::CL_OUT_OF_RESOURCES, "Vulkan cannot be used in the child of a process that had started it")
    } else {
        let result = catch_unwind(AssertUnwindSafe(|| trace::span(name, body)));
        result.unwrap_or_else(|_| fail(cl::CL_OUT_OF_HOST_MEMORY, "the driver has a bug"))
    };
    match result {
        Ok(()) => cl::CL_SUCCESS,
        Err(error) => {
            std::hint::cold_path();
            if scoria_settings::get().log {
                let mut arguments = Arguments::default();
                show(&mut arguments);
                explain(name, error, &arguments);
            }
            error.code
        }
    }
}

#[cold]
fn explain(name: &str, Error { code, reason }: Error, arguments: &Arguments) {
    log::info!("{name} returns {} ({code}): {reason}{}", super::info::error_name(code), arguments.suffix());
}

/// Like [`status`], for an entry point that returns a pointer.
///
/// # Safety
/// `code` is null or writable.
pub unsafe fn pointer<T: IntoC>(name: &'static str, code: *mut i32, body: impl FnOnce() -> Result<T>) -> *mut c_void {
    // SAFETY: the caller's promise.
    unsafe { pointer_showing(name, code, body, |_| {}) }
}

/// Like [`status_showing`], for an entry point that returns a pointer.
///
/// # Safety
/// `code` is null or writable.
pub unsafe fn pointer_showing<T: IntoC>(
    name: &'static str,
    code: *mut i32,
    body: impl FnOnce() -> Result<T>,
    show: impl FnOnce(&mut Arguments),
) -> *mut c_void {
    let mut pointer = std::ptr::null_mut();
    let body = || {
        let result;
        (pointer, result) = body()?.into_c();
        result
    };
    let result = status_showing(name, body, show);
    // SAFETY: the caller's promise.
    if let Some(code) = unsafe { code.as_mut() } {
        *code = result;
    }
    pointer
}

/// Defines the plain retain and release entry points of a type.
macro_rules! reference_counting {
    ($type:ty: $retain:ident $(, $release:ident)?) => {
        #[scoria_entry_point::entry_point($retain)]
        fn retain(object: &Handle<$type>) -> Result<()> {
            object.retain();
            Ok(())
        }
        $(
            #[scoria_entry_point::entry_point($release)]
            fn release(object: &Handle<$type>) -> Result<()> {
                object.release().map(drop)
            }
        )?
    };
}
pub(super) use reference_counting;
