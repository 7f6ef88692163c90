//! Writes a kernel and its helper functions.
//!
//! The code is well defined by construction. Every variable is declared and set at the top of its function, so a
//! `goto` may go anywhere. Expressions have no side effects, and their arithmetic is unsigned or guarded. Loops are
//! counted, or burn a shared ration of fuel as every `goto` does. A work-item touches only its own memory, except to
//! read a neighbour's between two barriers.

use super::element_wise::Layout;
use super::{GROUP_SIZE, UNIFORM};
use crate::random::Rng;

/// Each kernel uses a random half of these. That keeps kernels small, and finds more than using all every time.
#[derive(Clone, Copy, PartialEq)]
pub enum Feature {
    Wide,
    Narrow,
    Division,
    Vectors,
    Aggregates,
    Arrays,
    Global,
    Local,
    Private,
    Constant,
    Generic,
    Packed,
    Pointers,
    Streams,
    Atomics,
    Gotos,
    Switches,
    Calls,
    /// More helpers and more calls, of functions that are not inlined.
    Routines,
    Barriers,
    /// In an element-wise kernel. Others always have them.
    DataBranches,
}

const FEATURES: [Feature; 20] = {
    use Feature::*;
    [
        Wide, Narrow, Division, Vectors, Aggregates, Arrays, Global, Local, Private, Constant, Generic, Packed,
        Pointers, Streams, Atomics, Gotos, Switches, Calls, Routines, Barriers,
    ]
};

const ELEMENT_WISE_FEATURES: [Feature; 9] = {
    use Feature::*;
    [Wide, Narrow, Division, Vectors, Atomics, Gotos, Switches, Barriers, DataBranches]
};

/// Each feature's variables, and an expression that depends on all of them.
const VARIABLES: [(Feature, &str, &str); 7] = [
    (Feature::Wide, "ulong w0 = y * 0x9E3779B97F4A7C15UL, w1 = x;", "w0 ^ w1 * 5"),
    (Feature::Narrow, "uchar b0 = x >> 8; ushort h0 = y >> 4;", "b0 + h0 * 256"),
    (
        Feature::Vectors,
        "uint4 q0 = {x, y, x + y, 7}, q1 = q0 * q0;",
        "AS(ulong2, q0 + q1 * 3u)[0] ^ AS(ulong2, q0 * 5u + q1)[1]",
    ),
    (
        Feature::Aggregates,
        "Record r = {x, y, {1, 2}, y}; Overlay o = {x * 0x100000001UL + y};",
        "r.word + r.low * 3 + r.bytes[0] * 5 + r.bytes[1] * 7 + r.wide * 9 + o.wide",
    ),
    (Feature::Arrays, "uint a[4] = {x, y, 3, ~x};", "a[0] + a[1] * 3 + a[2] * 5 + a[3] * 7"),
    (Feature::Pointers, "private uint *pointer = &v0; global uchar *cursor = g;", "*pointer + (cursor - g)"),
    (Feature::Generic, "uchar *any = g;", "any == (uchar *)g"),
];

/// The deepest nesting of statements.
pub const DEPTH: usize = 4;

pub struct Writer {
    pub rng: Rng,
    features: Vec<Feature>,
    text: String,
    /// The helpers written so far, which later functions may call.
    pub helpers: Vec<String>,
    pub in_kernel: bool,
    pub element_wise: bool,
    pub layout: Layout,
    /// How many more statements the function may have.
    pub budget: usize,
    /// The labels that a `goto` may name, and those of them that are not placed yet.
    pub labels: std::ops::Range<usize>,
    pub unplaced: Vec<usize>,
}

/// The kernel with this number; every third is [element-wise](super::element_wise).
/// `generic` allows the generic address space.
pub fn kernel(name: &str, number: u64, generic: bool) -> String {
    let mut rng = Rng::with_seed(number).fork();
    let element_wise = number.is_multiple_of(3);
    let allowed = if element_wise { &ELEMENT_WISE_FEATURES[..] } else { &FEATURES };
    let features =
        allowed.iter().copied().filter(|&feature| rng.bool() && (generic || feature != Feature::Generic)).collect();
    let layout = if element_wise { Layout::random(&mut rng) } else { Layout::PLAIN };
    let mut writer = Writer {
        rng,
        features,
        text: String::new(),
        helpers: Vec::new(),
        in_kernel: false,
        element_wise,
        layout,
        budget: 0,
        labels: 0..0,
        unplaced: Vec::new(),
    };
    if writer.has(Feature::Calls) {
        let most = if writer.has(Feature::Routines) { 4 } else { 2 };
        for index in 0..writer.rng.usize(1..=most) {
            writer.helper(format!("{name}_f{index}"));
        }
    }
    writer.kernel(name);
    writer.text
}

impl Writer {
    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    pub fn line(&mut self, depth: usize, text: &str) {
        self.text.extend(["    ".repeat(depth).as_str(), text, "\n"]);
    }

    /// Declares the variables, from `x` and `y`, and returns an expression that depends on all of them.
    fn variables(&mut self) -> String {
        self.line(1, "uint v0 = x, v1 = y, v2 = x ^ y >> 7, v3 = 5, fuel = 12, i1 = 0, i2 = 0, i3 = 0, i4 = 0;");
        let mut digest = "(ulong)v0 * 3 + v1 * 5UL + v2 * 7UL + v3 * 9UL + fuel".to_owned();
        for (feature, declaration, part) in VARIABLES {
            if self.has(feature) {
                self.line(1, declaration);
                digest = format!("({digest}) * 31 + ({part})");
            }
        }
        digest
    }

    fn helper(&mut self, name: String) {
        let hint = if self.has(Feature::Routines) { "__attribute__((cold)) " } else { "__attribute__((noinline)) " };
        let attribute = if self.rng.u8(..4) > 0 { hint } else { "" };
        self.line(0, &format!("{attribute}static ulong {name}(MEMORIES, private uint *shared, uint x, uint y) {{"));
        let digest = self.variables();
        self.budget = self.rng.usize(2..7);
        self.region(1);
        self.line(1, "*shared ^= v1;");
        self.line(1, &format!("return {digest};"));
        self.line(0, "}");
        self.helpers.push(name);
    }

    fn kernel(&mut self, name: &str) {
        self.in_kernel = true;
        let parameters =
            "global uchar *own, global uchar *streams, global ulong *results, constant uchar *table, uint u";
        self.line(0, &format!("kernel void {name}({parameters}) {{"));
        self.line(1, &format!("GROUP_MEMORY uint4 locals[4 * {GROUP_SIZE}]; uint4 privates[4];"));
        self.line(1, "size_t id = get_global_id(0), lid = get_local_id(0);");
        self.line(1, "global uchar *g = own + 64 * id; local uchar *l = (local uchar *)(locals + 4 * lid);");
        self.line(1, "private uchar *p = (private uchar *)privates; constant uchar *c = table;");
        let first = if self.element_wise {
            format!("((global {}_view *)own)[id]", self.layout.widest())
        } else {
            "*(global uint_view *)g".to_owned()
        };
        // A count that the compiler cannot see keeps the loops over all memory rolled, and compilation quick.
        self.line(1, &format!("uint x = {first}, y = id * u, words = u - {UNIFORM}u + 16, n1, n2;"));
        let spaces = [(Feature::Local, "local", "l"), (Feature::Private, "private", "p")];
        let spaces: Vec<_> = spaces.into_iter().filter(|&(feature, ..)| self.has(feature)).collect();
        for (_, space, base) in &spaces {
            self.line(
                1,
                &format!("for (uint j = 0; j < words; j++) (({space} uint_view *){base})[j] = x * (2 * j + 1);"),
            );
        }
        let digest = self.variables();
        self.budget = self.rng.usize(if self.element_wise { 3..12 } else { 6..24 });
        while self.budget > 0 {
            self.uniform_statement(1);
        }
        self.line(1, &format!("ulong digest = {digest};"));
        for (_, space, base) in &spaces {
            self.line(
                1,
                &format!("for (uint j = 0; j < words; j++) digest = digest * 31 + (({space} uint_view *){base})[j];"),
            );
        }
        self.line(
            1,
            &format!(
                "((global {} *)results)[id] = digest * 0x9E3779B97F4A7C15UL >> 32 ^ digest;",
                self.layout.widest()
            ),
        );
        self.line(0, "}");
    }
}
