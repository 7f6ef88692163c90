//! Computes offsets into small buffers in 32 bits. Each address becomes a base that all work-items share, plus a word,
//! plus a constant, which is the form that many GPUs' accesses take. The rest still save most of their 64-bit arithmetic.
//!
//! The base is that of the buffer's [window](Parameter::Window), so an offset may be negative.
//!
//! Needs: offsets separated, the effects found, and parameters not placed yet.
//! Leaves: accesses through a loaded or chosen pointer as they are.

use rustc_hash::FxHashMap;
use scoria_interface::{Parameter, SMALL_BUFFER_BYTES, WINDOW_MARGIN};

use crate::error::Result;
use crate::intrinsic::{parameter_read_by, read_parameter};
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Space, Type, Value};
use crate::program::Program;

/// How far into an index its arithmetic is narrowed.
const MAX_DEPTH: u32 = 8;
/// The rest of an offset is then well within the window.
const MAX_CONSTANT: u64 = (WINDOW_MARGIN - SMALL_BUFFER_BYTES) / 2;

pub fn run(program: &mut Program) -> Result<()> {
    if !program.facts().is_some_and(|facts| facts.arguments.iter().any(|argument| argument.small)) {
        return Ok(());
    }
    for entry in &program.entries {
        let mut narrower = Narrower { program, splits: FxHashMap::default(), words: FxHashMap::default() };
        for access in entry.function.instructions() {
            let Some(index) = access.address_index() else { continue };
            let address = access.operand(index);
            if let Some(Split { argument, varying: Some(varying), constant }) = narrower.split(address)
                && constant.unsigned_abs() < MAX_CONSTANT
            {
                let build = Builder::before(access);
                let window = read_parameter(&build, Parameter::Window(argument), 0, address.ty());
                let moved = build.offset(window, build.resize(varying, 64));
                access.set_operand(
                    index,
                    if constant == 0 { moved } else { build.offset(moved, Value::u64(constant as u64)) },
                );
            }
        }
        entry.function.run_passes(&["dce"]);
    }
    Ok(())
}

/// An address in a small buffer.
#[derive(Clone, Copy)]
struct Split {
    argument: u32,
    /// Counted from the start of the window.
    varying: Option<Value>,
    constant: i64,
}

/// Each new instruction stands beside the one that it is made from, and so stays out of the same loops.
struct Narrower<'a> {
    program: &'a Program<'a>,
    splits: FxHashMap<Value, Option<Split>>,
    words: FxHashMap<Value, Value>,
}

impl Narrower<'_> {
    fn split(&mut self, address: Value) -> Option<Split> {
        if !address.is_instruction() || !matches!(address.ty().space(), Some(Space::Global | Space::Constant)) {
            return None;
        }
        if let Some((Parameter::Argument(argument), _)) = parameter_read_by(address) {
            let is_small = self.program.argument_facts(argument as usize).small;
            return is_small.then_some(Split { argument, varying: None, constant: 0 });
        }
        if !self.splits.contains_key(&address) {
            let split = if address.is(LLVMGetElementPtr) { self.step(address) } else { None };
            self.splits.insert(address, split);
        }
        self.splits[&address]
    }

    fn step(&mut self, address: Value) -> Option<Split> {
        let mut split = self.split(address.operand(0))?;
        let (constant, terms) = self.program.module.decompose_address(address);
        split.constant = split.constant.wrapping_add(constant);
        let build = Builder::before(address);
        for (index, scale) in terms {
            let word = self.low_word(index, &build, MAX_DEPTH);
            let term = if scale == 1 { word } else { build.mul(word, Value::u32(scale as u32)) };
            split.varying = Some(build.add(term, split.varying.unwrap_or(Value::u32(WINDOW_MARGIN as u32))));
        }
        Some(split)
    }

    /// The low 32 bits of an index. `user` makes what cannot stand beside it.
    fn low_word(&mut self, index: Value, user: &Builder, depth: u32) -> Value {
        if index.ty().bits() <= 32 {
            return user.cast(LLVMSExt, index, Type::int(32));
        }
        if let Some(&word) = self.words.get(&index) {
            return word;
        }
        let keeps_low_bits = match index.opcode().filter(|_| index.is_instruction() && depth > 0) {
            Some(opcode @ (LLVMSExt | LLVMZExt)) if index.operand(0).ty().bits() <= 32 => {
                return user.cast(opcode, index.operand(0), Type::int(32));
            }
            Some(opcode @ (LLVMAdd | LLVMSub | LLVMMul | LLVMAnd | LLVMOr | LLVMXor)) => Some(opcode),
            Some(LLVMShl) if index.operand(1).as_int().is_some_and(|bits| bits < 32) => Some(LLVMShl),
            _ => None,
        };
        let Some(opcode) = keeps_low_bits else { return user.resize(index, 32) };
        let build = Builder::before(index);
        let [a, b] = [0, 1].map(|operand| self.low_word(index.operand(operand), &build, depth - 1));
        let word = build.binary(opcode, a, b);
        self.words.insert(index, word);
        word
    }
}
