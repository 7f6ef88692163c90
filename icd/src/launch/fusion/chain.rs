//! A *chain* is the launches that were held back, as one command.

use std::sync::Arc;

use scoria_interface::{Parameter, Usage};
use scoria_settings::Mode;
use scoria_vulkan::Access;
use smallvec::SmallVec;

use super::code::Fused;
use super::footprint::Area;
use super::recipe::{Recipe, Turn};
use crate::base::error::Result;
use crate::base::handle::Shared;
use crate::command::Command;
use crate::command::forecast::Share;
use crate::engine::work::Encoder;
use crate::launch::verify::Check;
use crate::launch::{Accesses, Addresses, Launch};
use crate::memory::Memory;
use crate::shader::grid::NdRange;
use crate::shader::put;

/// Dropping one may run the application's destructors.
pub struct Chain {
    pub(super) launches: Vec<Launch>,
    pub(super) elements: u64,
    pub(super) areas: SmallVec<[Area; 8]>,
    /// The one that the launches follow from start to end, if any.
    pub(super) recipe: Option<Arc<Recipe>>,
}

impl Chain {
    fn encode_apart(&self, encoder: &mut Encoder) -> Result<()> {
        self.launches.iter().try_for_each(|launch| launch.encode_share(encoder, Share::WHOLE))
    }

    fn encode_fused(&self, encoder: &mut Encoder, code: &Fused) -> Result<()> {
        let access = |area: &Area| Access::new(area.addresses.clone(), area.writes);
        encoder.commands.prepare_plain_dispatches(&Accesses::from_iter(self.areas.iter().map(access)), false, false);
        encoder.batch.nanos += self.nanos_apart() / 2;
        encoder.batch.fused_commands += 1;
        let addresses = Addresses { tables: code.compiled.tables.addresses.start, printf: 0, overflow: 0 };
        let supply = |parameter, bytes: &mut [u8]| {
            let Parameter::Argument(index) = parameter else {
                return self.launches[0].supply(parameter, bytes, 0, &addresses);
            };
            match code.arguments.get(index as usize) {
                Some(&(member, own)) => self.launches[member].supply(Parameter::Argument(own), bytes, 0, &addresses),
                None => put(bytes, self.areas[index as usize - code.arguments.len()].addresses.start),
            }
        };
        let range = self.range(code);
        code.compiled.shader.dispatch(encoder, &code.choice, &range, range.cover(), &supply)
    }

    fn range(&self, code: &Fused) -> NdRange {
        NdRange { global: [self.elements, 1, 1], group: [code.group, 1, 1], ..NdRange::SINGLE_ITEM }
    }

    fn nanos_apart(&self) -> u64 {
        self.launches.iter().map(|launch| launch.function().tuner.pace.estimate(launch.range.items())).sum()
    }

    fn verify(&self, encoder: &mut Encoder, code: &Fused) -> Result<()> {
        let check = Check {
            launches: &self.launches,
            name: &code.name,
            said: &code.said,
            schedule: &code.schedule,
            range: self.range(code),
            lanes: code.compiled.shader.code.coarsening.lanes,
            nanos: self.nanos_apart(),
        };
        check.encode(encoder, |encoder| self.encode_fused(encoder, code), |encoder| self.encode_apart(encoder))
    }
}

impl Command for Chain {
    fn name(&self) -> &str {
        "chain"
    }

    fn memories(&self, visit: &mut dyn FnMut(&Shared<Memory>, Usage)) {
        for launch in &self.launches {
            launch.memories(visit);
        }
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<()> {
        let Some((recipe, code)) = self.recipe.as_ref().and_then(|recipe| Some((recipe, recipe.code()?))) else {
            return self.encode_apart(encoder);
        };
        encoder.batch.hold(recipe);
        if scoria_settings::get().variants == Mode::Verify {
            return self.verify(encoder, code);
        }
        let Turn::Timed { is_fused } = recipe.take_turn(encoder.can_time()) else {
            return self.encode_fused(encoder, code);
        };
        encoder.commands.barrier();
        let start = encoder.commands.stamp()?;
        if is_fused { self.encode_fused(encoder, code) } else { self.encode_apart(encoder) }?;
        let end = encoder.commands.stamp()?;
        let (recipe, elements) = (recipe.clone(), self.elements);
        encoder.batch.on_finish(move |times| {
            let nanos = times.stamps[end].saturating_sub(times.stamps[start]);
            recipe.judge(is_fused, nanos.max(1) as f64 / elements as f64);
        });
        Ok(())
    }
}
