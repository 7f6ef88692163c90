//! Three routines of the CLBlast library, where it is installed.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::OnceLock;

use libloading::{Library, Symbol};

use super::device::Product;
use super::{Bench, Rows};
use crate::cl::check;
use crate::{Error, Result};

const ROW_MAJOR: i32 = 101;
const AS_IT_IS: i32 = 111;

type Handle = *mut c_void;
type Axpy =
    unsafe extern "C" fn(usize, f32, Handle, usize, usize, Handle, usize, usize, *mut Handle, *mut Handle) -> i32;
#[rustfmt::skip]
type Gemv = unsafe extern "C" fn(
    i32, i32, usize, usize, f32, Handle, usize, usize, Handle, usize, usize, f32, Handle, usize, usize,
    *mut Handle, *mut Handle,
) -> i32;
#[rustfmt::skip]
type Gemm = unsafe extern "C" fn(
    i32, i32, i32, usize, usize, usize, f32, Handle, usize, usize, Handle, usize, usize, f32, Handle, usize, usize,
    *mut Handle, *mut Handle,
) -> i32;

pub fn register(rows: &mut Rows) {
    for (size, full, small) in [("large", 4096, 256), ("small", 512, 64)] {
        rows.add(format!("clblast/gemm-{size}"), move |b| gemm(b, b.size(full, small)));
        rows.add(format!("clblast/gemv-{size}"), move |b| gemv(b, 2 * b.size(full, small)));
        rows.add(format!("clblast/axpy-{size}"), move |b| axpy(b, b.size(full, small).pow(2)));
    }
}

pub fn library() -> Result<&'static Library> {
    static LIBRARY: OnceLock<Option<Library>> = OnceLock::new();
    // SAFETY: loading CLBlast only fills its tables of parameters.
    let library = LIBRARY.get_or_init(|| unsafe { Library::new("libclblast.so.1") }.ok());
    library.as_ref().ok_or(Error::Unsupported("Debian's package libclblast1".into()))
}

/// # Safety
/// `T` is the routine's type.
unsafe fn routine<T>(name: &str) -> Result<Symbol<'static, T>> {
    let library = library()?;
    // SAFETY: the caller's promise.
    unsafe { library.get(name.as_bytes()) }.map_err(Error::failed)
}

fn gemm(b: &Bench, n: usize) -> Result {
    // SAFETY: this is the type in `clblast_c.h`.
    let (gemm, product) = (unsafe { routine::<Gemm>("CLBlastSgemm") }?, Product::new(b, n)?);
    let ([x, y, out], queue) = (product.buffers().map(|buffer| buffer.raw()), &mut b.queue.raw());
    // SAFETY: the handles are alive, and CLBlast checks the sizes.
    b.measure_queued(|| unsafe {
        let status =
            gemm(ROW_MAJOR, AS_IT_IS, AS_IT_IS, n, n, n, 1.0, x, 0, n, y, 0, n, 0.0, out, 0, n, queue, null_mut());
        check("CLBlastSgemm", status)
    })?;
    product.check(b)
}

fn gemv(b: &Bench, n: usize) -> Result {
    // SAFETY: this is the type in `clblast_c.h`.
    let gemv = unsafe { routine::<Gemv>("CLBlastSgemv") }?;
    let (matrix, vector, result) = (b.floats(n * n)?, b.floats(n)?, b.output::<f32>(n)?);
    let ([a, x, y], queue) = ([&matrix.buffer, &vector.buffer, &result].map(|buffer| buffer.raw()), &mut b.queue.raw());
    // SAFETY: the handles are alive, and CLBlast checks the sizes.
    b.measure_queued(|| unsafe {
        check("CLBlastSgemv", gemv(ROW_MAJOR, AS_IT_IS, n, n, 1.0, a, 0, n, x, 0, 1, 0.0, y, 0, 1, queue, null_mut()))
    })?;
    b.check_near(&result, 1e-4, |row| (0..n).map(|j| matrix.real(row * n + j) * vector.real(j)).sum())
}

fn axpy(b: &Bench, n: usize) -> Result {
    // SAFETY: this is the type in `clblast_c.h`.
    let axpy = unsafe { routine::<Axpy>("CLBlastSaxpy") }?;
    // Small whole numbers add up exactly.
    let (steps, sums) = (b.input(n, |rng| f32::from(rng.u8(..4)))?, b.output::<f32>(n)?);
    let (x, y, queue) = (steps.buffer.raw(), sums.raw(), &mut b.queue.raw());
    // SAFETY: the handles are alive, and CLBlast checks the sizes.
    b.measure_queued(|| check("CLBlastSaxpy", unsafe { axpy(n, 2.0, x, 0, 1, y, 0, 1, queue, null_mut()) }))?;
    b.check(&sums, |i| 2.0 * steps[i] * b.runs() as f32)
}
