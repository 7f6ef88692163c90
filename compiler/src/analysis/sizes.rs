//! Measures functions as they will be once inlined, and refuses those that cannot be.

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_library::base_name;

use crate::error::{Error, Result};
use crate::llvm::{Function, Opcode, Value};

/// How many instructions functions have once all their calls are inlined. `None` marks those being measured.
#[derive(Default)]
pub struct Sizes {
    known: FxHashMap<Function, Option<u64>>,
    not_inlined: FxHashSet<Function>,
}

impl Sizes {
    /// A call of one of these counts as one instruction.
    pub fn apart_from(functions: impl Iterator<Item = Function>) -> Self {
        Self { not_inlined: functions.collect(), ..Self::default() }
    }

    pub fn of(&mut self, function: Function) -> Result<u64> {
        let name = base_name(function.name());
        if let Some(known) = self.known.get(&function) {
            let rule = "OpenCL does not allow that, and only a call whose result is returned at once can become a loop";
            return known.ok_or_else(|| Error::program(format!("'{name}' is recursive: {rule}")));
        }
        self.known.insert(function, None);
        let mut size = 0u64;
        for instruction in function.instructions() {
            let inlined = defined_callee(instruction)?.filter(|callee| !self.not_inlined.contains(callee));
            size = size.saturating_add(inlined.map_or(Ok(1), |callee| self.of(callee))?);
        }
        self.known.insert(function, Some(size));
        Ok(size)
    }
}

fn defined_callee(instruction: Value) -> Result<Option<Function>> {
    match instruction.callee() {
        Some(callee) if !instruction.matches_callee(callee) => {
            Err(Error::program(format!("'{}' is declared with conflicting types", base_name(callee.name()))))
        }
        None if instruction.is(Opcode::LLVMCall) => {
            Err(Error::program("calls through pointers are not part of OpenCL"))
        }
        callee => Ok(callee.filter(|callee| callee.is_defined())),
    }
}
