//! How a value of each LLVM type is held as scalars, its *parts*, and how their bits are rearranged.

use scoria_quirks::Quirks;
use spirv::Op;

use super::Emitter;
use super::halves::HALF;
use super::writer::{Part, Scalar, U32, U64};
use crate::address::{BIAS, tag};
use crate::error::{Error, Result};
use crate::llvm::{Kind, Opcode, Type, Value};

/// The type of one part of a value. An integer of an odd width is zero-extended, and one above 64 bits takes several parts,
/// the least significant first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PartType {
    pub ty: Scalar,
    /// How many bits it stands for.
    pub bits: u32,
}

/// A local or private pointer, held as an offset.
pub const OFFSET: PartType = PartType { ty: U32, bits: 64 };

const BYTE: Scalar = Scalar::Int(8);

impl PartType {
    pub fn whole(ty: Scalar) -> Self {
        Self { ty, bits: ty.bits() }
    }
}

/// The type of each part of an integer.
pub fn container(bits: u32) -> Scalar {
    if bits == 1 { Scalar::Bool } else { Scalar::Int(bits.next_power_of_two().clamp(8, 64)) }
}

pub fn types_of(ty: Type) -> Result<Vec<PartType>> {
    Ok(match ty.kind() {
        Kind::Void => Vec::new(),
        Kind::Int(bits) => {
            (0..bits).step_by(64).map(|at| PartType { ty: container(bits), bits: (bits - at).min(64) }).collect()
        }
        Kind::Float(bits) => vec![PartType::whole(Scalar::Float(bits))],
        Kind::Pointer(space) => vec![if tag(space).is_some() { OFFSET } else { PartType::whole(U64) }],
        Kind::Vector(..) | Kind::Array(..) | Kind::Struct => {
            ty.members().into_iter().map(types_of).collect::<Result<Vec<_>>>()?.concat()
        }
        Kind::Other => return Err(Error::program(format!("the type {ty} is not part of OpenCL"))),
    })
}

/// Whether `narrow` is parts of one type of 8 or 16 bits, and `words` is the 32-bit integers that they just fill.
fn fills_words(narrow: &[PartType], words: &[PartType]) -> bool {
    let Some(first) = narrow.first().filter(|first| matches!(first.ty.bits(), 8 | 16)) else { return false };
    narrow.iter().all(|&it| it == PartType::whole(first.ty))
        && words.iter().all(|&it| it == PartType::whole(U32))
        && narrow.len() * first.bits as usize == 32 * words.len()
}

/// The number that a constant pointer stands for.
pub fn constant_address(pointer: Value) -> u64 {
    if pointer.is(Opcode::LLVMIntToPtr) { pointer.operand(0).word(0) } else { 0 }
}

impl Emitter<'_> {
    pub fn parts(&mut self, value: Value) -> Vec<Part> {
        if let Some(parts) = self.values.get(&value) {
            return parts.clone();
        }
        let parts = self.constant(value);
        self.values.insert(value, parts.clone());
        parts
    }

    /// Of a value with one part.
    pub fn part(&mut self, value: Value) -> Part {
        self.parts(value)[0]
    }

    /// Undefined values are zero, so that each use sees the same.
    fn constant(&mut self, value: Value) -> Vec<Part> {
        assert!(value.is_constant(), "{value} is used before it is defined");
        let members = value.ty().members().len() as u32;
        if members > 0 {
            return (0..members).flat_map(|index| self.parts(value.member(index))).collect();
        }
        if value.is(Opcode::LLVMGetElementPtr) || value.is(Opcode::LLVMAddrSpaceCast) || value.as_global().is_some() {
            panic!("{value} was not lowered");
        }
        let bits = |part_type: PartType, index| match part_type {
            _ if value.is_number() => value.word(index),
            OFFSET => constant_address(value).wrapping_sub(BIAS),
            _ => constant_address(value),
        };
        let part_types = types_of(value.ty()).unwrap_or_default();
        part_types
            .into_iter()
            .zip(0..)
            .map(|(part_type, index)| self.out.constant(part_type.ty, bits(part_type, index)))
            .collect()
    }

    /// A part's bits, as an integer.
    pub fn part_bits(&mut self, part: Part, part_type: PartType) -> Part {
        match part_type.ty {
            _ if part_type == OFFSET => {
                let offset = self.out.convert(Op::SConvert, part, U64);
                self.out.with_constant(Op::IAdd, offset, BIAS)
            }
            Scalar::Bool => self.resize(&[part], 1, 8, false)[0],
            ty => self.out.convert(Op::Bitcast, part, Scalar::Int(ty.bits())),
        }
    }

    /// The opposite of [`Emitter::part_bits`]. Bits above the part's are ignored.
    pub fn part_from_bits(&mut self, bits: Part, part_type: PartType) -> Part {
        match part_type.ty {
            _ if part_type == OFFSET => {
                let low = self.out.convert(Op::UConvert, bits, U32);
                self.out.with_constant(Op::ISub, low, BIAS)
            }
            Scalar::Bool => self.resize(&[bits], bits.ty.bits(), 1, false)[0],
            Scalar::Float(_) => self.out.convert(Op::Bitcast, bits, part_type.ty),
            Scalar::Int(_) => self.clear_above(bits, part_type.bits),
        }
    }

    /// Reads the bits of some parts, end to end, as parts of other types. Bits past the end are zero.
    pub fn repack(&mut self, parts: &[Part], from: &[PartType], to: &[PartType]) -> Vec<Part> {
        if from == to {
            return parts.to_vec();
        }
        let word = [PartType::whole(U32)];
        if fills_words(to, from) && to[0].ty == HALF {
            return parts.iter().flat_map(|&part| self.halves_of_word(part)).collect();
        }
        if fills_words(from, to) && from[0].ty == HALF {
            let join = |pair| self.word_of_halves(pair).unwrap_or_else(|| self.shift_bits(pair, &from[..2], &word)[0]);
            return parts.chunks(2).map(join).collect();
        }
        self.shift_bits(parts, from, to)
    }

    fn shift_bits(&mut self, parts: &[Part], from: &[PartType], to: &[PartType]) -> Vec<Part> {
        let mut sources = Vec::new();
        for (&part, &part_type) in parts.iter().zip(from) {
            let start = sources.last().map_or(0, |&(_, _, end)| end);
            sources.push((self.part_bits(part, part_type), start, start + part_type.bits));
        }
        let mut start = 0;
        let mut take = |part_type: &PartType| {
            let end = start + part_type.bits;
            let overlapping =
                sources.partition_point(|source| source.2 <= start)..sources.partition_point(|it| it.1 < end);
            let bits =
                self.join(&sources[overlapping], start, container(part_type.bits.max(part_type.ty.bits()).max(8)));
            start = end;
            self.part_from_bits(bits, *part_type)
        };
        to.iter().map(&mut take).collect()
    }

    /// The bits from `start` on, out of integers that each cover a range of bits.
    fn join(&mut self, sources: &[(Part, u32, u32)], start: u32, ty: Scalar) -> Part {
        if let (&[(low, at, _), (high, middle, _)], U64) = (sources, ty)
            && (low.ty, high.ty, at, middle) == (U32, U32, start, start + 32)
        {
            return self.out.long_of(&[low, high]);
        }
        if self.device.has(Quirks::SWAPS_BYTES_WRONGLY)
            && let Some(joined) = self.join_by_bit_fields(sources, start, ty)
        {
            return joined;
        }
        let mut joined = None;
        for &(mut part, at, _) in sources {
            if at < start {
                part = self.out.with_constant(Op::ShiftRightLogical, part, (start - at).into());
            }
            part = self.out.convert(Op::UConvert, part, ty);
            if at > start {
                part = self.out.with_constant(Op::ShiftLeftLogical, part, (at - start).into());
            }
            joined = Some(joined.map_or(part, |lower| self.out.binary(Op::BitwiseOr, lower, part)));
        }
        joined.unwrap_or_else(|| self.out.constant(ty, 0))
    }

    /// Like [`Self::join`], but without shifts, if whole bytes are taken out or put together.
    fn join_by_bit_fields(&mut self, sources: &[(Part, u32, u32)], start: u32, ty: Scalar) -> Option<Part> {
        let is_bytewise = sources.iter().all(|&(part, at, end)| part.ty == BYTE && end - at == 8 && at >= start);
        match sources {
            &[(part, at, _)] if ty == BYTE && part.ty != BYTE && (start - at).is_multiple_of(8) => {
                Some(self.extract_byte(part, start - at))
            }
            [_, _, ..] if is_bytewise && ty != U64 => Some(self.insert_bytes(sources, start, ty)),
            _ => None,
        }
    }

    fn extract_byte(&mut self, mut value: Part, at: u32) -> Part {
        if at >= 32 {
            value = self.out.with_constant(Op::ShiftRightLogical, value, 32);
        }
        let operands = [self.out.convert(Op::UConvert, value, U32).id, self.out.u32(at % 32), self.out.u32(8)];
        let byte = self.out.scalar(Op::BitFieldUExtract, U32, &operands);
        self.out.convert(Op::UConvert, byte, BYTE)
    }

    fn insert_bytes(&mut self, bytes: &[(Part, u32, u32)], start: u32, ty: Scalar) -> Part {
        let mut word = self.out.convert(Op::UConvert, bytes[0].0, U32);
        for &(byte, at, _) in &bytes[1..] {
            let operands =
                [word.id, self.out.convert(Op::UConvert, byte, U32).id, self.out.u32(at - start), self.out.u32(8)];
            word = self.out.scalar(Op::BitFieldInsert, U32, &operands);
        }
        self.out.convert(Op::UConvert, word, ty)
    }
}
