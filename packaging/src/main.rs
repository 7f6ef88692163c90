//! The `scoria` command.

mod cache;
mod devices;
mod doctor;
mod installation;
mod manual;
mod profile;
mod registration;
mod report;
mod run;
mod settings;
mod supervision;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use installation::Installation;
use registration::Vendors;

/// Runs OpenCL programs on Vulkan GPUs
#[derive(Parser)]
#[command(name = "scoria", version, disable_help_subcommand = true)]
enum Command {
    /// Run a program with Scoria as its only OpenCL platform
    Run {
        /// End with a table of where the time went: kernels, transfers, builds and waits
        #[arg(long)]
        profile: bool,
        /// The program and its arguments
        #[arg(required = true, trailing_var_arg = true, value_hint = clap::ValueHint::CommandWithArguments)]
        command: Vec<OsString>,
    },
    /// List the Vulkan devices, and why any is left out
    Devices,
    /// Check everything from the loader to a real kernel, and say what to do about each fault
    Doctor,
    /// Run the tests and a short benchmark, and write a file to attach to a report
    Report(report::Options),
    /// Make Scoria a platform for every OpenCL program
    Register(Vendors),
    /// Undo `register`
    Unregister(Vendors),
    /// Show or clear the cache of compiled programs
    Cache {
        #[arg(value_enum, default_value = "show")]
        action: cache::Action,
    },
    /// List the environment variables that Scoria reads
    Settings {
        /// Print the table of the documentation
        #[arg(long)]
        markdown: bool,
    },
    /// Print what the Vulkan loader offers as things stand, and succeed if a device is usable
    #[command(hide = true)]
    Survey,
    /// Write the manual pages and shell completions into a `share` folder
    #[command(hide = true)]
    WriteManual { share: PathBuf },
}

/// Returns whether all is well.
fn execute(command: Command) -> Result<bool> {
    // SAFETY: no other thread exists yet. Children cannot be waited for while this signal is ignored.
    let inherited = unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
    match command {
        Command::Run { command, profile } => {
            return Err(run::run(&Installation::find()?, &command, profile, inherited));
        }
        Command::Devices => return devices::list(&Installation::find()?),
        Command::Survey => return Ok(devices::print_survey()),
        Command::Doctor => return doctor::examine(&Installation::find()?),
        Command::Report(options) => return report::write(&Installation::find()?, &options),
        Command::Register(vendors) => {
            // SAFETY: this takes no pointer. It lets every user's loader read the folders that are made.
            unsafe { libc::umask(0o022) };
            println!("registered as {}", vendors.add(&Installation::find()?)?.display());
        }
        Command::Unregister(vendors) => {
            println!("{}", if vendors.remove()? { "unregistered" } else { "not registered" })
        }
        Command::Cache { action } => cache::run(action)?,
        Command::Settings { markdown } => print!("{}", if markdown { settings::markdown() } else { settings::text() }),
        Command::WriteManual { share } => manual::write(&share)?,
    }
    Ok(true)
}

fn main() -> ExitCode {
    // SAFETY: no other thread exists yet. A reader that goes away, such as `head`, then ends us quietly.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    match execute(Command::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("scoria: {error:#}");
            error.downcast_ref::<run::NotStarted>().map_or(ExitCode::FAILURE, run::NotStarted::exit_code)
        }
    }
}
