//! One random graph: its buffers and its pipe, and the commands on them.

use super::history::{Effect, Fate, Model, Place};
use super::schedule::{Receipt, Schedule, Uses};
use super::{Rig, Rules};
use crate::Result;
use crate::cl::sys::*;
use crate::cl::{Commands, Kernel, Mapping, Mem, Range};
use crate::random::{self, Rng};

const BUFFERS: usize = 5;
/// The pipe's number, after those of the buffers.
const PIPE: usize = BUFFERS;
const WORDS: usize = 1 << 15;
/// Sub-buffers start at multiples of this many words, which suits every device.
const PAGE: usize = 1024;
/// The most that one command sends or receives.
const PACKETS: usize = 32;

/// A place, reached through its buffer or a sub-buffer.
struct Span {
    place: Place,
    view: Mem,
    /// Where the place starts in `view`, in words.
    start: usize,
}

struct Pipe {
    memory: Mem,
    send: Kernel,
    receive: Kernel,
}

pub struct Graph<'a> {
    rig: &'a Rig<'a>,
    rng: Rng,
    schedule: Schedule<'a>,
    set: Kernel,
    mix: Kernel,
    blend: Kernel,
    pipe: Option<Pipe>,
    buffers: Vec<Mem>,
    model: Model,
    /// It also keeps the host's side of each transfer.
    history: Vec<(Effect, Receipt)>,
}

/// What one or more graphs came to.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Tally {
    pub graphs: usize,
    pub commands: usize,
    pub failed_commands: usize,
    pub checked_words: usize,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.graphs += other.graphs;
        self.commands += other.commands;
        self.failed_commands += other.failed_commands;
        self.checked_words += other.checked_words;
    }
}

impl<'a> Graph<'a> {
    /// With a pipe that has room for all that this many steps can send.
    pub fn new(rig: &'a Rig, mut rng: Rng, steps: usize) -> Result<Self> {
        let (context, program) = (&rig.session.context, &rig.program);
        let contents: Vec<Vec<u32>> = (0..BUFFERS).map(|_| random::bits(&mut rng, WORDS)).collect();
        let buffer = |(index, words): (usize, &Vec<u32>)| {
            let flags = CL_MEM_COPY_HOST_PTR | if index == 0 { CL_MEM_ALLOC_HOST_PTR } else { 0 };
            // SAFETY: the data has that size, and is only read, during the call.
            rig.insist(|| unsafe { context.buffer_over(flags, 4 * WORDS, words.as_ptr().cast_mut().cast()) })
        };
        let mut pipe = None;
        if rig.has_pipes {
            let memory = rig.insist(|| context.pipe(CL_MEM_READ_WRITE, 4, (steps * PACKETS) as u32))?;
            pipe = Some(Pipe { memory, send: program.kernel("send")?, receive: program.kernel("receive")? });
        }
        Ok(Self {
            schedule: Schedule::new(rig, rng.fork()),
            rig,
            rng,
            set: program.kernel("set")?,
            mix: program.kernel("mix")?,
            blend: program.kernel("blend")?,
            pipe,
            buffers: contents.iter().enumerate().map(buffer).collect::<Result<_>>()?,
            model: Model::new(&contents),
            history: Vec::new(),
        })
    }

    pub fn run(mut self, steps: usize) -> Result<Tally> {
        let built = (0..steps).try_for_each(|_| self.step()).and_then(|()| self.read_all());
        if let Err(error) = self.schedule.finish() {
            // Transfers may still be under way.
            std::mem::forget(self.history);
            return built.and(Err(error));
        }
        built?;
        let mut failed_commands = 0;
        for (index, (effect, receipt)) in self.history.iter().enumerate() {
            let fate = self.schedule.fate(receipt)?;
            failed_commands += usize::from(fate != Fate::Done);
            self.model.apply(effect, fate).map_err(|error| error.during(format!("command {index}")))?;
        }
        Ok(Tally { graphs: 1, commands: self.history.len(), failed_commands, checked_words: self.model.checked_words })
    }

    fn read_all(&mut self) -> Result {
        self.schedule.finish()?;
        (0..BUFFERS).try_for_each(|buffer| {
            let view = self.buffers[buffer].clone();
            self.read(Span { place: Place { buffer, words: 0..WORDS }, view, start: 0 })
        })
    }

    fn span(&mut self, buffer: usize, length: usize) -> Result<Span> {
        // Half of all spans crowd into the first pages, where short ones overlap too.
        let limit = if self.rng.bool() { WORDS - length } else { (2 * PAGE).min(WORDS - length) };
        let first = self.rng.usize(..=limit);
        self.span_from(buffer, first, length)
    }

    fn span_from(&mut self, buffer: usize, first: usize, length: usize) -> Result<Span> {
        let memory = &self.buffers[buffer];
        let (view, start) = match self.rng.bool() {
            true => (memory.clone(), first),
            false => (memory.sub_buffer(0, 4 * (first - first % PAGE), 4 * (first % PAGE + length))?, first % PAGE),
        };
        Ok(Span { place: Place { buffer, words: first..first + length }, view, start })
    }

    fn step(&mut self) -> Result {
        let (scale, target) = (self.rng.u32(6..=14), self.rng.usize(..BUFFERS));
        let (length, source) = (self.rng.usize(1..=1 << scale), (target + self.rng.usize(1..BUFFERS)) % BUFFERS);
        let (from, to) = (self.span(source, length)?, self.span(target, length)?);
        match self.rng.u8(..24) {
            0..8 => self.launch(&from, &to),
            8..11 => {
                let uses = Uses { reads: &[source], writes: &[target] };
                self.add_or_relay(Effect::Copy { from: from.place, to: to.place }, uses, move |q| {
                    q.copy(&from.view, 4 * from.start, &to.view, 4 * to.start, 4 * length)
                })
            }
            11..13 => {
                let (uses, value) = (Uses { reads: &[], writes: &[target] }, self.rng.u32(..));
                self.add_or_relay(Effect::Fill { to: to.place, value }, uses, move |q| {
                    q.fill(&to.view, &[value], 4 * to.start, 4 * length)
                })
            }
            13..16 => self.write(to),
            16..19 => self.read(from),
            // The host works on mapped memory whenever it likes, so only events can order that.
            19 if self.rig.rules != Rules::NoEvents => self.map(to),
            22.. => self.chain(length),
            _ => self.use_pipe(to),
        }
    }

    fn add(&mut self, effect: Effect, uses: Uses, blocks: bool, command: impl FnOnce(&Commands) -> Result) -> Result {
        let queue = self.schedule.any_queue();
        self.history.push((effect, self.schedule.enqueue(queue, uses, blocks, command)?));
        Ok(())
    }

    fn add_or_relay(
        &mut self,
        effect: Effect,
        uses: Uses,
        command: impl FnOnce(&Commands) -> Result + Send + 'static,
    ) -> Result {
        if !self.schedule.can_relay() || self.rng.u8(..4) > 0 {
            return self.add(effect, uses, false, command);
        }
        self.history.push((effect, self.schedule.relay(uses, command)?));
        Ok(())
    }

    /// Some kernels are slow, so that a command which starts too early is caught. A few outlast many other commands.
    fn delay(&mut self) -> u32 {
        match self.rng.u8(..64) {
            0 => 200_000,
            1..32 => 5000,
            _ => 0,
        }
    }

    fn launch(&mut self, from: &Span, to: &Span) -> Result {
        let (length, add) = (to.place.words.len(), self.rng.u32(..));
        let delay = if length < 256 { self.delay() } else { 0 };
        let (kernel, factor) = if self.rng.bool() { (self.mix.clone(), 31) } else { (self.set.clone(), 0) };
        kernel.set_args(&[&from.view, &((from.start + length) as u32), &to.view, &(to.start as u32), &add, &delay])?;
        // A whole number of groups of a fixed size, and the rest: a platform compiles once for each size.
        let whole = length / 32 * 32;
        for (items, group) in [(0..whole, 32), (whole..length, 1)].into_iter().filter(|(items, _)| !items.is_empty()) {
            let (end, start) = (from.place.words.end, to.place.words.start);
            let from = Place { words: end - items.end..end - items.start, ..from.place };
            let to = Place { words: start + items.start..start + items.end, ..to.place };
            let uses = Uses { reads: &[from.buffer], writes: &[to.buffer] };
            let range = Range::groups(items.len(), group).offset(&[items.start]);
            self.add(Effect::Mix { is_mirrored: true, from, to, factor, add }, uses, false, |q| {
                q.launch(&kernel, range)
            })?;
        }
        Ok(())
    }

    /// A few element-wise launches on one queue, whose spans are the same, apart, or a little shifted.
    fn chain(&mut self, length: usize) -> Result {
        let (queue, first, kernel) = (self.schedule.any_queue(), self.rng.usize(..BUFFERS), self.blend.clone());
        // Forced, each kind of chain is compiled, and so is each alignment of an argument.
        let length = length.next_multiple_of(16);
        let mut source = first;
        for _ in 0..self.rng.usize(2..=3) {
            let target = if source == first { (first + self.rng.usize(1..3)) % BUFFERS } else { first };
            let [from, to] = [source, target].map(|buffer| {
                let start = if self.rng.u8(..8) == 0 { PAGE + 16 } else { PAGE };
                self.span_from(buffer, start, length)
            });
            let (from, to, add) = (from?, to?, self.rng.u32(..) | 1);
            kernel.set_args(&[
                &from.view,
                &(from.start as u32),
                &to.view,
                &(to.start as u32),
                &add,
                &(length as u32),
            ])?;
            let uses = Uses { reads: &[source], writes: &[target] };
            let receipt = self.schedule.enqueue(queue, uses, false, |q| q.launch(&kernel, Range::groups(64, 32)))?;
            self.history
                .push((Effect::Mix { is_mirrored: false, from: from.place, to: to.place, factor: 31, add }, receipt));
            source = target;
        }
        Ok(())
    }

    fn use_pipe(&mut self, Span { mut place, view, start }: Span) -> Result {
        let (delay, buffer, count) = (self.delay(), place.buffer, 1 + (place.words.len() - 1) % PACKETS);
        let Some(pipe) = &self.pipe else { return Ok(()) };
        place.words.end = place.words.start + count;
        let (kernel, effect, uses) = match self.rng.bool() {
            true => (pipe.send.clone(), Effect::Send { from: place }, Uses { reads: &[buffer], writes: &[PIPE] }),
            false => {
                (pipe.receive.clone(), Effect::Receive { to: place }, Uses { reads: &[], writes: &[buffer, PIPE] })
            }
        };
        kernel.set_args(&[&pipe.memory, &view, &(start as u32), &(count as u32), &delay])?;
        self.add(effect, uses, false, |q| q.launch(&kernel, Range::groups(1, 1)))
    }

    fn write(&mut self, Span { place, view, start }: Span) -> Result {
        let (data, blocks) = (random::bits(&mut self.rng, place.words.len()), self.rng.u8(..4) == 0);
        let (queue, uses) = (self.schedule.any_queue(), Uses { reads: &[], writes: &[place.buffer] });
        let receipt = self.schedule.enqueue(queue, uses, blocks, |q| match blocks {
            true => q.write(&view, 4 * start, &data),
            // SAFETY: the data is kept until the queues have finished.
            false => unsafe { q.start_write(&view, 4 * start, &data) },
        })?;
        self.history.push((Effect::Write { to: place, data }, receipt));
        Ok(())
    }

    fn read(&mut self, Span { place, view, start }: Span) -> Result {
        let (mut data, blocks) = (vec![0; place.words.len()], self.rng.u8(..4) == 0);
        let (queue, uses) = (self.schedule.any_queue(), Uses { reads: &[place.buffer], writes: &[] });
        let receipt = self.schedule.enqueue(queue, uses, blocks, |q| match blocks {
            true => q.read_into(&view, 4 * start, &mut data),
            // SAFETY: the data is kept, and left alone, until the queues have finished.
            false => unsafe { q.start_read(&view, 4 * start, &mut data) },
        })?;
        // What a blocking read gives counts as it was when the call returned.
        let data = if blocks { data.clone() } else { data };
        self.history.push((Effect::Read { from: place, data }, receipt));
        Ok(())
    }

    fn map(&mut self, Span { place, view, start }: Span) -> Result {
        let (queue, uses) = (self.schedule.any_queue(), Uses { reads: &[], writes: &[place.buffer] });
        let mut mapping = None;
        let mapped = self.schedule.enqueue(queue, uses, true, |q| {
            mapping = Some(q.map(&view, CL_MAP_READ | CL_MAP_WRITE, 4 * start, 4 * place.words.len())?);
            Ok(())
        })?;
        let Some(Mapping { bytes, .. }) = &mut mapping else {
            self.history.push((Effect::Read { from: place, data: Vec::new() }, mapped));
            return Ok(());
        };
        let words = bytemuck::cast_slice_mut::<_, u32>(bytes);
        self.history.push((Effect::Read { from: place.clone(), data: words.to_vec() }, mapped));
        let data = random::bits(&mut self.rng, words.len());
        words.copy_from_slice(&data);
        let unmapped = self.schedule.enqueue(queue, uses, false, |q| self.rig.insist(|| q.try_unmap(&mut mapping)))?;
        self.history.push((Effect::Unmap { to: place, data }, unmapped));
        Ok(())
    }
}
