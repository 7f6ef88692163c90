//! Follows pointers to private variables through the calls of routines.

use rustc_hash::FxHashMap;

use crate::llvm::Opcode::*;
use crate::llvm::{Function, Module, Space, Value};

/// A parameter that may lead to more places counts as unknown.
const MOST_PLACES: usize = 64;

/// An object, which need not be a private variable, and the offset into it if that is constant.
pub type Pointee = (Value, Option<i64>);

pub struct Pointees {
    module: Module,
    of_parameters: FxHashMap<Value, Vec<Pointee>>,
}

pub fn may_be_private(value: Value) -> bool {
    matches!(value.ty().space(), Some(Space::Private | Space::Generic))
}

impl Pointees {
    /// Each routine comes after its callers.
    pub fn find(module: Module, routines: &[Function]) -> Self {
        let mut found = Self { module, of_parameters: FxHashMap::default() };
        for routine in routines {
            let calls = routine.calls();
            for (parameter, index) in routine.parameters().into_iter().zip(0..).filter(|&(it, _)| may_be_private(it)) {
                if let Some(all) = found.of_all(calls.iter().map(|call| call.operand(index))) {
                    found.of_parameters.insert(parameter, all);
                }
            }
        }
        found
    }

    /// All the places that a pointer may lead to, if they are known.
    pub fn of(&self, pointer: Value) -> Option<Vec<Pointee>> {
        match pointer.opcode() {
            _ if pointer.is(LLVMAlloca) || pointer.is_constant() || !may_be_private(pointer) => {
                Some(vec![(pointer, Some(0))])
            }
            Some(LLVMAddrSpaceCast) => self.of(pointer.operand(0)),
            Some(LLVMGetElementPtr) => {
                let (added, terms) = self.module.decompose_address(pointer);
                let moved = |offset: Option<i64>| offset.filter(|_| terms.is_empty())?.checked_add(added);
                Some(self.of(pointer.operand(0))?.into_iter().map(|(object, offset)| (object, moved(offset))).collect())
            }
            _ => self.of_parameters.get(&pointer).cloned(),
        }
    }

    fn of_all(&self, pointers: impl Iterator<Item = Value>) -> Option<Vec<Pointee>> {
        let mut all = Vec::new();
        for pointer in pointers {
            let new: Vec<_> = self.of(pointer)?.into_iter().filter(|pointee| !all.contains(pointee)).collect();
            all.extend(new);
            if all.len() > MOST_PLACES {
                return None;
            }
        }
        Some(all)
    }
}
