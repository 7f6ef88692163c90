//! `scoria doctor`: each thing that an OpenCL program needs of the machine, in the order that it meets them.

use std::ffi::CStr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use scoria_client::{Compiler, DiskCache, compiler_near};
use scoria_interface::{Goal, Input, Request};
use scoria_settings::{DECLARATIONS, Settings};

use crate::devices::Survey;
use crate::installation::Installation;
use crate::registration::{SYSTEM_FOLDER, Vendors};
use crate::{cache, run};

/// The test of `scoria-conformance` that builds a kernel, runs it and checks its result.
const KERNEL_TEST: &str = "kernel/basic/add";
const LOADER: &CStr = c"libOpenCL.so.1";

enum Finding {
    Fine(String),
    /// Programs still run. The second text says what would be better.
    Note(String, &'static str),
    /// The second text says what to do.
    Fault(String, &'static str),
}

use Finding::{Fault, Fine, Note};

/// Returns whether there was no fault.
pub fn examine(installation: &Installation) -> Result<bool> {
    let driver = installation.driver()?;
    let survey = Survey::take(installation)?;
    let mut sound =
        report("loader", loader(installation)) & report("registration", registration(installation, &driver));
    for finding in settings() {
        report("settings", finding);
    }
    sound &= report("cache", cache())
        & report("compiler", compiler(scoria_settings::get().compiler.clone().unwrap_or(compiler_near(&driver))));
    let has_own_device = report("Vulkan", vulkan(&survey));
    if sound && survey.usable {
        const UPDATE: &str = "Update the device's Vulkan driver. SCORIA_LOG=1 gives more detail.";
        // The survey numbers every usable device, and the platform may offer fewer.
        for index in 0..survey.devices().count() {
            sound &= report(&format!("device {index}"), kernel(installation, &survey, &index.to_string(), UPDATE)?);
        }
        if sound && let Some(choice) = &scoria_settings::get().devices {
            let advice = "SCORIA_DEVICES names none of these devices. Change it, or leave it unset.";
            sound &= report("your choice", kernel(installation, &survey, choice, advice)?);
        }
    }
    Ok(sound && has_own_device)
}

fn report(subject: &str, finding: Finding) -> bool {
    let (mark, text) = match &finding {
        Fine(text) => ("ok", text.trim_end().into()),
        Note(text, advice) => ("note", format!("{}\n{advice}", text.trim_end())),
        Fault(text, advice) => ("FAULT", format!("{}\n{advice}", text.trim_end())),
    };
    println!("{mark:6}{subject:14}{}", text.replace('\n', &format!("\n{:20}", "")));
    !matches!(finding, Fault(..))
}

fn has_system_loader() -> bool {
    // SAFETY: the name is a C string, and the system's loader does nothing until it is called.
    !unsafe { libc::dlopen(LOADER.as_ptr(), libc::RTLD_LAZY) }.is_null()
}

fn loader(installation: &Installation) -> Finding {
    if has_system_loader() {
        Fine(LOADER.to_string_lossy().into())
    } else if installation.pyopencl_loader().is_some() {
        Note("PyOpenCL's own".into(), "Other programs need an OpenCL loader, such as Debian's ocl-icd-libopencl1.")
    } else {
        Fault(
            "libOpenCL.so.1 cannot be loaded".into(),
            "Install an OpenCL loader, such as Debian's ocl-icd-libopencl1.",
        )
    }
}

fn registration(installation: &Installation, driver: &std::path::Path) -> Finding {
    const ADVICE: &str =
        "Use `scoria run -- PROGRAM`, or give this Scoria to all programs with `sudo scoria register`.";
    let vendors =
        Vendors { folder: scoria_settings::variable("OCL_ICD_VENDORS").unwrap_or(SYSTEM_FOLDER.into()).into() };
    let folder = vendors.folder.display();
    match vendors.driver() {
        None if installation.pyopencl_loader().is_some() => {
            Fine("with the PyOpenCL that is installed beside it".into())
        }
        None => Note(format!("not registered in {folder}"), ADVICE),
        Some(named) if named.canonicalize().ok() == driver.canonicalize().ok() => Fine(folder.to_string()),
        Some(named) if named.exists() => Note(format!("{folder} names another Scoria, {}", named.display()), ADVICE),
        Some(named) => {
            Fault(format!("{folder} names {}, which is gone", named.display()), "Run `scoria register` again.")
        }
    }
}

/// No setting stops programs, but for a choice of devices, which is tried later.
fn settings() -> Vec<Finding> {
    const ADVICE: &str = "It is ignored. `scoria settings` lists the settings and their values.";
    let settings = scoria_settings::get();
    let invalid = settings.invalid.iter().map(|name| format!("the value of {name} is not understood"));
    let unknown = Settings::unknown_names().into_iter().map(|name| match nearest_setting(&name) {
        Some(meant) => format!("{name} is not a setting; did you mean {meant}?"),
        None => format!("{name} is not a setting"),
    });
    let mut findings = Vec::from_iter(invalid.chain(unknown).map(|text| Note(text, ADVICE)));
    if settings.devices.is_some() {
        findings.push(Note("SCORIA_DEVICES is set".into(), "Programs see only what it names."));
    }
    if findings.is_empty() { vec![Fine("all valid".into())] } else { findings }
}

fn nearest_setting(name: &str) -> Option<&'static str> {
    const MOST_SLIPS: usize = 3;
    let slips = |known: &&str| strsim::damerau_levenshtein(&name.to_uppercase(), known);
    DECLARATIONS.iter().map(|row| row.name).min_by_key(slips).filter(|known| slips(known) <= MOST_SLIPS)
}

fn cache() -> Finding {
    let Some(cache) = DiskCache::of_user() else { return Fine("off".into()) };
    match cache.prepare().and_then(tempfile::tempfile_in) {
        Ok(_) => Fine(cache::describe(cache)),
        Err(error) => Note(
            format!("{}: {error}", cache.folder().display()),
            "Every build will start afresh. Remove that folder, or name another in SCORIA_CACHE_DIR.",
        ),
    }
}

fn compiler(path: PathBuf) -> Finding {
    let text = b"kernel void k(global float *x) { *x = sin(*x); }".to_vec();
    let input = Input::Source { text, headers: Vec::new() };
    let request =
        Request { input, goal: Goal::Executable, options: Default::default(), capabilities: Default::default() };
    let response = Compiler::new(&path, None, Duration::from_secs(60)).compile(&request);
    match response.result {
        Ok(_) => Fine(path.display().to_string()),
        Err(_) => Fault(response.log, "Install Scoria again, and leave SCORIA_COMPILER unset."),
    }
}

fn vulkan(survey: &Survey) -> Finding {
    let text = survey.text.clone();
    if !survey.usable {
        let advice = "Install the Vulkan loader (libvulkan1) and a current Vulkan driver for the GPU. With no GPU, \
            install lavapipe from Mesa 25 or later (mesa-vulkan-drivers, in Debian 12's backports).";
        Fault(text, advice)
    } else if survey.is_fallback() {
        let advice = "Ordinary programs get no device: this is the checkout's lavapipe, which only `scoria run` uses.\n\
            Install a current Vulkan driver for the GPU. With no GPU, see docs/install.md.";
        Fault(format!("{}{text}", survey.replaced), advice)
    } else {
        Fine(text)
    }
}

/// Runs a kernel on the first device that `choice` names.
fn kernel(installation: &Installation, survey: &Survey, choice: &str, advice: &'static str) -> Result<Finding> {
    let mut test = run::command(installation, survey, installation.program("scoria-conformance").as_os_str())?;
    test.env("SCORIA_DEVICES", choice);
    let mut links = None;
    if let Some(loader) = installation.pyopencl_loader().filter(|_| !has_system_loader()) {
        let folder = links.insert(tempfile::tempdir()?).path();
        std::os::unix::fs::symlink(loader, folder.join(LOADER.to_str()?))?;
        let others = scoria_settings::variable("LD_LIBRARY_PATH");
        let folders = others.iter().flat_map(std::env::split_paths).chain([folder.into()]);
        test.env("LD_LIBRARY_PATH", std::env::join_paths(folders)?);
    }
    Ok(match test.args(["test", "--exact", KERNEL_TEST]).output() {
        Ok(output) if output.status.success() => Fine("ran a kernel, with the right result".into()),
        Ok(output) => Fault(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(), advice),
        Err(error) => Fault(format!("cannot run scoria-conformance: {error}"), "Install Scoria again."),
    })
}
