//! A thin view of LLVM's IR, and the only place that calls LLVM.
//!
//! Each thread has one context, which is never freed. Types, values and blocks are plain handles into it, as in
//! LLVM's own API: a pass must not use a value after erasing it, nor ask a value for what its kind lacks. A mistake
//! there crashes `scoria-cc`, which the driver reports as a failed build.

/// Calls into LLVM.
macro_rules! ffi {
    ($call:expr) => {
        // SAFETY: handles are live and of the right kind, as this module's documentation requires of passes, and
        // slices and strings outlive the call.
        unsafe { $call }
    };
}

mod builder;
mod clang;
mod function;
mod instruction;
mod module;
mod shim;
pub mod timing;
mod types;
mod value;

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};

pub use builder::Builder;
pub use clang::{ClangRun, run_clang};
pub use function::{Block, Function};
use llvm_sys::core::*;
use llvm_sys::prelude::{LLVMContextRef, LLVMDiagnosticInfoRef};
pub use llvm_sys::{
    LLVMAtomicOrdering as Ordering, LLVMAtomicRMWBinOp as AtomicOp, LLVMIntPredicate as Predicate,
    LLVMOpcode as Opcode, LLVMRealPredicate as FloatPredicate,
};
pub use module::{Global, Module};
pub use shim::Mode;
pub use types::{Kind, Space, Type};
pub use value::Value;

thread_local! {
    static CONTEXT: LLVMContextRef = {
        let context = ffi!(LLVMContextCreate());
        ffi!(LLVMContextSetDiagnosticHandler(context, Some(keep_error), std::ptr::null_mut()));
        context
    };
    static ERRORS: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Lets values have names from now on. clang turns them off, to save time.
pub fn keep_value_names() {
    ffi!(LLVMContextSetDiscardValueNames(context(), 0));
}

fn context() -> LLVMContextRef {
    CONTEXT.with(|context| *context)
}

/// Without a handler, LLVM ends the process at the first error.
extern "C" fn keep_error(diagnostic: LLVMDiagnosticInfoRef, _: *mut c_void) {
    if ffi!(LLVMGetDiagInfoSeverity(diagnostic)) == llvm_sys::LLVMDiagnosticSeverity::LLVMDSError {
        ERRORS.with_borrow_mut(|errors| *errors += &take_message(ffi!(LLVMGetDiagInfoDescription(diagnostic))));
    }
}

fn take_message(message: *mut c_char) -> String {
    let text = ffi!(CStr::from_ptr(message)).to_string_lossy().into_owned();
    ffi!(LLVMDisposeMessage(message));
    text
}

/// Bytes that LLVM owns.
fn borrow<'a>(start: *const c_char, length: usize) -> &'a [u8] {
    if length == 0 { &[] } else { ffi!(std::slice::from_raw_parts(start.cast(), length)) }
}

/// Walks one of LLVM's linked lists. It looks one item ahead, so the current one may be erased.
fn list<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> impl Iterator<Item = *mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    std::iter::successors(present(first), move |&item| present(ffi!(next(item))))
}
