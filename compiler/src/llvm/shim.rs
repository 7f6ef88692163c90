//! The functions of the C++ shim.

use std::ffi::{c_char, c_void};

use llvm_sys::prelude::*;

#[repr(C)]
pub struct VirtualFile {
    pub path: *const c_char,
    pub bytes: *const u8,
    pub size: usize,
}

#[repr(C)]
pub struct Listener {
    pub state: *mut c_void,
    pub log: extern "C" fn(*mut c_void, *const c_char, usize),
    pub file: extern "C" fn(*mut c_void, *const c_char, *const c_char, usize),
    pub no_file: extern "C" fn(*mut c_void, *const c_char, bool),
}

/// Where clang is to depart from the language.
#[repr(C)]
pub struct Mode {
    /// Keep the `inline` functions that nothing here calls, since another object may.
    pub is_object: bool,
    /// Make array parameters generic, like other pointers.
    pub generic_arrays: bool,
}

/// How well clang got on with a source.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Progress {
    pub tokens_before_error: usize,
    pub errors: usize,
}

/// Is told the name of each pass as it starts.
pub type Watcher = extern "C" fn(*const c_char, usize);

unsafe extern "C" {
    pub fn scoria_run_clang(
        context: LLVMContextRef,
        arguments: *const *const c_char,
        argument_count: usize,
        files: *const VirtualFile,
        file_count: usize,
        listener: Listener,
        mode: Mode,
        progress: *mut Progress,
    ) -> LLVMModuleRef;
    pub fn scoria_run_passes(module: LLVMModuleRef, pipeline: *const c_char, watch: Option<Watcher>);
    pub fn scoria_run_function_passes(function: LLVMValueRef, pipeline: *const c_char, watch: Option<Watcher>);
    pub fn scoria_inline_call(call: LLVMValueRef) -> bool;
    pub fn scoria_read_reachable(root: LLVMValueRef) -> bool;
    pub fn scoria_erase_opaque_types(module: LLVMModuleRef);
    pub fn scoria_expand_constant_expressions(function: LLVMValueRef);
    pub fn scoria_link_all(
        module: LLVMModuleRef,
        state: *mut c_void,
        next: extern "C" fn(*mut c_void) -> LLVMModuleRef,
    ) -> bool;
    pub fn scoria_renew_instructions(function: LLVMValueRef);
    pub fn scoria_split_block(first: LLVMValueRef) -> LLVMBasicBlockRef;
    pub fn scoria_expand_division(operation: LLVMValueRef);
    pub fn scoria_flags_always_hold(instruction: LLVMValueRef) -> bool;
    pub fn scoria_has_one_bit_at_most(module: LLVMModuleRef, value: LLVMValueRef) -> bool;
    pub fn scoria_known_trailing_zeros(module: LLVMModuleRef, value: LLVMValueRef) -> u32;
    pub fn scoria_decompose_address(
        module: LLVMModuleRef,
        address: LLVMValueRef,
        state: *mut c_void,
        term: extern "C" fn(*mut c_void, LLVMValueRef, i64),
    ) -> i64;
    pub fn scoria_clone_function(function: LLVMValueRef) -> LLVMValueRef;
    pub fn scoria_constant_word(constant: LLVMValueRef, index: u32) -> u64;
    pub fn scoria_raw_data(constant: LLVMValueRef, size: *mut usize) -> *const c_char;
}
