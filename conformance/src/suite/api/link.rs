//! Separate compilation and linking.

use super::expect_output;
use crate::cl::Program;
use crate::cl::sys::*;
use crate::suite::Suite;
use crate::{Result, Session, add_tests, ensure_eq, ensure_refused};

pub fn register(suite: &mut Suite) {
    add_tests!(suite, "api/link", [objects, libraries_through_binaries, embedded_headers, errors]);
}

const CALLER: &str = "int twice(int); extern constant int base; static int own(void) { return 1; }
    kernel void k(global int *out) { *out = twice(base) + own(); }";
const CALLEE: &str =
    "constant int base = 20; static int own(void) { return 2; } int twice(int x) { return x * own(); }";

fn object(s: &Session, source: &str) -> Result<Program> {
    let program = s.context.program(source)?;
    program.compile("", &[])?;
    Ok(program)
}

fn objects(s: &Session) -> Result {
    let (caller, callee) = (object(s, CALLER)?, object(s, CALLEE)?);
    ensure_eq!(caller.build_info::<u32>(CL_PROGRAM_BINARY_TYPE)?, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    expect_output(s, &s.context.link(&[&caller, &callee], "")?, &[41])
}

fn libraries_through_binaries(s: &Session) -> Result {
    let library = s.context.link(&[&object(s, CALLEE)?], "-create-library")?;
    let library = s.context.program_from_binary(&library.binary()?)?;
    ensure_eq!(library.build_info::<u32>(CL_PROGRAM_BINARY_TYPE)?, CL_PROGRAM_BINARY_TYPE_LIBRARY);
    let caller = s.context.program_from_binary(&object(s, CALLER)?.binary()?)?;
    expect_output(s, &s.context.link(&[&library, &caller], "")?, &[41])
}

/// Headers include one another and have folders in their names, and a changed header changes the result.
fn embedded_headers(s: &Session) -> Result {
    for value in [3, 4] {
        let program = s.context.program("#include \"outer.h\"\nkernel void k(global int *out) { *out = OUTER; }")?;
        let outer = s.context.program("#include <deep/inner.h>\n#define OUTER (INNER * 10)")?;
        let inner = s.context.program(format!("#define INNER {value}"))?;
        program.compile("", &[("outer.h", &outer), ("deep/inner.h", &inner)])?;
        expect_output(s, &s.context.link(&[&program], "")?, &[value * 10])?;
    }
    Ok(())
}

fn errors(s: &Session) -> Result {
    let (caller, callee) = (object(s, CALLER)?, object(s, CALLEE)?);
    ensure_refused!(object(s, "not C"), CL_COMPILE_PROGRAM_FAILURE);
    ensure_refused!(s.context.program(CALLEE)?.compile("-no-such-option", &[]), CL_INVALID_COMPILER_OPTIONS);
    ensure_refused!(caller.kernel("k"), CL_INVALID_PROGRAM_EXECUTABLE);
    ensure_refused!(s.context.link(&[], ""), CL_INVALID_VALUE);
    ensure_refused!(s.context.link(&[&caller], ""), CL_LINK_PROGRAM_FAILURE);
    ensure_refused!(s.context.link(&[&caller, &callee, &object(s, CALLEE)?], ""), CL_LINK_PROGRAM_FAILURE);
    ensure_refused!(s.context.link(&[&caller, &callee], "-no-such-option"), CL_INVALID_LINKER_OPTIONS);
    ensure_refused!(s.context.link(&[&s.context.program(CALLEE)?], ""), CL_INVALID_OPERATION);
    Ok(())
}
