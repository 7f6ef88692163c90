//! The Vulkan devices, and the choice between the machine's own and the lavapipe of a checkout.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use scoria_vulkan::Adapter;

use crate::installation::Installation;

/// Vulkan loaders before 1.3.207 know only the second.
const DRIVER_VARIABLES: [&str; 2] = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"];

/// What Vulkan offers. It is asked in another process, because the loader reads its environment once, and what it
/// loads should not reach the program that `scoria run` becomes.
pub struct Survey {
    pub usable: bool,
    /// A line for each device, or for the reason that there is none.
    pub text: String,
    /// The text of the machine's own survey, if this one is of the fallback.
    pub replaced: String,
    /// The Vulkan driver that replaces the machine's.
    fallback: Option<PathBuf>,
}

impl Survey {
    /// The machine's devices; or the checkout's lavapipe, if none is usable and the user has not chosen drivers.
    pub fn take(installation: &Installation) -> Result<Self> {
        let own = Self::with(installation, None)?;
        let chosen = DRIVER_VARIABLES.iter().any(|name| scoria_settings::variable(name).is_some());
        match installation.lavapipe() {
            Some(lavapipe) if !own.usable && !chosen => Self::with(installation, Some(lavapipe))
                .map(|other| if other.usable { Self { replaced: own.text, ..other } } else { own }),
            _ => Ok(own),
        }
    }

    fn with(installation: &Installation, fallback: Option<PathBuf>) -> Result<Self> {
        let mut survey = Self { usable: false, text: String::new(), replaced: String::new(), fallback };
        let output = survey.apply(&mut installation.scoria("survey")).output().context("cannot survey Vulkan")?;
        survey.usable = output.status.success();
        survey.text = match output.status.code() {
            Some(_) => String::from_utf8_lossy(&output.stdout).into(),
            None => format!("a Vulkan driver crashed ({})\n", output.status),
        };
        Ok(survey)
    }

    /// The lines of the usable devices, as `SCORIA_DEVICES` numbers them.
    pub fn devices(&self) -> impl Iterator<Item = &str> {
        self.text.lines().enumerate().map_while(|(index, line)| line.strip_prefix(&format!("{index}: ")))
    }

    pub fn is_fallback(&self) -> bool {
        self.fallback.is_some()
    }

    /// Gives a command the devices of this survey.
    pub fn apply<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.envs(self.fallback.iter().flat_map(|manifest| DRIVER_VARIABLES.map(|name| (name, manifest))))
    }
}

/// The `devices` command.
pub fn list(installation: &Installation) -> Result<bool> {
    let survey = Survey::take(installation)?;
    print!("{}{}", survey.replaced, survey.text);
    if survey.is_fallback() {
        println!("This is the checkout's own lavapipe, which `scoria run` uses because no other device is usable.");
    }
    Ok(survey.usable)
}

/// Returns whether any device is usable.
pub fn print_survey() -> bool {
    let adapters = match scoria_vulkan::adapters() {
        Ok(adapters) => adapters,
        Err(error) => {
            println!("{error}");
            return false;
        }
    };
    if adapters.is_empty() {
        println!("the Vulkan drivers found no device");
    }
    let mut usable: Vec<_> = adapters.iter().flatten().collect();
    usable.sort_by_key(|adapter| adapter.kind);
    for (index, adapter) in usable.iter().enumerate() {
        println!("{index}: {}", describe(adapter));
    }
    for rejected in adapters.iter().filter_map(|adapter| adapter.as_ref().err()) {
        println!("{} is left out because {}", rejected.name, rejected.reason);
    }
    !usable.is_empty()
}

fn describe(adapter: &Adapter) -> String {
    let gibibytes = adapter.limits.memory_bytes as f64 / f64::from(1 << 30);
    format!("{} ({:?}, {gibibytes:.1} GiB, {})", adapter.name, adapter.kind, adapter.driver_info)
}
