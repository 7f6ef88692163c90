//! The files that were installed with this command.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

pub struct Installation {
    /// This executable.
    command: PathBuf,
}

impl Installation {
    pub fn find() -> Result<Self> {
        Ok(Self { command: std::env::current_exe().context("cannot find this executable")? })
    }

    pub fn program(&self, name: &str) -> PathBuf {
        self.command.with_file_name(name)
    }

    /// This command again, in a new process.
    pub fn scoria(&self, subcommand: &str) -> std::process::Command {
        let mut command = std::process::Command::new(&self.command);
        command.arg(subcommand);
        command
    }

    pub fn driver(&self) -> Result<PathBuf> {
        let beside = self.program("libscoria.so");
        let driver = if beside.exists() { beside } else { self.library_folder().join("libscoria.so") };
        ensure!(driver.is_file(), "the driver is not at {}; install Scoria again", driver.display());
        Ok(driver)
    }

    /// The Vulkan manifest of the lavapipe that `make dist` adds. Packages have none.
    pub fn lavapipe(&self) -> Option<PathBuf> {
        Some(self.library_folder().join("lavapipe/lavapipe.json")).filter(|manifest| manifest.exists())
    }

    /// The OpenCL loader of PyOpenCL's wheel, if this is Scoria's wheel and they are installed side by side.
    pub fn pyopencl_loader(&self) -> Option<PathBuf> {
        let folder = self.command.ancestors().nth(3)?.join("pyopencl/.libs");
        let mut files = folder.join("scoria.icd").exists().then(|| folder.read_dir().ok())??.flatten();
        Some(files.find(|file| file.file_name().as_encoded_bytes().starts_with(b"libOpenCL"))?.path())
    }

    fn library_folder(&self) -> PathBuf {
        self.command.parent().unwrap_or(&self.command).with_file_name("lib")
    }
}
