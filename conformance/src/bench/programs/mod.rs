//! The set `programs`: installed programs, each timed from cold, timed again with warm caches, and then left to run.
//! A row's name is `programs/PROGRAM/WORKLOAD`.

mod clblast;
mod hashcat;
mod job;
mod leela;
mod measure;
mod python;
mod watched;
mod x264;

pub use job::Settings;
pub use measure::measure;

use job::Program;
use python::Script;

use crate::filter::Filter;

const SET: &str = "programs";

macro_rules! script {
    ($name:literal, $module:literal) => {
        &Script { name: $name, module: $module, text: include_str!(concat!("../../../programs/", $name, ".py")) }
    };
}

const PROGRAMS: [(&str, &dyn Program, &[&str]); 10] = [
    ("openmm", script!("molecules", "openmm"), &["pme", "implicit-solvent", "water-box", "amoeba"]),
    ("tinygrad", script!("networks", "tinygrad"), &["matmul", "training"]),
    ("lightgbm", script!("trees", "lightgbm"), &["trees"]),
    ("pyclesperanto", script!("microscopy", "pyclesperanto"), &["spots"]),
    ("pyopencl", script!("prices", "pyopencl"), &["options"]),
    ("x264", &x264::X264, &["lookahead"]),
    ("leela-zero", &leela::LeelaZero, &["network"]),
    ("clblast", &clblast::ClBlast, &["gemm", "gemv"]),
    ("hashcat", &hashcat::Hashcat, &["md5", "sha512crypt"]),
    ("luxcore", script!("render", "pyluxcore"), &["room"]),
];

pub struct Workload {
    pub name: String,
    program: &'static dyn Program,
    case: &'static str,
}

/// The workloads take minutes, so only a filter that starts with the set's name picks them.
pub fn chosen(filter: &Filter) -> Vec<Workload> {
    let is_asked_for = |name: &str| filter.only.iter().any(|only| only.starts_with(SET) && name.starts_with(only));
    let mut workloads = Vec::new();
    for (name, program, cases) in PROGRAMS {
        workloads.extend(cases.iter().map(|case| Workload { name: format!("{SET}/{name}/{case}"), program, case }));
    }
    workloads.retain(|workload| is_asked_for(&workload.name) && filter.admits(&workload.name));
    workloads
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_filter_that_names_the_set_picks_programs() {
        let names = |only: &[&str], skip: &[&str]| {
            let [only, skip] = [only, skip].map(|words| words.iter().map(ToString::to_string).collect());
            chosen(&Filter { only, skip, list: false }).into_iter().map(|workload| workload.name).collect::<Vec<_>>()
        };
        assert!(names(&[], &[]).is_empty() && names(&["clblast/"], &[]).is_empty());
        assert_eq!(names(&["programs/clblast", "md5"], &["gemv"]), ["programs/clblast/gemm"]);
    }
}
