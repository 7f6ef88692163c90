//! The integer functions, bit fields and dot products.

use std::collections::BTreeSet;

use super::evaluate::{Case, ExactCases};
use super::types::{self, INT, Kind, Type, UINT};
use crate::suite::Suite;
use crate::{Result, Session, add_tests};

const SAMPLES: usize = 500;

pub fn register(suite: &mut Suite) {
    // One macro makes all the vector forms, so a few widths stand for the rest.
    for (of, width) in types::integers().zip([3, 1, 1, 8, 2, 1, 1, 1]) {
        suite.add(format!("builtins/integer/{of}"), move |s| functions(s, of, width));
    }
    add_tests!(suite, "builtins/integer", [bit_fields, dot_products]);
}

/// The model of a function, given the type and the arguments as numbers. Its result wraps around.
type Model = fn(Type, i128, i128, i128) -> i128;

const FUNCTIONS: [(&str, Model); 17] = [
    ("min(a, b)", |_, a, b, _| a.min(b)),
    ("max(a, b)", |_, a, b, _| a.max(b)),
    ("clamp(a, min(b, c), max(b, c))", |_, a, b, c| a.clamp(b.min(c), b.max(c))),
    ("as_T(abs(a))", |_, a, _, _| a.abs()),
    ("as_T(abs_diff(a, b))", |_, a, b, _| (a - b).abs()),
    ("add_sat(a, b)", |of, a, b, _| of.saturate(a + b)),
    ("sub_sat(a, b)", |of, a, b, _| of.saturate(a - b)),
    ("mad_sat(a, b, c)", |of, a, b, c| of.saturate(a.saturating_mul(b).saturating_add(c))),
    ("hadd(a, b)", |_, a, b, _| (a + b) >> 1),
    ("rhadd(a, b)", |_, a, b, _| (a + b + 1) >> 1),
    ("mul_hi(a, b)", |of, a, b, _| a.wrapping_mul(b) >> of.bits),
    ("mad_hi(a, b, c)", |of, a, b, c| (a.wrapping_mul(b) >> of.bits) + c),
    ("clz(a)", |of, a, _, _| (of.wrap(a).leading_zeros() + of.bits - 64).into()),
    ("ctz(a)", |of, a, _, _| a.trailing_zeros().min(of.bits).into()),
    ("popcount(a)", |of, a, _, _| of.wrap(a).count_ones().into()),
    ("bitselect(a, b, c)", |_, a, b, c| a & !c | b & c),
    ("rotate(a, b)", |of, a, b, _| {
        let (bits, count) = (u128::from(of.wrap(a)), b as u32 % of.bits);
        (bits << count | bits >> (of.bits - count)) as i128
    }),
];

fn add(cases: &mut ExactCases, case: Case, model: Model) {
    let (parameters, result) = (case.parameters.clone(), case.result);
    cases.add(case, move |set| {
        let argument = |index: usize| parameters.get(index).map_or(0, |of| of.integer(set[index]));
        Some(result.wrap(model(parameters[0], argument(0), argument(1), argument(2))))
    });
}

fn functions(session: &Session, of: Type, vector_width: usize) -> Result {
    let mut cases = ExactCases::default();
    for width in BTreeSet::from([1, vector_width]) {
        let case = |expression: &str, parameters: &[Type], result| {
            Case::new(session, &expression.replace("as_T", &format!("as_{of}#")), parameters, result, SAMPLES)
                .with_width(width)
        };
        for (expression, model) in FUNCTIONS {
            add(&mut cases, case(expression, &[of; 3], of), model);
        }
        if of.bits < 64 {
            let upsample = case("upsample(a, b)", &[of, of.unsigned()], Type { bits: of.bits * 2, ..of });
            add(&mut cases, upsample, |of, a, b, _| a << of.bits | b);
        }
        if of.bits == 32 {
            add(&mut cases, case("mul24(a >> 8, b >> 8)", &[of; 2], of), |_, a, b, _| (a >> 8) * (b >> 8));
            add(&mut cases, case("mad24(a >> 8, b >> 8, c)", &[of; 3], of), |_, a, b, c| (a >> 8) * (b >> 8) + c);
        }
    }
    cases.check(session)
}

fn bit_fields(session: &Session) -> Result {
    session.require("cl_khr_extended_bit_ops")?;
    let mut cases = ExactCases::default();
    for of in types::integers() {
        let mut add = |expression, result: Type, model: fn(Type, i128, i128, u64, u64) -> i128| {
            let mut case = Case::new(session, expression, &[of, of, UINT, UINT], result, SAMPLES);
            for set in &mut case.arguments {
                set[2] %= u64::from(of.bits) + 1;
                set[3] %= u64::from(of.bits) + 1 - set[2];
            }
            cases.add(case, move |set| Some(result.wrap(model(of, set[0].into(), set[1].into(), set[2], set[3]))));
        };
        add("bit_reverse(a)", of, |of, a, _, _, _| ((a as u64).reverse_bits() >> (64 - of.bits)).into());
        add("bitfield_insert(a, b, c, d)", of, |_, a, b, offset, count| {
            a ^ (a ^ b << offset) & ((1 << count) - 1) << offset
        });
        add("bitfield_extract_unsigned(a, c, d)", of.unsigned(), |_, a, _, offset, count| {
            a >> offset & ((1 << count) - 1)
        });
        add("bitfield_extract_signed(a, c, d)", of.signed(), |_, a, _, offset, count| {
            if count == 0 { 0 } else { a >> offset << (128 - count) >> (128 - count) }
        });
    }
    cases.check(session)
}

fn dot_products(session: &Session) -> Result {
    session.require("cl_khr_integer_dot_product")?;
    let mut cases = ExactCases::default();
    let [s, u] = [Kind::Signed, Kind::Unsigned].map(|kind| Type { kind, bits: 8 });
    for (signs, first, second, result) in [("uu", u, u, UINT), ("ss", s, s, INT), ("su", s, u, INT), ("us", u, s, INT)]
    {
        let vectors = format!("as_{first}4(a), as_{second}4(b)");
        for (expression, accumulates) in [
            (format!("dot({vectors})"), false),
            (format!("dot_4x8packed_{signs}_{result}(a, b)"), false),
            (format!("dot_acc_sat({vectors}, c)"), true),
            (format!("dot_acc_sat_4x8packed_{signs}_{result}(a, b, c)"), true),
        ] {
            cases.add(Case::new(session, &expression, &[UINT, UINT, result], result, SAMPLES), move |set| {
                let product =
                    |shift: u32| first.integer(set[0] >> shift & 0xff) * second.integer(set[1] >> shift & 0xff);
                let sum: i128 = [0, 8, 16, 24].map(product).iter().sum();
                Some(result.wrap(result.saturate(sum + if accumulates { result.integer(set[2]) } else { 0 })))
            });
        }
    }
    cases.check(session)
}
