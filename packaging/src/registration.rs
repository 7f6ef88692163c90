//! The `.icd` file, through which OpenCL loaders find the driver.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::installation::Installation;

pub const SYSTEM_FOLDER: &str = "/etc/OpenCL/vendors";

#[derive(clap::Args)]
pub struct Vendors {
    /// The loader's folder. Programs use another one when OCL_ICD_VENDORS names it
    #[arg(default_value = SYSTEM_FOLDER, value_hint = clap::ValueHint::DirPath)]
    pub folder: PathBuf,
}

impl Vendors {
    /// Writes the file, in one step so that no loader sees half of it, and gives its path.
    pub fn add(&self, installation: &Installation) -> Result<PathBuf> {
        let line = [installation.driver()?.as_os_str().as_bytes(), b"\n"].concat();
        let write = || -> std::io::Result<()> {
            fs::create_dir_all(&self.folder)?;
            let mut draft = tempfile::NamedTempFile::new_in(&self.folder)?;
            draft.write_all(&line)?;
            draft.as_file().set_permissions(Permissions::from_mode(0o644))?;
            Ok(draft.persist(self.file()).map(drop)?)
        };
        write().with_context(|| self.refusal())?;
        Ok(self.file())
    }

    /// Returns whether there was a file to remove.
    pub fn remove(&self) -> Result<bool> {
        match fs::remove_file(self.file()) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            other => other.map(|()| true).with_context(|| self.refusal()),
        }
    }

    /// The driver that the file names.
    pub fn driver(&self) -> Option<PathBuf> {
        Some(OsStr::from_bytes(fs::read(self.file()).ok()?.trim_ascii_end()).into())
    }

    fn file(&self) -> PathBuf {
        self.folder.join("scoria.icd")
    }

    fn refusal(&self) -> String {
        format!("cannot change {} (use sudo, or name a folder of your own)", self.file().display())
    }
}
