//! 64-bit integers and addresses on a device without `shaderInt64`, where each is a vector of two words.
//!
//! Phis, bit casts and sub-group moves take such a vector as it is. The writer sends all other operations
//! here. Those that need branches or floating point were lowered before: divisions, conversions and sub-group folds.

use rustc_hash::FxHashMap;
use spirv::Op;

use super::writer::{Id, Part, Scalar, U32, U64, Writer};

/// The words of each 64-bit integer that was put together from them, the low one first.
#[derive(Default)]
pub struct Longs(FxHashMap<Id, [Part; 2]>);

impl Writer {
    pub fn is_split(&self, ty: Scalar) -> bool {
        ty == U64 && self.longs.is_some()
    }

    pub fn split_constant(&mut self, bits: u64) -> Part {
        let (ty, words) = (self.scalar_type(U64), [bits, bits >> 32].map(|word| self.constant(U32, word)));
        let id = self.declare(Op::ConstantComposite, Some(ty), &words.map(|word| word.id));
        self.remember(id, &words)
    }

    pub fn split_binary(&mut self, op: Op, a: Part, b: Part) -> Part {
        let [a, b] = [a, b].map(|long| self.words_of(long));
        let words = match op {
            Op::IAdd | Op::ISub => self.wide_sum(op, &a, &b),
            Op::IMul => self.wide_product(&a, &b),
            Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => self.wide_shift(op, a, b[0]),
            Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor => {
                a.into_iter().zip(b).map(|(a, b)| self.binary(op, a, b)).collect()
            }
            _ => unreachable!("{op:?} on 64 bits was not lowered"),
        };
        self.long_of(&words)
    }

    pub fn split_test(&mut self, op: Op, a: Part, b: Part) -> Part {
        let [a, b] = [a, b].map(|long| self.words_of(long));
        self.wide_test(op, &a, &b)
    }

    pub fn split_select(&mut self, condition: Part, then: Part, otherwise: Part) -> Part {
        let [then, otherwise] = [then, otherwise].map(|long| self.words_of(long));
        let words = self.select_parts(condition, &then, &otherwise);
        self.long_of(&words)
    }

    /// `OpUConvert` or `OpSConvert`, to or from 64 bits.
    pub fn split_resize(&mut self, op: Op, value: Part, to: Scalar) -> Part {
        if value.ty == U64 {
            let low = self.words_of(value)[0];
            return self.convert(Op::UConvert, low, to);
        }
        let low = self.convert(op, value, U32);
        let high = if op == Op::SConvert { self.sign_of(low) } else { self.constant(U32, 0) };
        self.long_of(&[low, high])
    }

    pub fn split_extended_product(&mut self, op: Op, a: Part, b: Part) -> Vec<Part> {
        let [a, b] = [a, b].map(|long| {
            let mut words = self.words_of(long);
            let fill = if op == Op::SMulExtended { self.sign_of(words[1]) } else { self.constant(U32, 0) };
            words.resize(4, fill);
            words
        });
        self.wide_product(&a, &b).chunks(2).map(|words| self.long_of(words)).collect()
    }

    /// A 64-bit integer from its words, on any device.
    pub fn long_of(&mut self, words: &[Part]) -> Part {
        let vector = self.gather(words);
        if self.is_split(U64) { self.remember(vector, words) } else { self.scalar(Op::Bitcast, U64, &[vector]) }
    }

    fn remember(&mut self, id: Id, words: &[Part]) -> Part {
        self.longs.get_or_insert_default().0.insert(id, [words[0], words[1]]);
        Part { id, ty: U64 }
    }

    fn words_of(&mut self, long: Part) -> Vec<Part> {
        let known = self.longs.as_ref().and_then(|longs| longs.0.get(&long.id)).map(|words| words.to_vec());
        known.unwrap_or_else(|| self.scatter(long.id, U32, 2))
    }
}
