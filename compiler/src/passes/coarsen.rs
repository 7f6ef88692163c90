use crate::error::Result;
use crate::program::Program;
pub fn run(_program: &mut Program) -> Result<()> { Ok(()) }
