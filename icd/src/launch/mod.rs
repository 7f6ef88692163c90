//! Executables that are loaded on a device, and launches of their kernels.

pub mod anticipation;
pub mod arguments;
pub mod compiled;
mod contest;
mod facts;
pub mod fusion;
mod habits;
pub mod module;
mod pace;
mod printf;
mod segment;
mod tactics;
mod tuner;
pub mod unprepared;
mod variant;
pub mod verify;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use opencl_sys as cl;
use scoria_interface::{Addressing, ArgumentKind, Code, Descriptor, Parameter, SegmentId, Usage, WINDOW_MARGIN};
use scoria_quirks::Quirks;
use scoria_vulkan::{Access, AddressMode, Binding, Region};
use smallvec::SmallVec;

use self::arguments::{Arguments, lay_out_locals, number};
use self::compiled::Compiled;
use self::module::{Function, Module};
use self::variant::Variant;
use crate::base::error::{Result, ensure};
use crate::base::handle::Shared;
use crate::base::printer::Printer;
use crate::base::process;
use crate::command::Command;
use crate::command::forecast::{Forecast, Share};
use crate::command::issuing::OnDevice;
use crate::device::Description;
use crate::engine::schedule::Client;
use crate::engine::ticket::Ticket;
use crate::engine::work::{Encoder, Route, Routing};
use crate::memory::Memory;
use crate::memory::context::Context;
use crate::shader::grid::{NdRange, Part};
use crate::shader::pipelines::{Choice, Effort};
use crate::shader::{grid, private, put};

/// The group sizes that the driver aims for: the second when the first would leave compute units idle.
const LARGE_GROUP: u32 = 256;
const SMALL_GROUP: u32 = 64;
/// A shorter launch gains too little from waiting for others to run beside it.
const SHORTEST_NARROW_NANOS: u64 = 20_000;

pub struct Launch {
    pub module: Arc<Module>,
    pub index: usize,
    pub arguments: Arguments,
    pub range: NdRange,
    pub arena: u32,
    /// With the general pipeline for each.
    parts: SmallVec<[(Part, Choice); 1]>,
    /// Decided when it is issued, from what is known by then, under its engine's lock. Zero until then.
    steps: AtomicU64,
    untraced: Usage,
    printf: Option<Arc<Printer>>,
}

/// A range that has been checked against the kernel and the device.
#[derive(Clone, Copy)]
pub struct Wish {
    pub range: NdRange,
    /// Whether the group size is left to the driver, and the range's means nothing.
    pub is_free: bool,
}

fn usual_group(device: &Description, items: u64) -> u32 {
    let fills_device = items >= 2 * u64::from(LARGE_GROUP * device.adapter.compute_units);
    let target = if fills_device { LARGE_GROUP } else { SMALL_GROUP };
    target.min(1 << device.adapter.limits.group_invocations.ilog2())
}

/// The group size for a launch that gives none and requires none. With `may_split` it need not divide the global size.
pub fn choose_group(device: &Description, code: &Code, global: [u64; 3], may_split: bool) -> [u32; 3] {
    let limits = &device.adapter.limits;
    let items = global.iter().fold(1u64, |items, &size| items.saturating_mul(size));
    let most = private::most_items(device, code).min(limits.group_invocations.into());
    let target = usual_group(device, items).min(1 << most.ilog2());
    if may_split && !code.sees_groups {
        grid::blind_group(global, target, limits.group_size)
    } else {
        grid::dividing_group(global, target, limits.group_size)
    }
}

impl Launch {
    /// Gives none if its code or a pipeline cannot be had with this effort.
    // A launch is large, and each call that returns one would copy it.
    #[inline(always)]
    pub fn new(
        printer: &Arc<Printer>,
        module: &Arc<Module>,
        index: usize,
        mut arguments: Arguments,
        Wish { mut range, is_free }: Wish,
        effort: Effort,
    ) -> Result<Option<Self>> {
        let (function, device) = (&module.functions[index], module.engine.device);
        if device.has(Quirks::COMPILES_AT_FIRST_RUN) {
            process::check_not_exiting()?;
        }
        let Some(general) = module.general(index, effort)? else { return Ok(None) };
        let code = &general.shader.code;
        if is_free {
            range.group = choose_group(device, code, range.global, true);
        }
        let limit = device.adapter.limits.shared_memory_bytes;
        let used = lay_out_locals(function, code.local_bytes.into(), &mut arguments.values);
        ensure(
            used <= limit.into(),
            cl::CL_OUT_OF_RESOURCES,
            "the kernel needs more local memory than the device has",
        )?;
        let arena = general.arena(used as u32, limit);
        if effort == Effort::Compile {
            anticipation::expect_sweep(module, index, general, range.group, arena);
        }
        let mut parts = SmallVec::new();
        for part in range.parts(!code.sees_groups) {
            let is_remainder = part.group != range.group;
            let Some(choice) = general.shader.choose(part.group, arena, is_remainder, effort)? else { return Ok(None) };
            if choice.is_stand_in && !is_remainder && general.shader.earns_own_pipeline(&part) {
                anticipation::make_pipeline(module, index, part.group, arena);
            }
            parts.push((part, choice));
        }
        if function.habits.are_behind(general) {
            habits::remember(module, index);
        }
        let printf = general.prints.then(|| printer.clone());
        let steps = AtomicU64::new(0);
        let mut untraced = code.effects.untraced;
        for (index, usage) in general.usages.iter().enumerate() {
            if arguments.is_wild(function, index) {
                untraced.reads |= usage.reads;
                untraced.writes |= usage.writes;
            }
        }
        let launch = Self { module: module.clone(), index, arguments, range, arena, parts, steps, untraced, printf };
        launch.function().tuner.force(&launch)?;
        Ok(Some(launch))
    }

    /// Like [`Self::new`], however long that takes.
    pub fn prepared(
        printer: &Arc<Printer>,
        module: &Arc<Module>,
        index: usize,
        arguments: Arguments,
        wish: Wish,
    ) -> Result<Self> {
        Ok(Self::new(printer, module, index, arguments, wish, Effort::Compile)?.expect("it could be compiled"))
    }

    pub fn general(&self) -> &Compiled {
        self.function().loaded().expect("a launch is made from its general code")
    }

    pub fn function(&self) -> &Function {
        &self.module.functions[self.index]
    }

    /// Whether a variant could serve the launch.
    pub fn is_plain(&self) -> bool {
        (self.range.divides(0) || !self.general().shader.code.sees_groups)
            && self.range.divides(1)
            && self.range.divides(2)
            && !self.parts.is_empty()
            && self.is_one_dispatch(&self.general().shader.code, &self.range)
            && self.range.offset == [0; 3]
            && self.printf.is_none()
            && self.index < self.module.kernels().len()
    }

    /// Whether it gives the same results in groups of any size.
    fn is_blind(&self) -> bool {
        // Code that requires a size has it as a constant, and so only seems not to see it.
        !self.general().shader.code.sees_groups && self.function().signature.required_group_size.is_none()
    }

    fn is_one_dispatch(&self, code: &Code, range: &NdRange) -> bool {
        let cover = range.cover();
        cover.is_one_dispatch(private::group_limits(self.module.engine.device, code, &cover))
    }

    /// A variant may have other groups than the general code, and more private memory.
    fn suits(&self, variant: &Variant, range: &NdRange) -> bool {
        if range.group == self.range.group {
            return variant.code().overflow.bytes == 0 || self.is_one_dispatch(variant.code(), range);
        }
        // Its private memory would have to be reserved for those groups.
        variant.code().overflow.bytes == 0 && tactics::fills(range) && self.is_one_dispatch(variant.code(), range)
    }

    pub fn value(&self, index: usize) -> &[u8] {
        &self.arguments.values[self.function().value_ranges[index].clone()]
    }

    /// The addresses that a pointer argument can lead to, if its memory is known.
    pub fn addresses(&self, index: usize, slot: usize) -> Option<Range<u64>> {
        let memory = self.arguments.memories[index].as_ref().filter(|memory| !memory.storage.is_texture())?;
        let address = memory.address(slot);
        Some(address..address + memory.size)
    }

    /// What a buffer or local argument may reach.
    fn extent(&self, index: usize, slot: usize) -> Range<u64> {
        let value = number(self.value(index));
        if let ArgumentKind::Local { .. } = self.function().signature.arguments[index].kind {
            let start = value & u64::from(u32::MAX);
            return start..start + (value >> 32);
        }
        // A pointer into no buffer of ours has no known bounds, unless it is null.
        self.addresses(index, slot).unwrap_or(if value == 0 { 0..0 } else { 0..u64::MAX })
    }

    /// The value of a buffer or pipe argument.
    pub fn pointer(&self, index: usize, slot: usize) -> u64 {
        let base = self.arguments.memories[index].as_ref().map_or(0, |memory| memory.address(slot));
        base + number(self.value(index))
    }

    /// Whether the kernel may write an argument's storage other than through that argument.
    fn is_aliased(&self, index: usize, memory: &Memory) -> bool {
        let others = self.arguments.memories.iter().zip(&self.general().usages).enumerate();
        let mut written =
            others.filter(|(other, (_, usage))| *other != index && usage.writes).flat_map(|(_, (memory, _))| memory);
        self.untraced.writes || written.any(|other| Arc::ptr_eq(&other.storage, &memory.storage))
    }

    /// Gets the images ready. Returns the descriptors, and adds what the kernel touches to `accesses`.
    fn bind(&self, encoder: &mut Encoder, descriptors: &[Descriptor], accesses: &mut Accesses) -> Result<Vec<Binding>> {
        let general = self.general();
        let mut images = SmallVec::<[(usize, Binding); 4]>::new();
        for (index, usage) in general.usages.iter().enumerate() {
            let Some(memory) = &self.arguments.memories[index] else { continue };
            if let Some(image) = memory.image() {
                let (binding, access) = image.bind(encoder, memory, usage.writes, self.is_aliased(index, memory))?;
                images.push((index, binding));
                accesses.push(access);
            } else if usage.reads || usage.writes {
                let address = memory.address(encoder.slot);
                accesses.push(Access {
                    range: address..address + memory.size,
                    writes: usage.writes,
                    sums: general.sums[index],
                });
            }
        }
        let variables = general.shader.code.effects.variables;
        for (usage, range) in [(variables, self.module.variables.addresses.clone()), (self.untraced, 0..u64::MAX)] {
            if usage.reads || usage.writes {
                accesses.push(Access::new(range, usage.writes));
            }
        }
        let binding = |descriptor: &Descriptor| match *descriptor {
            Descriptor::Image(wanted) => Ok(images
                .iter()
                .find(|(index, _)| *index == wanted as usize)
                .map_or_else(Binding::default, |image| image.1)),
            Descriptor::LinearSampler(addressing) => Ok(encoder.engine.vulkan.linear_sampler(match addressing {
                Addressing::ClampToEdge => AddressMode::CLAMP_TO_EDGE,
                Addressing::ClampToBorder => AddressMode::CLAMP_TO_BORDER,
                Addressing::Repeat => AddressMode::REPEAT,
                Addressing::MirroredRepeat => AddressMode::MIRRORED_REPEAT,
            })?),
        };
        descriptors.iter().map(binding).collect()
    }

    fn supply(&self, parameter: Parameter, bytes: &mut [u8], slot: usize, addresses: &Addresses) {
        match parameter {
            Parameter::Argument(index) => {
                let (index, value) = (index as usize, self.value(index as usize));
                match self.function().signature.arguments[index].kind {
                    ArgumentKind::Buffer(_) | ArgumentKind::Pipe { .. } => put(bytes, self.pointer(index, slot)),
                    _ => {
                        let size = value.len().min(bytes.len());
                        bytes[..size].copy_from_slice(&value[..size]);
                    }
                }
            }
            Parameter::Window(index) => put(bytes, self.pointer(index as usize, slot).wrapping_sub(WINDOW_MARGIN)),
            Parameter::Extent(index) => {
                let extent = self.extent(index as usize, slot);
                put(&mut bytes[..8], extent.start);
                put(&mut bytes[8..], extent.end - extent.start);
            }
            Parameter::Image(index, property) => {
                let image = self.arguments.memories[index as usize].as_ref().and_then(|memory| memory.image());
                put(bytes, image.map_or(0, |image| image.geometry.property(property)));
            }
            Parameter::Segment(SegmentId::Variables) => put(bytes, self.module.variables.addresses.start),
            Parameter::Segment(SegmentId::Constants) => put(bytes, self.module.constants.addresses.start),
            Parameter::Segment(SegmentId::Tables) => put(bytes, addresses.tables),
            Parameter::Zero => put(bytes, 0),
            Parameter::PrintfBuffer => put(bytes, addresses.printf),
            Parameter::Overflow => put(bytes, addresses.overflow),
            _ => unreachable!("the shader supplies the range's geometry"),
        }
    }

    /// The work-items in a share.
    fn items_in(&self, Share { step, steps }: Share) -> u64 {
        if steps == 1 {
            return self.range.items();
        }
        self.parts.iter().fold(0, |items, (part, _)| part.share(step, steps).items().saturating_add(items))
    }

    /// Records a share of the launch with the general code, or all of it with a variant whose facts hold.
    pub fn dispatch(&self, encoder: &mut Encoder, share: Share, variant: Option<&Variant>) -> Result<()> {
        let grouped = |variant: &Variant| NdRange { group: variant.facts.group_size, ..self.range };
        let variant = variant.filter(|variant| self.suits(variant, &grouped(variant)));
        let range = variant.map_or(self.range, grouped);
        encoder.batch.variant_lanes = variant.map(|variant| variant.code().coarsening.lanes);
        let Compiled { shader, tables, .. } = variant.map_or(self.general(), |variant| &variant.compiled);
        let mut accesses = Accesses::new();
        let bindings = self.bind(encoder, &shader.code.descriptors, &mut accesses)?;
        let printed = self.printf.as_ref().map(|printer| printf::open(encoder, printer)).transpose()?;
        let output = printed.as_ref().map(printf::Buffer::region);
        accesses.extend(output.map(|buffer| buffer.access(true)));
        let writes_pinned = output.is_some_and(|buffer| buffer.is_pinned);
        let overflow = self.reserve_overflow(encoder, &shader.code)?;
        accesses.extend(overflow.map(|memory| memory.access(true)));
        if overflow.is_none() && bindings.is_empty() {
            let narrow_nanos = self.narrow_nanos(encoder);
            encoder.batch.narrow_nanos += narrow_nanos.unwrap_or(0);
            encoder.commands.prepare_plain_dispatches(&accesses, writes_pinned, narrow_nanos.is_some());
        } else if overflow.is_none() {
            encoder.commands.prepare_dispatches(&accesses, writes_pinned);
        }

        let [printf, overflow_address] = [output, overflow].map(|region| region.map_or(0, |region| region.address));
        let addresses = Addresses { tables: tables.addresses.start, printf, overflow: overflow_address };
        let (slot, device) = (encoder.slot, encoder.engine.device);
        let supply = |parameter, bytes: &mut [u8]| self.supply(parameter, bytes, slot, &addresses);
        let mut dispatch = |part: Part, choice: &Choice| {
            encoder.commands.bind(&choice.pipeline, &bindings)?;
            let part = part.share(share.step, share.steps);
            if overflow.is_none() {
                return shader.dispatch(encoder, choice, &range, part, &supply);
            }
            part.dispatches(private::group_limits(device, &shader.code, &part)).try_for_each(|piece| {
                // Each waits for the one before it to be done with the private memory.
                encoder.commands.prepare_dispatches(&accesses, writes_pinned);
                shader.dispatch(encoder, choice, &range, piece, &supply)
            })
        };
        match variant {
            Some(variant) => dispatch(range.cover(), &variant.choice)?,
            None => self.parts.iter().try_for_each(|(part, choice)| dispatch(*part, choice))?,
        }

        if !bindings.is_empty() {
            self.write_back_images(encoder)?;
        }
        if let (Some(printer), Some(buffer)) = (&self.printf, printed) {
            printf::close(encoder, printer, buffer, self);
        }
        Ok(())
    }

    /// Its estimated time, if it is long, leaves most of the device idle, and may get other chains' launches beside it.
    fn narrow_nanos(&self, encoder: &Encoder) -> Option<u64> {
        if !encoder.has_company() {
            return None;
        }
        let groups = self.range.cover().count.into_iter().fold(1, u64::saturating_mul);
        let most_groups = encoder.engine.device.adapter.compute_units.div_ceil(2);
        let nanos = self.function().tuner.pace.estimate(self.range.items());
        (groups <= most_groups.into() && nanos >= SHORTEST_NARROW_NANOS).then_some(nanos)
    }

    fn write_back_images(&self, encoder: &mut Encoder) -> Result<()> {
        for (memory, usage) in self.arguments.memories.iter().zip(&self.general().usages) {
            if usage.writes
                && let Some(memory) = memory
                && let Some(image) = memory.image()
            {
                image.write_back(encoder, memory)?;
            }
        }
        Ok(())
    }

    /// Device memory for the private arrays of any one of the launch's dispatches, if the code needs it.
    fn reserve_overflow(&self, encoder: &mut Encoder, code: &Code) -> Result<Option<Region>> {
        if code.overflow.bytes == 0 {
            return Ok(None);
        }
        let Part { group, count, .. } = self.range.cover();
        let group_items = u64::from(group.iter().product::<u32>());
        let items = count.into_iter().fold(group_items, u64::saturating_mul);
        let at_once = items.min(private::most_items(encoder.engine.device, code)).max(group_items);
        self.module.private.reserve(encoder, &self.module.pool, code, at_once).map(Some)
    }
}

/// Runs the kernels that construct a new module's variables, to their end.
pub fn run_initialisers(context: &Context, slot: usize, module: &Arc<Module>) -> Result<()> {
    let engine = module.engine;
    for index in module.kernels().len()..module.functions.len() {
        let wish = Wish { range: NdRange::SINGLE_ITEM, is_free: false };
        let launch = Launch::prepared(&context.printer, module, index, Arguments::default(), wish)?;
        if let Some(ticket) =
            engine.issue(&OnDevice { command: &launch, slot }, &Client::default(), Ticket::DONE, None)?
        {
            engine.wait(ticket, engine.usual_spin())?;
        }
    }
    Ok(())
}

/// The addresses that differ from one recording of a launch to the next.
struct Addresses {
    tables: u64,
    printf: u64,
    overflow: u64,
}

type Accesses = SmallVec<[Access; 12]>;

impl Command for Launch {
    fn name(&self) -> &str {
        &self.function().signature.name
    }

    fn memories(&self, visit: &mut dyn FnMut(&Shared<Memory>, Usage)) {
        let general = self.general();
        for (index, memory) in self.arguments.memories.iter().enumerate() {
            if let Some(memory) = memory {
                let own = general.usages.get(index).copied().unwrap_or_default();
                let is_reachable = memory.image().is_none();
                visit(memory, Usage { reads: true, writes: own.writes || self.untraced.writes && is_reachable });
            }
        }
    }

    fn untraced(&self) -> Usage {
        self.untraced
    }

    fn route(&self, _: &mut Routing) -> Route {
        if self.parts.is_empty() { Route::DONE } else { Route::Device }
    }

    fn steps(&self) -> u64 {
        if self.steps.load(Relaxed) == 0 {
            self.steps.store(self.forecast().feared.steps, Relaxed);
        }
        self.steps.load(Relaxed)
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<()> {
        self.encode_share(encoder, Share { step: encoder.step, steps: self.steps() })
    }

    fn forecast(&self) -> Forecast {
        self.function().tuner.forecast(self)
    }

    fn encode_share(&self, encoder: &mut Encoder, share: Share) -> Result<()> {
        encoder.batch.hold(&self.module);
        self.function().tuner.encode(encoder, self, share)
    }

    fn is_replayable(&self) -> bool {
        self.printf.is_none() && self.function().tuner.is_settled(self)
    }
}
