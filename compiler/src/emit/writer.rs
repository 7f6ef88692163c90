//! Writes the words of a SPIR-V module with one function.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, ExecutionMode, MemoryModel, Op, StorageClass};

use super::carries::Carries;
use super::longs::Longs;

pub type Id = u32;

const VERSION_1_5: u32 = 0x0001_0500;
pub const GLSL_SET: Id = 1;
const MAIN: Id = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    /// Of 8, 16, 32 or 64 bits.
    Int(u32),
    Float(u32),
}

pub const U32: Scalar = Scalar::Int(32);
pub const U64: Scalar = Scalar::Int(64);

impl Scalar {
    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Int(bits) | Self::Float(bits) => bits,
        }
    }
}

/// A scalar value of the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub id: Id,
    pub ty: Scalar,
}

#[derive(Default)]
pub struct Writer {
    ids_used: u32,
    capabilities: BTreeSet<u32>,
    extensions: BTreeSet<&'static str>,
    interface: Vec<Id>,
    modes: Vec<u32>,
    decorations: Vec<u32>,
    declarations: Vec<u32>,
    declared: FxHashMap<Vec<u32>, Id>,
    /// The structs that each hold one type, by the decorations of that member.
    wrappers: FxHashMap<(Id, &'static [Decoration]), Id>,
    /// Only for a device without `shaderInt64`.
    pub longs: Option<Longs>,
    /// Only for a driver that has `LOSES_WIDE_CARRIES`.
    pub carries: Option<Carries>,
    pub body: Vec<u32>,
}

fn push(words: &mut Vec<u32>, op: Op, head: &[u32], tail: &[u32]) {
    words.push(((1 + head.len() + tail.len()) as u32) << 16 | op as u32);
    words.extend(head);
    words.extend(tail);
}

fn string(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

impl Writer {
    pub fn new_id(&mut self) -> Id {
        self.ids_used += 1;
        MAIN + self.ids_used
    }

    pub fn require(&mut self, capability: Capability) {
        self.capabilities.insert(capability as u32);
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&(capability as u32))
    }

    pub fn require_extension(&mut self, name: &'static str) {
        self.extensions.insert(name);
    }

    pub fn set_mode(&mut self, mode: ExecutionMode, operands: &[u32]) {
        push(&mut self.modes, Op::ExecutionMode, &[MAIN, mode as u32], operands);
    }

    pub fn decorate(&mut self, target: Id, decoration: Decoration, operands: &[u32]) {
        push(&mut self.decorations, Op::Decorate, &[target, decoration as u32], operands);
    }

    /// Declares a new type, or with `ty` a new constant or variable.
    pub fn declare_new(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let id = self.new_id();
        let head: Vec<_> = ty.into_iter().chain([id]).collect();
        push(&mut self.declarations, op, &head, operands);
        id
    }

    /// As [`Writer::declare_new`], but only once for the same operands.
    pub fn declare(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let key = [&[op as u32, ty.unwrap_or(0)], operands].concat();
        if let Some(&id) = self.declared.get(&key) {
            return id;
        }
        let id = self.declare_new(op, ty, operands);
        self.declared.insert(key, id);
        id
    }

    pub fn scalar_type(&mut self, scalar: Scalar) -> Id {
        match scalar {
            Scalar::Float(16) => self.require(Capability::Float16),
            Scalar::Float(64) => self.require(Capability::Float64),
            _ => {}
        }
        match scalar {
            _ if self.is_split(scalar) => self.vector_type(U32, 2),
            Scalar::Bool => self.declare(Op::TypeBool, None, &[]),
            Scalar::Int(bits) => self.declare(Op::TypeInt, None, &[bits, 0]),
            Scalar::Float(bits) => self.declare(Op::TypeFloat, None, &[bits]),
        }
    }

    /// The scalar type itself for one component.
    pub fn vector_type(&mut self, scalar: Scalar, components: usize) -> Id {
        let element = self.scalar_type(scalar);
        if components == 1 { element } else { self.declare(Op::TypeVector, None, &[element, components as u32]) }
    }

    pub fn pointer_type(&mut self, class: StorageClass, target: Id) -> Id {
        self.declare(Op::TypePointer, None, &[class as u32, target])
    }

    /// A struct that holds one array and has an explicit layout.
    pub fn block_type(&mut self, element: Id, stride: u32, length: Id) -> Id {
        let array = self.declare_new(Op::TypeArray, None, &[element, length]);
        let block = self.declare_new(Op::TypeStruct, None, &[array]);
        self.decorate(array, Decoration::ArrayStride, &[stride]);
        self.make_block(block);
        block
    }

    /// A struct around something in device memory. Nothing else can carry such decorations for an address.
    fn wrapper_type(&mut self, content: Id, decorations: &'static [Decoration]) -> Id {
        if let Some(&block) = self.wrappers.get(&(content, decorations)) {
            return block;
        }
        let block = self.declare_new(Op::TypeStruct, None, &[content]);
        self.make_block(block);
        for &decoration in decorations {
            push(&mut self.decorations, Op::MemberDecorate, &[block, 0, decoration as u32], &[]);
        }
        self.wrappers.insert((content, decorations), block);
        block
    }

    /// A pointer to what lies at a device address, and is described by these decorations.
    pub fn pointer_at(&mut self, address: Part, content: Id, decorations: &'static [Decoration]) -> Id {
        let cast = if self.is_split(U64) { Op::Bitcast } else { Op::ConvertUToPtr };
        let ty = self.pointer_type(StorageClass::PhysicalStorageBuffer, content);
        if decorations.is_empty() {
            return self.result(cast, ty, &[address.id]);
        }
        let block = self.wrapper_type(content, decorations);
        let block = self.pointer_type(StorageClass::PhysicalStorageBuffer, block);
        let chain = [self.result(cast, block, &[address.id]), self.u32(0)];
        self.result(Op::AccessChain, ty, &chain)
    }

    fn make_block(&mut self, one_member: Id) {
        self.decorate(one_member, Decoration::Block, &[]);
        push(&mut self.decorations, Op::MemberDecorate, &[one_member, 0, Decoration::Offset as u32], &[0]);
    }

    /// A variable of the module, and so of the entry point's interface.
    pub fn variable(&mut self, class: StorageClass, content: Id) -> Id {
        let pointer = self.pointer_type(class, content);
        let variable = self.declare_new(Op::Variable, Some(pointer), &[class as u32]);
        self.interface.push(variable);
        variable
    }

    /// Keeps as many of the low bits as the type has.
    pub fn constant(&mut self, ty: Scalar, bits: u64) -> Part {
        if self.is_split(ty) {
            return self.split_constant(bits);
        }
        let (type_id, bits) = (Some(self.scalar_type(ty)), bits & (u64::MAX >> (64 - ty.bits())));
        let id = match ty.bits() {
            1 => self.declare(if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, type_id, &[]),
            64 => self.declare(Op::Constant, type_id, &[bits as u32, (bits >> 32) as u32]),
            _ => self.declare(Op::Constant, type_id, &[bits as u32]),
        };
        Part { id, ty }
    }

    pub fn u32(&mut self, value: u32) -> Id {
        self.constant(U32, value.into()).id
    }

    /// An instruction without a result.
    pub fn effect(&mut self, op: Op, operands: &[u32]) {
        push(&mut self.body, op, &[], operands);
    }

    /// An instruction with a result of any type.
    pub fn result(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.new_id();
        push(&mut self.body, op, &[ty, id], operands);
        id
    }

    pub fn scalar(&mut self, op: Op, ty: Scalar, operands: &[u32]) -> Part {
        let type_id = self.scalar_type(ty);
        Part { id: self.result(op, type_id, operands), ty }
    }

    /// An operation whose result has the type of its first operand.
    pub fn binary(&mut self, op: Op, a: Part, b: Part) -> Part {
        if self.is_split(a.ty) {
            return self.split_binary(op, a, b);
        }
        let result = self.scalar(op, a.ty, &[a.id, b.id]);
        self.note_for_carries(result, op, a, b);
        result
    }

    /// The low and high halves of `OpUMulExtended` or `OpSMulExtended`.
    pub fn extended_product(&mut self, op: Op, a: Part, b: Part) -> Vec<Part> {
        if self.is_split(a.ty) {
            return self.split_extended_product(op, a, b);
        }
        let half = self.scalar_type(a.ty);
        let halves = self.declare(Op::TypeStruct, None, &[half, half]);
        let product = self.result(op, halves, &[a.id, b.id]);
        self.scatter(product, a.ty, 2)
    }

    pub fn with_constant(&mut self, op: Op, a: Part, b: u64) -> Part {
        let b = self.constant(a.ty, b);
        self.binary(op, a, b)
    }

    pub fn test(&mut self, op: Op, a: Part, b: Part) -> Part {
        if self.is_split(a.ty) {
            return self.split_test(op, a, b);
        }
        self.test_as_carry(op, a, b).unwrap_or_else(|| self.scalar(op, Scalar::Bool, &[a.id, b.id]))
    }

    pub fn test_constant(&mut self, op: Op, a: Part, b: u64) -> Part {
        let b = self.constant(a.ty, b);
        self.test(op, a, b)
    }

    pub fn select(&mut self, condition: Part, then: Part, otherwise: Part) -> Part {
        match then.ty {
            _ if then == otherwise => then,
            ty if self.is_split(ty) => self.split_select(condition, then, otherwise),
            ty => self.scalar(Op::Select, ty, &[condition.id, then.id, otherwise.id]),
        }
    }

    pub fn select_parts(&mut self, condition: Part, then: &[Part], otherwise: &[Part]) -> Vec<Part> {
        then.iter().zip(otherwise).map(|(&then, &otherwise)| self.select(condition, then, otherwise)).collect()
    }

    /// A conversion, unless the value has that type already.
    pub fn convert(&mut self, op: Op, value: Part, to: Scalar) -> Part {
        match op {
            _ if value.ty == to => value,
            Op::UConvert | Op::SConvert if self.is_split(value.ty) || self.is_split(to) => {
                self.split_resize(op, value, to)
            }
            _ => self.scalar(op, to, &[value.id]),
        }
    }

    /// A vector of these parts, or the only one.
    pub fn gather(&mut self, parts: &[Part]) -> Id {
        if let [only] = parts {
            return only.id;
        }
        let ty = self.vector_type(parts[0].ty, parts.len());
        self.result(Op::CompositeConstruct, ty, &parts.iter().map(|part| part.id).collect::<Vec<_>>())
    }

    /// The opposite of [`Writer::gather`].
    pub fn scatter(&mut self, id: Id, ty: Scalar, components: usize) -> Vec<Part> {
        if components == 1 {
            return vec![Part { id, ty }];
        }
        (0..components as u32).map(|component| self.scalar(Op::CompositeExtract, ty, &[id, component])).collect()
    }

    pub fn finish(mut self) -> Vec<u32> {
        let void = self.declare(Op::TypeVoid, None, &[]);
        let signature = self.declare(Op::TypeFunction, None, &[void]);
        let mut words = vec![spirv::MAGIC_NUMBER, VERSION_1_5, 0, self.new_id(), 0];
        for &capability in &self.capabilities {
            push(&mut words, Op::Capability, &[capability], &[]);
        }
        for name in &self.extensions {
            push(&mut words, Op::Extension, &string(name), &[]);
        }
        push(&mut words, Op::ExtInstImport, &[GLSL_SET], &string("GLSL.std.450"));
        let model = if self.has(Capability::VulkanMemoryModel) { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
        push(&mut words, Op::MemoryModel, &[spirv::AddressingModel::PhysicalStorageBuffer64 as u32, model as u32], &[]);
        let entry = [&[spirv::ExecutionModel::GLCompute as u32, MAIN], &string("main")[..]].concat();
        push(&mut words, Op::EntryPoint, &entry, &self.interface);
        words.extend([self.modes, self.decorations, self.declarations].concat());
        push(&mut words, Op::Function, &[void, MAIN, 0, signature], &[]);
        words.extend(self.body);
        push(&mut words, Op::FunctionEnd, &[], &[]);
        words
    }
}
