//! Manual pages and shell completions, from the definition that `--help` comes from.

use std::fs::{self, File};
use std::path::Path;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::roff::{Roff, bold, roman};

use crate::{Command, settings};

const COMPLETIONS: [(Shell, &str); 3] = [
    (Shell::Bash, "bash-completion/completions"),
    (Shell::Fish, "fish/vendor_completions.d"),
    (Shell::Zsh, "zsh/vendor-completions"),
];

pub fn write(share: &Path) -> Result<()> {
    let pages = share.join("man/man1");
    fs::create_dir_all(&pages)?;
    clap_mangen::generate_to(Command::command(), &pages)?;
    environment().to_writer(&mut File::options().append(true).open(pages.join("scoria.1"))?)?;
    for (shell, folder) in COMPLETIONS {
        fs::create_dir_all(share.join(folder))?;
        clap_complete::generate_to(shell, &mut Command::command(), "scoria", share.join(folder))?;
    }
    Ok(())
}

fn environment() -> Roff {
    let mut section = Roff::new();
    section.control("SH", ["ENVIRONMENT"]);
    for row in scoria_settings::DECLARATIONS {
        section.control("TP", []).text([bold(row.name)]).text([roman(settings::explain(row))]);
    }
    section
}
