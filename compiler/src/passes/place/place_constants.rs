//! Lays out the constants that are not the program's own, now that the library's tables are known and the unused ones
//! are gone. Makes each use of a constant or variable relative to its segment.
//!
//! Needs: no global within a constant expression that an instruction uses.
//! Leaves: no globals among the operands, but for arguments that are read in place.

use scoria_interface::SegmentId;

use crate::error::Result;
use crate::intrinsic::read_segment_address;
use crate::llvm::{Global, Module, Space, Value};
use crate::marks::OWN_CONSTANT;
use crate::program::Program;
use crate::rewrite::segments::{place, replace_globals};

pub fn run(program: &mut Program) -> Result<()> {
    let is_argument = |global: &Global| program.entries.iter().flat_map(|it| &it.in_place).any(|it| it.0 == *global);
    let is_used = |global: &Global| global.0.users().into_iter().any(Value::is_instruction);
    let mut constants = program.module.globals();
    constants.retain(|global| global.space() != Space::Local && is_used(global) && !is_argument(global));
    program
        .layout
        .extend(own_constants(program.module).map(|(global, offset)| (global, (SegmentId::Constants, offset))));
    program.output.tables = place(program, constants, SegmentId::Tables)?;
    for entry in &program.entries {
        replace_globals(entry.function.entry().start(), |build, global| {
            let &(segment, offset) = program.layout.get(&global)?;
            Some(build.offset(read_segment_address(build, segment, global.space()), Value::u64(offset)))
        });
    }
    Ok(())
}

fn own_constants(module: Module) -> impl Iterator<Item = (Global, u64)> {
    let with_offset = |global: Global| {
        let offset = global.0.name().strip_prefix(OWN_CONSTANT)?.split('.').next()?;
        Some((global, offset.parse().ok()?))
    };
    module.globals().into_iter().filter_map(with_offset)
}
