//! `SCORIA_VARIANTS=verify`: checks a variant against the general code on a program's own launches.
//!
//! The launch, or the chain that the variant fuses, runs three times from the same contents: with the general code, with the variant, and with the general
//! code again, whose result stays. All three run in place, so that addresses are the same. What they may write is copied
//! beforehand and put back in between, and the last two results are compared with the first on the device.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use scoria_locks::{OnceCell, rank};
use scoria_vulkan::{Placement, Region};

use super::Launch;
use super::module::Function;
use super::variant::Variant;
use crate::base::error::Result;
use crate::base::layout::{Extent, Layout};
use crate::base::logger;
use crate::command::forecast::Share;
use crate::command::{Command, issuing};
use crate::copy::copy;
use crate::copy::end::CopyEnd;
use crate::device::arithmetic::Arithmetic;
use crate::device::per_device::PerDevice;
use crate::engine::Engine;
use crate::engine::work::Encoder;
use crate::memory::Location;
use crate::memory::Memory;
use crate::shader::grid::NdRange;
use crate::shader::{Shader, own_kernels};

/// Each time that checking a variant has taken about this long, the gap between its checks doubles.
const DOUBLING_NANOS: u64 = 100_000_000;
/// For that estimate: what a check costs beside its two runs.
const CHECK_NANOS: u64 = 50_000;
const BYTES_PER_NANO: u64 = 20;
/// A batch that holds this much takes no further copies. Only a command buffer's gets there.
const MOST_BATCH_BYTES: u64 = 512 << 20;
/// One comparison counts its bytes in 32 bits.
const PIECE_BYTES: u64 = 1 << 30;
const GROUP: [u32; 3] = [128, 1, 1];
const ITEM_BYTES: u64 = 16;
const NO_DIFFERENCE: u32 = u32::MAX;

/// The kernel of `compare.cl`.
#[derive(Default)]
pub struct Comparer(OnceCell<rank::Comparer, Shader>);

impl Comparer {
    pub fn get(engine: &'static Engine) -> Result<&'static Shader> {
        static COMPARERS: PerDevice<Comparer> = PerDevice::new();
        COMPARERS.of(engine.device).0.get_or_try_init(|| {
            let capabilities = engine.device.capabilities_with(Arithmetic::default());
            Ok(own_kernels::build(engine, include_str!("compare.cl"), capabilities)?.remove(0))
        })
    }
}

/// Which of a variant's launches are checked.
#[derive(Default)]
pub struct Schedule {
    to_skip: AtomicU64,
    spent_nanos: AtomicU64,
}

/// The lines that a kernel has had. Each kind appears once.
#[derive(Clone, Default)]
pub struct Said(Arc<Lines>);

#[derive(Default)]
struct Lines {
    checked: AtomicBool,
    skipped: AtomicBool,
    expected: AtomicBool,
    unexpected: AtomicBool,
}

fn say(said: &AtomicBool, name: &str, text: std::fmt::Arguments) {
    if !said.swap(true, Relaxed) {
        log::warn!(target: logger::VERIFY, "verify: kernel {name} {text}");
    }
}

/// Names a kernel whose launch cannot be checked.
pub fn skip(function: &Function, reason: &str) {
    say(&function.tuner.said.0.skipped, &function.signature.name, format_args!("is skipped: {reason}"));
}

/// Why a launch's effects could not be undone, if so.
pub fn obstacle(launch: &Launch) -> Option<&'static str> {
    if launch.untraced().writes {
        return Some("it writes through a pointer that cannot be traced to an argument");
    }
    let arguments = launch.arguments.memories.iter().zip(&launch.general().usages);
    let mut written = arguments.filter(|(_, usage)| usage.writes).flat_map(|(memory, _)| memory);
    let is_svm = |memory: &Memory| memory.is_svm() || memory.parent.as_ref().is_some_and(|it| it.is_svm());
    let is_fine = |memory: &Memory| memory.host.is_some() && launch.module.engine.device.has_fine_grained_svm();
    let is_shared = written.any(|memory| memory.storage.is_common() || is_svm(memory) && is_fine(memory));
    is_shared.then_some("it writes shared virtual memory, which the host may be writing too")
}

/// Something that the kernel may write.
struct Target<'a> {
    /// For the report.
    name: String,
    copy_end: CopyEnd<'a>,
    extent: Extent,
}

/// `owner` follows each name.
fn targets<'a>(launch: &'a Launch, slot: usize, owner: &str) -> Vec<Target<'a>> {
    let (general, mut targets) = (launch.general(), Vec::new());
    for (index, usage) in general.usages.iter().enumerate() {
        let Some(memory) = &launch.arguments.memories[index] else { continue };
        if !usage.writes {
            continue;
        }
        let (position, extent) = match memory.image() {
            Some(image) => (image.location(memory, [0; 3]).position, image.geometry.extent()),
            None => {
                let extent = Extent::line(memory.size);
                (Location::linear(memory, Layout::packed(0, extent)).position, extent)
            }
        };
        targets.push(Target {
            name: describe(launch.function(), index, owner),
            copy_end: memory.storage.backing(slot).copy_end(position),
            extent,
        });
    }
    if general.shader.code.effects.variables.writes
        && let Some(region) = launch.module.variables.region()
    {
        let extent = Extent::line(region.size);
        targets.push(Target {
            name: "the program's variables".into(),
            copy_end: CopyEnd::packed(region, extent),
            extent,
        });
    }
    targets
}

/// A target with its packed copies.
struct Copied<'a> {
    target: Target<'a>,
    /// Its contents before the launch.
    before: Region,
    /// What the general code made of them.
    wanted: Region,
    /// Where it is compared: in place, unless it is a texture or has gaps.
    staged: Option<Region>,
}

impl<'a> Copied<'a> {
    fn new(encoder: &mut Encoder, target: Target<'a>) -> Result<Self> {
        let size = target.extent.volume();
        let mut room = || encoder.temporary(size).map(|region| region.part(0, size));
        let is_packed = matches!(target.copy_end, CopyEnd::Linear(_, layout) if layout.is_packed(target.extent));
        Ok(Self { before: room()?, wanted: room()?, staged: (!is_packed).then(room).transpose()?, target })
    }

    fn save(&self, encoder: &mut Encoder, to: Region) -> Result<()> {
        copy(encoder, self.target.copy_end, CopyEnd::packed(to, self.target.extent), self.target.extent)
    }

    fn restore(&self, encoder: &mut Encoder) -> Result<()> {
        copy(encoder, CopyEnd::packed(self.before, self.target.extent), self.target.copy_end, self.target.extent)
    }

    /// The target's present contents, packed.
    fn present(&self, encoder: &mut Encoder) -> Result<Region> {
        match (self.staged, self.target.copy_end) {
            (Some(staged), _) => self.save(encoder, staged).map(|()| staged),
            (None, CopyEnd::Linear(region, layout)) => Ok(region.part(layout.offset, self.wanted.size)),
            (None, CopyEnd::Texture { .. }) => unreachable!("a texture is staged"),
        }
    }

    /// The offsets at which its comparisons start.
    fn pieces(&self) -> impl Iterator<Item = u64> + use<> {
        (0..self.wanted.size).step_by(PIECE_BYTES as usize)
    }
}

/// Records a launch with a check of the variant, if one is due. `run` records it with the general code, which is
/// expected to take `nanos`.
pub fn encode(
    encoder: &mut Encoder,
    launch: &Launch,
    variant: &Variant,
    nanos: u64,
    run: impl FnOnce(&mut Encoder) -> Result<()>,
) -> Result<()> {
    let (function, launches) = (launch.function(), std::slice::from_ref(launch));
    let (name, said) = (&function.signature.name, &function.tuner.said);
    let (schedule, lanes) = (&variant.schedule, variant.code().coarsening.lanes);
    let check = Check { launches, name, said, schedule, range: launch.range, lanes, nanos };
    check.encode(encoder, |encoder| launch.dispatch(encoder, Share::WHOLE, Some(variant)), run)
}

/// A variant, and the launches that it stands for.
pub struct Check<'a> {
    pub launches: &'a [Launch],
    pub name: &'a str,
    pub said: &'a Said,
    pub schedule: &'a Schedule,
    /// The variant's range, and its lanes.
    pub range: NdRange,
    pub lanes: u32,
    /// What the launches are expected to take.
    pub nanos: u64,
}

impl Check<'_> {
    /// `try_variant` records the variant, and `run` the launches as they are to stay.
    pub fn encode(
        &self,
        encoder: &mut Encoder,
        try_variant: impl FnOnce(&mut Encoder) -> Result<()>,
        run: impl FnOnce(&mut Encoder) -> Result<()>,
    ) -> Result<()> {
        let Schedule { to_skip, spent_nanos } = self.schedule;
        let is_due = to_skip.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1)).is_err();
        let has_room = encoder.batch.bytes < MOST_BATCH_BYTES;
        let ticket = match encoder.ticket() {
            Some(ticket) if is_due && has_room && self.launches.iter().all(|it| obstacle(it).is_none()) => ticket,
            _ => return run(encoder),
        };
        let targets = self.targets(encoder.slot);
        let bytes: u64 = targets.iter().map(|target| target.extent.volume()).sum();
        let spent = spent_nanos.load(Relaxed) + CHECK_NANOS + 2 * self.nanos + bytes / BYTES_PER_NANO;
        spent_nanos.store(spent, Relaxed);
        to_skip.store((1 << (spent / DOUBLING_NANOS).min(20)) - 1, Relaxed);
        if targets.is_empty() {
            return run(encoder);
        }
        let Ok(copies) = targets.into_iter().map(|target| Copied::new(encoder, target)).collect::<Result<Vec<_>>>()
        else {
            say(
                &self.said.0.skipped,
                self.name,
                format_args!("is skipped: the device has no room for copies of its memory"),
            );
            return run(encoder);
        };

        let pieces = copies.iter().flat_map(|copied| copied.pieces().map(|start| (copied.target.name.clone(), start)));
        let pieces: Vec<_> = pieces.collect();
        let row = 4 * pieces.len() as u64;
        let firsts = encoder.temporary(2 * row)?.part(0, 2 * row);
        encoder.commands.fill(firsts, NO_DIFFERENCE);
        let restore = |encoder: &mut Encoder| {
            // An image's proxy is refreshed only when its storage has a new version.
            for launch in self.launches {
                issuing::account(encoder.engine, encoder.slot, launch, ticket);
            }
            copies.iter().try_for_each(|copied| copied.restore(encoder))
        };
        copies.iter().try_for_each(|copied| copied.save(encoder, copied.before))?;
        self.launches.iter().try_for_each(|launch| launch.dispatch(encoder, Share::WHOLE, None))?;
        copies.iter().try_for_each(|copied| copied.save(encoder, copied.wanted))?;
        restore(encoder)?;
        try_variant(encoder)?;
        compare(encoder, &copies, firsts.part(0, row))?;
        restore(encoder)?;
        run(encoder)?;
        compare(encoder, &copies, firsts.part(row, row))?;
        self.report_when_finished(encoder, firsts, pieces)
    }

    fn targets(&self, slot: usize) -> Vec<Target<'_>> {
        let of_launch = |(index, launch)| match self.launches {
            [_] => targets(launch, slot, ""),
            _ => targets(launch, slot, &format!(" of launch {index}")),
        };
        self.launches.iter().enumerate().flat_map(of_launch).collect()
    }

    /// `firsts` has a word for each piece from the variant's run, and then one from the second run of the general code.
    fn report_when_finished(&self, encoder: &mut Encoder, firsts: Region, pieces: Vec<(String, u64)>) -> Result<()> {
        let pinned = encoder.engine.scratch.allocate(Placement::Host, firsts.size)?;
        let address = pinned.host().ok_or(scoria_vulkan::Error::OutOfHostMemory)?.as_ptr() as usize;
        let pinned = encoder.batch.hold_allocation(pinned);
        encoder.commands.copy(firsts, pinned.part(0, firsts.size));
        let (name, Said(said)) = (self.name.to_owned(), self.said.clone());
        let (NdRange { global, group, .. }, lanes) = (self.range, self.lanes);
        let excuse = self.launches.iter().find_map(excuse);
        encoder.batch.on_finish(move |_| {
            // SAFETY: the batch holds the memory, which is aligned and this long, and the device has finished writing it.
            let words = unsafe { std::slice::from_raw_parts(address as *const u32, 2 * pieces.len()) };
            let (of_variant, of_general) = words.split_at(pieces.len());
            let shape = format_args!("size {global:?}, group {group:?}, lanes {lanes}");
            say(&said.checked, &name, format_args!("is being checked ({shape})"));
            let Some(piece) = of_variant.iter().position(|&first| first != NO_DIFFERENCE) else { return };
            let (target, start) = &pieces[piece];
            let byte = start + u64::from(of_variant[piece]);
            let difference = format_args!("differs at byte {byte} of {target} ({shape})");
            let is_unsteady = of_general.iter().any(|&first| first != NO_DIFFERENCE);
            match if is_unsteady { Some("two runs of the general code disagree too") } else { excuse } {
                Some(reason) => say(&said.expected, &name, format_args!("{difference}: expected, since {reason}")),
                None => say(&said.unexpected, &name, difference),
            }
        });
        Ok(())
    }
}

/// Lowers a word of `firsts` for each piece that is not as wanted.
fn compare(encoder: &mut Encoder, copies: &[Copied], firsts: Region) -> Result<()> {
    let (shader, mut done) = (Comparer::get(encoder.engine)?, 0);
    for copied in copies {
        let present = copied.present(encoder)?;
        for start in copied.pieces() {
            let size = PIECE_BYTES.min(present.size - start);
            let (ours, wanted, first) =
                (present.part(start, size), copied.wanted.part(start, size), firsts.part(done, 4));
            let items = size.div_ceil(ITEM_BYTES).next_multiple_of(GROUP[0].into());
            let range = NdRange { global: [items, 1, 1], group: GROUP, ..NdRange::SINGLE_ITEM };
            encoder.commands.prepare_dispatches(&[wanted.access(false)], false);
            let values = [ours.address, wanted.address, size, first.address];
            own_kernels::launch(encoder, shader, range, &values, [ours, first])?;
            done += 4;
        }
    }
    Ok(())
}

fn describe(function: &Function, index: usize, owner: &str) -> String {
    match function.signature.arguments[index].name.as_str() {
        "" => format!("argument {index}{owner}"),
        name => format!("argument {index}{owner}, {name}"),
    }
}

/// Why a kernel's variants need not give the general code's result.
fn excuse(launch: &Launch) -> Option<&'static str> {
    let code = &launch.general().shader.code;
    if code.uses_atomics { Some("it uses atomics") } else { code.uses_fast_maths.then_some("it uses fast maths") }
}
