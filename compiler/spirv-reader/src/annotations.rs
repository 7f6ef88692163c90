//! What a module says about its ids ahead of defining them: names, decorations and entry points.

use std::collections::{HashMap, HashSet};

use spirv::{AddressingModel, Decoration, ExecutionModel, FunctionParameterAttribute, LinkageType, MemoryModel, Op};

use crate::binary::{Id, Instruction, Operands};
use crate::{Result, malformed, unsupported};

/// Decorations on one id. No producer comes near it, and it keeps groups of groups from multiplying.
const MOST_DECORATIONS: usize = 256;

#[derive(Default)]
pub struct Annotations<'a> {
    pub names: HashMap<Id, String>,
    /// Each kernel's function and name.
    pub entry_points: Vec<(Id, String)>,
    /// For a function, the operands of each execution mode, starting with the mode.
    pub modes: HashMap<Id, Vec<Operands<'a>>>,
    /// The names of the extended instruction sets.
    pub instruction_sets: HashMap<Id, String>,
    /// The operands of each decoration, starting with its kind.
    decorations: HashMap<Id, Vec<Operands<'a>>>,
    kernel_names: HashSet<String>,
    is_opencl: bool,
}

impl<'a> Annotations<'a> {
    /// Also checks that the module is meant for OpenCL with 64-bit addresses.
    pub fn gather(instructions: &[Instruction<'a>]) -> Result<Self> {
        let mut annotations = Self::default();
        for instruction in instructions {
            instruction.read(|op, operands| annotations.note(op, operands))?;
        }
        if annotations.is_opencl { Ok(annotations) } else { Err(malformed("there is no memory model")) }
    }

    fn note(&mut self, op: Op, operands: &mut Operands<'a>) -> Result {
        match op {
            Op::MemoryModel => {
                let models = (operands.choice(AddressingModel::from_u32)?, operands.choice(MemoryModel::from_u32)?);
                if models != (AddressingModel::Physical64, MemoryModel::OpenCL) {
                    return Err(unsupported(format!("the models are {models:?}, and must be (Physical64, OpenCL)")));
                }
                self.is_opencl = true;
            }
            Op::EntryPoint => {
                let model = operands.choice(ExecutionModel::from_u32)?;
                if model != ExecutionModel::Kernel {
                    return Err(unsupported(format!("a {model:?} shader is not a kernel")));
                }
                let (function, name) = (operands.word()?, operands.string()?);
                self.kernel_names.insert(name.clone());
                self.entry_points.push((function, name));
            }
            Op::ExecutionMode | Op::ExecutionModeId => self.modes.entry(operands.word()?).or_default().push(*operands),
            Op::Name => drop(self.names.insert(operands.word()?, operands.string()?)),
            Op::ExtInstImport => drop(self.instruction_sets.insert(operands.word()?, operands.string()?)),
            Op::Decorate => self.decorate(operands.word()?, &[*operands])?,
            Op::GroupDecorate => {
                let group = self.decorations.get(&operands.word()?).cloned().unwrap_or_default();
                operands.try_for_each(|target| self.decorate(target, &group))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn decorate(&mut self, target: Id, decorations: &[Operands<'a>]) -> Result {
        let all = self.decorations.entry(target).or_default();
        all.extend(decorations);
        if all.len() > MOST_DECORATIONS {
            return Err(unsupported(format!("%{target} has more than {MOST_DECORATIONS} decorations")));
        }
        Ok(())
    }

    /// The operands of each decoration of this kind on `id`.
    fn find(&self, id: Id, kind: Decoration) -> impl Iterator<Item = Operands<'a>> {
        let all = self.decorations.get(&id).into_iter().flatten().copied();
        all.filter_map(move |mut operands| (operands.next()? == kind as u32).then_some(operands))
    }

    pub fn has(&self, id: Id, kind: Decoration) -> bool {
        self.find(id, kind).next().is_some()
    }

    pub fn literal(&self, id: Id, kind: Decoration) -> Option<u32> {
        self.find(id, kind).next()?.next()
    }

    pub fn has_attribute(&self, parameter: Id, attribute: FunctionParameterAttribute) -> bool {
        self.find(parameter, Decoration::FuncParamAttr).any(|mut operands| operands.next() == Some(attribute as u32))
    }

    /// The name that other programs know `id` by. Producers also export a kernel's function under the kernel's own
    /// name; that name goes to the kernel alone.
    pub fn linkage(&self, id: Id) -> Result<Option<(String, LinkageType)>> {
        let Some(mut operands) = self.find(id, Decoration::LinkageAttributes).next() else { return Ok(None) };
        let (name, kind) = (operands.string()?, operands.choice(LinkageType::from_u32)?);
        Ok((!self.kernel_names.contains(&name)).then_some((name, kind)))
    }
}
