//! Pipes. Their instructions have the operands of clang's built-ins, in the same order.

use spirv::{AccessQualifier, Op};

use super::groups::group_name;
use super::{Operation, Translated};
use crate::function::Function;
use crate::mangle::signed;
use crate::types::Type;

impl Function<'_, '_> {
    pub(super) fn pipe(&mut self, o: &mut Operation) -> Translated {
        use Op::*;
        let name = match o.op {
            ReadPipe => "read_pipe_2",
            WritePipe => "write_pipe_2",
            ReservedReadPipe => "read_pipe_4",
            ReservedWritePipe => "write_pipe_4",
            ReserveReadPipePackets | GroupReserveReadPipePackets => "reserve_read_pipe",
            ReserveWritePipePackets | GroupReserveWritePipePackets => "reserve_write_pipe",
            CommitReadPipe | GroupCommitReadPipe => "commit_read_pipe",
            CommitWritePipe | GroupCommitWritePipe => "commit_write_pipe",
            GetNumPipePackets => "get_pipe_num_packets",
            GetMaxPipePackets => "get_pipe_max_packets",
            IsValidReserveId => {
                let [id] = self.take(o)?;
                return self.call("is_valid_reserve_id", &o.ty, &[signed(&id)]).map(Some);
            }
            _ => return Ok(None),
        };
        let group = match o.op {
            GroupReserveReadPipePackets | GroupReserveWritePipePackets | GroupCommitReadPipe | GroupCommitWritePipe => {
                [group_name(&self.operand(&mut o.operands)?)?, "_"]
            }
            _ => ["", ""],
        }
        .concat();
        let arguments = self.rest(&mut o.operands)?;
        let end = match (o.op, arguments.first().map(|pipe| &pipe.ty)) {
            (GetNumPipePackets | GetMaxPipePackets, Some(Type::Pipe(AccessQualifier::WriteOnly))) => "_wo",
            (GetNumPipePackets | GetMaxPipePackets, _) => "_ro",
            _ => "",
        };
        self.call_symbol(&format!("__{group}{name}{end}"), &o.ty, &arguments).map(Some)
    }
}
