//! What all values have: a type, operands and users. Also constants and metadata.

use llvm_sys::LLVMValueKind;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;

use super::{Function, Global, Type, borrow, context, list, shim, take_message};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(pub(super) LLVMValueRef);

impl Value {
    pub(super) fn present(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    pub fn u32(value: u32) -> Self {
        Type::int(32).constant(value.into())
    }

    pub fn u64(value: u64) -> Self {
        Type::int(64).constant(value as i64)
    }

    pub fn ty(self) -> Type {
        Type(ffi!(LLVMTypeOf(self.0)))
    }

    /// Valid until the value is renamed or erased.
    pub fn name(self) -> &'static str {
        let mut length = 0;
        let start = ffi!(LLVMGetValueName2(self.0, &mut length));
        std::str::from_utf8(borrow(start, length)).unwrap_or_default()
    }

    pub fn set_name(self, name: &str) {
        ffi!(LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()));
    }

    pub fn operand(self, index: u32) -> Value {
        Value(ffi!(LLVMGetOperand(self.0, index)))
    }

    pub fn operands(self) -> impl Iterator<Item = Value> {
        (0..ffi!(LLVMGetNumOperands(self.0)) as u32).map(move |index| self.operand(index))
    }

    pub fn set_operand(self, index: u32, value: Value) {
        ffi!(LLVMSetOperand(self.0, index, value.0));
    }

    /// Replaces each operand with what `map` gives for it.
    pub fn map_operands(self, mut map: impl FnMut(Value) -> Value) {
        for (operand, index) in self.operands().zip(0..) {
            let mapped = map(operand);
            if mapped != operand {
                self.set_operand(index, mapped);
            }
        }
    }

    /// One entry for each use.
    pub fn users(self) -> Vec<Value> {
        list(ffi!(LLVMGetFirstUse(self.0)), LLVMGetNextUse).map(|entry| Value(ffi!(LLVMGetUser(entry)))).collect()
    }

    pub fn is_used(self) -> bool {
        !ffi!(LLVMGetFirstUse(self.0)).is_null()
    }

    pub fn replace_uses(self, with: Value) {
        ffi!(LLVMReplaceAllUsesWith(self.0, with.0));
    }

    fn value_kind(self) -> LLVMValueKind {
        ffi!(LLVMGetValueKind(self.0))
    }

    pub fn is_instruction(self) -> bool {
        self.value_kind() == LLVMValueKind::LLVMInstructionValueKind
    }

    pub fn is_parameter(self) -> bool {
        self.value_kind() == LLVMValueKind::LLVMArgumentValueKind
    }

    pub fn as_function(self) -> Option<Function> {
        (self.value_kind() == LLVMValueKind::LLVMFunctionValueKind).then_some(Function(self))
    }

    pub fn as_global(self) -> Option<Global> {
        (self.value_kind() == LLVMValueKind::LLVMGlobalVariableValueKind).then_some(Global(self))
    }

    pub fn is_constant(self) -> bool {
        ffi!(LLVMIsConstant(self.0)) != 0
    }

    pub fn is_constant_expression(self) -> bool {
        self.value_kind() == LLVMValueKind::LLVMConstantExprValueKind
    }

    /// Undef or poison.
    pub fn is_undefined(self) -> bool {
        ffi!(LLVMIsUndef(self.0)) != 0
    }

    /// A constant zero or null, of any type.
    pub fn is_zero(self) -> bool {
        ffi!(LLVMIsNull(self.0)) != 0
    }

    /// The low 64 bits of an integer constant, zero-extended.
    pub fn as_int(self) -> Option<u64> {
        (self.value_kind() == LLVMValueKind::LLVMConstantIntValueKind).then(|| self.word(0))
    }

    /// Whether this is an integer or floating-point constant.
    pub fn is_number(self) -> bool {
        matches!(self.value_kind(), LLVMValueKind::LLVMConstantIntValueKind | LLVMValueKind::LLVMConstantFPValueKind)
    }

    /// 64 of the bits of a number.
    pub fn word(self, index: u32) -> u64 {
        ffi!(shim::scoria_constant_word(self.0, index))
    }

    /// A member of a constant vector, array or struct.
    pub fn member(self, index: u32) -> Value {
        Value(ffi!(LLVMGetAggregateElement(self.0, index)))
    }

    /// The bytes of a constant array or vector of plain numbers.
    pub fn raw_data(self) -> Option<&'static [u8]> {
        Value::present(ffi!(LLVMIsAConstantDataSequential(self.0)))?;
        let mut length = 0;
        let start = ffi!(shim::scoria_raw_data(self.0, &mut length));
        Some(borrow(start, length))
    }

    /// The items of a metadata node.
    pub fn items(self) -> Vec<Value> {
        let mut items = vec![Value(std::ptr::null_mut()); ffi!(LLVMGetMDNodeNumOperands(self.0)) as usize];
        ffi!(LLVMGetMDNodeOperands(self.0, items.as_mut_ptr().cast()));
        items
    }

    /// The text of a metadata string.
    pub fn text(self) -> String {
        let mut length = 0;
        let start = ffi!(LLVMGetMDString(self.0, &mut length));
        String::from_utf8_lossy(borrow(start, length as usize)).into_owned()
    }

    pub fn metadata_text(text: &str) -> Value {
        let string = ffi!(LLVMMDStringInContext2(context(), text.as_ptr().cast(), text.len()));
        Value(ffi!(LLVMMetadataAsValue(context(), string)))
    }

    pub fn metadata_node(items: &[Value]) -> Value {
        let mut items: Vec<_> = items.iter().map(|item| ffi!(LLVMValueAsMetadata(item.0))).collect();
        let node = ffi!(LLVMMDNodeInContext2(context(), items.as_mut_ptr(), items.len()));
        Value(ffi!(LLVMMetadataAsValue(context(), node)))
    }
}

pub(super) fn metadata_kind(name: &str) -> u32 {
    ffi!(LLVMGetMDKindIDInContext(context(), name.as_ptr().cast(), name.len() as u32))
}

impl std::fmt::Display for Value {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(take_message(ffi!(LLVMPrintValueToString(self.0))).trim())
    }
}
