//! Tests for the carry of a 64-bit sum, in a form that a driver with `LOSES_WIDE_CARRIES` does not know as one.

use rustc_hash::FxHashMap;
use spirv::Op;

use super::writer::{Id, Part, U64, Writer};

/// How the values were made that such a test can start from.
#[derive(Default)]
pub struct Carries(FxHashMap<Id, Making>);

#[derive(Clone, Copy)]
enum Making {
    Sum(Part, Part),
    Complement(Part),
}

impl Writer {
    pub(super) fn note_for_carries(&mut self, result: Part, op: Op, a: Part, b: Part) {
        if self.carries.is_none() || result.ty != U64 {
            return;
        }
        let making = match op {
            Op::IAdd => Making::Sum(a, b),
            Op::BitwiseXor if b == self.constant(U64, u64::MAX) => Making::Complement(a),
            _ => return,
        };
        self.carries.get_or_insert_default().0.insert(result.id, making);
    }

    /// The result of a comparison, if it is `x + y < x` or `~x < y` in any spelling.
    pub(super) fn test_as_carry(&mut self, op: Op, a: Part, b: Part) -> Option<Part> {
        let (less, greater, sign_test) = match op {
            Op::ULessThan => (a, b, Op::SLessThan),
            Op::UGreaterThan => (b, a, Op::SLessThan),
            Op::UGreaterThanEqual => (a, b, Op::SGreaterThanEqual),
            Op::ULessThanEqual => (b, a, Op::SGreaterThanEqual),
            _ => return None,
        };
        let (x, y, sum) = match *self.carries.as_ref()?.0.get(&less.id)? {
            Making::Sum(x, y) if greater == x || greater == y => (x, y, less),
            Making::Sum(..) => return None,
            Making::Complement(x) => (x, greater, self.binary(Op::IAdd, x, greater)),
        };
        // A bit carries if it is set in both operands, or in one and not in the sum.
        let [both, either] = [Op::BitwiseAnd, Op::BitwiseOr].map(|op| self.binary(op, x, y));
        let cleared = self.scalar(Op::Not, U64, &[sum.id]);
        let lost = self.binary(Op::BitwiseAnd, either, cleared);
        let carried = self.binary(Op::BitwiseOr, both, lost);
        Some(self.test_constant(sign_test, carried, 0))
    }
}
