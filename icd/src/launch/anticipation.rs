//! Compiling kernels before a launch needs them.
//!
//! Whoever needs some code compiles it, or waits for the thread that is doing so. What starts here only gets ahead of
//! that, so its failures can be ignored, and it is dropped with its program.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use scoria_locks::{OnceCell, rank};
use scoria_quirks::Quirks;

use super::compiled::Compiled;
use super::habits;
use super::module::Module;
use crate::base::error::Result;
use crate::base::process;
use crate::base::workers::{self, Workers};
use crate::shader::pipelines::Effort;

/// A program with more kernels than this for each thread is a library, of which few will be used.
const KERNELS_AT_BUILD: usize = 2;
const KERNELS_AT_CREATION: usize = 16;
/// An exit has to wait for a pipeline, so none is made on a guess from code larger than this.
const MOST_GUESSED_WORDS: usize = 50_000;
/// How many group sizes are made ready ahead of a program that tries one after another.
const SIZES_AHEAD: u32 = 3;

#[derive(Default)]
pub struct Anticipation {
    is_created: OnceCell<rank::Recalling, ()>,
    has_begun: AtomicBool,
    /// A digest of the sizes of the last launch that had to wait, or zero.
    pub last_wish: AtomicU64,
}

fn in_background(workers: &'static Workers, module: &Arc<Module>, job: impl FnOnce(&Module) + Send + 'static) {
    let module = Arc::downgrade(module);
    workers.spawn(move || {
        if let Some(module) = module.upgrade() {
            job(&module);
        }
    });
}

/// Ends a build: compiles the kernels that may have errors, and starts on the others if they are new and few.
pub fn begin(module: &Arc<Module>, is_new: bool) -> Result<()> {
    let kernels = 0..module.kernels().len();
    let may_be_refused = |&index: &usize| module.functions[index].signature.demands.may_be_refused;
    let doubtful: Vec<_> = kernels.clone().filter(may_be_refused).collect();
    for &index in doubtful.iter().skip(1) {
        in_background(&workers::PREPARATIONS, module, move |module| _ = module.code(index));
    }
    if is_new && kernels.len() <= KERNELS_AT_BUILD * workers::BUILDS.most {
        kernels.for_each(|index| compile_soon(module, index));
    }
    doubtful.into_iter().try_for_each(|index| module.code(index).map(drop))
}

/// The application has made a kernel object. What the caches have is loaded at once, since programs time first launches.
pub fn expect_launch(module: &Arc<Module>, index: usize) {
    // Libraries create a kernel for each call.
    module.functions[index].anticipation.is_created.get_or_init(|| {
        let is_few = || module.created_kernels.fetch_add(1, Relaxed) < KERNELS_AT_CREATION * workers::BUILDS.most;
        if !habits::recall(module, index) && is_few() {
            compile_soon(module, index);
        }
    });
}

fn compile_soon(module: &Arc<Module>, index: usize) {
    if !module.functions[index].anticipation.has_begun.swap(true, Relaxed) {
        in_background(&workers::BUILDS, module, move |module| _ = compile_with_pipeline(module, index));
    }
}

/// Makes the pipeline for the group size that the kernel requires, or else its stand-in.
fn compile_with_pipeline(module: &Module, index: usize) -> Result<()> {
    let (function, device) = (&module.functions[index], module.engine.device);
    let Some(general) = module.general(index, Effort::Compile)? else { return Ok(()) };
    let (shader, limits) = (&general.shader, &device.adapter.limits);
    let is_launched = shader.is_wanted() || function.anticipation.last_wish.load(Relaxed) != 0;
    if is_launched || shader.code.spirv.len() > MOST_GUESSED_WORDS || device.has(Quirks::COMPILES_AT_FIRST_RUN) {
        return Ok(());
    }
    let fits = |group: &[u32; 3]| {
        (0..3).all(|axis| group[axis] <= limits.group_size[axis])
            && group.iter().map(|&size| u64::from(size)).product::<u64>() <= shader.largest_group().into()
            && shader.code.local_bytes <= limits.shared_memory_bytes
            && !function.has_local_arguments()
    };
    let required = function.signature.required_group_size.filter(fits);
    let own = required.map(|group| shader.code.specialisation(group, shader.code.local_bytes));
    if let Some(constants) = own.or(shader.code.stand_in()) {
        process::unless_exiting(|| shader.obtain(constants, Effort::Compile))?;
    }
    Ok(())
}

/// Programs tune themselves by doubling the group size. If a launch needs a new pipeline for twice the size of another,
/// starts on the next few.
pub fn expect_sweep(module: &Arc<Module>, index: usize, general: &Compiled, group: [u32; 3], arena: u32) {
    let ([length, 1, 1], shader) = (group, &general.shader) else { return };
    let has = |length| shader.wants(shader.code.specialisation([length, 1, 1], arena));
    let needs_each = shader.code.stand_in().is_none() && !module.functions[index].has_local_arguments();
    if !needs_each || has(length) || !has(length / 2) {
        return;
    }
    let longest = shader.largest_group().min(module.engine.device.adapter.limits.group_size[0]);
    for length in (1..=SIZES_AHEAD).map(|doublings| length << doublings).filter(|&length| length <= longest) {
        make_pipeline(module, index, [length, 1, 1], arena);
    }
}

/// Starts on the pipeline for a group size.
pub fn make_pipeline(module: &Arc<Module>, index: usize, group: [u32; 3], arena: u32) {
    in_background(&workers::BUILDS, module, move |module| {
        if let Some(general) = module.functions[index].loaded()
            && process::unless_exiting(|| general.shader.pipeline(group, arena)).is_ok()
        {
            habits::remember(module, index);
        }
    });
}
