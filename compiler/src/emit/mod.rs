//! Writes each kernel as a Vulkan compute shader.
//!
//! Every LLVM value becomes a flat list of scalars ([`parts`]), which is how GPUs hold it too. That makes vectors of
//! any length, structs and integers of any width one case. SPIR-V vectors appear only where memory is accessed, where an
//! instruction demands them, and for pairs of [`halves`].
//!
//! Needs: everything lowered and placed, control flow structured, and grouping found.
//! Leaves: each kernel's SPIR-V in the output, and no entries.

mod arenas;
mod atomics;
mod calls;
mod carries;
mod floats;
mod halves;
mod images;
mod inputs;
mod instructions;
mod integers;
mod longs;
mod memory;
mod modes;
mod overflow;
mod parts;
mod sharing;
mod wide;
mod writer;

pub use arenas::MAX_PRIVATE_BYTES;
use halves::{HALF, is_paired};
use rustc_hash::FxHashMap;
use scoria_interface::{Capabilities, Code, Kernel};
use scoria_quirks::Quirks;
use spirv::{Capability, ExecutionMode, LoopControl, Op};
use writer::{Id, Part, Writer};

use crate::error::{Error, Result};
use crate::intrinsic::Intrinsic;
use crate::llvm::{Block, Module, Opcode, Value};
use crate::program::{Entry, Merge, Program};

/// What the code may use without asking for it at each instruction, and whether the device has it.
fn basic_capabilities(device: &Capabilities) -> [(Capability, bool); 9] {
    [
        (Capability::Shader, true),
        (Capability::Int8, true),
        (Capability::Int16, true),
        (Capability::Int64, device.int64),
        (Capability::StorageBuffer8BitAccess, device.storage8),
        (Capability::StorageBuffer16BitAccess, device.storage16),
        (Capability::PhysicalStorageBufferAddresses, true),
        (Capability::VulkanMemoryModel, device.memory_model),
        (Capability::VulkanMemoryModelDeviceScope, device.memory_model),
    ]
}

pub fn run(program: &mut Program) -> Result<()> {
    for entry in std::mem::take(&mut program.entries) {
        if entry.blocks.is_empty() {
            return Err(Error::program("emit needs structure to have run"));
        }
        let code = Emitter::new(program, &entry).emit(&entry)?;
        let list = if entry.is_initialiser { &mut program.output.initialisers } else { &mut program.output.kernels };
        list.push(Kernel { code, ..entry.kernel });
    }
    Ok(())
}

struct Emitter<'a> {
    module: Module,
    device: &'a Capabilities,
    kernel: &'a Kernel,
    out: Writer,
    code: Code,
    /// Whether the kernel has barriers, fences or atomics, which plain accesses must then respect.
    synchronises: bool,
    /// Whether work-items must meet somewhere that the driver could not know of.
    has_joins: bool,
    /// Whether the kernel reads the bits of a `half` without that type.
    unpacks_halves: bool,
    values: FxHashMap<Value, Vec<Part>>,
    labels: FxHashMap<Block, Id>,
    /// Each phi, and where the operands of its first part go.
    open_phis: Vec<(Value, usize)>,
    pairs: halves::Pairs,
    inputs: inputs::Inputs,
    arenas: arenas::Arenas,
    bindings: images::Bindings,
}

impl<'a> Emitter<'a> {
    fn new(program: &'a Program, entry: &'a Entry) -> Self {
        let instructions = entry.function.instructions();
        let synchronises = instructions.iter().any(|&it| {
            Intrinsic::called_by(it).is_some_and(Intrinsic::is_collective) || (it.address().is_some() && it.is_atomic())
        });
        Self {
            module: program.module,
            device: program.device,
            kernel: &entry.kernel,
            out: Writer::default(),
            code: entry.kernel.code.clone(),
            synchronises,
            has_joins: instructions.iter().any(|&it| Intrinsic::called_by(it) == Some(Intrinsic::Join)),
            unpacks_halves: false,
            values: FxHashMap::default(),
            labels: FxHashMap::default(),
            open_phis: Vec::new(),
            pairs: Default::default(),
            inputs: Default::default(),
            arenas: Default::default(),
            bindings: Default::default(),
        }
    }

    fn emit(mut self, entry: &Entry) -> Result<Code> {
        self.out.carries = self.device.has(Quirks::LOSES_WIDE_CARRIES).then(Default::default);
        self.out.longs = (!self.device.int64).then(Default::default);
        for (capability, _) in basic_capabilities(self.device).into_iter().filter(|&(_, offered)| offered) {
            self.out.require(capability);
        }
        self.declare_workgroup_size();
        self.labels = entry.blocks.iter().map(|&(block, _)| (block, self.out.new_id())).collect();
        for &(block, merge) in &entry.blocks {
            self.out.effect(Op::Label, &[self.labels[&block]]);
            if block == entry.function.entry() {
                self.declare_arenas(entry.function)?;
            }
            let terminator = block.terminator();
            let phi_count = self.open_phis(block)?;
            for instruction in block.instructions().skip(phi_count).take_while(|&it| it != terminator) {
                let parts = self.instruction(instruction)?;
                self.values.insert(instruction, parts);
            }
            self.hand_on_pairs(block);
            self.leave(block, merge);
        }
        self.close_phis();
        self.check_device()?;
        self.set_modes();
        Ok(Code { spirv: self.out.finish(), ..self.code })
    }

    fn leave(&mut self, block: Block, merge: Option<Merge>) {
        match merge {
            Some(Merge::Selection(merge)) => self.out.effect(Op::SelectionMerge, &[self.labels[&merge], 0]),
            Some(Merge::Loop { merge, latch }) => {
                // LLVM has unrolled what is worth it. A driver that did more would find constants that `hide_operands`
                // has not hidden, and a variant could then round differently.
                let control = LoopControl::DONT_UNROLL.bits();
                self.out.effect(Op::LoopMerge, &[self.labels[&merge], self.labels[&latch], control]);
            }
            None => {}
        }
        let targets: Vec<_> = block.successors().iter().map(|successor| self.labels[successor]).collect();
        match (&targets[..], block.terminator().condition()) {
            (&[then, otherwise], Some(condition)) => {
                let condition = self.part(condition).id;
                self.out.effect(Op::BranchConditional, &[condition, then, otherwise]);
            }
            (&[to], _) => self.out.effect(Op::Branch, &[to]),
            _ if block.terminator().is(Opcode::LLVMRet) => self.out.effect(Op::Return, &[]),
            _ => self.out.effect(Op::Unreachable, &[]),
        }
    }

    /// Leaves room for their operands, some of which may not exist yet. Gives how many there are.
    fn open_phis(&mut self, block: Block) -> Result<usize> {
        let (phis, mut paired) = (block.phis(), Vec::new());
        for &phi in &phis {
            self.open_phis.push((phi, self.out.body.len() + 3));
            let (blank, part_types) = (vec![0; 2 * phi.operands().count()], parts::types_of(phi.ty())?);
            if is_paired(phi.ty()) {
                let ty = self.out.vector_type(HALF, 2);
                let pairs: Vec<_> = part_types.chunks(2).map(|_| self.out.result(Op::Phi, ty, &blank)).collect();
                paired.push((phi, pairs));
            } else {
                let parts = part_types.iter().map(|part_type| self.out.scalar(Op::Phi, part_type.ty, &blank)).collect();
                self.values.insert(phi, parts);
            }
        }
        // Nothing may come between a block's phis.
        for (phi, pairs) in paired {
            let parts = pairs.into_iter().flat_map(|pair| self.split_pair(pair)).collect();
            self.values.insert(phi, parts);
        }
        Ok(phis.len())
    }

    fn close_phis(&mut self) {
        for (phi, start) in std::mem::take(&mut self.open_phis) {
            let incoming = phi.incoming();
            for (index, &(value, from)) in incoming.iter().enumerate() {
                let ids = self.pairs.incoming.get(&(phi, from)).cloned().unwrap_or_else(|| self.incoming_ids(value));
                for (position, id) in ids.into_iter().enumerate() {
                    let at = start + position * (3 + 2 * incoming.len()) + 2 * index;
                    self.out.body[at..at + 2].copy_from_slice(&[id, self.labels[&from]]);
                }
            }
        }
    }

    fn incoming_ids(&mut self, value: Value) -> Vec<Id> {
        let parts = self.parts(value);
        let id = |part: Part| {
            let ty = self.out.scalar_type(part.ty);
            if value.is_undefined() { self.out.declare(Op::Undef, Some(ty), &[]) } else { part.id }
        };
        parts.into_iter().map(id).collect()
    }

    /// Inline assembly, SPIR-V and stored binaries can ask for what the front end would not have offered.
    fn check_device(&self) -> Result<()> {
        let optional = [
            (Capability::Float16, self.device.fp16, "cl_khr_fp16"),
            (Capability::Float64, self.device.fp64, "cl_khr_fp64"),
            (Capability::Int64Atomics, self.device.int64_atomics, "cl_khr_int64_base_atomics"),
        ];
        let lacked = optional.into_iter().find(|&(capability, offered, _)| !offered && self.out.has(capability));
        lacked.map_or(Ok(()), |(.., extension)| {
            Err(Error::program(format!("kernel '{}' needs {extension}, which this device lacks", self.kernel.name)))
        })
    }

    fn set_modes(&mut self) {
        self.set_float_modes();
        let (device, out) = (self.device, &mut self.out);
        if (self.code.uses_sub_groups || self.has_joins) && device.maximal_reconvergence {
            out.require_extension("SPV_KHR_maximal_reconvergence");
            out.set_mode(ExecutionMode::MaximallyReconvergesKHR, &[]);
        }
    }
}
