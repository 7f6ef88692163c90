//! What instructions have.

use llvm_sys::core::*;
use llvm_sys::{LLVMFastMathAllowContract, LLVMFastMathAllowReciprocal, LLVMFastMathApproxFunc};

use super::function::attribute_kind;
use super::value::metadata_kind;
use super::{AtomicOp, Block, FloatPredicate, Function, Opcode, Ordering, Predicate, Type, Value, context, shim};

impl Value {
    /// Of an instruction or constant expression.
    pub fn opcode(self) -> Option<Opcode> {
        if self.is_instruction() {
            Some(ffi!(LLVMGetInstructionOpcode(self.0)))
        } else {
            self.is_constant_expression().then(|| ffi!(LLVMGetConstOpcode(self.0)))
        }
    }

    pub fn is(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    pub fn block(self) -> Block {
        Block(ffi!(LLVMGetInstructionParent(self.0)))
    }

    /// The next instruction, of any but a terminator.
    pub fn following(self) -> Value {
        Value(ffi!(LLVMGetNextInstruction(self.0)))
    }

    pub fn erase(self) {
        ffi!(LLVMInstructionEraseFromParent(self.0));
    }

    pub fn detach(self) {
        ffi!(LLVMInstructionRemoveFromParent(self.0));
    }

    /// Gives this instruction's users another value, and erases it.
    pub fn replace(self, with: Value) {
        if self.is_used() {
            self.replace_uses(with);
        }
        self.erase();
    }

    /// Moves this instruction and those after it to a new block, which the old one branches to.
    pub fn split_block(self) -> Block {
        Block(ffi!(shim::scoria_split_block(self.0)))
    }

    /// Replaces a division or remainder with a loop.
    pub fn expand_division(self) {
        ffi!(shim::scoria_expand_division(self.0));
    }

    /// The function that this calls, if it is a direct call.
    pub fn callee(self) -> Option<Function> {
        if self.is(Opcode::LLVMCall) { Value(ffi!(LLVMGetCalledValue(self.0))).as_function() } else { None }
    }

    /// Which of LLVM's intrinsics this calls: `llvm.sqrt.v4f32` gives `sqrt`.
    pub fn llvm_intrinsic(self) -> Option<&'static str> {
        self.callee()?.name().strip_prefix("llvm.")?.split('.').next()
    }

    /// The text and the constraints, if this is an `asm` statement.
    pub fn inline_assembly(self) -> Option<(String, String)> {
        let is_call = matches!(self.opcode()?, Opcode::LLVMCall | Opcode::LLVMCallBr);
        let assembly = is_call.then(|| Value::present(ffi!(LLVMIsAInlineAsm(LLVMGetCalledValue(self.0)))))??;
        let [text, constraints] = [LLVMGetInlineAsmAsmString, LLVMGetInlineAsmConstraintString].map(|get| {
            let mut length = 0;
            let start = ffi!(get(assembly.0, &mut length));
            String::from_utf8_lossy(super::borrow(start, length)).into_owned()
        });
        Some((text, constraints))
    }

    /// Replaces a call with its function's body, and says whether that could be done. What follows the call in its
    /// block is moved, so a block's calls are best taken last to first. An internal function that is left unused may
    /// have lost its body, and must be erased.
    pub fn inline_call(self) -> bool {
        ffi!(shim::scoria_inline_call(self.0))
    }

    pub fn set_callee(self, function: Function) {
        self.set_operand(ffi!(LLVMGetNumArgOperands(self.0)), function.0);
    }

    /// Whether a call has the signature of the function that it names.
    pub fn matches_callee(self, callee: Function) -> bool {
        Type(ffi!(LLVMGetCalledFunctionType(self.0))) == callee.signature()
    }

    pub fn arguments(self) -> Vec<Value> {
        self.operands().take(ffi!(LLVMGetNumArgOperands(self.0)) as usize).collect()
    }

    /// `place` is as for [`Function::remove_attribute`].
    pub fn remove_call_attribute(self, place: u32, name: &str) {
        ffi!(LLVMRemoveCallSiteEnumAttribute(self.0, place, attribute_kind(name)));
    }

    pub fn call_attribute(self, place: u32, name: &str) -> Option<u64> {
        let attribute = ffi!(LLVMGetCallSiteEnumAttribute(self.0, place, attribute_kind(name)));
        (!attribute.is_null()).then(|| ffi!(LLVMGetEnumAttributeValue(attribute)))
    }

    pub fn add_call_attribute(self, place: u32, name: &str, value: u64) {
        let attribute = ffi!(LLVMCreateEnumAttribute(context(), attribute_kind(name), value));
        ffi!(LLVMAddCallSiteAttribute(self.0, place, attribute));
    }

    /// Promises that a call's integer result is at least `low` and below `high`.
    pub fn set_result_range(self, low: u64, high: u64) {
        let (kind, bits) = (attribute_kind("range"), self.ty().bits());
        let attribute = ffi!(LLVMCreateConstantRangeAttribute(context(), kind, bits, &low, &high));
        ffi!(LLVMAddCallSiteAttribute(self.0, Function::RESULT, attribute));
    }

    pub fn use_c_convention(self) {
        ffi!(LLVMSetInstructionCallConv(self.0, 0));
    }

    /// The address that a load, store or atomic instruction uses.
    pub fn address(self) -> Option<Value> {
        self.address_index().map(|index| self.operand(index))
    }

    pub fn address_index(self) -> Option<u32> {
        match self.opcode()? {
            Opcode::LLVMLoad | Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg => Some(0),
            Opcode::LLVMStore => Some(1),
            _ => None,
        }
    }

    /// The type that a load, store or atomic instruction moves.
    pub fn accessed_type(self) -> Type {
        match self.opcode() {
            Some(Opcode::LLVMStore) => self.operand(0).ty(),
            Some(Opcode::LLVMAtomicCmpXchg) => self.operand(1).ty(),
            _ => self.ty(),
        }
    }

    /// Of a memory access, an alloca or a global.
    pub fn alignment(self) -> u32 {
        ffi!(LLVMGetAlignment(self.0))
    }

    pub fn aligned(self, bytes: u32) -> Self {
        ffi!(LLVMSetAlignment(self.0, bytes));
        self
    }

    pub fn is_volatile(self) -> bool {
        ffi!(LLVMGetVolatile(self.0)) != 0
    }

    pub fn volatile(self, volatile: bool) -> Self {
        ffi!(LLVMSetVolatile(self.0, volatile.into()));
        self
    }

    pub fn ordering(self) -> Ordering {
        if self.is(Opcode::LLVMAtomicCmpXchg) {
            ffi!(LLVMGetCmpXchgSuccessOrdering(self.0))
        } else {
            ffi!(LLVMGetOrdering(self.0))
        }
    }

    /// Of a memory access.
    pub fn is_atomic(self) -> bool {
        self.ordering() != Ordering::LLVMAtomicOrderingNotAtomic
    }

    /// Of a load or store.
    pub fn ordered(self, ordering: Ordering) -> Self {
        ffi!(LLVMSetOrdering(self.0, ordering));
        self
    }

    pub fn has_scope(self, name: &str) -> bool {
        ffi!(LLVMGetAtomicSyncScopeID(self.0)) == scope_id(name)
    }

    pub fn scoped(self, name: &str) -> Self {
        ffi!(LLVMSetAtomicSyncScopeID(self.0, scope_id(name)));
        self
    }

    pub fn atomic_op(self) -> AtomicOp {
        ffi!(LLVMGetAtomicRMWBinOp(self.0))
    }

    pub fn allocated_type(self) -> Type {
        Type(ffi!(LLVMGetAllocatedType(self.0)))
    }

    pub fn predicate(self) -> Predicate {
        ffi!(LLVMGetICmpPredicate(self.0))
    }

    pub fn float_predicate(self) -> FloatPredicate {
        ffi!(LLVMGetFCmpPredicate(self.0))
    }

    /// Whether an addition, subtraction, multiplication, left shift or truncation is free of signed and of unsigned
    /// overflow.
    pub fn never_wraps(self) -> (bool, bool) {
        (ffi!(LLVMGetNSW(self.0)) != 0, ffi!(LLVMGetNUW(self.0)) != 0)
    }

    /// Whether what an instruction's flags promise is true each time it runs, and not only when its result is used.
    pub fn flags_always_hold(self) -> bool {
        ffi!(shim::scoria_flags_always_hold(self.0))
    }

    /// Whether the operands of an `or` have no bit in common.
    pub fn is_disjoint(self) -> bool {
        ffi!(LLVMGetIsDisjoint(self.0)) != 0
    }

    /// Whether the operand of a `zext` is not negative.
    pub fn is_non_negative(self) -> bool {
        ffi!(LLVMGetNNeg(self.0)) != 0
    }

    fn fast_flags(self) -> u32 {
        if ffi!(LLVMCanValueUseFastMathFlags(self.0)) == 0 { 0 } else { ffi!(LLVMGetFastMathFlags(self.0)) }
    }

    pub fn may_contract(self) -> bool {
        self.fast_flags() & LLVMFastMathAllowContract != 0
    }

    pub fn may_approximate(self) -> bool {
        self.fast_flags() & (LLVMFastMathApproxFunc | LLVMFastMathAllowReciprocal) != 0
    }

    /// The indices of an `extractvalue` or `insertvalue`.
    pub fn indices(self) -> &'static [u32] {
        ffi!(std::slice::from_raw_parts(LLVMGetIndices(self.0), LLVMGetNumIndices(self.0) as usize))
    }

    /// The components that a `shufflevector` picks, with `None` for any.
    pub fn shuffle_mask(self) -> impl Iterator<Item = Option<usize>> {
        (0..ffi!(LLVMGetNumMaskElements(self.0)))
            .map(move |component| ffi!(LLVMGetMaskValue(self.0, component)).try_into().ok())
    }

    pub fn incoming(self) -> Vec<(Value, Block)> {
        (0..ffi!(LLVMCountIncoming(self.0)))
            .map(|index| (self.operand(index), Block(ffi!(LLVMGetIncomingBlock(self.0, index)))))
            .collect()
    }

    /// What a phi gets from one of the blocks that lead to it.
    pub fn incoming_from(self, block: Block) -> Value {
        self.incoming().into_iter().find(|&(_, from)| from == block).expect("the block leads to the phi").0
    }

    pub fn add_incoming(self, mut value: Value, mut from: Block) {
        ffi!(LLVMAddIncoming(self.0, &mut value.0, &mut from.0, 1));
    }

    /// The condition of a branch that has one.
    pub fn condition(self) -> Option<Value> {
        (self.is(Opcode::LLVMBr) && ffi!(LLVMIsConditional(self.0)) != 0).then(|| Value(ffi!(LLVMGetCondition(self.0))))
    }

    /// The values of a `switch`, for its successors after the default.
    pub fn cases(self) -> Vec<Value> {
        (1..ffi!(LLVMGetNumSuccessors(self.0)))
            .map(|index| Value(ffi!(LLVMGetSwitchCaseValue(self.0, index))))
            .collect()
    }

    pub fn source_line(self) -> Option<(String, u32)> {
        let (line, mut length) = (ffi!(LLVMGetDebugLocLine(self.0)), 0);
        let file = (line > 0).then(|| ffi!(LLVMGetDebugLocFilename(self.0, &mut length)))?;
        Some((String::from_utf8_lossy(super::borrow(file, length as usize)).into_owned(), line))
    }

    pub fn has_metadata(self, kind: &str) -> bool {
        !ffi!(LLVMGetMetadata(self.0, metadata_kind(kind))).is_null()
    }

    /// Whether a loop's branch carries `#pragma nounroll`.
    pub fn forbids_unrolling(self) -> bool {
        let hints = Value::present(ffi!(LLVMGetMetadata(self.0, metadata_kind("llvm.loop"))));
        hints.into_iter().flat_map(Value::items).any(|hint| hint.to_string().contains("llvm.loop.unroll.disable"))
    }

    pub fn remove_metadata(self, kind: &str) {
        ffi!(LLVMSetMetadata(self.0, metadata_kind(kind), std::ptr::null_mut()));
    }

    pub fn set_metadata(self, kind: &str, node: Value) {
        ffi!(LLVMSetMetadata(self.0, metadata_kind(kind), node.0));
    }
}

fn scope_id(name: &str) -> u32 {
    ffi!(LLVMGetSyncScopeID(context(), name.as_ptr().cast(), name.len()))
}
