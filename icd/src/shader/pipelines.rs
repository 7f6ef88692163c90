//! A shader's pipelines: one for each group size and arena, and the stand-in that serves while such a one is lacking.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use lru::LruCache;
use scoria_client::Key;
use scoria_locks::{Mutex, OnceCell, rank};
use scoria_quirks::Quirks;
use scoria_vulkan::Pipeline;

use super::Shader;
use super::grid::Part;
use crate::base::error::Result;
use crate::base::{process, trace};
use crate::device::per_device::PerDevice;

/// How many pipelines a device keeps beyond their programs' lives.
const RECENT_PIPELINES: NonZeroUsize = NonZeroUsize::new(64).unwrap();
/// A stand-in loses a little on each work-item, and compiling takes time for each word. So a group size earns its own
/// pipeline by this many work-items for each word of code.
const EARNING_ITEMS_PER_WORD: u64 = 1000;
/// A smaller launch counts as this many.
const LEAST_COUNTED_ITEMS: u64 = 100_000;

/// The specialisation constants of a pipeline.
pub type Constants = [u32; 7];

/// How far a caller will go for some code or a pipeline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// To the caches.
    Recall,
    Compile,
}

/// The pipeline for one part of a launch.
#[derive(Clone)]
pub struct Choice {
    pub pipeline: Arc<Pipeline>,
    pub is_stand_in: bool,
}

impl Choice {
    pub fn own(pipeline: Arc<Pipeline>) -> Self {
        Self { pipeline, is_stand_in: false }
    }
}

/// Made by the first thread to want it, while any others wait. A failure is not kept, since memory may come free.
type LazyPipeline = Arc<OnceCell<rank::PipelineCreation, Arc<Pipeline>>>;

static PIPELINE_CACHES: PerDevice<PipelineCache> = PerDevice::new();

/// A device's latest pipelines, so that building the same source again costs little.
struct PipelineCache(Mutex<rank::RecentPipelines, LruCache<Key, LazyPipeline>>);

impl Default for PipelineCache {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(RECENT_PIPELINES)))
    }
}

impl PipelineCache {
    fn entry(&self, key: Key) -> LazyPipeline {
        let mut recent = self.0.lock();
        if let Some(pipeline) = recent.get(&key) {
            return pipeline.clone();
        }
        let pipeline = LazyPipeline::default();
        let evicted = recent.push(key, pipeline.clone());
        // Destroying a pipeline takes a while.
        drop(recent);
        drop(evicted);
        pipeline
    }
}

#[derive(Default)]
pub(super) struct Pipelines {
    state: Mutex<rank::ShaderPipelines, State>,
    /// Most kernels only ever have one of their own, which this gives without a lock.
    first: OnceLock<(Constants, Arc<Pipeline>)>,
    made_count: AtomicUsize,
    digest: OnceLock<Key>,
}

#[derive(Default)]
struct State {
    wanted: HashMap<Constants, LazyPipeline>,
    /// Oldest first.
    made: Vec<Constants>,
    /// By group size, the work-items that the stand-in has run.
    stood_in: HashMap<[u32; 3], u64>,
}

impl Shader {
    /// The pipeline for a group size and a local arena. It lives as long as the shader.
    pub fn pipeline(&self, group: [u32; 3], local_bytes: u32) -> Result<Arc<Pipeline>> {
        let made = self.obtain(self.code.specialisation(group, local_bytes), Effort::Compile)?;
        Ok(made.expect("it could be compiled"))
    }

    /// The pipeline that can run some groups soonest. A kernel's first size gets its own, since most have no other.
    /// Later sizes start on the stand-in, and the remainders of ranges stay on it.
    #[inline(always)]
    pub fn choose(&self, group: [u32; 3], arena: u32, is_remainder: bool, effort: Effort) -> Result<Option<Choice>> {
        let own = self.code.specialisation(group, arena);
        if let Some((_, pipeline)) = self.pipelines.first.get().filter(|(first, _)| *first == own) {
            return Ok(Some(Choice::own(pipeline.clone())));
        }
        let stand_in = self.code.stand_in().filter(|stand_in| {
            let State { wanted, .. } = &*self.pipelines.state.lock();
            let is_ready = |constants| wanted.get(constants).is_some_and(|pipeline| pipeline.get().is_some());
            match wanted.get(&own) {
                Some(_) => !is_ready(&own) && is_ready(stand_in),
                None => is_remainder || !wanted.is_empty(),
            }
        });
        let pipeline = self.obtain(stand_in.unwrap_or(own), effort)?;
        Ok(pipeline.map(|pipeline| Choice { pipeline, is_stand_in: stand_in.is_some() }))
    }

    /// Notes that the stand-in runs a part. Returns true, once, when its group size deserves better.
    pub fn earns_own_pipeline(&self, part: &Part) -> bool {
        let earning = self.code.spirv.len() as u64 * EARNING_ITEMS_PER_WORD;
        let mut state = self.pipelines.state.lock();
        let items = state.stood_in.entry(part.group).or_default();
        let before = std::mem::replace(items, items.saturating_add(part.items().max(LEAST_COUNTED_ITEMS)));
        before < earning && *items >= earning
    }

    /// Whether any pipeline has been asked for.
    pub fn is_wanted(&self) -> bool {
        !self.pipelines.state.lock().wanted.is_empty()
    }

    /// Whether this one has been asked for.
    pub fn wants(&self, constants: Constants) -> bool {
        self.pipelines.state.lock().wanted.contains_key(&constants)
    }

    pub fn made_count(&self) -> usize {
        self.pipelines.made_count.load(Relaxed)
    }

    /// The pipelines that it has, oldest first.
    pub fn made(&self) -> Vec<Constants> {
        self.pipelines.state.lock().made.clone()
    }

    pub fn obtain(&self, constants: Constants, effort: Effort) -> Result<Option<Arc<Pipeline>>> {
        let key = LazyCell::new(|| self.key(&constants));
        let recent = PIPELINE_CACHES.of(self.engine.device);
        let mut state = self.pipelines.state.lock();
        let is_new = !state.wanted.contains_key(&constants);
        let lazy = state.wanted.entry(constants).or_insert_with(|| recent.entry(*key)).clone();
        drop(state);
        if !is_new && let Some(pipeline) = lazy.get() {
            return Ok(Some(pipeline.clone()));
        }
        // Such a driver keeps its own, or leaves the work until the first run.
        let is_cached = !self.engine.device.has(Quirks::CACHES_NO_PIPELINES);
        let cached = if is_cached && lazy.get().is_none() { scoria_client::load_cached(*key) } else { None };
        if effort == Effort::Recall && is_cached && cached.is_none() && lazy.get().is_none() {
            return Ok(None);
        }
        let create = || self.create(&constants, is_cached.then_some(*key), cached);
        let pipeline = lazy.get_or_try_init(|| trace::span("create pipeline", create))?.clone();
        self.note_made(constants, &pipeline);
        Ok(Some(pipeline))
    }

    fn note_made(&self, constants: Constants, pipeline: &Arc<Pipeline>) {
        if Some(constants) != self.code.stand_in() {
            self.pipelines.first.get_or_init(|| (constants, pipeline.clone()));
        }
        let State { made, .. } = &mut *self.pipelines.state.lock();
        if !made.contains(&constants) {
            made.push(constants);
            self.pipelines.made_count.store(made.len(), Relaxed);
        }
    }

    fn key(&self, constants: &[u32]) -> Key {
        let bytes = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
        let digest = self.pipelines.digest.get_or_init(|| {
            let kinds = self.inputs.bindings.iter().map(|&kind| kind as u32);
            let layout: Vec<_> =
                kinds.chain([self.inputs.pushed_bytes as u32, self.inputs.sub_group_size.unwrap_or(0)]).collect();
            let driver = &self.engine.device.adapter.pipeline_cache_uuid;
            Key::new(&[b"pipeline", driver, &bytes(&self.code.spirv), &bytes(&layout)])
        });
        Key::new(&[digest.bytes(), &bytes(constants)])
    }

    /// Stores it under the key, unless it came from there.
    fn create(&self, constants: &[u32], key: Option<Key>, cached: Option<Vec<u8>>) -> Result<Arc<Pipeline>> {
        process::check_not_exiting()?;
        let (description, initial) = (self.inputs.describe(&self.code, constants), cached.as_deref());
        // SAFETY: the compiler made the code for this device's capabilities, and the cache checks its entries.
        let mut pipeline = unsafe { Pipeline::new(self.engine.vulkan, &description, initial.unwrap_or_default()) }?;
        let bytes = pipeline.take_cache();
        if let Some(key) = key
            && cached.is_none()
        {
            scoria_client::store_cached(key, move || Some(bytes));
        }
        Ok(Arc::new(pipeline))
    }
}
