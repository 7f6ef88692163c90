//! Functions and their blocks.

use llvm_sys::LLVMCallConv;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMBasicBlockRef;
use mimalloc::sys::{mi_heap_delete, mi_heap_get_theap, mi_heap_new, mi_theap_set_default};
use rustc_hash::FxHashMap;

use super::module::c_string;
use super::value::metadata_kind;
use super::{Opcode, Type, Value, borrow, context, list, shim, timing};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Function(pub Value);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block(pub(super) LLVMBasicBlockRef);

impl Function {
    /// What an attribute can belong to. Parameter `n` is owner `n + 1`.
    pub const ITSELF: u32 = u32::MAX;
    pub const RESULT: u32 = 0;

    pub fn name(self) -> &'static str {
        self.0.name()
    }

    pub fn signature(self) -> Type {
        Type(ffi!(LLVMGlobalGetValueType(self.0.0)))
    }

    pub fn result_type(self) -> Type {
        Type(ffi!(LLVMGetReturnType(self.signature().0)))
    }

    pub fn is_defined(self) -> bool {
        ffi!(LLVMIsDeclaration(self.0.0)) == 0
    }

    pub fn is_kernel(self) -> bool {
        ffi!(LLVMGetFunctionCallConv(self.0.0)) == LLVMCallConv::LLVMSPIRKERNELCallConv as u32
    }

    pub fn use_c_convention(self) {
        ffi!(LLVMSetFunctionCallConv(self.0.0, 0));
    }

    pub fn parameters(self) -> Vec<Value> {
        list(ffi!(LLVMGetFirstParam(self.0.0)), LLVMGetNextParam).map(Value).collect()
    }

    pub fn blocks(self) -> Vec<Block> {
        list(ffi!(LLVMGetFirstBasicBlock(self.0.0)), LLVMGetNextBasicBlock).map(Block).collect()
    }

    /// The blocks, and for each the numbers of its successors. A branch that goes one way on either side has one.
    pub fn graph(self) -> (Vec<Block>, Vec<Vec<usize>>) {
        let blocks = self.blocks();
        let numbers: FxHashMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let successors_of = |block: &Block| {
            let mut successors: Vec<usize> = block.successors().iter().map(|successor| numbers[successor]).collect();
            successors.dedup();
            successors
        };
        let successors = blocks.iter().map(successors_of).collect();
        (blocks, successors)
    }

    pub fn entry(self) -> Block {
        Block(ffi!(LLVMGetEntryBasicBlock(self.0.0)))
    }

    pub fn instructions(self) -> Vec<Value> {
        const MANY_BLOCKS: usize = 512;
        let (blocks, mut instructions) = (self.blocks(), Vec::new());
        for group in blocks.chunks(32) {
            if blocks.len() > MANY_BLOCKS {
                fetch_together(group);
            }
            instructions.extend(group.iter().flat_map(|block| block.instructions()));
        }
        instructions
    }

    /// The calls of this function.
    pub fn calls(self) -> Vec<Value> {
        self.0.users().into_iter().filter(|user| user.callee() == Some(self)).collect()
    }

    pub fn append_block(self) -> Block {
        Block(ffi!(LLVMAppendBasicBlockInContext(context(), self.0.0, c"".as_ptr())))
    }

    /// Adds a block in front of the first.
    pub fn prepend_block(self) -> Block {
        Block(ffi!(LLVMInsertBasicBlockInContext(context(), self.entry().0, c"".as_ptr())))
    }

    /// Adds a function with the same body to the module.
    pub fn copy(self) -> Self {
        Self(Value(ffi!(shim::scoria_clone_function(self.0.0))))
    }

    pub fn erase(self) {
        ffi!(LLVMDeleteFunction(self.0.0));
    }

    /// Runs passes that are named as for `opt -passes`. `instcombine` stands for one round of it.
    pub fn run_passes(self, passes: &[&str]) {
        let passes = passes.join(",").replace("instcombine", "instcombine<no-verify-fixpoint>");
        ffi!(shim::scoria_run_function_passes(self.0.0, c_string(&passes).as_ptr(), timing::watcher()));
        timing::pause();
    }

    /// Puts the instructions of a function that outgrows the processor's caches side by side in memory, which makes
    /// every later walk over them several times as quick. No handle to one of them stays valid.
    pub fn compact(self) {
        const MANY_INSTRUCTIONS: usize = 10_000;
        if self.blocks().into_iter().flat_map(Block::instructions).nth(MANY_INSTRUCTIONS).is_none() {
            return;
        }
        // A new heap takes fresh pages, where the usual one would fill the gaps in its old ones.
        let heap = ffi!(mi_heap_new());
        if !heap.is_null() {
            let usual = ffi!(mi_theap_set_default(mi_heap_get_theap(heap)));
            ffi!(shim::scoria_renew_instructions(self.0.0));
            ffi!(mi_theap_set_default(usual));
            // What it holds stays, as part of the usual one.
            ffi!(mi_heap_delete(heap));
        }
    }

    pub fn expand_constant_expressions(self) {
        ffi!(shim::scoria_expand_constant_expressions(self.0.0));
    }

    /// Adds attributes that take no value. `memory` among them means `memory(none)`.
    pub fn add_attributes(self, names: &[&str]) {
        for name in names {
            let attribute = ffi!(LLVMCreateEnumAttribute(context(), attribute_kind(name), 0));
            ffi!(LLVMAddAttributeAtIndex(self.0.0, Self::ITSELF, attribute));
        }
    }

    /// `memory(argmem: readwrite)`.
    pub fn limit_to_argument_memory(self) {
        let attribute = ffi!(LLVMCreateEnumAttribute(context(), attribute_kind("memory"), 0b11));
        ffi!(LLVMAddAttributeAtIndex(self.0.0, Self::ITSELF, attribute));
    }

    pub fn has_attribute(self, name: &str) -> bool {
        !ffi!(LLVMGetEnumAttributeAtIndex(self.0.0, Self::ITSELF, attribute_kind(name))).is_null()
    }

    pub fn remove_attribute(self, owner: u32, name: &str) {
        ffi!(LLVMRemoveEnumAttributeAtIndex(self.0.0, owner, attribute_kind(name)));
    }

    pub fn text_attribute(self, name: &str) -> Option<&'static [u8]> {
        let attribute =
            ffi!(LLVMGetStringAttributeAtIndex(self.0.0, Self::ITSELF, name.as_ptr().cast(), name.len() as u32));
        let mut length = 0;
        let start = (!attribute.is_null()).then(|| ffi!(LLVMGetStringAttributeValue(attribute, &mut length)))?;
        Some(borrow(start, length as usize))
    }

    /// The type behind a parameter that is passed by value through a pointer.
    pub fn by_value_type(self, parameter: u32) -> Option<Type> {
        self.type_attribute(parameter, "byval")
    }

    /// The type that an attribute such as `sret` gives a parameter.
    pub fn type_attribute(self, parameter: u32, name: &str) -> Option<Type> {
        let attribute = ffi!(LLVMGetEnumAttributeAtIndex(self.0.0, parameter + 1, attribute_kind(name)));
        (!attribute.is_null()).then(|| Type(ffi!(LLVMGetTypeAttributeValue(attribute))))
    }

    pub fn parameter_alignment(self, parameter: u32) -> Option<u32> {
        let attribute = ffi!(LLVMGetEnumAttributeAtIndex(self.0.0, parameter + 1, attribute_kind("align")));
        (!attribute.is_null()).then(|| ffi!(LLVMGetEnumAttributeValue(attribute)) as u32)
    }

    pub fn set_metadata(self, kind: &str, item: Value) {
        // As a value, a node of one constant would turn into that constant.
        let node = ffi!(LLVMMDNodeInContext2(context(), &mut LLVMValueAsMetadata(item.0), 1));
        ffi!(LLVMGlobalSetMetadata(self.0.0, metadata_kind(kind), node));
    }

    pub fn remove_metadata(self, kind: &str) {
        ffi!(LLVMGlobalEraseMetadata(self.0.0, metadata_kind(kind)));
    }

    /// The items of the metadata of this kind, or none.
    pub fn metadata(self, kind: &str) -> Vec<Value> {
        let (kind, mut count) = (metadata_kind(kind), 0);
        let entries = ffi!(LLVMGlobalCopyAllMetadata(self.0.0, &mut count));
        let found = (0..count as u32).find(|&index| ffi!(LLVMValueMetadataEntriesGetKind(entries, index)) == kind);
        let node = found.map(|index| ffi!(LLVMValueMetadataEntriesGetMetadata(entries, index)));
        ffi!(LLVMDisposeValueMetadataEntries(entries));
        node.map(|node| Value(ffi!(LLVMMetadataAsValue(context(), node))).items()).unwrap_or_default()
    }
}

impl Block {
    pub fn function(self) -> Function {
        Function(Value(ffi!(LLVMGetBasicBlockParent(self.0))))
    }

    /// The block as a value, which has its name and its users.
    pub fn label(self) -> Value {
        Value(ffi!(LLVMBasicBlockAsValue(self.0)))
    }

    pub fn instructions(self) -> impl Iterator<Item = Value> {
        list(ffi!(LLVMGetFirstInstruction(self.0)), LLVMGetNextInstruction).map(Value)
    }

    pub fn phis(self) -> Vec<Value> {
        self.instructions().take_while(|instruction| instruction.is(Opcode::LLVMPHI)).collect()
    }

    /// The first instruction that is not a phi.
    pub fn start(self) -> Value {
        self.instructions().find(|instruction| !instruction.is(Opcode::LLVMPHI)).expect("a block has a terminator")
    }

    pub fn terminator(self) -> Value {
        Value(ffi!(LLVMGetBasicBlockTerminator(self.0)))
    }

    /// One for each way in.
    pub fn predecessors(self) -> Vec<Block> {
        self.label().users().into_iter().map(Value::block).collect()
    }

    pub fn has_one_way_in(self) -> bool {
        self.predecessors().len() == 1
    }

    pub fn move_after(self, other: Block) {
        ffi!(LLVMMoveBasicBlockAfter(self.0, other.0));
    }

    pub fn set_successor(self, index: u32, to: Block) {
        ffi!(LLVMSetSuccessor(self.terminator().0, index, to.0));
    }

    /// Leads each of its ways to `old` to `new` instead, without telling their phis.
    pub fn redirect(self, old: Block, new: Block) {
        for (_, index) in self.successors().into_iter().zip(0..).filter(|&(to, _)| to == old) {
            self.set_successor(index, new);
        }
    }

    /// For a conditional branch, the block taken on true comes first.
    pub fn successors(self) -> Vec<Block> {
        let branch = self.terminator().0;
        (0..ffi!(LLVMGetNumSuccessors(branch))).map(|index| Block(ffi!(LLVMGetSuccessor(branch, index)))).collect()
    }
}

/// Brings the instructions of some blocks into the cache. Each step along a list waits for memory, but the steps along
/// several lists can wait at the same time.
fn fetch_together(blocks: &[Block]) {
    let mut cursors: Vec<_> = blocks.iter().map(|block| ffi!(LLVMGetFirstInstruction(block.0))).collect();
    while cursors.len() > 1 {
        cursors.retain(|cursor| !cursor.is_null());
        for cursor in &mut cursors {
            *cursor = ffi!(LLVMGetNextInstruction(*cursor));
        }
    }
}

pub(super) fn attribute_kind(name: &str) -> u32 {
    ffi!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()))
}
