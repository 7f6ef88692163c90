//! The parts of an element-wise kernel: one whose branches and addresses mostly follow from the ids.
//! These are the kernels that a compiler can run for several neighbouring work-items at once.

use super::GROUP_SIZE;
use super::expression::SCALARS;
use super::function::Writer;
use crate::random::{Rng, pick};

/// Functions of the ids that lie between -256 and 255.
const POSITIONS: [&str; 24] = [
    "id",
    "id",
    "id",
    "(int)id - 1",
    "id + 4",
    "lid",
    "get_group_id(0) * 32 + lid",
    "2 * id",
    "3 * (int)id + 1",
    "4 * (uint)id + 2",
    "-(int)id",
    "id / 4",
    "id % 16",
    "id & ~3",
    "id ^ 1",
    "id + i1",
    "id + 16 * i2",
    "(int)id - (int)(u & 7)",
    "id + (u & 48)",
    "(uchar)(id + 250)",
    "(char)(id + 100)",
    "(id + u) % 61",
    "((uint)id - 8) & 127",
    "(id < 20 ? id : id + 4)",
];

/// Where a work-item's own elements are, and how wide the kernel's accesses get.
#[derive(Clone, Copy)]
pub struct Layout {
    start: usize,
    stride: usize,
    scalars: usize,
}

impl Layout {
    /// One element of each type for each work-item.
    pub const PLAIN: Self = Self { start: 0, stride: 1, scalars: SCALARS.len() };

    pub fn random(rng: &mut Rng) -> Self {
        Self {
            start: pick(rng, &[0, 0, 3, 16]),
            stride: pick(rng, &[1, 1, 1, 2, 3]),
            scalars: rng.usize(1..=SCALARS.len()),
        }
    }

    pub fn widest(self) -> &'static str {
        SCALARS[self.scalars - 1].0
    }
}

impl Writer {
    /// An element of `streams` that no other work-item touches. Each type has 256 elements there.
    pub fn own_element(&mut self) -> String {
        let Layout { start, stride, scalars } = self.layout;
        let (name, size) = pick(&mut self.rng, &SCALARS[..scalars]);
        format!(
            "((global {name}_view *)(streams + {}))[{stride} * id + {}]",
            256 * size,
            start + self.rng.usize(..stride)
        )
    }

    /// An element of `own`, which an element-wise kernel never writes.
    pub fn input_element(&mut self) -> String {
        let (name, _) = pick(&mut self.rng, &SCALARS[..self.layout.scalars]);
        format!("((global {name}_view *)own + 256)[{}]", self.position())
    }

    /// Each work-item puts a value in local memory, and some then take another's.
    pub fn exchange_elements(&mut self, depth: usize) {
        let tile = format!("((local {}_view *)locals)", pick(&mut self.rng, &SCALARS).0);
        let [given, taken] = [(); 2].map(|()| self.rng.u8(..4));
        let (test, position) = (self.position_test(), self.position());
        let guard = if self.rng.bool() { format!("if {test} ") } else { String::new() };
        let read = format!("{guard}v{taken} += {tile}[(uint)({position}) % {GROUP_SIZE}];");
        self.line(depth, &format!("{tile}[lid] = v{given}; BARRIER; {read} BARRIER;"));
        self.budget = self.budget.saturating_sub(1);
    }

    pub fn position(&mut self) -> &'static str {
        self.one_of(&POSITIONS)
    }

    /// A test of a position, which may wrap around between neighbours.
    pub fn position_test(&mut self) -> String {
        let kind = self.one_of(&["int", "int", "uint", "uint", "long", "ulong", "uchar", "short"]);
        let bias = self.one_of(&["0u", "0u", "0u", "0u", "0x7FFFFFF0u", "0xFFFFFFFBu"]);
        let limit = self.one_of(&["0", "7", "16", "32", "61", "(u & 63)", "(u & 48)", "i1", "0x80000000"]);
        format!(
            "(({kind})(({}) + {bias}) {} ({kind}){limit})",
            self.position(),
            self.one_of(&["<", "<", ">=", "<=", ">", "==", "!="])
        )
    }
}
