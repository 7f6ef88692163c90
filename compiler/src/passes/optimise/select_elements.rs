//! Keeps a small private array in registers though its index varies. A load selects among the elements, and a store
//! offers its value to each. The alternative is a GPU's stack, whose stores go through to slow memory.
//!
//! Variables that a pointer chooses among count as one array.
//!
//! Needs: loops unrolled, and copies lowered.
//! Leaves: no private array of up to 16 numbers whose accesses each move one of them, unless a variant asks.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::indexing::most_selected_elements;
use crate::analysis::origins::sources;
use crate::error::Result;
use crate::llvm::Opcode::*;
use crate::llvm::{Builder, Kind, Module, Type, Value};
use crate::program::Program;

/// The most selections that one array may cost.
const MAX_SELECTIONS: u64 = 256;

pub fn run(program: &mut Program) -> Result<()> {
    let (module, longest) = (program.module, most_selected_elements(program.facts()));
    let mut seen = FxHashSet::default();
    for entry in &mut program.entries {
        let variables = entry.function.entry().instructions().filter(|it| it.is(LLVMAlloca));
        let arrays: Vec<_> =
            variables.filter_map(|variable| Array::find(module, variable, longest, &mut seen)).collect();
        for array in &arrays {
            array.split(module);
        }
        entry.kernel.code.selects_elements = !arrays.is_empty();
    }
    if program.entries.iter().any(|entry| entry.kernel.code.selects_elements) {
        module.run_on_functions(&["mem2reg,adce,early-cse,instcombine,simplifycfg"]);
    }
    Ok(())
}

/// Variables whose every use is known, and moves one whole element.
struct Array {
    variables: Vec<Value>,
    accesses: Vec<Value>,
    element: Type,
    length: u64,
}

/// Every pointer that is computed from the same variables as `start`, or is one of them.
fn related_pointers(start: Value, seen: &mut FxHashSet<Value>) -> Vec<Value> {
    let (mut waiting, mut pointers) = (vec![start], Vec::new());
    while let Some(pointer) = waiting.pop() {
        if !pointer.is_instruction() {
            pointers.push(pointer);
        } else if seen.insert(pointer) {
            pointers.push(pointer);
            waiting.extend(sources(pointer).into_iter().flatten());
            waiting.extend(pointer.users().into_iter().filter(|&user| is_derived(user)));
        }
    }
    pointers
}

fn is_derived(pointer: Value) -> bool {
    pointer.is_instruction() && matches!(pointer.opcode(), Some(LLVMGetElementPtr | LLVMSelect | LLVMPHI))
}

impl Array {
    fn find(module: Module, start: Value, longest: u64, seen: &mut FxHashSet<Value>) -> Option<Self> {
        let pointers = related_pointers(start, seen);
        let variables: Vec<_> = pointers.iter().copied().filter(|&pointer| !is_derived(pointer)).collect();
        let is_single = |it: &Value| it.is(LLVMAlloca) && it.operand(0).as_int() == Some(1);
        if !variables.iter().all(is_single) {
            return None;
        }
        let is_marker = |user: Value| user.callee().is_some_and(|callee| callee.name().starts_with("llvm.lifetime"));
        let users = pointers.iter().flat_map(|pointer| pointer.users());
        let accesses: Vec<_> = users.filter(|&user| !is_derived(user) && !is_marker(user)).collect();

        let element = accesses.first()?.accessed_type();
        if !matches!(element.kind(), Kind::Int(_) | Kind::Float(_)) {
            return None;
        }
        let width = module.size_of(element);
        let is_element = |access: &Value| {
            (access.is(LLVMLoad) || access.is(LLVMStore))
                && access.accessed_type() == element
                && u64::from(access.alignment()) >= width
                && !access.is_volatile()
                && !access.is_atomic()
        };
        let is_aligned = |variable: &Value| u64::from(variable.alignment()) >= width;
        if !accesses.iter().all(is_element) || !variables.iter().all(is_aligned) {
            return None;
        }

        let is_fixed = |pointer: Value| {
            if pointer.is(LLVMGetElementPtr) {
                pointer.operand(0).is(LLVMAlloca) && module.decompose_address(pointer).1.is_empty()
            } else {
                pointer.is(LLVMAlloca)
            }
        };
        let varying = accesses.iter().filter_map(|access| access.address()).filter(|&it| !is_fixed(it)).count() as u64;
        let length = variables.iter().map(|it| module.size_of(it.allocated_type()).div_ceil(width)).sum();
        let fits = (1..=longest).contains(&length) && varying * length <= MAX_SELECTIONS;
        fits.then_some(Self { variables, accesses, element, length })
    }

    fn split(&self, module: Module) {
        let declare = Builder::before(self.variables[0].block().function().entry().start());
        let cells: Vec<_> = (0..self.length).map(|_| declare.alloca(self.element)).collect();
        let (mut offsets, mut end, width) = (FxHashMap::default(), 0, module.size_of(self.element));
        for &variable in &self.variables {
            offsets.insert(variable, Value::u32(end as u32));
            end += module.size_of(variable.allocated_type()).next_multiple_of(width);
        }
        for &access in &self.accesses {
            let offset = offset_of(module, access.address().expect("an access"), &mut offsets);
            let build = Builder::before(access);
            let elements = cells.iter().zip(0..).map(|(&variable, index)| {
                (variable, build.equals(offset, index * width as i64), build.load(self.element, variable))
            });
            if access.is(LLVMStore) {
                for (variable, is_meant, old) in elements {
                    build.store(build.select(is_meant, access.operand(0), old), variable);
                }
                access.erase();
            } else {
                let choices: Vec<_> = elements.collect();
                let pick =
                    |others, &(_, is_meant, value): &(Value, Value, Value)| build.select(is_meant, value, others);
                access.replace(choices[1..].iter().fold(choices[0].2, pick));
            }
        }
    }
}

/// How many bytes into its array a pointer leads.
fn offset_of(module: Module, pointer: Value, known: &mut FxHashMap<Value, Value>) -> Value {
    if let Some(&offset) = known.get(&pointer) {
        return offset;
    }
    let (build, word) = (Builder::before(pointer), Type::int(32));
    let offset = match pointer.opcode() {
        Some(LLVMPHI) => {
            let phi = *known.entry(pointer).or_insert(build.phi(word, &[]));
            for (it, from) in pointer.incoming() {
                phi.add_incoming(offset_of(module, it, known), from);
            }
            phi
        }
        Some(LLVMSelect) => {
            let [then, otherwise] = [1, 2].map(|index| offset_of(module, pointer.operand(index), known));
            build.select(pointer.operand(0), then, otherwise)
        }
        _ => {
            let (constant, terms) = module.decompose_address(pointer);
            let start = build.add(offset_of(module, pointer.operand(0), known), word.constant(constant));
            terms.into_iter().fold(start, |sum, (index, scale)| {
                let index = build.cast(if index.ty().bits() < 32 { LLVMSExt } else { LLVMTrunc }, index, word);
                build.add(sum, build.mul(index, word.constant(scale)))
            })
        }
    };
    *known.entry(pointer).or_insert(offset)
}
