//! Conversions with every rounding mode and saturation, and the loads and stores of halves.

use super::evaluate::{Case, ExactCases};
use super::quad::Quad;
use super::types::{self, DOUBLE, FLOAT, HALF, Type};
use crate::suite::Suite;
use crate::{Result, Session, add_tests};

type Rounding = fn(Quad) -> Quad;

const MODES: [(&str, Rounding); 4] =
    [("_rte", Quad::rint), ("_rtz", Quad::trunc), ("_rtp", Quad::ceil), ("_rtn", Quad::floor)];

pub fn register(suite: &mut Suite) {
    for to in types::all() {
        suite.add(format!("builtins/convert/{to}"), move |s| conversions(s, to));
    }
    add_tests!(suite, "builtins/convert", [half_storage]);
}

/// Adds values around the limits of each integer type, and values that lie halfway between two of type `to`.
fn with_hard_values(mut case: Case, to: Type) -> Case {
    let from = case.parameters[0];
    let limits = [7, 8, 15, 16, 31, 32, 63, 64].map(|exponent| Quad::from(1.0).ldexp(exponent));
    let ties = case.arguments.iter().map(|set| from.decode(set[0])).map(|value| {
        let place = if to.is_float() { to.last_place(value) } else { 0 };
        (value.ldexp(-place).floor() + 0.5).ldexp(place)
    });
    let centres = limits.into_iter().flat_map(|limit| [limit, -limit]).chain(ties).map(|value| from.nearest(value));
    let around: Vec<_> =
        centres.flat_map(|bits| [-1, 0, 1].map(|step| vec![from.wrap(i128::from(bits) + step)])).collect();
    case.arguments.extend(around);
    case
}

fn conversions(session: &Session, to: Type) -> Result {
    to.require(session)?;
    let mut cases = ExactCases::default();
    let by_default: Rounding = if to.is_float() { Quad::rint } else { Quad::trunc };
    for from in types::all().filter(|from| from.require(session).is_ok()) {
        let (flushes_from, flushes_to) = (from.may_flush(session)?, to.may_flush(session)?);
        // Between integers the modes mean nothing, so one of them stands for all.
        let modes = &MODES[..if from.is_float() || to.is_float() { 4 } else { 1 }];
        for (mode, round) in modes.iter().copied().chain([("", by_default)]) {
            for saturate in ["", "_sat"].into_iter().take(if to.is_float() { 1 } else { 2 }) {
                let case = Case::new(session, &format!("convert_{to}#{saturate}{mode}(a)"), &[from], to, 150);
                cases.add(with_hard_values(case, to).with_width(if mode == "_rte" { 3 } else { 1 }), move |set| {
                    let value = from.decode(set[0]);
                    if flushes_from && from.is_denormal(value) || flushes_to && to.is_denormal(value) {
                        return None;
                    }
                    let bits = to.encode(value, round);
                    match to.is_float() || !saturate.is_empty() {
                        true => Some(bits),
                        false if from.is_float() => (to.decode(bits) == round(value)).then_some(bits),
                        false => Some(to.wrap(from.integer(set[0]))),
                    }
                });
            }
        }
    }
    cases.check(session)
}

/// These need no fp16, and keep its denormals.
fn half_storage(session: &Session) -> Result {
    let mut cases = ExactCases::default();
    let bits = HALF.unsigned();
    for (load, width) in [("vload_half", 1), ("vload_half", 3), ("vloada_half", 4)] {
        let mut case = Case::new(session, &format!("{load}#(0, (half *)&a)"), &[bits], FLOAT, 0);
        case.arguments = (0..1 << 16).map(|half| vec![half]).collect();
        cases.add(case.with_width(width), |set| Some(FLOAT.nearest(HALF.decode(set[0]))));
    }
    for from in [FLOAT, DOUBLE].into_iter().filter(|from| from.require(session).is_ok()) {
        for (mode, round) in MODES.into_iter().chain([("", Quad::rint as Rounding)]) {
            for (store, width) in [("vstore_half", 1), ("vstorea_half", 2)] {
                let stored =
                    format!("{store}#{mode}(a, 0, (half *)&i), ((union {{ int# all; ushort# first; }}){{i}}).first");
                let case = with_hard_values(Case::new(session, &stored, &[from], bits, 500), HALF);
                cases.add(case.with_width(width), move |set| {
                    let value = from.decode(set[0]);
                    (!value.is_nan() && !from.is_denormal(value)).then(|| HALF.encode(value, round))
                });
            }
        }
    }
    cases.check(session)
}
