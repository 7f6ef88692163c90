//! Builds programs that use TTL, on any platform.

use include_dir::{Dir, include_dir};

use crate::cl::Program;
use crate::{Result, Session};

static HEADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../compiler/include");

/// Scoria has the headers built in. Other platforms get a copy of them.
pub fn build(s: &Session, source: &str, options: &str) -> Result<Program> {
    if s.is_scoria() {
        return s.context.build(source, options);
    }
    let folder = tempfile::tempdir()?;
    HEADERS.extract(&folder)?;
    s.context.build(source, &format!("{options} -I{0} -I{0}/TTL", folder.path().display()))
}
