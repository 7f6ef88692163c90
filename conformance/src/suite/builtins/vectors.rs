//! The relational, geometric and shuffle functions, and the maths functions that have integer results.

use super::evaluate::{Case, ExactCases, evaluate, report};
use super::quad::Quad;
use super::types::{self, FLOATS, INT, Type};
use crate::suite::Suite;
use crate::{Result, Session, compare};

pub fn register(suite: &mut Suite) {
    for of in FLOATS {
        suite.add(format!("builtins/relational/{of}"), move |s| relations(s, of));
        suite.add(format!("builtins/fields/{of}"), move |s| fields(s, of));
        suite.add(format!("builtins/geometric/{of}"), move |s| geometry(s, of));
    }
    suite.add("builtins/select", selections);
    suite.add("builtins/shuffle", shuffles);
}

/// Takes out the arguments that the device may flush.
fn without_flushed(session: &Session, mut case: Case) -> Result<Case> {
    let of = case.parameters[0];
    if of.may_flush(session)? {
        case.arguments.retain(|set| !set.iter().any(|&bits| of.is_denormal(of.decode(bits))));
    }
    Ok(case)
}

fn relations(session: &Session, of: Type) -> Result {
    type Relation = fn(Type, Quad, Quad) -> bool;
    const RELATIONS: [(&str, Relation); 14] = [
        ("isequal(a, b)", |_, a, b| a == b),
        ("isnotequal(a, b)", |_, a, b| a != b),
        ("isgreater(a, b)", |_, a, b| a > b),
        ("isgreaterequal(a, b)", |_, a, b| a >= b),
        ("isless(a, b)", |_, a, b| a < b),
        ("islessequal(a, b)", |_, a, b| a <= b),
        ("islessgreater(a, b)", |_, a, b| a.partial_cmp(&b).is_some_and(|order| order.is_ne())),
        ("isordered(a, b)", |_, a, b| !a.is_nan() && !b.is_nan()),
        ("isunordered(a, b)", |_, a, b| a.is_nan() || b.is_nan()),
        ("isnan(a)", |_, a, _| a.is_nan()),
        ("isinf(a)", |_, a, _| a.fabs() == f64::INFINITY),
        ("isfinite(a)", |_, a, _| a.is_finite()),
        ("isnormal(a)", |of, a, _| a.is_finite() && a != 0.0 && !of.is_denormal(a)),
        ("signbit(a)", |_, a, _| a.is_negative()),
    ];
    of.require(session)?;
    let mut cases = ExactCases::default();
    for (expression, holds) in RELATIONS {
        for (width, result, truth) in [(1, INT, 1), (3, of.signed(), -1)] {
            let case = without_flushed(session, Case::new(session, expression, &[of; 2], result, 100))?;
            cases.add(case.with_width(width), move |set| {
                Some(result.wrap(if holds(of, of.decode(set[0]), of.decode(set[1])) { truth } else { 0 }))
            });
        }
    }
    cases.check(session)
}

fn fields(session: &Session, of: Type) -> Result {
    of.require(session)?;
    let mut cases = ExactCases::default();
    let mut add = |expression, result: Type, model: fn(Type, u64, Quad, Quad) -> Option<i128>| {
        let case = without_flushed(session, Case::new(session, expression, &[of; 2], result, 1000))?;
        cases.add(case, move |set| Some(result.wrap(model(of, set[0], of.decode(set[0]), of.decode(set[1]))?)));
        Result::Ok(())
    };
    add("ilogb(a)", INT, |_, _, a, _| (a != 0.0 && !a.is_nan()).then(|| a.exponent().into()))?;
    add("frexp(a, &i), i", INT, |_, _, a, _| {
        Some(if a != 0.0 && a.is_finite() { a.exponent() + 1 } else { 0 }.into())
    })?;
    add("lgamma_r(a, &i), i", INT, |_, _, a, _| {
        (a.is_finite() && a != a.floor()).then(|| if a < 0.0 && a.floor().fmod(2.0.into()) != 0.0 { -1 } else { 1 })
    })?;
    add("remquo(a, b, &i), i % 128", INT, |_, _, a, b| {
        let turn = a.fmod(b * 128.0);
        (turn.is_finite() && b.is_finite()).then(|| ((turn - turn.remainder(b)) / b).rint().to_integer() % 128)
    })?;
    add("nextafter(a, b)", of, |of, bits, a, b| {
        let outwards = if (a < b) == (a > 0.0) { 1 } else { -1 };
        let next = if a == b || a.is_nan() || b.is_nan() {
            of.nearest(if a.is_nan() { a } else { b }).into()
        } else {
            i128::from(bits) + outwards
        };
        (a != 0.0 && !of.is_denormal(of.decode(of.wrap(next)))).then_some(next)
    })?;
    cases.check(session)
}

fn geometry(session: &Session, of: Type) -> Result {
    /// Gives the value for a lane, and the size that errors are relative to.
    type Model = fn(&[Quad], &[Quad], usize) -> (Quad, Quad);
    fn dot(a: &[Quad], b: &[Quad]) -> Quad {
        a.iter().zip(b).fold(0.0.into(), |sum, (&a, &b)| a.fma(b, sum))
    }
    fn length(a: &[Quad]) -> Quad {
        dot(a, a).sqrt()
    }
    const FUNCTIONS: [(&str, Model); 5] = [
        ("length(a)", |a, _, _| (length(a), length(a))),
        ("normalize(a)", |a, _, lane| (a[lane] / length(a), a[lane].fabs() / length(a))),
        ("distance(a, b)", |a, b, _| (length(&[0, 1, 2].map(|i| a[i] - b[i])), length(a) + length(b))),
        ("dot(a, b)", |a, b, _| (dot(a, b), length(a) * length(b))),
        ("cross(a, b)", |a, b, lane| {
            let (next, last) = ((lane + 1) % 3, (lane + 2) % 3);
            (a[next] * b[last] - a[last] * b[next], length(a) * length(b))
        }),
    ];
    of.require(session)?;
    let mut rng = session.rng();
    let cases = FUNCTIONS.map(|(expression, _)| {
        // The squares of the longest and shortest vectors are out of range, and only products may overflow.
        let reach = of.max_exponent() - 5;
        let reach = if expression.starts_with("dot") || expression.starts_with("cross") { reach / 2 } else { reach };
        let mut case = Case::new(session, expression, &[of; 2], of, 0).with_width(3);
        let mut component =
            |exponent| of.nearest(Quad::from((rng.f64() + 0.25) * if rng.bool() { 1.0 } else { -1.0 }).ldexp(exponent));
        let exponents = (-reach..=reach).flat_map(|e| [e, e, e.min(0)]);
        case.arguments = exponents.map(|e| vec![component(e), component(e)]).collect();
        case
    });
    let mut faults = Vec::new();
    for ((case, (_, model)), results) in cases.iter().zip(FUNCTIONS).zip(evaluate(session, &cases.each_ref(), "")?) {
        faults.extend(results.iter().enumerate().find_map(|(index, &actual)| {
            let vector = |n: usize| [0, 1, 2].map(|lane| of.decode(case.arguments[index / 3 * 3 + lane][n]));
            let (truth, size) = model(&vector(0), &vector(1), index % 3);
            let near = (of.decode(actual) - truth).fabs() <= size.ldexp(2 - of.fraction_bits());
            (!near).then(|| format!("{}, expected {:e}", case.describe(&case.arguments[index], actual), truth.to_f64()))
        }));
    }
    report(&faults)
}

fn selections(session: &Session) -> Result {
    let mut cases = ExactCases::default();
    for of in types::all().filter(|of| of.require(session).is_ok()) {
        for (width, mask) in [(1, of.signed()), (2, of.unsigned())] {
            let case = Case::new(session, "select(a, b, c)", &[of, of, mask], of, 100).with_width(width);
            cases.add(case, move |set| Some(set[usize::from(set[2] >> if width == 1 { 0 } else { of.bits - 1 } != 0)]));
        }
        if of == of.signed() {
            for (expression, truth) in [("any((T#3)(a, 0, b))", 1), ("all((T#3)(a, -1, b))", 2)] {
                let case = Case::new(session, &expression.replace("T#", &of.to_string()), &[of; 2], INT, 100);
                cases.add(case, move |set| Some((set.iter().filter(|&&x| of.integer(x) < 0).count() >= truth).into()));
            }
        }
    }
    cases.check(session)
}

fn shuffles(session: &Session) -> Result {
    let shapes = types::all().step_by(3).zip([16, 8, 4, 2]).filter(|(of, _)| of.require(session).is_ok());
    let case = |(of, width): (Type, usize), expression| {
        let mut case = Case::new(session, expression, &[of, of, of.unsigned()], of, 64).with_width(width);
        case.arguments.drain(..case.arguments.len() - 64);
        case
    };
    let cases: Vec<_> =
        shapes.flat_map(|shape| [case(shape, "shuffle(a, c)"), case(shape, "shuffle2(a, b, c)")]).collect();
    for (index, (case, results)) in cases.iter().zip(evaluate(session, &Vec::from_iter(&cases), "")?).enumerate() {
        let chosen = case.arguments.chunks(case.width).flat_map(|lanes| {
            let choices = lanes.iter().map(|set| set[2] as usize % (case.width * (1 + index % 2)));
            choices.map(|choice| lanes[choice % case.width][choice / case.width])
        });
        compare(&results, &Vec::from_iter(chosen))
            .map_err(|error| error.during(format!("{} of {}", case.expression, case.result)))?;
    }
    Ok(())
}
