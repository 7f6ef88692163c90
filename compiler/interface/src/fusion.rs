//! Fusing launches: what the compiler finds out about a kernel, and what the driver then asks of it.
//!
//! A launch of an *element-wise* kernel does some work for each of its *elements*, which are numbered from zero. The
//! work for one element writes only that element's place in some arrays, and cannot tell which work-item does it.
//!
//! All this holds for a launch with one dimension and no offset, if its global size and its number of elements are
//! below [`MOST_ELEMENTS`], and no [`Amount`] and no element's end is past [`MOST_BYTES`]. No index then wraps.

use serde::{Deserialize, Serialize};

pub const MOST_ELEMENTS: u64 = 1 << 30;
pub const MOST_BYTES: u64 = i32::MAX as u64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ElementWise {
    pub count: Count,
    /// For each argument.
    pub reaches: Vec<Reach>,
}

/// How many elements a launch has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Count {
    /// One for each work-item.
    Items,
    /// One for each work-item whose id is below this.
    ItemsBelow(Amount),
    /// So many, which the work-items share out in a loop.
    Looped(Amount),
}

/// What the work for one element accesses through an argument.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reach {
    Nothing,
    /// It only reads.
    Anywhere,
    /// Some of the `bytes` from `offset + stride * element` on.
    Element {
        offset: Amount,
        stride: Amount,
        bytes: u64,
        writes: bool,
    },
}

/// A constant plus some terms, each of which is a factor times some integer arguments.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Amount(pub u64, pub Vec<(u64, Vec<u32>)>);

impl Amount {
    /// Its value, unless that is too large. `argument` gives an argument's bits, zero-extended.
    #[inline(always)]
    pub fn value(&self, argument: impl Fn(u32) -> u64) -> Option<u64> {
        let (mut sum, terms) = (self.0, &self.1);
        for (factor, arguments) in terms {
            let term = arguments.iter().fold(*factor, |product, &index| product.saturating_mul(argument(index)));
            sum = sum.saturating_add(term);
        }
        (sum <= MOST_BYTES).then_some(sum)
    }
}

/// One launch of a chain.
///
/// The fused kernel has a work-item for each element. It takes the arguments of every member in turn, and then the
/// address of each of the chain's *arrays*. A written array shares no byte with anything else that the chain accesses.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Member {
    /// Its index among the request's inputs.
    pub program: usize,
    pub kernel: String,
    /// What the driver has gone by.
    pub pattern: ElementWise,
    /// One for each argument that is written, and for any others that have [`Reach::Element`].
    pub bindings: Vec<Binding>,
}

/// Says that an argument's elements are those of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    pub argument: u32,
    pub array: u32,
    pub stride: u32,
}
