//! The module as a whole: its types, constants and variables, and the order in which the rest is written.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap, HashSet};

use scoria_interface::SpecConstant;
use spirv::{BuiltIn, Decoration, LinkageType, Op, SamplerAddressingMode, SamplerFilterMode};

use crate::annotations::Annotations;
use crate::binary::{Id, Instruction, Operands};
use crate::function::{self, Signature};
use crate::types::{Space, Type};
use crate::value::{Value, quoted};
use crate::{Result, malformed, unsupported};

const PROLOGUE: &str = r#"target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64"
attributes #0 = { convergent nounwind "uniform-work-group-size"="false" }
!opencl.ocl.version = !{!0}
!0 = !{i32 3, i32 0}
"#;

/// Constants can nest so that a small module describes a vast one. This bounds the text that is made on the way.
const MOST_TEXT_BYTES: usize = 512 << 20;

/// What an id outside functions stands for.
pub enum Global {
    Value(Value),
    /// The next two need instructions, which each function that uses them gets at its start.
    BuiltIn(BuiltIn, Type),
    /// The `CLK_*` bits of OpenCL C.
    Sampler(u32),
}

pub struct Module<'a> {
    pub annotations: Annotations<'a>,
    pub specialised: HashMap<u32, u64>,
    /// Each with its depth of nesting.
    pub types: HashMap<Id, (Type, usize)>,
    pub globals: HashMap<Id, Global>,
    pub functions: HashMap<Id, Signature>,
    /// The text of each function or constant that the translation brings in, by its symbol.
    pub helpers: BTreeMap<String, String>,
    text: String,
    spent: Cell<usize>,
}

pub fn translate(instructions: &[Instruction], constants: &[SpecConstant]) -> Result<String> {
    let mut module = Module {
        annotations: Annotations::gather(instructions)?,
        specialised: constants.iter().map(|constant| (constant.id, constant.bits)).collect(),
        types: HashMap::new(),
        globals: HashMap::new(),
        functions: HashMap::new(),
        helpers: BTreeMap::new(),
        text: PROLOGUE.to_owned(),
        spent: Cell::new(0),
    };
    let mut parts = instructions.chunk_by(|_, next| next.op != Op::Function);
    for instruction in parts.next().unwrap_or_default() {
        instruction.read(|op, operands| module.define(op, operands))?;
    }
    // A function may call one that comes later.
    let ids: Vec<Id> = parts.clone().map(|function| module.declare_function(function)).collect::<Result<_>>()?;
    for (id, instructions) in ids.into_iter().zip(parts) {
        let text = function::translate(&mut module, id, instructions)?;
        module.write(text)?;
    }
    if let Some(constructors) = module.constructors() {
        module.write(constructors)?;
    }
    for (id, name) in std::mem::take(&mut module.annotations.entry_points) {
        module.define_kernel(id, &name)?;
    }
    let own: HashSet<_> = module.functions.values().map(|function| &function.symbol).collect();
    let helpers = module.helpers.iter().filter(|(symbol, _)| !own.contains(symbol));
    module.text.extend(helpers.flat_map(|(_, text)| [text, "\n"]));
    Ok(module.text)
}

impl Module<'_> {
    /// Accounts for text that is about to be copied.
    pub fn spend(&self, text: &str) -> Result {
        self.spent.set(self.spent.get() + text.len());
        if self.spent.get() > MOST_TEXT_BYTES {
            return Err(unsupported(format!("the module expands to more than {} MiB", MOST_TEXT_BYTES >> 20)));
        }
        Ok(())
    }

    pub fn write(&mut self, line: String) -> Result {
        self.spend(&line)?;
        self.text.extend([&line, "\n"]);
        Ok(())
    }

    pub fn ty(&self, id: Id) -> Result<Type> {
        self.types.get(&id).map(|(ty, _)| ty.clone()).ok_or_else(|| malformed(format!("%{id} is not a type")))
    }

    /// A constant, or the address of a variable.
    pub fn value(&self, id: Id) -> Result<Value> {
        let Some(Global::Value(value)) = self.globals.get(&id) else {
            return Err(malformed(format!("%{id} is not a value here")));
        };
        self.spend(&value.text)?;
        Ok(value.clone())
    }

    pub fn constant(&self, id: Id) -> Result<u64> {
        self.value(id)?.bits()
    }

    /// The symbol of a function or variable, and the linkage that it has if this module defines it.
    pub fn symbol(&self, id: Id) -> Result<(String, &'static str)> {
        Ok(match self.annotations.linkage(id)? {
            Some((name, LinkageType::LinkOnceODR)) => (format!("@{}", quoted(&name)), "weak_odr"),
            Some((name, _)) => (format!("@{}", quoted(&name)), "dso_local"),
            None => (format!("@spirv.{id}"), "internal"),
        })
    }

    /// What ends the definition of a variable that asks for an alignment.
    pub fn alignment(&self, id: Id) -> String {
        self.annotations.literal(id, Decoration::Alignment).map(|bytes| format!(", align {bytes}")).unwrap_or_default()
    }

    fn define(&mut self, op: Op, operands: &mut Operands) -> Result {
        if is_annotation(op) || self.is_without_meaning(op, *operands) || self.define_type(op, *operands)? {
            return Ok(());
        }
        let (ty, id) = (operands.word()?, operands.word()?);
        let global = match op {
            Op::Variable => self.variable(id, self.ty(ty)?, operands)?,
            Op::ConstantSampler => Global::Sampler(sampler_bits(operands)?),
            _ => Global::Value(self.define_constant(op, id, self.ty(ty)?, operands)?),
        };
        self.globals.insert(id, global);
        Ok(())
    }

    /// Whether an instruction is debug information or a hint, which may stand almost anywhere.
    pub fn is_without_meaning(&self, op: Op, mut operands: Operands) -> bool {
        match op {
            Op::Nop | Op::Line | Op::NoLine => true,
            Op::LoopMerge | Op::SelectionMerge | Op::LifetimeStart | Op::LifetimeStop | Op::AssumeTrueKHR => true,
            Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL => true,
            Op::LoopControlINTEL | Op::SubgroupBlockPrefetchINTEL => true,
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
                let set = operands.nth(2).and_then(|set| self.annotations.instruction_sets.get(&set));
                set.is_some_and(|set| set.starts_with("NonSemantic.") || set.to_lowercase().contains("debug"))
            }
            _ => false,
        }
    }

    fn variable(&mut self, id: Id, pointer: Type, operands: &mut Operands) -> Result<Global> {
        let (space, ty) = pointer.pointer_parts()?;
        if let Some(number) = self.annotations.literal(id, Decoration::BuiltIn) {
            let built_in = BuiltIn::from_u32(number).ok_or_else(|| malformed(format!("{number} is not a built-in")))?;
            return Ok(Global::BuiltIn(built_in, ty.clone()));
        }
        let imported = matches!(self.annotations.linkage(id)?, Some((_, LinkageType::Import)));
        let (symbol, linkage) = self.symbol(id)?;
        let (linkage, contents) = match operands.nth(1) {
            _ if imported => ("external", ty.to_string()),
            _ if space == Space::Local => (linkage, Value::undefined(ty.clone()).to_string()),
            Some(initialiser) => (linkage, self.value(initialiser)?.to_string()),
            None => (linkage, Value::zero(ty.clone()).to_string()),
        };
        let is_constant = space == Space::Constant || self.annotations.has(id, Decoration::Constant);
        let (kind, space) = (if is_constant { "constant" } else { "global" }, space as u32);
        self.write(format!("{symbol} = {linkage} addrspace({space}) {kind} {contents}{}", self.alignment(id)))?;
        Ok(Global::Value(Value::new(pointer, symbol)))
    }
}

/// Whether an instruction belongs to the sections before the types. [`Annotations`] has what matters of them.
fn is_annotation(op: Op) -> bool {
    use Op::*;
    let header = [Capability, Extension, ExtInstImport, MemoryModel, EntryPoint, ExecutionMode, ExecutionModeId];
    let debug = [String, Source, SourceContinued, SourceExtension, Name, MemberName, ModuleProcessed];
    let decorations = [Decorate, DecorateId, DecorateString, MemberDecorate, MemberDecorateString];
    let groups = [DecorationGroup, GroupDecorate, GroupMemberDecorate];
    [&header[..], &debug, &decorations, &groups].iter().any(|section| section.contains(&op))
}

fn sampler_bits(operands: &mut Operands) -> Result<u32> {
    // SPIR-V and OpenCL C list the addressing modes, and the filters, in the same order.
    let addressing = operands.choice(SamplerAddressingMode::from_u32)? as u32;
    let normalised = u32::from(operands.word()? != 0);
    Ok(normalised | addressing << 1 | 0x10 << operands.choice(SamplerFilterMode::from_u32)? as u32)
}
