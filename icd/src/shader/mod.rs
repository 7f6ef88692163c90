//! Compiled code on a device, and the driver's side of the launch ABI.

pub mod grid;
pub mod own_kernels;
pub mod pipelines;
pub mod private;

use scoria_interface::{
    Argument, ArgumentKind, Code, Descriptor, ImageAccess, ImageShape, Parameter, STAND_IN_INVOCATIONS, Slot,
    shape_words,
};
use scoria_vulkan::{Adapter, BindingKind, PipelineDescription};

use self::grid::{NdRange, Part};
use self::pipelines::{Choice, Pipelines};
use crate::base::error::Result;
use crate::device::MOST_PUSHED_BYTES;
use crate::engine::Engine;
use crate::engine::work::Encoder;

pub struct Shader {
    engine: &'static Engine,
    pub code: Code,
    inputs: Inputs,
    pipelines: Pipelines,
}

/// What code takes, in Vulkan's terms.
pub struct Inputs {
    bindings: Vec<BindingKind>,
    pushed_bytes: usize,
    spilled_bytes: usize,
    /// What the pipeline is pinned to, if the code can tell or asks.
    sub_group_size: Option<u32>,
}

impl Inputs {
    pub fn of(adapter: &Adapter, code: &Code, arguments: &[Argument]) -> Self {
        let end = |fields: &[Slot]| fields.iter().map(|field| field.offset + field.size).max().unwrap_or(0);
        Self {
            bindings: code.descriptors.iter().map(|descriptor| binding_kind(*descriptor, arguments)).collect(),
            pushed_bytes: end(&code.pushed).next_multiple_of(4) as usize,
            spilled_bytes: end(&code.spilled).next_multiple_of(4) as usize,
            sub_group_size: code
                .required_sub_group_size
                .map(|size| size.max(adapter.limits.subgroup_sizes[0]))
                .or(code.uses_sub_groups.then_some(adapter.limits.subgroup_size)),
        }
    }

    pub fn describe<'a>(&'a self, code: &'a Code, constants: &'a [u32]) -> PipelineDescription<'a> {
        PipelineDescription {
            spirv: &code.spirv,
            constants,
            bindings: &self.bindings,
            push_constant_bytes: self.pushed_bytes as u32,
            subgroup_size: self.sub_group_size,
        }
    }
}

impl Shader {
    pub fn new(engine: &'static Engine, code: Code, arguments: &[Argument]) -> Self {
        let inputs = Inputs::of(engine.device.adapter, &code, arguments);
        Self { engine, inputs, pipelines: Pipelines::default(), code }
    }

    /// `CL_KERNEL_WORK_GROUP_SIZE`.
    pub fn largest_group(&self) -> u32 {
        let device = self.engine.device;
        let largest = self.inputs.sub_group_size.map_or(device.largest_group(), |size| device.largest_group_with(size));
        largest.min(private::largest_group(device, self.code.overflow.bytes.into()))
    }

    /// Records the dispatches of one part of a range, with its pipeline bound. `supply` fills the field of each
    /// parameter that the range does not determine.
    pub fn dispatch(
        &self,
        encoder: &mut Encoder,
        choice: &Choice,
        range: &NdRange,
        part: Part,
        supply: &dyn Fn(Parameter, &mut [u8]),
    ) -> Result<()> {
        let mut limits = self.engine.device.adapter.limits.group_count;
        if choice.is_stand_in {
            let items = (u64::from(limits[0]) * u64::from(STAND_IN_INVOCATIONS)).min(1 << 30);
            limits = part.limits_for_items(items, [u32::MAX, u16::MAX.into(), u32::MAX]);
        }
        for part in part.dispatches(limits) {
            let groups = part.count.map(|count| count as u32);
            let fill = |fields: &[Slot], block: &mut [u8], spilled: u64| {
                for field in fields {
                    let bytes = &mut block[field.offset as usize..][..field.size as usize];
                    match field.parameter {
                        Parameter::Spilled => put(bytes, spilled),
                        Parameter::Shape => {
                            bytes.copy_from_slice(shape_words(part.group, groups).map(u32::to_le_bytes).as_flattened());
                        }
                        other => match geometry(other, range, &part) {
                            Some(value) => put(bytes, value),
                            None => supply(other, bytes),
                        },
                    }
                }
            };
            let mut spilled = 0;
            if self.inputs.spilled_bytes > 0 {
                let mut block = vec![0; self.inputs.spilled_bytes];
                fill(&self.code.spilled, &mut block, 0);
                spilled = encoder.batch.hold_allocation(self.engine.upload(&block)?).address;
            }
            let mut pushed = [0; MOST_PUSHED_BYTES];
            fill(&self.code.pushed, &mut pushed, spilled);
            let count = if choice.is_stand_in {
                [(part.items() as u32).div_ceil(STAND_IN_INVOCATIONS), 1, 1]
            } else {
                self.code.workgroups(groups)
            };
            encoder.commands.dispatch(&choice.pipeline, &pushed[..self.inputs.pushed_bytes], count);
        }
        Ok(())
    }
}

/// Fills a field of 4 or 8 bytes.
pub fn put(field: &mut [u8], value: u64) {
    match field.first_chunk_mut() {
        Some(wide) => *wide = value.to_le_bytes(),
        None => field.copy_from_slice(&(value as u32).to_le_bytes()),
    }
}

fn geometry(parameter: Parameter, range: &NdRange, part: &Part) -> Option<u64> {
    Some(match parameter {
        Parameter::FirstItem(axis) => range.offset[axis as usize] + part.first_item[axis as usize],
        Parameter::FirstGroup(axis) => part.first_group[axis as usize],
        Parameter::GlobalOffset(axis) => range.offset[axis as usize],
        Parameter::GlobalSize(axis) => range.global[axis as usize],
        Parameter::GroupCount(axis) => range.group_count(axis as usize),
        Parameter::EnqueuedGroupSize(axis) => range.group[axis as usize].into(),
        Parameter::Dimensions => range.dimensions.into(),
        _ => return None,
    })
}

fn binding_kind(descriptor: Descriptor, arguments: &[Argument]) -> BindingKind {
    let Descriptor::Image(index) = descriptor else { return BindingKind::Sampler };
    match arguments[index as usize].kind {
        ArgumentKind::Image { shape: ImageShape::D1Buffer, access: ImageAccess::Read } => BindingKind::UniformTexels,
        ArgumentKind::Image { shape: ImageShape::D1Buffer, .. } => BindingKind::StorageTexels,
        ArgumentKind::Image { access: ImageAccess::Read, .. } => BindingKind::SampledImage,
        _ => BindingKind::StorageImage,
    }
}
