//! Kernels and their arguments.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};

use opencl_sys as cl;
use scoria_interface::ArgumentKind;
use scoria_locks::{Mutex, rank};

use super::Program;
use crate::base::error::{Error, OrFail, Result, ensure, fail};
use crate::base::handle::{Handle, Object, Shared};
use crate::launch::anticipation;
use crate::launch::arguments::{Arguments, lay_out_locals};
use crate::launch::module::{Function, Module};
use crate::memory::Memory;

pub struct Kernel {
    /// By slot: the module, where the program is built, and the function's index there.
    entries: Vec<Option<(Arc<Module>, usize)>>,
    settings: Mutex<rank::KernelSettings, Settings>,
    pub program: Shared<Program>,
}

#[derive(Clone)]
struct Settings {
    values: Vec<u8>,
    arguments: Vec<Setting>,
    /// From `clSetKernelExecInfo`.
    indirect: Vec<Weak<Handle<Memory>>>,
}

#[derive(Clone)]
enum Setting {
    Unset,
    Value,
    /// A kernel does not keep its arguments alive.
    Memory(Weak<Handle<Memory>>),
}

impl Object for Kernel {
    const INVALID: Error = Error::new(cl::CL_INVALID_KERNEL, "not a kernel");
}

impl Kernel {
    pub fn new(program: &Handle<Program>, name: &[u8]) -> Result<Shared<Self>> {
        program.module()?;
        let modules = program.modules();
        let find = |module: &Option<Arc<Module>>| {
            let module = module.clone()?;
            let index = module.kernels().iter().position(|function| function.signature.name.as_bytes() == name)?;
            Some((module, index))
        };
        let entries: Vec<_> = modules.iter().map(find).collect();
        let functions: Vec<_> = entries.iter().flatten().map(|(module, index)| &module.functions[*index]).collect();
        let first = functions.first().or_fail(cl::CL_INVALID_KERNEL_NAME, "the program has no kernel of this name")?;
        let kinds =
            |function: &Function| Vec::from_iter(function.signature.arguments.iter().map(|argument| argument.kind));
        let agree = functions.len() == modules.iter().flatten().count()
            && functions[1..].iter().all(|function| kinds(function) == kinds(first));
        ensure(agree, cl::CL_INVALID_KERNEL_DEFINITION, "the kernel differs between the program's devices")?;
        let arguments = vec![Setting::Unset; first.signature.arguments.len()];
        let settings = Settings { values: vec![0; first.value_bytes()], arguments, indirect: Vec::new() };
        for (module, index) in entries.iter().flatten() {
            anticipation::expect_launch(module, *index);
        }
        Ok(Self::attach(program, entries, settings))
    }

    pub fn duplicate(&self) -> Shared<Self> {
        Self::attach(&self.program, self.entries.clone(), self.settings.lock().clone())
    }

    fn attach(
        program: &Handle<Program>,
        entries: Vec<Option<(Arc<Module>, usize)>>,
        settings: Settings,
    ) -> Shared<Self> {
        program.kernels.fetch_add(1, Ordering::AcqRel);
        Handle::new(Self { entries, settings: Mutex::new(settings), program: program.share() })
    }

    pub fn entry(&self, slot: usize) -> Result<(&Arc<Module>, usize)> {
        let entry = self.entries[slot].as_ref().map(|(module, index)| (module, *index));
        entry.or_fail(cl::CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built for the device")
    }

    /// The function on any device, for what they all share.
    pub fn function(&self) -> &Function {
        let (module, index) = self.entries.iter().flatten().next().expect("a kernel is built for some device");
        &module.functions[*index]
    }

    pub fn argument_kind(&self, index: u32) -> Result<ArgumentKind> {
        let argument = self.function().signature.arguments.get(index as usize);
        argument.map(|argument| argument.kind).or_fail(cl::CL_INVALID_ARG_INDEX, "the kernel has fewer arguments")
    }

    /// The value has the size that [`Function::value_ranges`] gives it.
    pub fn set(&self, index: u32, value: &[u8], memory: Option<&Handle<Memory>>) {
        let mut settings = self.settings.lock();
        settings.values[self.function().value_ranges[index as usize].clone()].copy_from_slice(value);
        let setting = &mut settings.arguments[index as usize];
        match (&*setting, memory) {
            (Setting::Memory(known), Some(memory)) if std::ptr::eq(known.as_ptr(), memory) => {}
            (_, Some(memory)) => *setting = Setting::Memory(memory.downgrade()),
            (_, None) => *setting = Setting::Value,
        }
    }

    pub fn set_indirect(&self, memories: &[Shared<Memory>]) {
        self.settings.lock().indirect = memories.iter().map(Arc::downgrade).collect();
    }

    #[inline(always)]
    pub fn arguments(&self) -> Result<Arguments> {
        // Declared before the guard, so that a failure drops the memory objects after that.
        let mut arguments = Arguments::default();
        let settings = self.settings.lock();
        arguments.values.extend_from_slice(&settings.values);
        for setting in &settings.arguments {
            arguments.memories.push(match setting {
                Setting::Unset => return fail(cl::CL_INVALID_KERNEL_ARGS, "an argument has not been set"),
                Setting::Value => None,
                Setting::Memory(memory) => Some(
                    memory.upgrade().or_fail(cl::CL_INVALID_KERNEL_ARGS, "an argument's memory has been released")?,
                ),
            });
        }
        arguments.memories.extend(settings.indirect.iter().map(Weak::upgrade));
        Ok(arguments)
    }

    /// `CL_KERNEL_LOCAL_MEM_SIZE`, for a kernel whose own variables take so much, with the arguments set so far.
    pub fn local_bytes(&self, own_bytes: u64) -> u64 {
        lay_out_locals(self.function(), own_bytes, &mut self.settings.lock().values.clone())
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        self.program.kernels.fetch_sub(1, Ordering::AcqRel);
    }
}
