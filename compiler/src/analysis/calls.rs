//! Who calls whom. There is no recursion.

use rustc_hash::FxHashSet;

use crate::llvm::{Function, Value};

/// The function that an instruction calls, if that has a body.
pub fn defined_callee(instruction: Value) -> Option<Function> {
    instruction.callee().filter(|callee| callee.is_defined())
}

/// `root` and all that it reaches, each before those that it calls.
pub fn callers_first(root: Function) -> Vec<Function> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    let mut path = vec![(root, root.instructions().into_iter())];
    while let Some((function, rest)) = path.last_mut() {
        match rest.filter_map(defined_callee).find(|&callee| seen.insert(callee)) {
            Some(callee) => path.push((callee, callee.instructions().into_iter())),
            None => {
                order.push(*function);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
