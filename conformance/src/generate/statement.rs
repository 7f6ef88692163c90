//! Random statements. Each simple one takes a single line, and the kernel stays well defined without it.

use super::GROUP_SIZE;
use super::expression::UINT;
use super::function::{DEPTH, Feature, Writer};

/// What the statements around this one allow.
#[derive(Clone, Copy, Default)]
struct Within {
    nesting: usize,
    breakable: bool,
    in_loop: bool,
}

impl Writer {
    /// A statement that all work-items of a group reach together, and so may hold barriers.
    pub fn uniform_statement(&mut self, depth: usize) {
        if !self.has(Feature::Barriers) {
            return self.region(depth);
        }
        let opening = match self.rng.u8(..6) {
            0 if depth < 3 => format!("for (n{depth} = 0; n{depth} < (u + get_group_id(0)) % 3 + 1; n{depth}++) {{"),
            1 if depth < 3 => format!("if ((u >> {} ^ get_group_id(0)) & 1) {{", self.rng.u8(..8)),
            0..4 if self.element_wise => return self.exchange_elements(depth),
            0..4 => return self.exchange(depth),
            _ => return self.region(depth),
        };
        self.line(depth, &opening);
        for _ in 0..self.rng.u8(1..4) {
            self.uniform_statement(depth + 1);
        }
        self.line(depth, "}");
    }

    /// Reads a neighbour's memory, while nobody writes.
    fn exchange(&mut self, depth: usize) {
        let neighbour = format!("64 * ((lid + {}) % {GROUP_SIZE})", self.rng.usize(1..GROUP_SIZE));
        let read = match self.has(Feature::Local) && self.rng.bool() {
            true => self.scalar_in("local", &format!("((local uchar *)locals + {neighbour})")),
            false => self.scalar_in("global", &format!("(g - 64 * lid + {neighbour})")),
        };
        let target = self.rng.u8(..4);
        self.line(depth, &format!("BARRIER; v{target} += {read}; BARRIER;"));
        self.budget = self.budget.saturating_sub(1);
    }

    /// Statements without barriers, whose `goto`s stay among them.
    pub fn region(&mut self, depth: usize) {
        let count = if self.has(Feature::Gotos) { self.rng.usize(..4) } else { 0 };
        self.labels = self.labels.end..self.labels.end + count;
        self.unplaced = self.labels.clone().collect();
        for _ in 0..self.rng.u8(2..6) {
            self.statement(depth, Within::default());
        }
        while let Some(label) = self.unplaced.pop() {
            self.line(depth, &format!("L{label}:;"));
        }
    }

    fn block(&mut self, depth: usize, opening: &str, within: Within) {
        self.line(depth, opening);
        let within = Within { nesting: within.nesting + 1, ..within };
        for _ in 0..self.rng.u8(1..4) {
            self.statement(depth + 1, within);
        }
    }

    fn statement(&mut self, depth: usize, within: Within) {
        if self.rng.u8(..4) == 0
            && let Some(label) = self.unplaced.pop()
        {
            self.line(depth, &format!("L{label}:;"));
        }
        self.budget = self.budget.saturating_sub(1);
        let nests = self.budget > 0 && within.nesting < DEPTH;
        match self.rng.usize(..16) {
            0..3 if nests => self.branch(depth, within),
            3..5 if nests => self.repeat(depth, within),
            5 if nests && self.has(Feature::Switches) => self.switch(depth, within),
            choice => {
                let jump = if choice >= 12 - self.labels.len() { self.jump(within) } else { None };
                let text = jump.unwrap_or_else(|| self.assignment());
                self.line(depth, &text);
            }
        }
    }

    fn branch(&mut self, depth: usize, within: Within) {
        let condition = self.condition(1);
        self.block(depth, &format!("if {condition} {{"), within);
        if self.rng.bool() {
            self.block(depth, "} else {", within);
        }
        self.line(depth, "}");
    }

    fn repeat(&mut self, depth: usize, within: Within) {
        let (counter, condition) = (format!("i{}", within.nesting + 1), self.condition(0));
        let (opening, closing) = match self.rng.u8(..5) {
            0 => (format!("while ({condition} && fuel && fuel--) {{"), "}".to_owned()),
            1 => ("do {".to_owned(), format!("}} while ({condition} && fuel && fuel--);")),
            _ => (format!("for ({counter} = 0; {counter} <= {}; {counter}++) {{", self.index(3)), "}".to_owned()),
        };
        self.block(depth, &opening, Within { breakable: true, in_loop: true, ..within });
        self.line(depth, &closing);
    }

    fn switch(&mut self, depth: usize, within: Within) {
        let word = self.word();
        let selector = if self.element_wise { format!("(uint)({})", self.position()) } else { self.value(word, 1) };
        self.line(depth, &format!("switch ({selector} % 5) {{"));
        let mut cases = ["case 0:;", "case 1:;", "case 2: case 4:;", "case 3:;", "default:;"];
        self.rng.shuffle(&mut cases);
        for case in &cases[..self.rng.usize(2..5)] {
            self.block(depth, case, Within { breakable: true, ..within });
            if self.rng.bool() {
                self.line(depth + 1, "break;");
            }
        }
        self.line(depth, "}");
    }

    fn jump(&mut self, within: Within) -> Option<String> {
        let condition = self.condition(0);
        Some(match self.rng.u8(..6) {
            0 if within.breakable => format!("if {condition} break;"),
            1 if within.in_loop => format!("if {condition} continue;"),
            2 if self.element_wise && !self.has(Feature::Barriers) => format!("if {condition} return;"),
            2 if !self.in_kernel => format!("if {condition} return {};", self.value(UINT, 1)),
            _ => format!("if ({condition} && fuel && fuel--) goto L{};", self.rng.choice(self.labels.clone())?),
        })
    }

    fn assignment(&mut self) -> String {
        let (word, depth) = (self.word(), self.rng.u32(..3));
        let value = self.value(word, depth);
        match self.rng.u8(..14) {
            0 | 1 if self.has(Feature::Vectors) => {
                let (vector, target) = (self.vector(depth), self.vector_place());
                format!("{{ uint4 t = {vector}; {target} = t; }}")
            }
            2 if self.has(Feature::Aggregates) => format!("{} = {};", self.record_place(), self.record_place()),
            3 if self.has(Feature::Pointers) => {
                let array = if self.has(Feature::Arrays) { format!("a + {}", self.index(3)) } else { "&v3".to_owned() };
                format!("pointer = {} ? &v{} : {array};", self.condition(0), self.rng.u8(..3))
            }
            4 if self.has(Feature::Pointers) => format!("cursor = g + ((cursor - g + {value}) & 31);"),
            5 | 6 if self.has(Feature::Generic) => {
                let [first, second] = [(); 2].map(|()| self.memory().map_or("g", |(_, base)| base));
                format!("any = {} ? (uchar *){first} : (uchar *){second};", self.condition(0))
            }
            7 if self.in_kernel && self.has(Feature::Atomics) => {
                format!("atomic_add((global uint *)streams + {}, (uint){value});", self.index(3))
            }
            choice @ 8..13 if !self.helpers.is_empty() && (choice < 10 || self.has(Feature::Routines)) => {
                let (helper, other) = (crate::random::pick(&mut self.rng, &self.helpers), self.value(UINT, 0));
                let [shared, target] = [(); 2].map(|()| self.rng.u8(..4));
                format!("{{ ulong t = {helper}(g, l, p, c, &v{shared}, {value}, {other}); v{target} += t ^ t >> 32; }}")
            }
            _ => format!("{} {} {value};", self.place(), self.one_of(&["=", "+=", "+=", "^=", "-="])),
        }
    }
}
