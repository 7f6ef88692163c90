//! What a work-group or sub-group does together: collectives, async copies and clocks.

use spirv::{GroupOperation, Op, Scope};

use super::atomics::scope;
use super::{Operation, Translated};
use crate::function::Function;
use crate::mangle::{Argument, signed, unsigned, with_sign};
use crate::types::{BOOL, INT, SIZE};
use crate::value::Value;
use crate::{Result, unsupported};

/// How the names of a scope's built-ins start.
pub fn group_name(group: &Value) -> Result<&'static str> {
    match scope(group) {
        Some(Scope::Workgroup) => Ok("work_group"),
        Some(Scope::Subgroup) => Ok("sub_group"),
        _ => Err(unsupported("a group that is neither a work-group nor a sub-group")),
    }
}

/// The operator of a reduction or scan.
fn operator(op: Op) -> Option<&'static str> {
    use Op::*;
    Some(match op {
        GroupIAdd | GroupFAdd | GroupNonUniformIAdd | GroupNonUniformFAdd => "add",
        GroupIMulKHR | GroupFMulKHR | GroupNonUniformIMul | GroupNonUniformFMul => "mul",
        GroupSMin | GroupUMin | GroupFMin | GroupNonUniformSMin | GroupNonUniformUMin | GroupNonUniformFMin => "min",
        GroupSMax | GroupUMax | GroupFMax | GroupNonUniformSMax | GroupNonUniformUMax | GroupNonUniformFMax => "max",
        GroupBitwiseAndKHR | GroupNonUniformBitwiseAnd => "and",
        GroupBitwiseOrKHR | GroupNonUniformBitwiseOr => "or",
        GroupBitwiseXorKHR | GroupNonUniformBitwiseXor => "xor",
        GroupLogicalAndKHR | GroupNonUniformLogicalAnd => "logical_and",
        GroupLogicalOrKHR | GroupNonUniformLogicalOr => "logical_or",
        GroupLogicalXorKHR | GroupNonUniformLogicalXor => "logical_xor",
        _ => return None,
    })
}

/// The built-ins that give a work-item another's value.
fn exchange(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::GroupBroadcast => "broadcast",
        Op::GroupNonUniformBroadcast => "non_uniform_broadcast",
        Op::GroupNonUniformBroadcastFirst => "broadcast_first",
        Op::GroupNonUniformShuffle => "shuffle",
        Op::GroupNonUniformShuffleXor => "shuffle_xor",
        Op::GroupNonUniformShuffleUp => "shuffle_up",
        Op::GroupNonUniformShuffleDown => "shuffle_down",
        Op::GroupNonUniformRotateKHR => "rotate",
        _ => return None,
    })
}

/// The votes, and the built-ins on ballots.
fn question(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::GroupAll => "all",
        Op::GroupAny => "any",
        Op::GroupNonUniformElect => "elect",
        Op::GroupNonUniformAll => "non_uniform_all",
        Op::GroupNonUniformAny => "non_uniform_any",
        Op::GroupNonUniformBallot => "ballot",
        Op::GroupNonUniformInverseBallot => "inverse_ballot",
        Op::GroupNonUniformBallotBitExtract => "ballot_bit_extract",
        Op::GroupNonUniformBallotBitCount => "ballot_bit_count",
        Op::GroupNonUniformBallotFindLSB => "ballot_find_lsb",
        Op::GroupNonUniformBallotFindMSB => "ballot_find_msb",
        _ => return None,
    })
}

impl Function<'_, '_> {
    pub(super) fn group(&mut self, o: &mut Operation) -> Translated {
        if let Some(operator) = operator(o.op) {
            return self.reduction(operator, o).map(Some);
        }
        if let Some(name) = exchange(o.op) {
            return self.exchange(name, o).map(Some);
        }
        if let Some(name) = question(o.op) {
            return self.question(name, o).map(Some);
        }
        match o.op {
            Op::GroupNonUniformAllEqual => {
                let [_, value] = self.take(o)?;
                self.lanes(&value)?.iter().try_fold(Value::number(BOOL, 1)?, |all, lane| {
                    let argument = signed(&self.boolean_as_int(lane)?);
                    let equal = self.call("sub_group_non_uniform_all_equal", &INT, &[argument])?;
                    let equal = self.is_nonzero(&equal)?;
                    self.binary("and", &all, &equal)
                })
            }
            Op::GroupAsyncCopy => {
                let [_, to, from, count, stride, event] = self.take(o)?;
                let mut arguments = vec![signed(&to), signed(&from).pointing_to_const()];
                arguments.push(unsigned(&self.resize(&count, &SIZE, false)?));
                let strided = stride.bits() != Ok(1);
                if strided {
                    arguments.push(unsigned(&self.resize(&stride, &SIZE, false)?));
                }
                arguments.push(signed(&event));
                self.call(&format!("async_work_group_{}copy", if strided { "strided_" } else { "" }), &o.ty, &arguments)
            }
            Op::ReadClockKHR => {
                let [clock] = self.take(o)?;
                let clock = if scope(&clock) == Some(Scope::Device) { "device" } else { group_name(&clock)? };
                self.call(&format!("clock_read_{}{clock}", if o.ty.lanes() == 2 { "hilo_" } else { "" }), &o.ty, &[])
            }
            Op::GroupWaitEvents => {
                let [_, count, events] = self.take(o)?;
                let events = self.generic(&events)?;
                self.call("wait_group_events", &o.ty, &[signed(&count), signed(&events)])
            }
            _ => return Ok(None),
        }
        .map(Some)
    }

    fn boolean_as_int(&mut self, value: &Value) -> Result<Value> {
        if value.ty == BOOL { self.resize(value, &INT, false) } else { Ok(value.clone()) }
    }

    /// Calls a built-in for each lane of `value`. OpenCL C has these for scalars only, and passes Booleans as `int`.
    fn for_each_lane(&mut self, name: &str, value: &Value, is_signed: bool, rest: &[Argument]) -> Result<Value> {
        let mut results = Vec::new();
        for lane in self.lanes(value)? {
            let argument = self.boolean_as_int(&lane)?;
            let result = self.call(name, &argument.ty, &[&[with_sign(&argument, is_signed)], rest].concat())?;
            results.push(if lane.ty == BOOL { self.is_nonzero(&result)? } else { result });
        }
        self.construct(&value.ty, &results)
    }

    fn reduction(&mut self, operator: &str, o: &mut Operation) -> Result<Value> {
        use Op::*;
        let ([group], kind) = (self.take(o)?, o.operands.choice(GroupOperation::from_u32)?);
        // A sub-group has its further operators only as non-uniform functions, which serve for all of it too.
        let is_uniform =
            (GroupIAdd as u32..=GroupSMax as u32).contains(&(o.op as u32)) || scope(&group) == Some(Scope::Workgroup);
        let prefix = if is_uniform { "" } else { "non_uniform_" };
        let form = match kind {
            GroupOperation::Reduce => format!("{prefix}reduce"),
            GroupOperation::InclusiveScan => format!("{prefix}scan_inclusive"),
            GroupOperation::ExclusiveScan => format!("{prefix}scan_exclusive"),
            GroupOperation::ClusteredReduce => "clustered_reduce".to_owned(),
            _ => return Err(unsupported(format!("the group operation {kind:?}"))),
        };
        let ([value], cluster) = (self.take(o)?, self.rest(&mut o.operands)?);
        let is_signed = !matches!(o.op, GroupUMin | GroupUMax | GroupNonUniformUMin | GroupNonUniformUMax);
        let name = format!("{}_{form}_{operator}", group_name(&group)?);
        self.for_each_lane(&name, &value, is_signed, &cluster.iter().map(unsigned).collect::<Vec<_>>())
    }

    fn exchange(&mut self, name: &str, o: &mut Operation) -> Result<Value> {
        let [group, value] = self.take(o)?;
        let index_type = if scope(&group) == Some(Scope::Workgroup) { SIZE } else { INT };
        let mut rest = Vec::new();
        for operand in self.rest(&mut o.operands)? {
            for index in self.lanes(&operand)? {
                // Of all these operands, only a rotation's distance is signed.
                let is_distance = name == "rotate" && rest.is_empty();
                rest.push(with_sign(&self.resize(&index, &index_type, false)?, is_distance));
            }
        }
        let clustered = if name == "rotate" && rest.len() > 1 { "clustered_" } else { "" };
        self.for_each_lane(&format!("{}_{clustered}{name}", group_name(&group)?), &value, true, &rest)
    }

    fn question(&mut self, mut name: &str, o: &mut Operation) -> Result<Value> {
        let [group] = self.take(o)?;
        if o.op == Op::GroupNonUniformBallotBitCount {
            name = match o.operands.choice(GroupOperation::from_u32)? {
                GroupOperation::InclusiveScan => "ballot_inclusive_scan",
                GroupOperation::ExclusiveScan => "ballot_exclusive_scan",
                _ => name,
            };
        }
        let mut arguments = Vec::new();
        for operand in self.rest(&mut o.operands)? {
            let words = self.resize(&operand, &operand.ty.with_scalar(INT), false)?;
            arguments.push(with_sign(&words, operand.ty == BOOL));
        }
        let answer = o.ty.with_scalar(INT);
        let answer = self.call(&format!("{}_{name}", group_name(&group)?), &answer, &arguments)?;
        if o.ty == BOOL { self.is_nonzero(&answer) } else { self.resize(&answer, &o.ty, false) }
    }
}
