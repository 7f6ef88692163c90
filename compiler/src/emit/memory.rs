//! Addresses, loads and stores.
//!
//! Layout is LLVM's, never Vulkan's: a value is cut into the widest aligned pieces, which move as plain integers.

use scoria_quirks::Quirks;
use spirv::{MemoryAccess, Op, Scope, StorageClass};

use super::Emitter;
use super::arenas::{Array, Home, Offset};
use super::parts::{self, PartType, constant_address};
use super::writer::{Id, Part, Scalar, U32};
use crate::address::{BIAS, index_bits, tag};
use crate::error::{Error, Result};
use crate::llvm::{Kind, Opcode, Space, Type, Value};

/// What one instruction moves: a scalar, or a vector of at most 128 bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Piece {
    pub scalar: Scalar,
    pub components: usize,
}

impl Piece {
    pub fn of_width(bytes: u32, max_scalar_bits: u32) -> Self {
        let bits = (8 * bytes).min(max_scalar_bits);
        Self { scalar: Scalar::Int(bits), components: (8 * bytes / bits) as usize }
    }

    pub fn bytes(self) -> u32 {
        self.scalar.bits() / 8 * self.components as u32
    }
}

/// A pointer to a piece, or to the word that holds it and how many bits up it lies.
pub struct Location {
    pub pointer: Id,
    element: Piece,
    shift: Option<Part>,
}

pub fn space_of(access: Value) -> Space {
    access.address().and_then(|address| address.ty().space()).expect("an access")
}

impl Emitter<'_> {
    pub fn offset_pointer(&mut self, address: Value) -> Result<Part> {
        if address.ty().components() > 1 {
            return Err(Error::program("a vector of addresses is not part of OpenCL"));
        }
        let base = address.operand(0);
        let is_offset = address.ty().space().and_then(tag).is_some();
        let mut offset =
            if is_offset { self.offset_of(base) } else { Offset { varying: Some(self.part(base)), constant: 0 } };
        let (constant, terms) = self.module.decompose_address(address);
        offset.constant = offset.constant.wrapping_add(constant);
        for (index, scale) in terms {
            let parts = self.parts(index);
            let mut term = self.resize(&parts, index.ty().bits(), index_bits(address.ty()), true)[0];
            if scale != 1 {
                term = self.out.with_constant(Op::IMul, term, scale as u64);
            }
            offset.varying = Some(offset.varying.map_or(term, |sum| self.out.binary(Op::IAdd, sum, term)));
        }
        if is_offset {
            self.arenas.offsets.insert(address, offset);
        }
        Ok(self.total(offset))
    }

    fn offset_of(&mut self, pointer: Value) -> Offset {
        match self.arenas.offsets.get(&pointer) {
            Some(&offset) => offset,
            None if pointer.is_constant() => {
                Offset { varying: None, constant: constant_address(pointer) as i64 - BIAS as i64 }
            }
            None => Offset { varying: Some(self.part(pointer)), constant: 0 },
        }
    }

    fn total(&mut self, offset: Offset) -> Part {
        match offset.varying {
            None => self.out.constant(U32, offset.constant as u64),
            Some(varying) if offset.constant == 0 => varying,
            Some(varying) => self.out.with_constant(Op::IAdd, varying, offset.constant as u64),
        }
    }

    pub fn access(&mut self, access: Value) -> Result<Vec<Part>> {
        if access.is_atomic() {
            return self.atomic(access);
        }
        let mut stored = access.is(Opcode::LLVMStore).then(|| self.parts(access.operand(0)).into_iter());
        let mut loaded = Vec::new();
        for (ty, start) in self.leaves(access.accessed_type(), 0) {
            let (part_types, pieces) = (parts::types_of(ty)?, self.cut(access, ty, start));
            let moved: Vec<_> =
                pieces.iter().flat_map(|(piece, _)| vec![PartType::whole(piece.scalar); piece.components]).collect();
            if let Some(stored) = &mut stored {
                let mut parts =
                    self.repack(&stored.take(part_types.len()).collect::<Vec<_>>(), &part_types, &moved).into_iter();
                for (piece, at) in pieces {
                    self.store_piece(access, piece, at, &parts.by_ref().take(piece.components).collect::<Vec<_>>());
                }
            } else {
                let parts: Vec<_> =
                    pieces.into_iter().flat_map(|(piece, at)| self.load_piece(access, piece, at)).collect();
                loaded.extend(self.repack(&parts, &moved, &part_types));
            }
        }
        Ok(loaded)
    }

    /// The scalars and vectors in a type, with their offsets.
    fn leaves(&self, ty: Type, start: u64) -> Vec<(Type, u64)> {
        if !matches!(ty.kind(), Kind::Array(..) | Kind::Struct) {
            return vec![(ty, start)];
        }
        self.module.member_offsets(ty).into_iter().flat_map(|(member, at)| self.leaves(member, start + at)).collect()
    }

    /// Cuts a scalar or vector, `start` bytes into an access, into pieces with their offsets.
    fn cut(&mut self, access: Value, ty: Type, start: u64) -> Vec<(Piece, u64)> {
        let space = space_of(access);
        let widest = match space {
            Space::Private => self.private_array(access).element,
            Space::Local if !self.device.explicit_local_layout => self.local_array(Piece::of_width(4, 32)).element,
            Space::Local => Piece::of_width(16, 32),
            _ => Piece::of_width(16, if ty.bits() == 64 && self.device.int64 { 64 } else { 32 }),
        };
        let (mut at, end, mut pieces) = (start, start + self.module.stored_size(ty), Vec::new());
        while at < end {
            let aligned = (at | u64::from(access.alignment() | widest.bytes())).trailing_zeros();
            let width = 1 << aligned.min((end - at).ilog2());
            pieces.push((Piece::of_width(width, widest.scalar.bits()), at));
            at += u64::from(width);
        }
        pieces
    }

    pub fn locate(&mut self, access: Value, piece: Piece, at: u64) -> Location {
        let address = access.address().expect("an access");
        let array = match space_of(access) {
            Space::Private => self.private_array(access),
            Space::Local => self.local_array(piece),
            _ => {
                let mut base = self.part(address);
                if self.device.has(Quirks::SPECULATES_UNIFORM_LOADS)
                    && access.block() != access.block().function().entry()
                {
                    base = self.hide_uniformity(base);
                }
                let number = self.total(Offset { varying: Some(base), constant: at as i64 });
                let content = self.out.vector_type(piece.scalar, piece.components);
                let pointer = self.out.pointer_at(number, content, self.decorations_for(access));
                return Location { pointer, element: piece, shift: None };
            }
        };
        let mut offset = self.offset_of(address);
        offset.constant += at as i64 - array.start;
        self.locate_in(array, offset, piece)
    }

    fn locate_in(&mut self, array: Array, mut offset: Offset, piece: Piece) -> Location {
        let width = i64::from(array.element.bytes());
        let is_whole = piece.bytes() == array.element.bytes();
        if offset.varying.is_some() && offset.constant % width != 0 {
            offset = Offset { varying: Some(self.total(offset)), constant: 0 };
        }
        let shift = (!is_whole).then(|| {
            let total = self.total(offset);
            let within = self.out.with_constant(Op::BitwiseAnd, total, width as u64 - 1);
            self.out.with_constant(Op::ShiftLeftLogical, within, 3)
        });
        let varying =
            offset.varying.map(|it| self.out.with_constant(Op::ShiftRightArithmetic, it, width.ilog2().into()));
        let index = self.total(Offset { varying, constant: offset.constant.div_euclid(width) });
        let (variable, class) = match array.home {
            Home::Variable(variable, class) => (variable, class),
            Home::Device(place) => {
                return Location {
                    pointer: self.device_element(place, array.element, index),
                    element: array.element,
                    shift,
                };
            }
        };
        let is_block = class == StorageClass::Workgroup && self.device.explicit_local_layout;
        let chain = if is_block { vec![variable, self.out.u32(0), index.id] } else { vec![variable, index.id] };
        let content = self.out.vector_type(array.element.scalar, array.element.components);
        let ty = self.out.pointer_type(class, content);
        Location { pointer: self.out.result(Op::AccessChain, ty, &chain), element: array.element, shift }
    }

    fn memory_operands(&mut self, access: Value, piece: Piece) -> Vec<u32> {
        let space = space_of(access);
        let (mut mask, scope) = self.sharing_operands(access);
        let is_overflow = space == Space::Private && matches!(self.private_array(access).home, Home::Device(_));
        let alignment = (tag(space).is_none() || is_overflow).then_some(piece.bytes());
        mask.set(MemoryAccess::ALIGNED, alignment.is_some());
        [(!mask.is_empty()).then_some(mask.bits()), alignment, scope].into_iter().flatten().collect()
    }

    fn load_piece(&mut self, access: Value, piece: Piece, at: u64) -> Vec<Part> {
        let Location { pointer, element, shift } = self.locate(access, piece, at);
        let operands = [vec![pointer], self.memory_operands(access, element)].concat();
        let ty = self.out.vector_type(element.scalar, element.components);
        let id = self.out.result(Op::Load, ty, &operands);
        let Some(shift) = shift else { return self.out.scatter(id, element.scalar, element.components) };
        let lowered = self.out.binary(Op::ShiftRightLogical, Part { id, ty: element.scalar }, shift);
        vec![self.out.convert(Op::UConvert, lowered, piece.scalar)]
    }

    fn store_piece(&mut self, access: Value, piece: Piece, at: u64, parts: &[Part]) {
        let Location { pointer, element, shift } = self.locate(access, piece, at);
        let Some(shift) = shift else {
            let operands = [vec![pointer, self.out.gather(parts)], self.memory_operands(access, piece)].concat();
            return self.out.effect(Op::Store, &operands);
        };
        let word = element.scalar;
        let ones = self.out.constant(word, (1 << piece.scalar.bits()) - 1);
        let widened = self.out.convert(Op::UConvert, parts[0], word);
        let [covered, new] = [ones, widened].map(|bits| self.out.binary(Op::ShiftLeftLogical, bits, shift));
        let kept = self.out.scalar(Op::Not, word, &[covered.id]);
        if space_of(access) == Space::Local {
            // Other work-items may be writing the rest of the word.
            let [scope, relaxed] = [Scope::Workgroup as u32, 0].map(|value| self.out.u32(value));
            self.out.scalar(Op::AtomicAnd, word, &[pointer, scope, relaxed, kept.id]);
            self.out.scalar(Op::AtomicOr, word, &[pointer, scope, relaxed, new.id]);
        } else {
            let operands = self.memory_operands(access, element);
            let old = self.out.scalar(Op::Load, word, &[&[pointer], &operands[..]].concat());
            let cleared = self.out.binary(Op::BitwiseAnd, old, kept);
            let updated = self.out.binary(Op::BitwiseOr, cleared, new);
            self.out.effect(Op::Store, &[&[pointer, updated.id], &operands[..]].concat());
        }
    }
}
