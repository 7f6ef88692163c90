//! Tells whether two work-items of one sub-group may reach the same bytes with two accesses.

use super::graph::Graph;
use super::sums::{Sum, Sums, Term, less_than};
use super::variation::{Variation, Variations};
use crate::flow::Loop;
use crate::intrinsic::Builtin;
use crate::llvm::{Module, Value};

/// Numbers past this are not offsets within a group's share of an object.
const LARGEST: i64 = 1 << 40;

/// The bytes that an instruction reaches.
#[derive(Clone, Copy)]
pub struct Reach {
    pub instruction: Value,
    pub address: Value,
    pub bytes: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overlap {
    /// Each work-item keeps to its own bytes.
    Never,
    /// The addresses are a constant apart, and that is where a neighbour's lie.
    Evident,
    /// An index comes from memory, so that one work-item's own two accesses may overlap, for all a compiler knows.
    ByData,
    Possible,
}

pub struct Overlaps<'a> {
    graph: &'a Graph,
    sums: Sums<'a>,
    variations: Variations,
    /// How far the ids of two work-items of a sub-group may be apart, on each axis.
    spread: [i64; 3],
    knows_group_size: bool,
}

/// The distances from one work-item's address to another's that do not come from their ids: any multiple of `period`
/// plus any number from `least` to `most`.
#[derive(Default)]
struct Distances {
    least: i64,
    most: i64,
    period: i64,
    /// Multiples of the group's width were left out. This is the greatest common divisor of their factors.
    widths: i64,
    by_data: bool,
}

impl<'a> Overlaps<'a> {
    pub fn new(module: Module, graph: &'a Graph, group_size: Option<[u32; 3]>, sub_group_size: u32) -> Self {
        let mut is_read = [true, false, false];
        for instruction in graph.blocks.iter().flat_map(|block| block.instructions()) {
            if let Some((Builtin::LocalId, axis)) = Builtin::read_by(instruction) {
                is_read[axis as usize] |= instruction.is_used();
            }
        }
        let spread = [0, 1, 2].map(|axis| match group_size {
            _ if !is_read[axis] => 0,
            None => sub_group_size - 1,
            Some(size) => {
                let row: u32 = size[..axis].iter().product();
                let rows_crossed =
                    if row.is_multiple_of(sub_group_size) { 0 } else { (sub_group_size - 1).div_ceil(row) };
                rows_crossed.min(size[axis] - 1)
            }
        });
        Self {
            graph,
            sums: Sums::new(module, graph),
            variations: Variations::find(graph),
            spread: spread.map(i64::from),
            knows_group_size: group_size.is_some(),
        }
    }

    /// `turned` is the outermost loop that started another turn between the two.
    pub fn between(&mut self, first: Reach, second: Reach, turned: Option<&Loop>) -> Overlap {
        let (a, b) = (self.sums.of(first.address), self.sums.of(second.address));
        let is_large = |sum: &Sum| {
            sum.terms
                .iter()
                .map(|&(_, factor)| factor)
                .chain([sum.constant])
                .any(|it| !(-LARGEST..LARGEST).contains(&it))
        };
        if is_large(&a) || is_large(&b) {
            return Overlap::Possible;
        }
        let has_changed = a.terms.iter().any(|&(term, _)| self.changes(term, turned));
        let difference = b.clone().plus(&a, -1);
        if !has_changed {
            let is_own_element = difference.as_constant() == Some(0) && first.bytes == second.bytes && self.is_own(&a);
            if is_own_element || self.lies_below(first, &a, &b) || self.lies_below(second, &b, &a) {
                return Overlap::Never;
            }
        }

        let distances = self.distances(&a, &b, turned);
        // The accesses overlap if the ids add something in this range.
        let (least, most) = (1 - second.bytes - distances.most, first.bytes - 1 - distances.least);
        let strides = [0, 1, 2].map(|axis| a.factor(Term::LocalId(axis)));
        let has_same_strides = strides == [0, 1, 2].map(|axis| b.factor(Term::LocalId(axis)));
        let any_stride = (0..3).flat_map(|axis| [&a, &b].map(|sum| sum.factor(Term::LocalId(axis))));
        if !has_multiple(least, most, any_stride.fold(gcd(distances.period, distances.widths), gcd)) {
            return Overlap::Never;
        }
        if has_same_strides && !self.may_meet_neighbour(strides, self.spread, &distances, least, most) {
            return Overlap::Never;
        }

        // Rows are seldom so narrow that several fit a sub-group, but nothing says so before the size is known.
        let sure_spread = if self.knows_group_size { self.spread } else { [self.spread[0], 0, 0] };
        let is_fixed = !has_changed && difference.as_constant().is_some_and(|distance| distance != 0);
        let follows_ids = strides != [0; 3] && distances.period == 0 && distances.least == distances.most;
        if is_fixed && follows_ids && self.may_meet_neighbour(strides, sure_spread, &distances, least, most) {
            Overlap::Evident
        } else if distances.by_data && (!has_same_strides || has_multiple(least, most, distances.period)) {
            Overlap::ByData
        } else {
            Overlap::Possible
        }
    }

    /// How far apart two addresses are for any one work-item, if that is a constant.
    pub fn fixed_distance(&mut self, a: Value, b: Value) -> Option<i64> {
        self.sums.of(a).plus(&self.sums.of(b), -1).as_constant()
    }

    /// Whether all work-items find at `first` the element that the group's first one has at `own`.
    pub fn is_first_element(&mut self, first: Value, own: Value, turned: Option<&Loop>) -> bool {
        let (first, own) = (self.sums.of(first), self.sums.of(own));
        let difference = own.plus(&first, -1);
        first.terms.iter().all(|&(term, _)| self.is_shared(term, turned))
            && difference.constant == 0
            && !difference.terms.is_empty()
            && difference.terms.iter().all(|(term, _)| matches!(term, Term::LocalId(_)))
    }

    /// Whether a term has one value for all work-items, before and after a turn of this loop.
    fn is_shared(&self, term: Term, turned: Option<&Loop>) -> bool {
        self.variation(term).is_uniform() && !self.changes(term, turned)
    }

    /// Whether a term may have another value after a turn of this loop.
    fn changes(&self, term: Term, turned: Option<&Loop>) -> bool {
        let (Term::Turns(value) | Term::TurnsOfWidth(value) | Term::Other(value)) = term else { return false };
        let is_input = crate::intrinsic::parameter_read_by(value).is_some() || Builtin::read_by(value).is_some();
        value.is_instruction() && !is_input && turned.is_some_and(|it| it.holds(self.graph.block_of(value)))
    }

    fn variation(&self, term: Term) -> Variation {
        match term {
            Term::LocalId(axis) => Variation::axis(axis),
            Term::Other(value) => self.variations.of(value),
            _ => Variation::default(),
        }
    }

    /// Whether an address gives each work-item an element to itself: it follows every id that varies, and is not just a
    /// part of one, as `id / 4` is.
    fn is_own(&self, address: &Sum) -> bool {
        let varying: Vec<_> = address.terms.iter().filter(|(term, _)| !self.variation(*term).is_uniform()).collect();
        let causes = varying.iter().fold(Variation::default(), |all, (term, _)| all.and(self.variation(*term)));
        let is_followed = |axis: u32| self.spread[axis as usize] == 0 || causes.covers(Variation::axis(axis));
        (0..3).all(is_followed) && (varying.len() > 1 || matches!(varying[..], [(Term::LocalId(_), _)]))
    }

    /// Whether `access` is `p[id]` under `id < n`, and `other` is at `p[id + n]` or above.
    fn lies_below(&mut self, access: Reach, address: &Sum, other: &Sum) -> bool {
        let id = Term::LocalId(0);
        let stride = address.factor(id);
        if stride < access.bytes || address.terms.iter().any(|&(it, _)| it != id && !self.variation(it).is_uniform()) {
            return false;
        }
        let guards = self.graph.guards(self.graph.block_of(access.instruction));
        let bounds = guards.into_iter().filter(|&(_, holds)| holds).filter_map(|(test, _)| less_than(test));
        for (lesser, bound) in bounds {
            let (lesser, bound) = (self.sums.of(lesser), self.sums.of(bound));
            let margin = other.clone().plus(address, -1).plus(&bound, -stride).as_constant();
            let is_uniform = bound.terms.iter().all(|&(term, _)| self.variation(term).is_uniform());
            if lesser.constant == 0 && lesser.terms == [(id, 1)] && is_uniform && margin.is_some_and(|it| it >= 0) {
                return true;
            }
        }
        false
    }

    fn distances(&self, from: &Sum, to: &Sum, turned: Option<&Loop>) -> Distances {
        let constant = to.constant - from.constant;
        let mut distances = Distances { least: constant, most: constant, ..Distances::default() };
        for (own, other, sign) in [(from, to, -1), (to, from, 1)] {
            for &(term, factor) in &own.terms {
                let is_in_both = other.factor(term) == factor;
                if matches!(term, Term::LocalId(_)) || (is_in_both && self.is_shared(term, turned)) {
                    continue;
                }
                let is_new = !is_in_both || self.changes(term, turned);
                distances.by_data |= is_new && self.variation(term).comes_from_memory();
                let extent = self.sums.greatest(term).and_then(|greatest| greatest.checked_mul(sign * factor));
                match extent.filter(|extent| (-LARGEST..LARGEST).contains(extent)) {
                    Some(extent) if extent < 0 => distances.least += extent,
                    Some(extent) => distances.most += extent,
                    None if matches!(term, Term::TurnsOfWidth(_)) => distances.widths = gcd(distances.widths, factor),
                    None => distances.period = gcd(distances.period, factor),
                }
            }
        }
        distances
    }

    /// Whether the ids of two different work-items may put their addresses from `least` to `most` apart.
    fn may_meet_neighbour(&self, strides: [i64; 3], spread: [i64; 3], rest: &Distances, least: i64, most: i64) -> bool {
        let axes = || strides.into_iter().zip(spread).filter(|&(_, spread)| spread > 0);
        let stride = axes().map(|(stride, _)| stride).fold(0, gcd);
        let farthest: i64 = axes().map(|(stride, spread)| stride.abs() * spread).sum();
        let shares_elements = axes().any(|(stride, _)| stride == 0);
        let holds_neighbour = |least: i64, most: i64| {
            (shares_elements && (least..=most).contains(&0))
                || has_multiple(least.max(1), most.min(farthest), stride)
                || has_multiple(least.max(-farthest), most.min(-1), stride)
        };
        if rest.widths != 0 {
            // A whole width of the group leads a work-item to an element that is its own again.
            let is_line = strides[1..] == [0, 0] && stride != 0 && rest.widths % stride == 0 && rest.period == 0;
            return !is_line || shares_elements || least <= -stride || most >= stride;
        }
        match rest.period {
            0 => holds_neighbour(least, most),
            period if period <= farthest || most - least >= period => true,
            period => {
                let shift = least.div_euclid(period) * period;
                (0..3).map(|turns| shift + turns * period).any(|it| holds_neighbour(least - it, most - it))
            }
        }
    }
}

/// Whether a multiple of `step` lies in a range. The only multiple of zero is zero.
fn has_multiple(least: i64, most: i64, step: i64) -> bool {
    if step == 0 { (least..=most).contains(&0) } else { most.div_euclid(step) * step >= least }
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}
