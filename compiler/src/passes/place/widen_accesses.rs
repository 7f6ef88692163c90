//! Reaches bytes and shorts of device memory through words, on a device that lacks 8- or 16-bit storage.
//!
//! A load takes the words that hold its bytes, and shifts them into place. A store writes the words that it fills, and
//! changes the others by two atomics, since other work-items may be writing their other bytes. No word is touched that
//! holds none of the access's bytes.
//!
//! Needs: the effects found, which these atomics are no part of, and no later pass that makes an access.
//! Leaves: no access to global or constant memory that the device would have to do in pieces that it lacks.

use crate::error::Result;
use crate::llvm::{AtomicOp, Builder, Function, Kind, Module, Opcode, Space, Type, Value};
use crate::marks::READ_ONLY;
use crate::memory_model::RELAXED;
use crate::program::Program;

pub fn run(program: &mut Program) -> Result<()> {
    let narrowest = match (program.device.storage8, program.device.storage16) {
        (true, true) => return Ok(()),
        (false, true) => 2,
        (_, false) => 4,
    };
    for access in program.module.instructions() {
        let Some(address) = access.address().filter(|_| !access.is_atomic()) else { continue };
        let place = Place { address, alignment: access.alignment() };
        let widener = Widener { build: Builder::before(access), module: program.module, access, narrowest };
        if matches!(address.ty().space(), Some(Space::Global | Space::Constant))
            && widener.is_too_narrow(access.accessed_type(), place.alignment)
        {
            if access.is(Opcode::LLVMLoad) {
                access.replace(widener.load(access.ty(), place));
            } else {
                widener.store(access.operand(0), place);
                access.erase();
            }
        }
    }
    // LLVM does not fold a cast between a constant vector and an integer.
    program.module.definitions().into_iter().for_each(Function::expand_constant_expressions);
    Ok(())
}

#[derive(Clone, Copy)]
struct Place {
    address: Value,
    alignment: u32,
}

/// The words that some bytes may lie in.
struct Span {
    /// Where the bytes end before the last word, that one is the one before it again.
    words: Vec<Place>,
    /// How many bits into the first word the bytes start, unless that is none.
    shift: Option<Value>,
}

struct Widener {
    build: Builder,
    module: Module,
    access: Value,
    /// The fewest bytes that the device can move.
    narrowest: u32,
}

fn is_aggregate(ty: Type) -> bool {
    matches!(ty.kind(), Kind::Array(..) | Kind::Struct)
}

fn alignment_at(alignment: u32, offset: u64) -> u32 {
    1 << (u64::from(alignment) | offset).trailing_zeros()
}

impl Widener {
    fn is_too_narrow(&self, ty: Type, alignment: u32) -> bool {
        if !is_aggregate(ty) {
            return alignment_at(alignment, self.module.stored_size(ty)) < self.narrowest;
        }
        let mut members = self.module.member_offsets(ty).into_iter();
        members.any(|(member, offset)| self.is_too_narrow(member, alignment_at(alignment, offset)))
    }

    fn at(&self, place: Place, offset: u64) -> Place {
        let address = if offset == 0 { place.address } else { self.build.offset(place.address, Value::u64(offset)) };
        Place { address, alignment: alignment_at(place.alignment, offset) }
    }

    fn load(&self, ty: Type, place: Place) -> Value {
        if !self.is_too_narrow(ty, place.alignment) {
            return self.load_whole(ty, place);
        }
        if is_aggregate(ty) {
            let members = self.module.member_offsets(ty).into_iter();
            let members: Vec<_> = members.map(|(member, offset)| self.load(member, self.at(place, offset))).collect();
            return self.build.aggregate(ty, &members);
        }
        let bytes = self.module.stored_size(ty);
        let Span { words, shift } = self.span(place, bytes);
        let loaded: Vec<_> = words.into_iter().map(|word| self.load_whole(Type::int(32), word)).collect();
        let lowered = |index: usize| match shift {
            Some(shift) => self.funnel(Opcode::LLVMLShr, loaded[index], loaded.get(index + 1).copied(), shift),
            None => loaded[index],
        };
        self.value_of(&Vec::from_iter((0..bytes.div_ceil(4) as usize).map(lowered)), ty)
    }

    fn store(&self, value: Value, place: Place) {
        let (build, ty) = (&self.build, value.ty());
        if !self.is_too_narrow(ty, place.alignment) {
            return self.store_whole(value, place);
        }
        if is_aggregate(ty) {
            for ((_, offset), index) in self.module.member_offsets(ty).into_iter().zip(0..) {
                self.store(build.field(value, index), self.at(place, offset));
            }
            return;
        }
        let bytes = self.module.stored_size(ty);
        let Span { words, shift } = self.span(place, bytes);
        let contents = self.words_of(value, bytes);
        let mask = |start: u64| Value::u32(u32::MAX >> (32 - 8 * (bytes - start).min(4)));
        let masks: Vec<_> = (0..bytes).step_by(4).map(mask).collect();
        for (index, word) in words.into_iter().enumerate() {
            let raised = |all: &[Value]| {
                let own = all.get(index).copied().unwrap_or(Value::u32(0));
                let lower = index.checked_sub(1).map(|lower| all[lower]);
                shift.map_or(own, |shift| self.funnel(Opcode::LLVMShl, own, lower, shift))
            };
            let new = raised(&contents);
            if (index > 0 || shift.is_none()) && 4 * (index as u64 + 1) <= bytes {
                self.store_whole(new, word);
            } else {
                // Bits that are to be set are not cleared first, so a byte that is given its own value never changes.
                let kept = build.or(build.xor(raised(&masks), Value::u32(u32::MAX)), new);
                build.atomic(AtomicOp::LLVMAtomicRMWBinOpAnd, word.address, kept, RELAXED);
                build.atomic(AtomicOp::LLVMAtomicRMWBinOpOr, word.address, new, RELAXED);
            }
        }
    }

    fn load_whole(&self, ty: Type, place: Place) -> Value {
        let load = self.build.load(ty, place.address).aligned(place.alignment).volatile(self.access.is_volatile());
        if self.access.has_metadata(READ_ONLY) {
            load.set_metadata(READ_ONLY, Value::metadata_node(&[]));
        }
        load
    }

    fn store_whole(&self, value: Value, place: Place) {
        self.build.store(value, place.address).aligned(place.alignment).volatile(self.access.is_volatile());
    }

    fn span(&self, place: Place, bytes: u64) -> Span {
        let build = &self.build;
        let words_from = |first| (0..bytes).step_by(4).map(move |offset| self.at(first, offset));
        if place.alignment >= 4 {
            return Span { words: words_from(place).collect(), shift: None };
        }
        let word_of = |byte: Value| {
            let bits = build.and(build.pointer_bits(byte), Value::u64(!3));
            Place { address: build.cast(Opcode::LLVMIntToPtr, bits, byte.ty()), alignment: 4 }
        };
        let mut words: Vec<_> = words_from(word_of(place.address)).collect();
        if bytes + 4 - u64::from(place.alignment) > 4 * words.len() as u64 {
            words.push(word_of(self.at(place, bytes - 1).address));
        }
        let inside = build.and(build.resize(build.pointer_bits(place.address), 32), Value::u32(3));
        Span { words, shift: Some(build.shl(inside, Value::u32(3))) }
    }

    /// Shifts a word by less than 32 bits, and fills it from the neighbour that the bits move away from.
    fn funnel(&self, direction: Opcode, word: Value, neighbour: Option<Value>, shift: Value) -> Value {
        let build = &self.build;
        let moved = build.binary(direction, word, shift);
        let Some(neighbour) = neighbour else { return moved };
        let back = if direction == Opcode::LLVMShl { Opcode::LLVMLShr } else { Opcode::LLVMShl };
        // In two steps, because a shift by 32 is undefined.
        let incoming = build.binary(back, neighbour, Value::u32(1));
        build.or(moved, build.binary(back, incoming, build.xor(shift, Value::u32(31))))
    }

    /// Bits past the end are zero.
    fn words_of(&self, value: Value, bytes: u64) -> Vec<Value> {
        let (build, ty, count) = (&self.build, value.ty(), bytes.div_ceil(4) as u32);
        let number = if ty.space().is_some() { build.cast(Opcode::LLVMPtrToInt, value, like(ty, 64)) } else { value };
        let bits = build.bitcast(number, Type::int(ty.bits() * ty.components()));
        build.components(build.bitcast(build.resize(bits, 32 * count), words_type(count)))
    }

    fn value_of(&self, words: &[Value], ty: Type) -> Value {
        let (build, count) = (&self.build, words.len() as u32);
        let bits = build.bitcast(build.join_components(words_type(count), words), Type::int(32 * count));
        let bits = build.resize(bits, ty.bits() * ty.components());
        match ty.space() {
            Some(_) => build.cast(Opcode::LLVMIntToPtr, build.bitcast(bits, like(ty, 64)), ty),
            None => build.bitcast(bits, ty),
        }
    }
}

/// An integer with as many components as `ty` has.
fn like(ty: Type, bits: u32) -> Type {
    if ty == ty.scalar() { Type::int(bits) } else { Type::int(bits).vector(ty.components()) }
}

fn words_type(count: u32) -> Type {
    if count == 1 { Type::int(32) } else { Type::int(32).vector(count) }
}
