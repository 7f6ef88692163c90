//! Choosing tests and benchmark rows by name.

use std::fmt::Display;
use std::io::{Write, stdout};

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Filter {
    /// Take only names that contain one of these
    #[arg(value_name = "FILTER")]
    pub only: Vec<String>,
    /// Leave out names that contain this
    #[arg(long, value_name = "FILTER")]
    pub skip: Vec<String>,
    /// Print the names and run nothing
    #[arg(long)]
    pub list: bool,
}

impl Filter {
    /// Prints the names for `--list`. A reader that has seen enough may close the pipe.
    pub fn print(names: impl IntoIterator<Item = impl Display>) {
        let _ = names.into_iter().try_for_each(|name| writeln!(stdout(), "{name}"));
    }

    pub fn admits(&self, name: &str) -> bool {
        let matches = |patterns: &[String]| patterns.iter().any(|pattern| name.contains(pattern));
        (self.only.is_empty() || matches(&self.only)) && !matches(&self.skip)
    }
}
