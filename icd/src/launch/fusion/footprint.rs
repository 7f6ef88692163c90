//! The bytes that a launch of an element-wise kernel touches, and which element touches which.

use std::ops::Range;

use scoria_interface::{Count, MOST_BYTES, MOST_ELEMENTS, Reach};
use smallvec::SmallVec;

use super::code::Shape;
use super::is_eager;
use crate::base::layout::intersect;
use crate::command::Command;
use crate::launch::Launch;
use crate::launch::arguments::number;

/// A full chain of launches this long is still a short job.
const LONGEST_NANOS: u64 = 8_000_000;

pub struct Footprint {
    pub elements: u64,
    /// With the argument that leads to each.
    pub areas: SmallVec<[(u32, Area); 4]>,
    /// Nearly always differs between launches whose kernels or arguments do.
    pub fingerprint: u64,
}

#[derive(Clone)]
pub struct Area {
    pub addresses: Range<u64>,
    /// Each element keeps to its own piece of so many bytes. With none, it may read them all.
    pub stride: Option<u32>,
    pub writes: bool,
}

impl Area {
    pub fn is_same(&self, other: &Self) -> bool {
        self.addresses == other.addresses && self.stride == other.stride
    }

    /// Whether one element may touch a byte that another writes.
    pub fn clashes(&self, other: &Self) -> bool {
        (self.writes || other.writes) && intersect(&self.addresses, &other.addresses) && !self.is_same(other)
    }
}

impl Footprint {
    /// `None` unless the launch could be part of a chain. Its context has one device.
    pub fn of(launch: &Launch) -> Option<Self> {
        let pattern = launch.general().shader.code.element_wise.as_ref()?;
        let [items, 1, 1] = launch.range.global else { return None };
        let argument = |index: u32| number(launch.value(index as usize));
        let elements = match &pattern.count {
            Count::Items => items,
            Count::ItemsBelow(limit) => items.min(limit.value(argument)?),
            Count::Looped(limit) => limit.value(argument)?,
        };
        let fits = elements.max(items) < MOST_ELEMENTS && Shape::fits(launch.module.engine.device, elements);
        if elements == 0 || !fits || !launch.is_plain() || !is_short(launch) {
            return None;
        }
        // What the host holds may have to be brought over first, and that may block.
        let memories = &launch.arguments.memories;
        // Nor do addresses tell whether imports overlap.
        let mut named = memories.iter().flatten();
        if memories.len() > pattern.reaches.len() || named.any(|it| it.host.is_some() || it.storage.outside.is_import())
        {
            return None;
        }

        let mut areas = SmallVec::<[(u32, Area); 4]>::new();
        for (index, reach) in pattern.reaches.iter().enumerate().filter(|(_, reach)| !matches!(reach, Reach::Nothing)) {
            let buffer = launch.addresses(index, 0)?;
            let mut area = Area { addresses: buffer.clone(), stride: None, writes: false };
            if let Reach::Element { offset, stride, bytes, writes } = reach {
                let (offset, stride) = (offset.value(argument)?, stride.value(argument)?);
                let (start, length) = (buffer.start + argument(index as u32) + offset, stride * elements);
                if *bytes <= stride && offset + length <= MOST_BYTES && buffer.contains(&start) {
                    // The kernel may have a bounds check that the compiler did not make out.
                    let addresses = start..buffer.end.min(start + length);
                    area = Area { addresses, stride: Some(stride as u32), writes: *writes };
                } else if *writes {
                    return None;
                }
            }
            if areas.iter().any(|(_, other)| area.clashes(other)) {
                return None;
            }
            areas.push((index as u32, area));
        }
        let values = launch.arguments.values.chunks(8).map(number);
        let words = values.chain(areas.iter().map(|(_, area)| area.addresses.start));
        let mix = |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let fingerprint = words.fold(std::ptr::from_ref(launch.function()) as u64, mix);
        Some(Self { elements, areas, fingerprint })
    }
}

/// A launch that may be long must be timed by itself, and perhaps cut into steps.
fn is_short(launch: &Launch) -> bool {
    let forecast = launch.forecast();
    forecast.feared.steps == 1 && (is_eager() || !forecast.is_guess() && forecast.feared.nanos <= LONGEST_NANOS)
}
