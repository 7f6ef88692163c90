//! Rewrites the atomics that a space cannot do directly.
//!
//! On private memory they become plain accesses. Local memory without an explicit layout is one array of integer
//! words, so an atomic on a float, or on half a word, becomes a compare-and-exchange loop on the word. Where local
//! memory has no atomics of 64 bits, they become plain accesses under one lock for the group.
//!
//! Needs: no generic accesses.
//! Leaves: no private atomics, and local ones only on whole words where there is no explicit layout.

use crate::analysis::atomics::{atomics, local_word_bits};
use crate::error::Result;
use crate::llvm::{AtomicOp, Builder, Function, Module, Opcode, Ordering, Predicate, Space, Type, Value};
use crate::memory_model::{GROUP_SCOPE, RELAXED};
use crate::program::Program;
use crate::rewrite::barriers::local_barrier;

pub fn run(program: &mut Program) -> Result<()> {
    for entry in &program.entries {
        for atomic in atomics(entry.function, Space::Private) {
            let (build, address) = (Builder::before(atomic), atomic.address().expect("an access"));
            let old = build.load(atomic.accessed_type(), address);
            build.store(updated(&build, atomic, old), address);
            finish(atomic, old);
        }
        if !program.device.local_int64_atomics {
            lock_wide_atomics(program.module, entry.function);
        }
        if !program.device.explicit_local_layout {
            let word = Type::int(local_word_bits(entry.function));
            let others = atomics(entry.function, Space::Local).into_iter().filter(|it| it.accessed_type() != word);
            for atomic in others.rev() {
                through_word(atomic, word);
            }
        }
    }
    Ok(())
}

/// What an atomic leaves in memory that held `old`.
fn updated(build: &Builder, atomic: Value, old: Value) -> Value {
    use AtomicOp::*;
    let operand = match atomic.opcode() {
        Some(Opcode::LLVMLoad) => return old,
        Some(Opcode::LLVMStore) => return atomic.operand(0),
        Some(Opcode::LLVMAtomicCmpXchg) => {
            return build.select(was_expected(build, atomic, old), atomic.operand(2), old);
        }
        _ => atomic.operand(1),
    };
    let keep_if = |predicate| build.select(build.compare(predicate, old, operand), old, operand);
    match atomic.atomic_op() {
        LLVMAtomicRMWBinOpAdd => build.add(old, operand),
        LLVMAtomicRMWBinOpSub => build.sub(old, operand),
        LLVMAtomicRMWBinOpAnd => build.and(old, operand),
        LLVMAtomicRMWBinOpOr => build.or(old, operand),
        LLVMAtomicRMWBinOpXor => build.xor(old, operand),
        LLVMAtomicRMWBinOpMin => keep_if(Predicate::LLVMIntSLT),
        LLVMAtomicRMWBinOpMax => keep_if(Predicate::LLVMIntSGT),
        LLVMAtomicRMWBinOpUMin => keep_if(Predicate::LLVMIntULT),
        LLVMAtomicRMWBinOpUMax => keep_if(Predicate::LLVMIntUGT),
        LLVMAtomicRMWBinOpFAdd => build.binary(Opcode::LLVMFAdd, old, operand),
        _ => operand,
    }
}

fn was_expected(build: &Builder, exchange: Value, old: Value) -> Value {
    build.compare(Predicate::LLVMIntEQ, old, exchange.operand(1))
}

/// Replaces an atomic that found `old` in memory.
fn finish(atomic: Value, old: Value) {
    let build = Builder::before(atomic);
    if atomic.is(Opcode::LLVMAtomicCmpXchg) {
        atomic.replace(build.aggregate(atomic.ty(), &[old, was_expected(&build, atomic, old)]));
    } else {
        atomic.replace(old);
    }
}

fn lock_wide_atomics(module: Module, function: Function) {
    let wide = Vec::from_iter(atomics(function, Space::Local).into_iter().filter(|it| it.accessed_type().bits() == 64));
    if wide.is_empty() {
        return;
    }
    let lock = module.add_global("lock", Type::int(32), Space::Local).0;
    let start = Builder::before(function.entry().start());
    start.store(Value::u32(0), lock).ordered(RELAXED).scoped(GROUP_SCOPE);
    local_barrier(&start);
    wide.into_iter().rev().for_each(|atomic| under_lock(atomic, lock));
}

/// The lock is freed in the turn that takes it, since work-items that wait may run in step with its owner.
fn under_lock(atomic: Value, lock: Value) {
    let (ty, address) = (atomic.accessed_type(), atomic.address().expect("an access"));
    let (head, rest) = Builder::cut_before(atomic);
    let [turn, owning, end] = [(); 3].map(|()| head.new_block());
    head.jump(turn.block());

    let before =
        turn.atomic(AtomicOp::LLVMAtomicRMWBinOpXchg, lock, Value::u32(1), Ordering::LLVMAtomicOrderingAcquire);
    let was_free = turn.equals(before.scoped(GROUP_SCOPE), 0);
    turn.branch(was_free, owning.block(), end.block());

    let seen = owning.load(ty, address);
    owning.store(updated(&owning, atomic, seen), address);
    owning.store(Value::u32(0), lock).ordered(Ordering::LLVMAtomicOrderingRelease).scoped(GROUP_SCOPE);
    owning.jump(end.block());

    let old = end.phi(ty, &[(seen, owning.block()), (ty.zero(), turn.block())]);
    end.branch(was_free, rest, turn.block());
    finish(atomic, old);
}

fn through_word(atomic: Value, word: Type) {
    let (ty, address) = (atomic.accessed_type(), atomic.address().expect("an access"));
    let (head, rest) = Builder::cut_before(atomic);
    let body = head.new_block();
    let inside = head.and(head.pointer_bits(address), Value::u64(u64::from(word.bits() - ty.bits()) / 8));
    let shift = head.resize(head.shl(inside, Value::u64(3)), word.bits());
    let address = head.offset(address, head.sub(Value::u64(0), inside));
    let first = head.load(word, address).ordered(Ordering::LLVMAtomicOrderingMonotonic).scoped(GROUP_SCOPE);
    head.jump(body.block());

    let seen = body.phi(word, &[(first, head.block())]);
    let old_bits = body.resize(body.lshr(seen, shift), ty.bits());
    let old = body.bitcast(old_bits, ty);
    let change = body.xor(old_bits, body.bitcast(updated(&body, atomic, old), old_bits.ty()));
    let new = body.xor(seen, body.shl(body.resize(change, word.bits()), shift));
    let outcome = body.compare_exchange(address, seen, new, atomic.ordering()).scoped(GROUP_SCOPE);
    seen.add_incoming(body.field(outcome, 0), body.block());
    body.branch(body.field(outcome, 1), rest, body.block());
    finish(atomic, old);
}
