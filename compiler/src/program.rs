//! What the passes work on.

use rustc_hash::FxHashMap;
use scoria_interface::{ArgumentFacts, Capabilities, Executable, Facts, Goal, Kernel, Member, SegmentId};

use crate::address::DATA_LAYOUT;
use crate::library::Library;
use crate::llvm::{Block, Function, Global, Module};

pub struct Program<'a> {
    pub module: Module,
    pub device: &'a Capabilities,
    /// The one kernel to compile, if not all.
    pub only: Option<&'a str>,
    facts: Option<&'a Facts>,
    /// For a fused kernel: the launches that it stands for.
    pub chain: &'a [Member],
    pub entries: Vec<Entry>,
    pub library: Library,
    pub layout: Layout,
    /// Filled in as passes learn its parts.
    pub output: Executable,
}

/// A function without arguments that becomes one shader, or until `merge_routines` one that such a function calls.
pub struct Entry {
    pub function: Function,
    pub kernel: Kernel,
    pub is_initialiser: bool,
    /// For a routine: the function of its kernel's entry.
    pub routine_of: Option<Function>,
    /// Arguments that are read in place, each as a constant global, with its index.
    pub in_place: Vec<(Global, u32)>,
    /// Whether work-items may reach each other's local memory between two barriers.
    pub exchanges: bool,
    /// Once control flow is structured: the blocks in order, with the construct that each one opens.
    pub blocks: Vec<(Block, Option<Merge>)>,
}

/// The construct that a block opens, by the blocks where its ways meet.
#[derive(Clone, Copy)]
pub enum Merge {
    Selection(Block),
    Loop { merge: Block, latch: Block },
}

/// The segment and offset of each global that has been placed.
pub type Layout = FxHashMap<Global, (SegmentId, u64)>;

impl Entry {
    /// Work on a float's bits must stay integer work, because floating-point instructions may flush denormals.
    pub const ATTRIBUTES: &'static [&'static str] = &["convergent", "nounwind", "norecurse", "noimplicitfloat"];

    pub fn new(function: Function, kernel: Kernel) -> Self {
        Self {
            function,
            kernel,
            is_initialiser: false,
            routine_of: None,
            in_place: Vec::new(),
            exchanges: false,
            blocks: Vec::new(),
        }
    }
}

impl<'a> Program<'a> {
    pub fn new(module: Module, device: &'a Capabilities, goal: &'a Goal) -> Self {
        module.set_layout(DATA_LAYOUT);
        let (only, facts) = match goal {
            Goal::Kernel { name, facts } => (Some(name.as_str()), facts.as_deref()),
            Goal::Fused { facts, .. } => (None, Some(&**facts)),
            Goal::Object | Goal::Outline | Goal::Executable => (None, None),
        };
        let chain = if let Goal::Fused { members, .. } = goal { &members[..] } else { &[] };
        let (entries, library, layout, output) = Default::default();
        Self { module, device, only, facts, chain, entries, library, layout, output }
    }

    /// For a variant: what holds for its launches.
    pub fn facts(&self) -> Option<&'a Facts> {
        self.facts
    }

    pub fn is_entry(&self, function: Function) -> bool {
        function.name().starts_with("entry.") && self.entries.iter().any(|entry| entry.function == function)
    }

    pub fn has_routines(&self, entry: &Entry) -> bool {
        self.entries.iter().any(|other| other.routine_of == Some(entry.function))
    }

    pub fn sub_group_size(&self, entry: &Entry) -> u32 {
        entry.kernel.code.required_sub_group_size.unwrap_or(self.device.sub_group_size)
    }

    /// The buffers that share no written byte with another: those that are `restrict`, or known to be distinct.
    pub fn separate_arguments(&self, entry: &Entry) -> Vec<u32> {
        let arguments = entry.kernel.arguments.iter().zip(0..);
        let separate = arguments.filter(|&(it, index)| it.is_restrict || self.argument_facts(index as usize).distinct);
        separate.map(|(_, index)| index).collect()
    }

    pub fn argument_facts(&self, index: usize) -> ArgumentFacts {
        self.facts().and_then(|facts| facts.arguments.get(index).copied()).unwrap_or_default()
    }
}
