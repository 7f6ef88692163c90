//! The order of the passes.

use scoria_interface::Executable;

use crate::error::{Error, Result};
use crate::llvm::{Module, timing};
use crate::passes::{link, lower, optimise, place, prepare};
use crate::program::Program;
use crate::validation::validate;

type Pass = fn(&mut Program) -> Result<()>;

/// A pass is named after its module, and starts at that module's `run`.
macro_rules! passes {
    ($($stage:ident::$name:ident,)*) => { &[$((stringify!($name), $stage::$name::run)),*] };
}

pub const PASSES: &[(&str, Pass)] = passes![
    // The program as it was written.
    link::wrap_kernels,
    link::place_variables,
    link::guard_division,
    link::lower_printf,
    link::lower_ptx,
    link::keep_exits,
    link::link_library,
    link::loop_tail_calls,
    link::hold_loads,
    link::share_calls,
    link::inline,
    link::fit_routines,
    link::copy_pointees,
    // One function for each kernel, and for each routine of a large one.
    prepare::finish_ptx,
    prepare::fold_denormal_tests,
    prepare::invert_divisors,
    prepare::pin_rounding,
    prepare::find_elements,
    prepare::fuse,
    // Only from here on may a variant's facts be used.
    prepare::assume_alignments,
    prepare::fold_arrivals,
    prepare::lower_synchronisation,
    prepare::check_bounds,
    prepare::lower_work_items,
    prepare::fold_divisors,
    prepare::fold_arguments,
    prepare::fold_formats,
    prepare::keep_multiply_adds,
    prepare::infer_spaces,
    prepare::release_loads,
    prepare::guard_broadcasts,
    prepare::widen_sub_groups,
    prepare::take_turns,
    prepare::join_sub_groups,
    prepare::keep_order,
    optimise::simplify,
    optimise::flatten_switches,
    optimise::fold_queries,
    optimise::mark_aliases,
    optimise::optimise,
    optimise::lower_copies,
    optimise::select_elements,
    optimise::separate_offsets,
    optimise::keep_own_slots,
    optimise::coarsen,
    optimise::merge_accesses,
    optimise::unroll_strides,
    // Down to what Vulkan has. Nothing from here on may bring back what was lowered.
    lower::find_dot_products,
    lower::restore_operations,
    lower::leave_divisions,
    lower::lower_maths,
    lower::hide_operands,
    lower::keep_roundings,
    lower::lower_conversions,
    lower::lower_division,
    lower::split_rotations,
    lower::lower_integers,
    lower::merge_routines,
    lower::dissolve_sub_groups,
    lower::lower_generic,
    lower::expand_atomics,
    place::find_effects,
    place::narrow_offsets,
    place::place_local,
    place::place_constants,
    place::place_parameters,
    place::find_grouping,
    place::add_stand_in,
    place::widen_accesses,
    place::structure,
    crate::emit,
];

/// Those that an outline needs: they place what all kernels share, and find the faults of the text.
pub const OUTLINE_PASSES: &[(&str, Pass)] =
    passes![link::wrap_kernels, link::place_variables, link::lower_printf, link::lower_ptx,];

/// Ways to watch the passes, for working on the compiler. They write to standard error.
#[derive(Default, clap::Args)]
pub struct Inspection {
    /// Print the IR after this pass
    #[arg(long, value_name = "PASS", value_parser = pass_names())]
    dump_after: Vec<String>,
    /// Check the IR after each pass, and the SPIR-V with spirv-val
    #[arg(long)]
    verify: bool,
    /// Print the processor time that each pass takes, and each of LLVM's within it
    #[arg(long)]
    time_passes: bool,
}

fn pass_names() -> Vec<&'static str> {
    std::iter::once("front_end").chain(PASSES.iter().map(|&(name, _)| name)).collect()
}

impl Inspection {
    pub fn after(&self, pass: &str, module: Module) -> Result<()> {
        if self.dump_after.iter().any(|name| name == pass) {
            eprintln!("; After {pass}\n{module}");
        }
        if self.verify {
            module.verify().map_err(|error| Error::internal(format!("after {pass}: {error}")))?;
        }
        Ok(())
    }

    fn check_shaders(&self, output: &Executable) -> Result<()> {
        if self.verify {
            for kernel in output.kernels.iter().chain(&output.initialisers) {
                validate(&kernel.code.spirv)?;
            }
        }
        Ok(())
    }
}

pub fn run(program: &mut Program, passes: &[(&str, Pass)], inspection: &Inspection) -> Result<()> {
    for (name, pass) in passes {
        if inspection.time_passes {
            timing::report(name, || pass(program))?;
        } else {
            pass(program)?;
        }
        inspection.after(name, program.module)?;
    }
    inspection.check_shaders(&program.output)
}
