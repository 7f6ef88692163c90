//! Proves that a kernel is element-wise, as `scoria_interface` defines that, and finds where it deals with its element.
//!
//! The element is the global id, or the counter of a loop that starts there and steps by the global size. Such a loop
//! carries nothing else from turn to turn, ends only by its test, and holds every store.

use rustc_hash::FxHashSet;
use scoria_interface::{Amount, ArgumentKind, Count, ElementWise, Kernel, Parameter, Reach};

use super::origins::{Origin, Origins};
use super::polynomials::{Polynomial, Polynomials, Variable};
use crate::intrinsic::{Intrinsic, parameter_read_by};
use crate::llvm::Opcode::*;
use crate::llvm::Predicate::*;
use crate::llvm::{Block, Function, Kind, Module, Space, Value};

/// A larger kernel spends its time computing, and gains nothing from fusing.
const MOST_INSTRUCTIONS: usize = 2_000;

pub struct Elements {
    pub pattern: ElementWise,
    /// The instructions whose value is the element's number. Nothing else that matters uses an id.
    pub numbers: Vec<Value>,
    pub accesses: Vec<Access>,
    /// The test that the element is below the count, unless the count is that of the work-items.
    pub bound: Option<Bound>,
}

/// A load or store, so many bytes into the element of an argument with [`Reach::Element`].
pub struct Access {
    pub instruction: Value,
    pub argument: u32,
    pub offset: u64,
}

pub struct Bound {
    pub branch: Value,
    /// Whether its condition holds for an element that is below the count.
    pub holds_inside: bool,
    /// In a loop, the block that starts another turn.
    pub latch: Option<Block>,
}

/// Needs: everything inlined, and ids not lowered yet.
pub fn find(module: Module, function: Function, kernel: &Kernel) -> Option<Elements> {
    let is_plain = |kind| matches!(kind, ArgumentKind::Buffer(_) | ArgumentKind::Value { .. });
    let instructions = function.instructions();
    if instructions.len() > MOST_INSTRUCTIONS
        || kernel.code.uses_fast_maths
        || !kernel.arguments.iter().all(|argument| is_plain(argument.kind))
        || !instructions.iter().copied().all(is_self_contained)
    {
        return None;
    }
    let bounded = find_bound(module, function, kernel);
    let (bound, count) = bounded.map_or((None, Count::Items), |(bound, count)| (Some(bound), count));
    let counter = bound.as_ref().filter(|bound| bound.latch.is_some()).map(|bound| bound.branch.block().phis()[0]);
    let element = if counter.is_some() { Variable::Counter } else { Variable::GlobalId };
    let mut finder = Finder { module, polynomials: Polynomials::new(module, &kernel.arguments, counter), element };
    if !instructions.iter().all(|&instruction| finder.is_blind(instruction)) {
        return None;
    }
    let (reaches, accesses) = finder.reaches(function, kernel.arguments.len())?;
    let number = Some(Polynomial::of(&[&[element]]));
    let numbers = instructions.into_iter().filter(|&it| finder.polynomials.of(it) == number).collect();
    let writes = reaches.iter().any(|reach| matches!(reach, Reach::Element { writes: true, .. }));
    writes.then_some(Elements { pattern: ElementWise { count, reaches }, numbers, accesses, bound })
}

/// Whether an instruction only computes, or moves numbers in the ordinary way.
fn is_self_contained(instruction: Value) -> bool {
    use Intrinsic::*;
    match instruction.opcode() {
        Some(LLVMLoad | LLVMStore) => {
            let is_number =
                matches!(instruction.accessed_type().scalar().kind(), Kind::Int(8 | 16 | 32 | 64) | Kind::Float(_));
            is_number && !instruction.is_volatile() && !instruction.is_atomic()
        }
        Some(LLVMCall) => match Intrinsic::called_by(instruction) {
            Some(Parameter) => {
                matches!(parameter_read_by(instruction), Some((scoria_interface::Parameter::Argument(_), _)))
            }
            Some(intrinsic) => matches!(intrinsic, Item | Op | Glsl | KnownZeros | Opaque | Rough),
            None => {
                let takes_pointer = instruction.arguments().iter().any(|it| it.ty().space().is_some());
                instruction.llvm_intrinsic().is_some_and(|name| !name.ends_with("trap")) && !takes_pointer
            }
        },
        Some(LLVMAlloca | LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMFence | LLVMUnreachable) => false,
        _ => true,
    }
}

/// Follows jumps from a block to where they end, unless something is stored on the way or it goes round.
fn end_of_jumps(mut block: Block) -> Option<Block> {
    let mut seen = FxHashSet::default();
    while seen.insert(block) && !block.instructions().any(|it| it.is(LLVMStore)) {
        match block.successors()[..] {
            [next] => block = next,
            _ => return Some(block),
        }
    }
    None
}

/// The kernel's first branch, if that ends the work of every element from some count on.
fn find_bound(module: Module, function: Function, kernel: &Kernel) -> Option<(Bound, Count)> {
    let head = end_of_jumps(function.entry())?;
    let branch = head.terminator();
    let test = branch.condition().filter(|test| test.is_instruction() && test.is(LLVMICmp))?;
    let (element, limit, holds_inside) = match test.predicate() {
        LLVMIntULT | LLVMIntSLT => (0, 1, true),
        LLVMIntUGT | LLVMIntSGT => (1, 0, true),
        LLVMIntUGE | LLVMIntSGE => (0, 1, false),
        LLVMIntULE | LLVMIntSLE => (1, 0, false),
        _ => return None,
    };
    let [inside, outside] = [!holds_inside, holds_inside].map(|side| head.successors()[usize::from(side)]);
    if !end_of_jumps(outside)?.terminator().is(LLVMRet) {
        return None;
    }
    let counter = match head.phis()[..] {
        [] => None,
        [counter] => Some(counter),
        _ => return None,
    };
    let mut polynomials = Polynomials::new(module, &kernel.arguments, counter);
    let (element, limit) = (polynomials.of(test.operand(element))?, amount(&polynomials.of(test.operand(limit))?)?);
    let Some(counter) = counter else {
        let is_item = element == Polynomial::of(&[&[Variable::GlobalId]]);
        return is_item.then_some((Bound { branch, holds_inside, latch: None }, Count::ItemsBelow(limit)));
    };
    let body = blocks_on_the_way(inside, head)?;
    let (again, first): (Vec<_>, Vec<_>) = counter.incoming().into_iter().partition(|(_, from)| body.contains(from));
    let (&[(next, latch)], &[(start, _)]) = (&again[..], &first[..]) else { return None };
    let shares_out = element == Polynomial::of(&[&[Variable::Counter]])
        && polynomials.of(start)? == Polynomial::of(&[&[Variable::GlobalId]])
        && polynomials.of(next)? == Polynomial::of(&[&[Variable::Counter], &[Variable::GlobalSize]]);
    shares_out.then_some((Bound { branch, holds_inside, latch: Some(latch) }, Count::Looped(limit)))
}

/// The blocks between `start` and `end`, if no way from the first avoids the second.
fn blocks_on_the_way(start: Block, end: Block) -> Option<FxHashSet<Block>> {
    let (mut found, mut waiting) = (FxHashSet::default(), vec![start]);
    while let Some(block) = waiting.pop() {
        if block != end && found.insert(block) {
            if block.terminator().is(LLVMRet) {
                return None;
            }
            waiting.extend(block.successors());
        }
    }
    Some(found)
}

/// A polynomial of integer arguments alone.
fn amount(polynomial: &Polynomial) -> Option<Amount> {
    let index = |variable: &Variable| if let Variable::Integer(index) = *variable { Some(index) } else { None };
    let term = |(product, &factor): (&Vec<_>, _)| Some((factor, product.iter().map(index).collect::<Option<_>>()?));
    let terms = polynomial.0.iter().filter(|(product, _)| !product.is_empty()).map(term).collect::<Option<_>>()?;
    Some(Amount(polynomial.0.get(&Vec::new()).copied().unwrap_or(0), terms))
}

struct Finder<'a> {
    module: Module,
    polynomials: Polynomials<'a>,
    element: Variable,
}

impl Finder<'_> {
    /// Whether an instruction learns no more of its work-item than the element.
    fn is_blind(&mut self, instruction: Value) -> bool {
        if self.polynomials.of(instruction).is_some() {
            // It is judged where it is used.
            return true;
        }
        let element = self.element;
        let is_known = |variable| variable == element || matches!(variable, Variable::Integer(_) | Variable::Buffer(_));
        Intrinsic::called_by(instruction) != Some(Intrinsic::Item)
            && instruction.operands().filter_map(|it| self.polynomials.of(it)).all(|it| it.variables().all(is_known))
    }

    fn reaches(&mut self, function: Function, arguments: usize) -> Option<(Vec<Reach>, Vec<Access>)> {
        let origins = Origins::trace(function);
        let (mut reaches, mut accesses) = (vec![Reach::Nothing; arguments], Vec::new());
        for instruction in function.instructions() {
            // A table has another address in the fused kernel.
            if instruction.operands().any(|it| shows_table(instruction, it, &origins)) {
                return None;
            }
            let Some(address) = instruction.address() else { continue };
            if let Some((reach, access)) = self.within_element(instruction, address) {
                widen(&mut reaches[access.argument as usize], reach)?;
                accesses.push(access);
                continue;
            }
            if instruction.is(LLVMStore) {
                return None;
            }
            for origin in origins.of(address) {
                match origin {
                    Origin::Parameter(Parameter::Argument(index)) => {
                        widen(&mut reaches[index as usize], Reach::Anywhere)?;
                    }
                    Origin::Global(table) if table.space() == Space::Constant && table.initialiser().is_some() => {}
                    _ => return None,
                }
            }
        }
        accesses.retain(|access| matches!(reaches[access.argument as usize], Reach::Element { .. }));
        Some((reaches, accesses))
    }

    /// Describes an access whose address is a buffer, an offset, and a multiple of the element.
    fn within_element(&mut self, instruction: Value, address: Value) -> Option<(Reach, Access)> {
        let (mut buffer, mut constant) = (None, 0);
        let (mut offset, mut stride) = (Polynomial::default(), Polynomial::default());
        for (product, factor) in self.polynomials.of(address)?.0 {
            match product[..] {
                [] => constant = factor,
                [Variable::Buffer(index)] if factor == 1 && buffer.is_none() => buffer = Some(index),
                // The element sorts before every argument.
                [first, ref rest @ ..] if first == self.element => drop(stride.0.insert(rest.to_vec(), factor)),
                _ => drop(offset.0.insert(product, factor)),
            }
        }
        if stride.0.is_empty() {
            return None;
        }
        let (bytes, writes) =
            (constant + self.module.stored_size(instruction.accessed_type()), instruction.is(LLVMStore));
        let reach = Reach::Element { offset: amount(&offset)?, stride: amount(&stride)?, bytes, writes };
        Some((reach, Access { instruction, argument: buffer?, offset: constant }))
    }
}

/// Whether an instruction makes a number of the address of one of the program's own objects.
fn shows_table(instruction: Value, operand: Value, origins: &Origins) -> bool {
    let is_own = |pointer| origins.of(pointer).iter().any(|origin| !matches!(origin, Origin::Parameter(_)));
    if operand.ty().space().is_none() {
        return operand.is_constant_expression();
    }
    instruction.is(LLVMPtrToInt) && is_own(operand)
}

/// Makes `reach` cover another access, unless one of them writes and they disagree on the element.
fn widen(reach: &mut Reach, other: Reach) -> Option<()> {
    let writes = |reach: &Reach| matches!(reach, Reach::Element { writes: true, .. });
    match (&mut *reach, &other) {
        (Reach::Nothing, _) => *reach = other,
        (
            Reach::Element { offset, stride, bytes, writes },
            Reach::Element { offset: other_offset, stride: other_stride, bytes: other_bytes, writes: other_writes },
        ) if offset == other_offset && stride == other_stride => {
            *bytes = (*bytes).max(*other_bytes);
            *writes |= other_writes;
        }
        (ours, theirs) if writes(ours) || writes(theirs) => return None,
        _ => *reach = Reach::Anywhere,
    }
    Some(())
}
