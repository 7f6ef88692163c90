//! Programs, and what each device has built of them.

pub mod kernel;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use opencl_sys as cl;
use scoria_client::{BinaryKind, Step};
use scoria_interface::{Bitcode, Executable, Failure, Goal, Header, Input, Options, Request, SpecConstant};
use scoria_locks::{MappedMutexGuard, Mutex, MutexGuard, rank};
use scoria_spirv_reader::Summary;

use crate::base::error::{Error, OrFail, Result, ensure, fail};
use crate::base::handle::{Handle, Object, Shared};
use crate::base::trace;
use crate::launch;
use crate::launch::anticipation;
use crate::launch::module::Module;
use crate::memory::context::Context;

pub enum Source {
    Text(Vec<u8>),
    Spirv {
        module: Vec<u8>,
        summary: Summary,
        constants: Mutex<rank::SpecConstants, Vec<SpecConstant>>,
    },
    /// The program was made from binaries, or by linking.
    None,
}

/// What a binary holds.
#[derive(Clone)]
pub struct Product {
    pub kind: BinaryKind,
    pub bitcode: Arc<Bitcode>,
    pub executable: Option<Arc<Executable>>,
}

/// A program's state on one device.
pub struct Build {
    pub status: cl::cl_build_status,
    pub options: Vec<u8>,
    pub log: String,
    pub product: Option<Product>,
    pub module: Option<Arc<Module>>,
}

pub struct Program {
    /// The program's devices.
    pub slots: Vec<usize>,
    pub source: Source,
    /// By slot.
    builds: Mutex<rank::ProgramBuilds, Vec<Build>>,
    /// How many kernels have been made of it and still live.
    pub kernels: AtomicUsize,
    pub context: Shared<Context>,
}

impl Object for Program {
    const INVALID: Error = Error::new(cl::CL_INVALID_PROGRAM, "not a program");
}

/// One call of `clBuildProgram`, `clCompileProgram` or `clLinkProgram`.
pub struct Job<'a> {
    pub step: Step,
    pub slots: &'a [usize],
    pub options: Vec<u8>,
    pub headers: Vec<Header>,
    /// For linking: the inputs for each of the slots.
    pub objects: Vec<Vec<Bitcode>>,
}

impl Program {
    pub fn new(context: &Handle<Context>, slots: Vec<usize>, source: Source) -> Shared<Self> {
        let unbuilt = |_| Build {
            status: cl::CL_BUILD_NONE,
            options: Vec::new(),
            log: String::new(),
            product: None,
            module: None,
        };
        let builds = Mutex::new(context.members.iter().map(unbuilt).collect());
        Handle::new(Self { slots, source, builds, kernels: AtomicUsize::new(0), context: context.share() })
    }

    pub fn build(&self, slot: usize) -> MappedMutexGuard<'_, Build> {
        MutexGuard::map(self.builds.lock(), |builds| &mut builds[slot])
    }

    /// The module of each slot, where there is one.
    pub fn modules(&self) -> Vec<Option<Arc<Module>>> {
        self.builds.lock().iter().map(|build| build.module.clone()).collect()
    }

    /// Any device's module.
    pub fn module(&self) -> Result<Arc<Module>> {
        let module = self.modules().into_iter().flatten().next();
        module.or_fail(cl::CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built")
    }

    pub fn load_binary(&self, slot: usize, bytes: &[u8]) -> Result<()> {
        let binary = scoria_client::read_binary(bytes, &self.context.members[slot].device.capabilities());
        let binary = binary.ok().or_fail(cl::CL_INVALID_BINARY, "the binary is not Scoria's, or is damaged")?;
        let executable = binary.executable.map(Arc::new);
        self.build(slot).product = Some(Product { kind: binary.kind, bitcode: Arc::new(binary.bitcode), executable });
        Ok(())
    }

    /// Empty where nothing has been built.
    pub fn binary(&self, slot: usize) -> Vec<u8> {
        let Some(Product { kind, bitcode, executable }) = self.build(slot).product.clone() else { return Vec::new() };
        let capabilities = self.context.members[slot].device.capabilities();
        scoria_client::write_binary(kind, &bitcode, executable.as_deref(), &capabilities)
    }

    /// Marks a job's devices as being built, if they can be.
    pub fn begin(&self, job: &Job) -> Result<()> {
        let mut builds = self.builds.lock();
        ensure(self.kernels.load(Ordering::Acquire) == 0, cl::CL_INVALID_OPERATION, "the program has kernels")?;
        let is_idle = job.slots.iter().all(|&slot| builds[slot].status != cl::CL_BUILD_IN_PROGRESS);
        ensure(is_idle, cl::CL_INVALID_OPERATION, "the program is being built")?;
        for &slot in job.slots {
            builds[slot].status = cl::CL_BUILD_IN_PROGRESS;
            builds[slot].options.clone_from(&job.options);
        }
        Ok(())
    }

    /// Does a job that has begun, for each of its devices.
    pub fn run(&self, job: &Job) -> Result<()> {
        let mut result = Ok(());
        for (index, &slot) in job.slots.iter().enumerate() {
            let mut log = String::new();
            let made = trace::span("build", || self.make(job, index, &mut log));
            let mut build = self.build(slot);
            build.log = log;
            (build.status, build.module) = (cl::CL_BUILD_ERROR, None);
            match made {
                Ok((product, module)) => {
                    (build.status, build.product, build.module) = (cl::CL_BUILD_SUCCESS, Some(product), module);
                }
                Err(error) => {
                    // A program that came as a binary has nothing else to be built from.
                    if !matches!(self.source, Source::None) {
                        build.product = None;
                    }
                    result = result.and(Err(error));
                }
            }
        }
        result
    }

    fn make(&self, job: &Job, index: usize, log: &mut String) -> Result<(Product, Option<Arc<Module>>)> {
        let slot = job.slots[index];
        let (bad_options, failure) = match job.step {
            Step::Build => (cl::CL_INVALID_BUILD_OPTIONS, cl::CL_BUILD_PROGRAM_FAILURE),
            Step::Compile => (cl::CL_INVALID_COMPILER_OPTIONS, cl::CL_COMPILE_PROGRAM_FAILURE),
            Step::Link => (cl::CL_INVALID_LINKER_OPTIONS, cl::CL_LINK_PROGRAM_FAILURE),
        };
        let options = scoria_client::parse_options(&job.options, job.step).map_err(|invalid| {
            *log = format!("{invalid}\n");
            Error::new(bad_options, "an option is not valid; the build log names it")
        })?;
        let kind = match job.step {
            Step::Compile => BinaryKind::Object,
            Step::Link if options.create_library => BinaryKind::Library,
            _ => BinaryKind::Executable,
        };
        let loaded = if matches!(self.source, Source::None) { self.build(slot).product.clone() } else { None };
        let (product, is_new) = match loaded {
            Some(product) if product.executable.is_some() => (product, false),
            loaded => {
                let input = self.input(job, index, loaded)?;
                self.compile(slot, input, kind, &options, log).map_err(|why| match why {
                    Failure::Malformed if job.step == Step::Build && matches!(self.source, Source::None) => {
                        Error::new(cl::CL_INVALID_BINARY, "the binary's bitcode is malformed")
                    }
                    _ => Error::new(failure, "see the build log"),
                })?
            }
        };
        let Some(executable) = product.executable.clone() else { return Ok((product, None)) };
        let not_loaded = |Error { reason, .. }| format!("error: the program could not be loaded: {reason}\n");
        let loaded = Module::load(&self.context.members[slot], executable, product.bitcode.clone(), options);
        let started = loaded.map_err(not_loaded).and_then(|module| {
            let started = anticipation::begin(&module, is_new);
            match started.and_then(|()| launch::run_initialisers(&self.context, slot, &module)) {
                Ok(()) => Ok(module),
                Err(error) => Err(module.late_log().unwrap_or_else(|| not_loaded(error))),
            }
        });
        let module = started.map_err(|why| {
            log.push_str(&why);
            Error::new(failure, "see the build log")
        })?;
        Ok((product, Some(module)))
    }

    fn input(&self, job: &Job, index: usize, loaded: Option<Product>) -> Result<Input> {
        Ok(match (&self.source, loaded) {
            (Source::Text(text), _) => Input::Source { text: text.clone(), headers: job.headers.clone() },
            (Source::Spirv { module, constants, .. }, _) => {
                Input::Spirv { module: module.clone(), constants: constants.lock().clone() }
            }
            (Source::None, _) if job.step == Step::Link => Input::Bitcode(job.objects[index].clone()),
            (Source::None, Some(product)) => Input::Bitcode(vec![Bitcode::clone(&product.bitcode)]),
            (Source::None, None) => return fail(cl::CL_INVALID_BINARY, "the program has no binary for a device"),
        })
    }

    /// Gives the product, and whether no cache had it.
    fn compile(
        &self,
        slot: usize,
        input: Input,
        kind: BinaryKind,
        options: &Options,
        log: &mut String,
    ) -> Result<(Product, bool), Failure> {
        let goal = if kind == BinaryKind::Executable { Goal::Outline } else { Goal::Object };
        let capabilities = self.context.members[slot].device.capabilities();
        let response = scoria_client::compile(&Request { input, goal, options: options.clone(), capabilities });
        *log = response.log;
        let output = response.result?;
        let product = Product { kind, bitcode: Arc::new(output.bitcode), executable: output.executable.map(Arc::new) };
        Ok((product, !response.is_recalled))
    }
}
