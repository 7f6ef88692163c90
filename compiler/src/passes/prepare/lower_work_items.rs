//! Computes ids and sizes from the dispatch's builtins and parameters, or from what a variant knows.
//!
//! Needs: everything inlined.
//! Leaves: no `__scoria_item` or `__scoria_image_property`.

use scoria_interface::{Facts, ImageProperty, Parameter};
use scoria_library::contract::{ImageQuery, ItemQuery};

use crate::error::Result;
use crate::intrinsic::{Builtin, Intrinsic, constant_operand, image_argument, named_operand, read_parameter};
use crate::llvm::{Builder, Opcode, Type, Value};
use crate::program::Program;

/// A dispatch spans fewer work-items on each axis, and so does the whole launch of a variant.
const SPAN: u64 = 1 << 31;

pub fn run(program: &mut Program) -> Result<()> {
    for entry in &program.entries {
        let facts = program.facts();
        let enqueued_size = facts.map(|facts| facts.group_size).or(entry.kernel.required_group_size);
        for call in entry.function.instructions() {
            let intrinsic = Intrinsic::called_by(call);
            if !matches!(intrinsic, Some(Intrinsic::Item | Intrinsic::ImageProperty)) {
                continue;
            }
            let build = Builder::before(call);
            let value = if intrinsic == Some(Intrinsic::Item) {
                let uniform = facts.is_some() || entry.kernel.uniform_groups;
                let (max_size, sub_group_size) = (program.device.max_group_size, program.sub_group_size(entry));
                let launch = Launch { build, facts, enqueued_size, uniform, max_size, sub_group_size };
                launch.answer(named_operand(call, 0)?, constant_operand(call, 1)? as u8)
            } else {
                let property = image_property(named_operand(call, 1)?);
                read_parameter(&build, Parameter::Image(image_argument(call)?, property), 0, call.ty())
            };
            call.replace(value);
        }
    }
    Ok(())
}

fn image_property(query: ImageQuery) -> ImageProperty {
    match query {
        ImageQuery::Width => ImageProperty::Width,
        ImageQuery::Height => ImageProperty::Height,
        ImageQuery::Depth => ImageProperty::Depth,
        ImageQuery::Layers => ImageProperty::Layers,
        ImageQuery::ChannelOrder => ImageProperty::ChannelOrder,
        ImageQuery::ChannelType => ImageProperty::ChannelType,
    }
}

struct Launch<'a> {
    build: Builder,
    facts: Option<&'a Facts>,
    enqueued_size: Option<[u32; 3]>,
    uniform: bool,
    max_size: u32,
    sub_group_size: u32,
}

impl Launch<'_> {
    fn answer(&self, query: ItemQuery, axis: u8) -> Value {
        let known_size = self.enqueued_size.map(|size| u64::from(size[usize::from(axis)]));
        let size_limit = known_size.unwrap_or(self.max_size.into());
        let builtin = |builtin: Builtin, low, high| self.ranged(builtin.read(&self.build, axis.into()), low, high);
        let known = |size: Option<u64>| size.map(Value::u64);
        match query {
            ItemQuery::GlobalId => {
                self.counted_from(Parameter::FirstItem(axis), builtin(Builtin::GlobalId, 0, SPAN - 1))
            }
            ItemQuery::LocalId => builtin(Builtin::LocalId, 0, size_limit),
            ItemQuery::GroupId => {
                self.counted_from(Parameter::FirstGroup(axis), builtin(Builtin::GroupId, 0, self.max_groups(axis)))
            }
            ItemQuery::GlobalSize => self.global_size(axis),
            ItemQuery::LocalSize | ItemQuery::EnqueuedLocalSize if self.uniform => {
                known(known_size).unwrap_or_else(|| builtin(Builtin::GroupSize, 1, size_limit + 1))
            }
            ItemQuery::LocalSize => builtin(Builtin::GroupSize, 1, size_limit + 1),
            ItemQuery::EnqueuedLocalSize => {
                known(known_size).unwrap_or_else(|| self.small(Parameter::EnqueuedGroupSize(axis), size_limit + 1))
            }
            ItemQuery::GroupCount if self.facts.is_some() => {
                self.small(Parameter::GroupCount(axis), self.max_groups(axis) + 1)
            }
            ItemQuery::GroupCount => self.large(Parameter::GroupCount(axis)),
            ItemQuery::GlobalOffset if self.facts.is_some() => Value::u64(0),
            ItemQuery::GlobalOffset => self.large(Parameter::GlobalOffset(axis)),
            ItemQuery::Dimensions => self.small(Parameter::Dimensions, 4),
            ItemQuery::SubGroupId => builtin(Builtin::SubGroupId, 0, self.max_size.into()),
            ItemQuery::SubGroupLocalId => builtin(Builtin::SubGroupLocalId, 0, 128),
            ItemQuery::MaxSubGroupSize => Value::u64(self.sub_group_size.into()),
        }
    }

    fn max_groups(&self, axis: u8) -> u64 {
        (SPAN - 1) / self.facts.map_or(1, |facts| facts.group_size[usize::from(axis)].into())
    }

    fn global_size(&self, axis: u8) -> Value {
        let Some(facts) = self.facts else { return self.large(Parameter::GlobalSize(axis)) };
        let zeros = match axis {
            0 => facts.width_zeros.into(),
            1 if facts.ragged => 0,
            _ => facts.group_size[usize::from(axis)].trailing_zeros(),
        };
        self.build.and(self.small(Parameter::GlobalSize(axis), SPAN), Value::u64(u64::MAX << zeros))
    }

    fn counted_from(&self, first: Parameter, within_dispatch: Value) -> Value {
        match self.facts {
            Some(_) => within_dispatch,
            None => self.build.binary(Opcode::LLVMAdd, self.large(first), within_dispatch),
        }
    }

    fn large(&self, parameter: Parameter) -> Value {
        read_parameter(&self.build, parameter, 0, Type::int(64))
    }

    /// A parameter that is at least 1 and below `limit`.
    fn small(&self, parameter: Parameter, limit: u64) -> Value {
        self.ranged(read_parameter(&self.build, parameter, 0, Type::int(32)), 1, limit)
    }

    fn ranged(&self, call: Value, low: u64, high: u64) -> Value {
        call.set_result_range(low, high);
        self.build.resize(call, 64)
    }
}
