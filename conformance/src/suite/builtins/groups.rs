//! Sub-group functions and work-group collectives, in groups that are not a whole number of sub-groups.

use super::evaluate::{PREAMBLE, report};
use super::types::{self, DOUBLE, FLOAT, HALF, INT, Type, UINT};
use crate::cl::Range;
use crate::cl::sys::*;
use crate::suite::{Suite, inner};
use crate::{Result, Session, require};

const GROUP_SIZE: usize = 77;
/// The last group is smaller than the others.
const ITEMS: usize = 2 * GROUP_SIZE + 19;

const SPLIT: &str = "builtins/sub_group/split";

/// What a work-item must get, given the values of its group or sub-group and its place there. Nothing if undefined.
type Model = Box<dyn Fn(&[i128], usize) -> Option<i128>>;
type Cases = Vec<(String, Model)>;
type Operation = fn(i128, i128) -> i128;

const ARITHMETIC: [(&str, Operation); 3] = [("add", |a, b| a + b), ("min", i128::min), ("max", i128::max)];
const BITWISE: [(&str, Operation); 4] =
    [("and", |a, b| a & b), ("or", |a, b| a | b), ("xor", |a, b| a ^ b), ("mul", i128::wrapping_mul)];

pub fn register(suite: &mut Suite) {
    for of in types::all() {
        suite.add(format!("builtins/sub_group/{of}"), move |s| sub_groups(s, of));
    }
    for of in [INT, Type { bits: 64, ..UINT }, HALF, FLOAT] {
        suite.add(format!("builtins/work_group/{of}"), move |s| work_groups(s, of));
    }
    for of in [Type { bits: 8, ..INT }, Type { bits: 16, ..UINT }, INT, HALF, FLOAT, DOUBLE] {
        suite.add(format!("builtins/sub_group/intel/{of}"), move |s| intel(s, of));
    }
    for of in [INT, Type { bits: 64, ..UINT }, FLOAT] {
        suite.add(format!("builtins/work_group/further/{of}"), move |s| further_operators(s, of));
    }
    suite.add("builtins/sub_group/votes", votes);
    suite.add(SPLIT, split);
}

fn case(expression: impl Into<String>, model: impl Fn(&[i128], usize) -> Option<i128> + 'static) -> (String, Model) {
    (expression.into(), Box::new(model))
}

fn fold<'a>(values: impl IntoIterator<Item = &'a i128>, operation: Operation) -> Option<i128> {
    values.into_iter().copied().reduce(operation)
}

fn folds(prefix: &str, (name, operation): (&str, Operation)) -> Cases {
    vec![
        case(format!("{prefix}_reduce_{name}(a)"), move |all, _| fold(all, operation)),
        case(format!("{prefix}_scan_inclusive_{name}(a)"), move |all, me| fold(&all[..=me], operation)),
        case(format!("{prefix}_scan_exclusive_{name}(a)"), move |all, me| fold(&all[..me], operation)),
    ]
}

fn work_groups(session: &Session, of: Type) -> Result {
    session.require("__opencl_c_work_group_collective_functions")?;
    let mut cases: Cases = ARITHMETIC.into_iter().flat_map(|operation| folds("work_group", operation)).collect();
    cases.extend([
        case("work_group_broadcast(a, 17)", |all, _| Some(all[17])),
        case("work_group_any(a == 9) != 0", |all, _| Some(all.contains(&9).into())),
        case("work_group_all(a != 8) != 0", |all, _| Some((!all.contains(&8)).into())),
    ]);
    check(session, of, "get_local_id(0)", &cases)
}

fn further_operators(session: &Session, of: Type) -> Result {
    session.require("cl_khr_work_group_uniform_arithmetic")?;
    let bitwise = if of.is_float() { &[][..] } else { &BITWISE };
    let mut cases: Cases = bitwise.iter().flat_map(|&operation| folds("work_group", operation)).collect();
    let eights = |values: &[i128]| values.iter().filter(|&&value| value == 8).count() as i128;
    cases.extend([
        case("work_group_scan_exclusive_mul(a == 8 ? 2 + 0 * a : 1 + 0 * a)", move |all, me| {
            Some(1 << eights(&all[..me]))
        }),
        case("work_group_reduce_logical_xor((a == 8) * 4) != 0", move |all, _| Some(eights(all) % 2)),
        case("work_group_scan_inclusive_logical_or(a == 8) != 0", move |all, me| Some(eights(&all[..=me]).min(1))),
        case("work_group_scan_exclusive_logical_and((a != 8) * 2) != 0", move |all, me| {
            Some((eights(&all[..me]) == 0).into())
        }),
    ]);
    check(session, of, "get_local_id(0)", &cases)
}

/// A kernel that calls these and requires no size has sub-groups of 8 on Scoria.
fn intel(session: &Session, of: Type) -> Result {
    session.require("cl_intel_subgroups_char")?;
    require(session.is_scoria(), "sub-groups of 8")?;
    let arithmetic = if of.bits < 32 && of != HALF { &ARITHMETIC[..] } else { &[] };
    let mut cases: Cases = arithmetic.iter().flat_map(|&operation| folds("intel_sub_group", operation)).collect();
    // The row of values with the greater ones after it.
    let row = |all: &[i128], index: usize| Some(all.get(index % 8)? + 20 * (index / 8) as i128);
    cases.extend([
        case("get_max_sub_group_size()", |_, _| Some(8)),
        case(format!("intel_sub_group_shuffle(({of}4)(a), lane / 2).w"), |all, me| Some(all[me / 2])),
        case("intel_sub_group_shuffle_xor(a, 5)", |all, me| all.get(me ^ 5).copied()),
        case(format!("intel_sub_group_shuffle_down(a, ({of})(a + 20), 3)"), move |all, me| row(all, me + 3)),
        case(format!("intel_sub_group_shuffle_up(a, ({of})(a + 20), 3)"), move |all, me| row(all, me + 5)),
    ]);
    check_with(session, of, "", "get_sub_group_local_id()", &cases)
}

/// Lavapipe's sub-groups are too small to be split, unless its vectors are made wider.
fn split(session: &Session) -> Result {
    if !inner::is_this_process() {
        require(session.is_scoria() && !session.device.is_gpu(), "lavapipe")?;
        return inner::run(session, SPLIT, &[("LP_NATIVE_VECTOR_WIDTH", "512".as_ref())]).map(drop);
    }
    require(session.device.info::<Vec<usize>>(CL_DEVICE_SUB_GROUP_SIZES_INTEL)? == [8, 16], "wider vectors")?;
    intel(session, INT)?;
    sub_groups(session, INT)?;
    votes(session)
}

fn sub_groups(session: &Session, of: Type) -> Result {
    for extension in
        ["extended_types", "non_uniform_arithmetic", "shuffle", "shuffle_relative", "clustered_reduce", "rotate"]
    {
        session.require(&format!("cl_khr_subgroup_{extension}"))?;
    }
    let mut cases: Cases = ARITHMETIC.into_iter().flat_map(|operation| folds("sub_group", operation)).collect();
    let bitwise = if of.is_float() { &[][..] } else { &BITWISE };
    for &(name, operation) in ARITHMETIC.iter().chain(bitwise) {
        cases.push(case(format!("lane % 2 ? sub_group_non_uniform_scan_inclusive_{name}(a) : a"), move |all, me| {
            if me % 2 == 1 { fold(all[1..=me].iter().step_by(2), operation) } else { Some(all[me]) }
        }));
        cases.push(case(format!("sub_group_clustered_reduce_{name}(a, 4)"), move |all, me| {
            fold(all.get(me & !3..=me | 3)?, operation)
        }));
    }
    cases.extend([
        case("sub_group_broadcast(a, 2)", |all, _| all.get(2).copied()),
        case("sub_group_shuffle(a, lane / 2)", |all, me| Some(all[me / 2])),
        case("sub_group_shuffle_xor(a, 3)", |all, me| all.get(me ^ 3).copied()),
        case("sub_group_shuffle_up(a, 1)", |all, me| Some(all[me.checked_sub(1)?])),
        case("sub_group_shuffle_down(a, 2)", |all, me| all.get(me + 2).copied()),
        case("sub_group_rotate(a, 1)", |all, me| all.get(me + 1).copied()),
        case("sub_group_clustered_rotate(a, -1, 4)", |all, me| all.get(me & !3 | (me + 3) & 3).copied()),
    ]);
    check(session, of, "get_sub_group_local_id()", &cases)
}

fn votes(session: &Session) -> Result {
    session.require("cl_khr_subgroup_ballot")?;
    session.require("cl_khr_subgroup_non_uniform_vote")?;
    fn odd(values: &[i128]) -> impl DoubleEndedIterator<Item = i128> {
        values.iter().enumerate().filter(|(_, value)| *value % 2 == 1).map(|(lane, _)| lane as i128)
    }
    let cases = [
        case("sub_group_any(a == 9) != 0", |all, _| Some(all.contains(&9).into())),
        case("sub_group_all(a != 8) != 0", |all, _| Some((!all.contains(&8)).into())),
        case("a % 2 && sub_group_elect()", |all, me| Some((odd(all).next() == Some(me as i128)).into())),
        case("a % 2 ? sub_group_broadcast_first(lane) : 0", |all, me| odd(all).next().filter(|_| all[me] % 2 == 1)),
        case("sub_group_non_uniform_all_equal(a / 9) != 0", |all, _| {
            Some(all.iter().all(|a| a / 9 == all[0] / 9).into())
        }),
        case("sub_group_ballot(a % 2).x", |all, _| Some(odd(all).map(|lane| 1 << lane).sum())),
        case("sub_group_inverse_ballot(sub_group_ballot(a % 2)) != 0", |all, me| Some(all[me] % 2)),
        case("sub_group_ballot_bit_extract(sub_group_ballot(a % 2), 1) != 0", |all, _| Some(all.get(1)? % 2)),
        case("sub_group_ballot_bit_count(sub_group_ballot(a % 2))", |all, _| Some(odd(all).count() as i128)),
        case("sub_group_ballot_exclusive_scan(sub_group_ballot(a % 2))", |all, me| {
            Some(odd(&all[..me]).count() as i128)
        }),
        case("sub_group_ballot_find_lsb(sub_group_ballot(a % 2))", |all, _| odd(all).next()),
        case("sub_group_ballot_find_msb(sub_group_ballot(a % 2))", |all, _| odd(all).next_back()),
        case("get_sub_group_le_mask().x", |_, me| Some((2 << me) - 1)),
        case("get_sub_group_size()", |all, _| Some(all.len() as i128)),
        case("sub_group_non_uniform_reduce_logical_xor(a % 2 * 4) != 0", |all, _| Some(odd(all).count() as i128 % 2)),
    ];
    check(session, UINT, "get_sub_group_local_id()", &cases)
}

/// With sub-groups of the usual size, and of each smaller one that a kernel can require.
fn check(session: &Session, of: Type, lane: &str, cases: &[(String, Model)]) -> Result {
    let usual: usize = session.device.info(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)?;
    let offered: Vec<usize> =
        if session.is_scoria() { session.device.info(CL_DEVICE_SUB_GROUP_SIZES_INTEL)? } else { Vec::new() };
    for size in offered.into_iter().filter(|&size| size < usual) {
        let attribute = format!("__attribute__((intel_reqd_sub_group_size({size})))");
        check_with(session, of, &attribute, lane, cases).map_err(|error| error.during(attribute))?;
    }
    check_with(session, of, "", lane, cases)
}

/// The values are small integers, which every type adds exactly in any order. `lane` is 0 where a set of them starts.
fn check_with(session: &Session, of: Type, attribute: &str, lane: &str, cases: &[(String, Model)]) -> Result {
    of.require(session)?;
    let store = |(index, (expression, _)): (usize, &(String, _))| {
        format!("out[{} + id] = ({of})({expression});\n", (index + 1) * ITEMS)
    };
    let source = format!(
        "{PREAMBLE}{attribute} kernel void k(global const long *in, global long *out) {{\n\
         uint id = get_global_id(0), lane = {lane}; {of} a = in[id]; out[id] = lane;\n{}}}",
        cases.iter().enumerate().map(store).collect::<String>()
    );
    let mut rng = session.rng();
    let values: Vec<_> = (0..ITEMS).map(|_| rng.i64(if of == of.unsigned() { 0 } else { -9 }..10)).collect();
    let (input, output) = (session.upload(&values)?, session.zeros::<i64>((cases.len() + 1) * ITEMS)?);
    session.queue.run(
        &session.kernel(&source, "-cl-std=CL3.0")?,
        Range::groups(ITEMS, GROUP_SIZE),
        &[&input, &output],
    )?;
    let results = session.read::<i64>(&output)?;
    let (lanes, values) = (&results[..ITEMS], Vec::from_iter(values.into_iter().map(i128::from)));

    let faults = cases.iter().zip(results.chunks(ITEMS).skip(1)).filter_map(|((expression, model), results)| {
        (0..ITEMS).find_map(|item| {
            let start = item.saturating_sub(lanes[item] as usize);
            let end = (item + 1..ITEMS).find(|&next| lanes[next] == 0).unwrap_or(ITEMS);
            let expected = model(&values[start..end], item - start)?;
            let expected = if of.is_float() { expected } else { of.integer(of.wrap(expected)) } as i64;
            (results[item] != expected)
                .then(|| format!("{expression} gave {} to item {item}, expected {expected}", results[item]))
        })
    });
    report(&Vec::from_iter(faults))
}
