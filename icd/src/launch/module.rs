//! An outlined executable on one device: its segments in memory, and its kernels, which get their code when wanted.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

use scoria_client::KernelSource;
use scoria_interface::{ArgumentKind, Bitcode, Code, Executable, Kernel, Options};
use scoria_locks::{Mutex, OnceCell, rank};
use scoria_vulkan::ZeroedPool;

use super::anticipation::Anticipation;
use super::compiled::Compiled;
use super::fusion::Recipes;
use super::habits::Habits;
use super::segment::Loaded;
use super::tuner::Tuner;
use crate::base::error::Result;
use crate::engine::Engine;
use crate::memory::context::Member;
use crate::shader::pipelines::Effort;
use crate::shader::private::{self, PrivateMemory};

/// More than the built-in library adds to a work-item's private memory.
const LIBRARY_PRIVATE_BYTES: u64 = 4 << 10;

pub struct Module {
    pub engine: &'static Engine,
    pub pool: ZeroedPool,
    pub executable: Arc<Executable>,
    pub source: KernelSource,
    pub options: Options,
    pub variables: Loaded,
    pub constants: Loaded,
    pub private: PrivateMemory,
    /// The executable's kernels, then its initialisers.
    pub functions: Vec<Function>,
    /// How many kernel objects have been made of those that no earlier process launched.
    pub(super) created_kernels: AtomicUsize,
    /// Why the last kernel that failed to compile did.
    late_log: Mutex<rank::LateLog, Option<String>>,
}

pub struct Function {
    /// Without its code.
    pub signature: Kernel,
    /// Where each argument's value lies among those of a launch.
    pub value_ranges: Vec<Range<usize>>,
    general: OnceCell<rank::KernelLoading, Compiled>,
    /// How often the general code could not be made.
    failures: AtomicU32,
    pub tuner: Tuner,
    pub(super) recipes: Recipes,
    pub(super) habits: Habits,
    pub(super) anticipation: Anticipation,
}

impl Function {
    fn new(signature: Kernel) -> Self {
        let (mut value_ranges, mut end) = (Vec::new(), 0);
        for argument in &signature.arguments {
            let start = end;
            end += if let ArgumentKind::Value { size, .. } = argument.kind { size as usize } else { 8 };
            value_ranges.push(start..end);
        }
        let (general, failures, tuner, recipes, habits, anticipation) = Default::default();
        Self { signature, value_ranges, general, failures, tuner, recipes, habits, anticipation }
    }

    pub fn value_bytes(&self) -> usize {
        self.value_ranges.last().map_or(0, |range| range.end)
    }

    pub fn has_local_arguments(&self) -> bool {
        self.signature.arguments.iter().any(|argument| matches!(argument.kind, ArgumentKind::Local { .. }))
    }

    /// Its general code, if it has that yet.
    pub fn loaded(&self) -> Option<&Compiled> {
        self.general.get()
    }

    pub fn failures(&self) -> u32 {
        self.failures.load(Ordering::Acquire)
    }
}

impl Module {
    /// Its initialisers have yet to run.
    pub fn load(
        member: &Member,
        executable: Arc<Executable>,
        bitcode: Arc<Bitcode>,
        options: Options,
    ) -> Result<Arc<Self>> {
        let (engine, pool) = (member.engine, member.pool.clone());
        let variables = Loaded::allocate(&pool, &executable.variables)?;
        let constants = Loaded::allocate(&pool, &executable.constants)?;
        for (loaded, segment) in [(&variables, &executable.variables), (&constants, &executable.constants)] {
            loaded.fill(engine, segment, &variables, &constants)?;
        }
        let functions = executable.kernels.iter().chain(&executable.initialisers).cloned().map(Function::new).collect();
        let source = KernelSource::new(bitcode, member.device.capabilities());
        let (private, created_kernels, late_log) = Default::default();
        Ok(Arc::new(Self {
            engine,
            pool,
            executable,
            source,
            options,
            variables,
            constants,
            private,
            functions,
            created_kernels,
            late_log,
        }))
    }

    pub fn kernels(&self) -> &[Function] {
        &self.functions[..self.executable.kernels.len()]
    }

    /// A kernel's general code, if it can be had with this effort.
    #[inline(always)]
    pub fn general(&self, index: usize, effort: Effort) -> Result<Option<&Compiled>> {
        match self.functions[index].loaded() {
            None => self.load_general(index, effort),
            loaded => Ok(loaded),
        }
    }

    #[cold]
    fn load_general(&self, index: usize, effort: Effort) -> Result<Option<&Compiled>> {
        let function = &self.functions[index];
        if effort == Effort::Recall {
            // The cell may be being filled by a run of the compiler, which only a hit shows to be over.
            let recalled = Compiled::obtain(self, index, None, effort)?;
            return Ok(recalled.map(|compiled| function.general.get_or_init(|| compiled)));
        }
        let failures = function.failures();
        let compile = || {
            // Those who waited for an attempt share its end.
            if function.failures() != failures {
                return Err(Compiled::FAILURE);
            }
            let compiled = Compiled::obtain(self, index, None, effort).and_then(|it| it.ok_or(Compiled::FAILURE));
            function.failures.fetch_add(compiled.is_err().into(), Ordering::AcqRel);
            compiled
        };
        function.general.get_or_try_init(compile).map(Some)
    }

    /// A kernel's general code, however long that takes.
    pub fn code(&self, index: usize) -> Result<&Code> {
        Ok(&self.general(index, Effort::Compile)?.ok_or(Compiled::FAILURE)?.shader.code)
    }

    /// `CL_KERNEL_WORK_GROUP_SIZE`. Few kernels need to be compiled for it.
    #[inline(always)]
    pub fn largest_group(&self, index: usize) -> Result<u32> {
        let function = &self.functions[index];
        if function.loaded().is_none()
            && let Some(foreseen) = self.foresee_largest_group(index)
        {
            return Ok(foreseen);
        }
        Ok(self.general(index, Effort::Compile)?.ok_or(Compiled::FAILURE)?.shader.largest_group())
    }

    fn foresee_largest_group(&self, index: usize) -> Option<u32> {
        let (device, demands) = (self.engine.device, self.functions[index].signature.demands);
        let private_bytes = demands.most_private_bytes.saturating_mul(2).saturating_add(LIBRARY_PRIVATE_BYTES);
        let least =
            device.largest_group_with(self.sub_group_size(index)).min(private::largest_group(device, private_bytes));
        (least == device.largest_group()).then_some(least)
    }

    pub fn sub_group_size(&self, index: usize) -> u32 {
        let required = self.functions[index].signature.code.required_sub_group_size;
        required.unwrap_or(self.engine.device.adapter.limits.subgroup_size)
    }

    pub fn late_log(&self) -> Option<String> {
        self.late_log.lock().clone()
    }

    pub(super) fn set_late_log(&self, log: String) {
        *self.late_log.lock() = Some(log);
    }
}
