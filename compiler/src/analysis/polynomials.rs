//! Writes an index or an address exactly, as a sum of products of ids, sizes and arguments.
//!
//! No factor is negative and no value is narrower than 32 bits. So if the sum is below 2^31, so is every value on the
//! way to it that matters, and no conversion changes one.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use scoria_interface::{Argument, ArgumentKind, MOST_BYTES, Parameter};
use scoria_library::contract::ItemQuery;

use crate::intrinsic::{Intrinsic, named_operand, parameter_read_by};
use crate::llvm::Opcode::*;
use crate::llvm::{Kind, Module, Value};

const MOST_TERMS: usize = 8;
const MOST_VARIABLES: usize = 4;

/// The ids and sizes are those of the first axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variable {
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    GroupCount,
    Counter,
    Integer(u32),
    Buffer(u32),
}

/// The factor of each product, whose variables are in order. No factor is zero.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Polynomial(pub BTreeMap<Vec<Variable>, u64>);

impl Polynomial {
    /// The sum of these products, each taken once.
    pub fn of(products: &[&[Variable]]) -> Self {
        Self(products.iter().map(|product| (product.to_vec(), 1)).collect())
    }

    fn constant(value: u64) -> Option<Self> {
        Self::default().with(Vec::new(), value)
    }

    pub fn variables(&self) -> impl Iterator<Item = Variable> {
        self.0.keys().flatten().copied()
    }

    fn with(mut self, product: Vec<Variable>, factor: u64) -> Option<Self> {
        let factor = factor.checked_add(self.0.get(&product).copied().unwrap_or(0))?;
        if factor > MOST_BYTES || product.len() > MOST_VARIABLES {
            return None;
        }
        if factor != 0 {
            self.0.insert(product, factor);
        }
        (self.0.len() <= MOST_TERMS).then_some(self)
    }

    fn plus(self, other: Self) -> Option<Self> {
        other.0.into_iter().try_fold(self, |sum, (product, factor)| sum.with(product, factor))
    }

    fn times(&self, other: &Self) -> Option<Self> {
        let mut sum = Self::default();
        for (ours, our_factor) in &self.0 {
            for (theirs, their_factor) in &other.0 {
                let mut product = [&ours[..], theirs].concat();
                product.sort_unstable();
                sum = sum.with(product, our_factor * their_factor)?;
            }
        }
        Some(sum)
    }

    /// Kernels often work out the global id and size for themselves.
    fn simplified(self) -> Self {
        use Variable::*;
        if self == Self::of(&[&[LocalId], &[GroupId, LocalSize]]) {
            Self::of(&[&[GlobalId]])
        } else if self == Self::of(&[&[LocalSize, GroupCount]]) {
            Self::of(&[&[GlobalSize]])
        } else {
            self
        }
    }
}

pub struct Polynomials<'a> {
    module: Module,
    arguments: &'a [Argument],
    known: FxHashMap<Value, Option<Polynomial>>,
}

impl<'a> Polynomials<'a> {
    /// `counter` is a loop's variable.
    pub fn new(module: Module, arguments: &'a [Argument], counter: Option<Value>) -> Self {
        let counter = counter.filter(|&it| is_wide(it)).map(|it| (it, Some(Polynomial::of(&[&[Variable::Counter]]))));
        Self { module, arguments, known: counter.into_iter().collect() }
    }

    pub fn of(&mut self, value: Value) -> Option<Polynomial> {
        if let Some(known) = self.known.get(&value) {
            return known.clone();
        }
        // Code that is out of reach may use itself.
        self.known.insert(value, None);
        let found = if is_wide(value) { self.take_apart(value).map(Polynomial::simplified) } else { None };
        self.known.insert(value, found.clone());
        found
    }

    fn take_apart(&mut self, value: Value) -> Option<Polynomial> {
        if let Some(constant) = value.as_int() {
            return Polynomial::constant(constant);
        }
        if !value.is_instruction() {
            return None;
        }
        let operand = |index| value.operand(index);
        match value.opcode()? {
            LLVMCall => Some(Polynomial::of(&[&[self.variable(value)?]])),
            LLVMSExt | LLVMZExt | LLVMTrunc | LLVMFreeze | LLVMAddrSpaceCast => self.of(operand(0)),
            LLVMAdd => self.of(operand(0))?.plus(self.of(operand(1))?),
            LLVMMul => self.of(operand(0))?.times(&self.of(operand(1))?),
            LLVMShl => {
                let count = operand(1).as_int().filter(|&count| count < 31)?;
                self.of(operand(0))?.times(&Polynomial::constant(1 << count)?)
            }
            LLVMGetElementPtr => {
                let (constant, indices) = self.module.decompose_address(value);
                let mut sum = self.of(operand(0))?.plus(Polynomial::constant(constant as u64)?)?;
                for (index, scale) in indices {
                    sum = sum.plus(self.of(index)?.times(&Polynomial::constant(scale as u64)?)?)?;
                }
                Some(sum)
            }
            _ => None,
        }
    }

    fn variable(&self, call: Value) -> Option<Variable> {
        if let Some((Parameter::Argument(index), 0)) = parameter_read_by(call) {
            return match self.arguments[index as usize].kind {
                ArgumentKind::Buffer(_) => Some(Variable::Buffer(index)),
                ArgumentKind::Value { integer: true, size: 4 | 8 } => Some(Variable::Integer(index)),
                _ => None,
            };
        }
        if Intrinsic::called_by(call)? != Intrinsic::Item || call.operand(1).as_int() != Some(0) {
            return None;
        }
        match named_operand(call, 0).ok()? {
            ItemQuery::GlobalId => Some(Variable::GlobalId),
            ItemQuery::LocalId => Some(Variable::LocalId),
            ItemQuery::GroupId => Some(Variable::GroupId),
            ItemQuery::GlobalSize => Some(Variable::GlobalSize),
            ItemQuery::LocalSize | ItemQuery::EnqueuedLocalSize => Some(Variable::LocalSize),
            ItemQuery::GroupCount => Some(Variable::GroupCount),
            _ => None,
        }
    }
}

fn is_wide(value: Value) -> bool {
    matches!(value.ty().kind(), Kind::Int(32 | 64) | Kind::Pointer(_))
}
