//! `scoria doctor`: each thing that an OpenCL program needs of the machine, in the order that it meets them.

use std::ffi::CStr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use scoria_client::{Compiler, DiskCache, compiler_near};
use scoria_interface::{Goal, Input, Request};

use crate::devices::Survey;
use crate::installation::Installation;
use crate::registration::{SYSTEM_FOLDER, Vendors};
use crate::{cache, run};

/// The test of `scoria-conformance` that builds a kernel, runs it and checks its result.
const KERNEL_TEST: &str = "kernel/basic/add";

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
    let mut sound = report("loader", loader())
        & report("registration", registration(&driver))
        & report("settings", settings())
        & report("cache", cache())
        & report("compiler", compiler(scoria_settings::get().compiler.clone().unwrap_or(compiler_near(&driver))))
        & report("Vulkan", vulkan(&survey));
    if sound {
        for index in 0..survey.devices().count() {
            sound &= report(&format!("device {index}"), kernel(installation, &survey, index)?);
        }
    }
    Ok(sound)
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

fn loader() -> Finding {
    const LOADER: &CStr = c"libOpenCL.so.1";
    // SAFETY: the name is a C string, and the system's loader does nothing until it is called.
    if unsafe { libc::dlopen(LOADER.as_ptr(), libc::RTLD_LAZY) }.is_null() {
        Fault(
            "libOpenCL.so.1 cannot be loaded".into(),
            "Install an OpenCL loader, such as Debian's ocl-icd-libopencl1.",
        )
    } else {
        Fine(LOADER.to_string_lossy().into())
    }
}

fn registration(driver: &std::path::Path) -> Finding {
    const ADVICE: &str =
        "Use `scoria run -- PROGRAM`, or give this Scoria to all programs with `sudo scoria register`.";
    let vendors =
        Vendors { folder: scoria_settings::variable("OCL_ICD_VENDORS").unwrap_or(SYSTEM_FOLDER.into()).into() };
    let folder = vendors.folder.display();
    match vendors.driver() {
        None => Note(format!("not registered in {folder}"), ADVICE),
        Some(named) if named.canonicalize().ok() == driver.canonicalize().ok() => Fine(folder.to_string()),
        Some(named) if named.exists() => Note(format!("{folder} names another Scoria, {}", named.display()), ADVICE),
        Some(named) => {
            Fault(format!("{folder} names {}, which is gone", named.display()), "Run `scoria register` again.")
        }
    }
}

fn settings() -> Finding {
    let settings = scoria_settings::get();
    match settings.invalid.as_slice() {
        [] if settings.devices.is_some() => Note("SCORIA_DEVICES is set".into(), "Programs see only what it names."),
        [] => Fine("all valid".into()),
        names => Note(format!("not understood: {}", names.join(", ")), "`scoria settings` lists the valid values."),
    }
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
        Note(text, "This is the checkout's lavapipe, which only `scoria run` uses. Install a Vulkan driver for a GPU.")
    } else {
        Fine(text)
    }
}

fn kernel(installation: &Installation, survey: &Survey, device: usize) -> Result<Finding> {
    let mut test = run::command(installation, survey, installation.program("scoria-conformance").as_os_str())?;
    // The survey numbers every usable device, and the platform may offer fewer.
    test.env("SCORIA_DEVICES", device.to_string());
    Ok(match test.args(["test", "--exact", KERNEL_TEST]).output() {
        Ok(output) if output.status.success() => Fine("ran a kernel, with the right result".into()),
        Ok(output) => Fault(
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(),
            "Update the device's Vulkan driver. SCORIA_LOG=1 gives more detail.",
        ),
        Err(error) => Fault(format!("cannot run scoria-conformance: {error}"), "Install Scoria again."),
    })
}
