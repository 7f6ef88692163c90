//! Links the built-in library, a shard at a time.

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
        let mut tried = FxHashSet::default();
        loop {
            let wanted = module.functions().into_iter().filter(|&function| is_unresolved(function));
            let wanted: Vec<_> = wanted.map(|function| function.name().to_owned()).collect();
            let new = wanted.iter().filter(|&name| tried.insert(name.clone()) && defines(name));
            let mut shards: Vec<_> = new.map(|name| shard_of(name)).collect();
            if shards.is_empty() {
                return Ok(());
            }
            shards.sort_unstable();
            shards.dedup();
            for index in shards {
                module.link(self.0.remove(&index).unwrap_or_else(|| open(index))).map_err(Error::internal)?;
            }
        }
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
