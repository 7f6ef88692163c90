//! Finds the compiler, and tells one build of Scoria from another.

use std::ffi::{CStr, OsStr};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use scoria_interface::encode;

use crate::Key;

/// The library or executable that holds this code.
static OWN_FILE: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut info = MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: `dladdr` only compares the address and fills `info`, for which zeros are valid too.
    let name = unsafe {
        libc::dladdr(compiler_path as *const _, info.as_mut_ptr());
        info.assume_init().dli_fname
    };
    // SAFETY: a name that is not null belongs to the dynamic linker, and lasts while this code is loaded.
    let name = (!name.is_null()).then(|| OsStr::from_bytes(unsafe { CStr::from_ptr(name) }.to_bytes()));
    name.and_then(|name| Path::new(name).canonicalize().ok()).unwrap_or_else(|| "/proc/self/exe".into())
});

/// The `scoria-cc` that the driver runs.
pub fn compiler_path() -> &'static Path {
    static PATH: LazyLock<PathBuf> =
        LazyLock::new(|| scoria_settings::get().compiler.clone().unwrap_or_else(|| compiler_near(&OWN_FILE)));
    &PATH
}

/// The `scoria-cc` that belongs with a driver: beside it in a build folder, else in the `bin` beside its `lib`.
pub fn compiler_near(driver: &Path) -> PathBuf {
    let beside = driver.with_file_name("scoria-cc");
    if beside.exists() { beside } else { driver.ancestors().nth(2).unwrap_or(Path::new("/")).join("bin/scoria-cc") }
}

/// Names this build of the driver and its compiler.
pub(crate) fn this_build() -> Key {
    static BUILD: LazyLock<Key> = LazyLock::new(|| build_with(compiler_path()));
    *BUILD
}

/// Names this build of the driver, together with the file that is at `compiler` now.
pub(crate) fn build_with(compiler: &Path) -> Key {
    static DRIVER: LazyLock<Vec<u8>> = LazyLock::new(|| stamp(&OWN_FILE));
    Key::new(&[env!("CARGO_PKG_VERSION").as_bytes(), &DRIVER, &stamp(compiler)])
}

/// Changes when the file is replaced. Hashing the compiler's contents would take longer than a build.
fn stamp(path: &Path) -> Vec<u8> {
    let version = path.metadata().ok().map(|file| (file.len(), file.mtime(), file.mtime_nsec()));
    encode(&(path.as_os_str().as_bytes(), version))
}
