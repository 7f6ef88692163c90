//! The arrays behind local and private memory.
//!
//! Local memory is one arena: aliased views of every width where the device has an explicit layout, else words.
//! Private variables share one range of offsets, but each set of them that no access confuses with another gets an
//! array of its own, with elements as wide as its accesses. Drivers can keep such an array in registers. Past what they
//! can hold, the largest arrays are in device memory.

use rustc_hash::FxHashMap;
use scoria_interface::{Parameter, SpecId};
use spirv::{Capability, Decoration, Op, StorageClass};

use super::Emitter;
use super::memory::Piece;
use super::overflow::DeviceArray;
use super::writer::{Id, Part, U32};
use crate::analysis::atomics::local_word_bits;
use crate::analysis::origins::{Origin, Origins, sources};
use crate::error::{Error, Result};
use crate::llvm::{Function, Module, Opcode, Space, Value};

/// The most private memory of one work-item.
pub const MAX_PRIVATE_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy)]
pub struct Array {
    pub home: Home,
    pub element: Piece,
    /// The offset of its first element.
    pub start: i64,
}

#[derive(Clone, Copy)]
pub enum Home {
    Variable(Id, StorageClass),
    Device(DeviceArray),
}

/// A private array that has no home yet.
struct Plan {
    accesses: Vec<Value>,
    element: Piece,
    start: i64,
    length: u32,
}

impl Plan {
    /// With padding that aligns any array after it.
    fn bytes(&self) -> u32 {
        (self.length * self.element.bytes()).next_multiple_of(16)
    }
}

/// An offset, kept apart from its constant part so that drivers can fold that into the access.
#[derive(Clone, Copy, Default)]
pub struct Offset {
    pub varying: Option<Part>,
    pub constant: i64,
}

#[derive(Default)]
pub struct Arenas {
    pub offsets: FxHashMap<Value, Offset>,
    local_word: u32,
    local_views: FxHashMap<Piece, Array>,
    /// By access.
    private: FxHashMap<Value, Array>,
}

impl Emitter<'_> {
    pub fn declare_arenas(&mut self, function: Function) -> Result<()> {
        self.arenas.local_word = local_word_bits(function);
        let has_small_storage = self.device.storage8 && self.device.storage16;
        let narrowest = if has_small_storage || self.overflow_slot().is_none() { 1 } else { 4 };
        let (mut end, mut plans) = (0u64, Vec::new());
        for set in private_sets(function) {
            let width = element_width(self.module, &set.accesses).max(narrowest);
            let start = end.next_multiple_of(width.into());
            end = start;
            for &variable in &set.variables {
                let fixed = || Error::program("an array's size is not constant, which OpenCL does not allow");
                let count = variable.operand(0).as_int().ok_or_else(fixed)?;
                // Kernels cast byte arrays to wider types without asking for their alignment.
                let offset = end.next_multiple_of(variable.alignment().max(width).into());
                self.arenas.offsets.insert(variable, Offset { varying: None, constant: offset as i64 });
                end =
                    offset.saturating_add(self.module.size_of(variable.allocated_type()).saturating_mul(count).max(1));
                if end > MAX_PRIVATE_BYTES {
                    let name = &self.kernel.name;
                    let limit = MAX_PRIVATE_BYTES >> 20;
                    return Err(Error::program(format!(
                        "kernel '{name}' is past the limit of {limit} MiB of private memory"
                    )));
                }
            }
            let length = (end - start).div_ceil(width.into()).max(1) as u32;
            plans.push(Plan {
                accesses: set.accesses,
                element: Piece::of_width(width, 32),
                start: start as i64,
                length,
            });
        }
        self.code.private_bytes = end as u32;
        let overflowing = self.take_overflowing(&mut plans);
        for plan in plans {
            let length = self.out.u32(plan.length);
            let element_type = self.out.vector_type(plan.element.scalar, plan.element.components);
            let content = self.out.declare(Op::TypeArray, None, &[element_type, length]);
            let pointer = self.out.pointer_type(StorageClass::Function, content);
            let variable = self.out.result(Op::Variable, pointer, &[StorageClass::Function as u32]);
            self.add_private(plan, Home::Variable(variable, StorageClass::Function));
        }
        // These come last, because a function must start with its variables.
        if overflowing.is_empty() {
            return Ok(());
        }
        let pushed_at = self.overflow_slot().expect("nothing overflows without a slot");
        self.code.overflow.bytes = overflowing.iter().map(Plan::bytes).sum();
        let (share, mut skipped) = (self.find_overflow_share(pushed_at)?, 0);
        for plan in overflowing {
            let array = self.device_array(share, skipped, plan.element, plan.length);
            skipped += plan.bytes();
            self.add_private(plan, Home::Device(array));
        }
        Ok(())
    }

    fn overflow_slot(&self) -> Option<u32> {
        self.code.pushed.iter().find(|slot| slot.parameter == Parameter::Overflow).map(|slot| slot.offset)
    }

    /// Takes the largest arrays, until the driver can hold the rest.
    fn take_overflowing(&self, plans: &mut Vec<Plan>) -> Vec<Plan> {
        if self.overflow_slot().is_none() {
            return Vec::new();
        }
        plans.sort_by_key(Plan::bytes);
        let mut total = 0;
        let fits = |plan: &&Plan| {
            total += u64::from(plan.bytes());
            total <= self.device.limits.private_bytes
        };
        let kept = plans.iter().take_while(fits).count();
        plans.split_off(kept)
    }

    fn add_private(&mut self, plan: Plan, home: Home) {
        let array = Array { home, element: plan.element, start: plan.start };
        self.arenas.private.extend(plan.accesses.into_iter().map(|access| (access, array)));
    }

    pub fn alloca(&mut self, variable: Value) -> Part {
        self.out.constant(U32, self.arenas.offsets[&variable].constant as u64)
    }

    pub fn private_array(&self, access: Value) -> Array {
        self.arenas.private[&access]
    }

    /// The view of local memory that comes closest to having elements like `wanted`.
    pub fn local_array(&mut self, wanted: Piece) -> Array {
        let explicit = self.device.explicit_local_layout;
        let element = if explicit { wanted } else { Piece::of_width(self.arenas.local_word / 8, 64) };
        if let Some(&array) = self.arenas.local_views.get(&element) {
            return array;
        }
        let (bytes, width) = (self.specialisable(SpecId::LocalBytes, 0).id, self.out.u32(element.bytes()));
        let length_type = self.out.scalar_type(U32);
        let length = self.out.declare(Op::SpecConstantOp, Some(length_type), &[Op::UDiv as u32, bytes, width]);
        let element_type = self.out.vector_type(element.scalar, element.components);
        let content = if explicit {
            self.out.block_type(element_type, element.bytes(), length)
        } else {
            self.out.declare(Op::TypeArray, None, &[element_type, length])
        };
        let variable = self.out.variable(StorageClass::Workgroup, content);
        if explicit {
            self.out.decorate(variable, Decoration::Aliased, &[]);
            self.out.require_extension("SPV_KHR_workgroup_memory_explicit_layout");
            self.out.require(Capability::WorkgroupMemoryExplicitLayoutKHR);
            match element.bytes() {
                1 => self.out.require(Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR),
                2 => self.out.require(Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR),
                _ => {}
            }
        }
        let array = Array { home: Home::Variable(variable, StorageClass::Workgroup), element, start: 0 };
        self.arenas.local_views.insert(element, array);
        array
    }
}

#[derive(Default)]
struct PrivateSet {
    variables: Vec<Value>,
    accesses: Vec<Value>,
}

/// Groups private variables so that each access stays within one group.
fn private_sets(function: Function) -> Vec<PrivateSet> {
    let instructions = function.instructions();
    let variables: Vec<_> = instructions.iter().copied().filter(|it| it.is(Opcode::LLVMAlloca)).collect();
    let is_private = |access: &&Value| access.address().is_some_and(|it| it.ty().space() == Some(Space::Private));
    let accesses: Vec<_> = instructions.iter().filter(is_private).copied().collect();
    if variables.is_empty() && accesses.is_empty() {
        return Vec::new();
    }
    // One more member stands for pointers of unknown origin, which reach any variable whose address escapes.
    let unknown = variables.len();
    let numbers: FxHashMap<_, _> = variables.iter().copied().zip(0..).collect();
    let origins = Origins::trace(function);
    let members = |pointer| {
        let number = |origin| match origin {
            Origin::Alloca(variable) => Some(numbers[&variable]),
            Origin::Unknown => Some(unknown),
            _ => None,
        };
        origins.of(pointer).into_iter().filter_map(number).collect::<Vec<_>>()
    };
    let reached: Vec<_> = accesses.iter().map(|access| members(access.address().expect("an access"))).collect();
    let mut groups = Partition((0..=unknown).collect());
    for pair in reached.iter().flat_map(|members| members.windows(2)) {
        groups.join(pair[0], pair[1]);
    }
    if reached.iter().any(|members| members.contains(&unknown)) {
        for pointer in instructions.iter().flat_map(|&instruction| escaping_pointers(instruction)) {
            for member in members(pointer) {
                groups.join(member, unknown);
            }
        }
    }
    let mut sets: Vec<_> = (0..=unknown).map(|_| PrivateSet::default()).collect();
    for (number, &variable) in variables.iter().enumerate() {
        sets[groups.find(number)].variables.push(variable);
    }
    for (access, members) in accesses.into_iter().zip(reached) {
        sets[groups.find(members.first().copied().unwrap_or(unknown))].accesses.push(access);
    }
    sets.retain(|set| !set.variables.is_empty() || !set.accesses.is_empty());
    sets
}

/// The pointers that an instruction turns into something that cannot be traced.
fn escaping_pointers(instruction: Value) -> Vec<Value> {
    if sources(instruction).is_some() || instruction.is(Opcode::LLVMICmp) {
        return Vec::new();
    }
    let others = instruction.operands().zip(0..).filter(|&(_, index)| Some(index) != instruction.address_index());
    others.map(|(operand, _)| operand).filter(|operand| operand.ty().space().is_some()).collect()
}

/// The widest element that every access covers whole. Where that is under 32 bits but others are wider, narrow
/// accesses take part of an element instead.
fn element_width(module: Module, accesses: &[Value]) -> u32 {
    let width = |access: &Value| {
        let ty = access.accessed_type();
        let unit = if ty.members().is_empty() || ty.components() > 1 { module.stored_size(ty) as u32 } else { 4 };
        1 << (access.alignment() | unit | 16).trailing_zeros()
    };
    let widths = || accesses.iter().map(width);
    widths().min().unwrap_or(4).max(widths().max().unwrap_or(4).min(4))
}

/// Disjoint sets, each member pointing towards its representative.
struct Partition(Vec<usize>);

impl Partition {
    fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a] = b;
    }
}
