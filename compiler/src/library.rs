//! Links the built-in library, a shard at a time.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_library::{defines, shard, shard_of};

use crate::error::{Error, Result};
use crate::intrinsic::Intrinsic;
use crate::llvm::{Function, Module};

/// The shards that were opened and are not linked yet.
#[derive(Default)]
pub struct Library(FxHashMap<usize, Module>);

impl Library {
    /// Valid until its shard is linked.
    pub fn function(&mut self, symbol: &str) -> Option<Function> {
        let index = shard_of(symbol);
        self.0.entry(index).or_insert_with(|| open(index)).function(symbol).filter(|function| function.is_defined())
    }

    /// Defines each built-in that the module calls, and those that they call.
    pub fn link_into(&mut self, module: Module) -> Result<()> {
        let (mut tried, mut waiting) = (FxHashSet::default(), BTreeSet::new());
        let next_shard = || {
            if waiting.is_empty() {
                let wanted = module.functions().into_iter().filter(|&function| is_unresolved(function));
                let new = wanted.map(Function::name).filter(|&name| tried.insert(name.to_owned()) && defines(name));
                waiting.extend(new.map(shard_of));
            }
            let index = waiting.pop_first()?;
            Some(self.0.remove(&index).unwrap_or_else(|| open(index)))
        };
        module.link(std::iter::from_fn(next_shard)).map_err(Error::internal)
    }
}

fn open(index: usize) -> Module {
    Module::lazily(shard(index)).expect("the embedded library is bitcode")
}

/// Whether a function is used, and has neither a body nor a meaning to the compiler.
pub fn is_unresolved(function: Function) -> bool {
    !function.is_defined()
        && function.0.is_used()
        && !function.name().starts_with("llvm.")
        && Intrinsic::of(function).is_none()
}
