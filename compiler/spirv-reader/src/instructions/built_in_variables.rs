//! Built-in variables, which are functions in OpenCL C.

use spirv::BuiltIn;

use crate::function::Function;
use crate::mangle::unsigned;
use crate::types::{INT, SIZE, Type};
use crate::value::Value;
use crate::{Result, unsupported};

enum Query {
    /// A `size_t` for each axis.
    Axes(&'static str),
    Whole(&'static str, Type),
}

fn query(built_in: BuiltIn) -> Result<Query> {
    let mask = |name| Query::Whole(name, INT.vector(4));
    Ok(match built_in {
        BuiltIn::GlobalInvocationId => Query::Axes("get_global_id"),
        BuiltIn::LocalInvocationId => Query::Axes("get_local_id"),
        BuiltIn::WorkgroupId => Query::Axes("get_group_id"),
        BuiltIn::GlobalSize => Query::Axes("get_global_size"),
        BuiltIn::WorkgroupSize => Query::Axes("get_local_size"),
        BuiltIn::EnqueuedWorkgroupSize => Query::Axes("get_enqueued_local_size"),
        BuiltIn::NumWorkgroups => Query::Axes("get_num_groups"),
        BuiltIn::GlobalOffset => Query::Axes("get_global_offset"),
        BuiltIn::GlobalLinearId => Query::Whole("get_global_linear_id", SIZE),
        BuiltIn::LocalInvocationIndex => Query::Whole("get_local_linear_id", SIZE),
        BuiltIn::WorkDim => Query::Whole("get_work_dim", INT),
        BuiltIn::SubgroupSize => Query::Whole("get_sub_group_size", INT),
        BuiltIn::SubgroupMaxSize => Query::Whole("get_max_sub_group_size", INT),
        BuiltIn::NumSubgroups => Query::Whole("get_num_sub_groups", INT),
        BuiltIn::NumEnqueuedSubgroups => Query::Whole("get_enqueued_num_sub_groups", INT),
        BuiltIn::SubgroupId => Query::Whole("get_sub_group_id", INT),
        BuiltIn::SubgroupLocalInvocationId => Query::Whole("get_sub_group_local_id", INT),
        BuiltIn::SubgroupEqMask => mask("get_sub_group_eq_mask"),
        BuiltIn::SubgroupGeMask => mask("get_sub_group_ge_mask"),
        BuiltIn::SubgroupGtMask => mask("get_sub_group_gt_mask"),
        BuiltIn::SubgroupLeMask => mask("get_sub_group_le_mask"),
        BuiltIn::SubgroupLtMask => mask("get_sub_group_lt_mask"),
        _ => return Err(unsupported(format!("the built-in variable {built_in:?}"))),
    })
}

impl Function<'_, '_> {
    /// The contents of a built-in variable that is declared with the type `ty`.
    pub fn built_in(&mut self, built_in: BuiltIn, ty: &Type) -> Result<Value> {
        let value = match query(built_in)? {
            Query::Whole(name, result) => self.call(name, &result, &[])?,
            Query::Axes(name) => {
                let axes = (0..ty.lanes()).map(|axis| self.call(name, &SIZE, &[unsigned(&Value::int(axis))]));
                let axes = axes.collect::<Result<Vec<_>>>()?;
                self.construct(&ty.with_scalar(SIZE), &axes)?
            }
        };
        self.resize(&value, ty, false)
    }
}
