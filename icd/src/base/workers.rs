//! Pools of threads that start on demand and end when idle, so that an idle driver has none.
//! Those of the `rayon` and `threadpool` crates keep their threads for good.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use scoria_locks::{Condvar, Mutex, RwLock, rank};
use scoria_settings::{Failure, injects};
use scoria_vulkan::address_space::{RESERVE, has_room};

use super::nesting;

const IDLE_LIFE: Duration = Duration::from_secs(5);
/// Vulkan drivers compile shaders recursively, and callbacks expect a main thread's room.
const STACK_BYTES: usize = 16 << 20;
/// The address space of a thread: its stack, and the heap that glibc reserves for it.
const THREAD_BYTES: u64 = STACK_BYTES as u64 + (64 << 20);

/// Runs commands that block: large transfers, and those that wait for another device.
pub static COMMANDS: Workers = Workers::new("scoria-command", 4);
/// Takes over chains of callbacks.
static CHAINS: Workers = Workers::new("scoria-callback", 1);
/// Compiles the kernels and pipelines that something is waiting for.
pub static PREPARATIONS: LazyLock<Workers> = LazyLock::new(|| Workers::optional("scoria-build", compilers()));
/// Compiles ahead of need, and builds variants.
pub static BUILDS: LazyLock<Workers> =
    LazyLock::new(|| Workers::optional("scoria-build", (compilers() * 3 / 4).max(1)));
/// Helps the thread of a large transfer to copy. More than this gain nothing against the bus.
pub static COPIES: LazyLock<Workers> = LazyLock::new(|| Workers::optional("scoria-copy", cores().min(12) - 1));

/// Where failures are injected, threads end at once, so that they are started often.
fn idle_life() -> Duration {
    if scoria_settings::get().failures.is_some() { Duration::ZERO } else { IDLE_LIFE }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// How many kernels may be compiled at once. A large one can take a GiB, and half of the memory is for them.
fn compilers() -> usize {
    // SAFETY: neither query has preconditions.
    let bytes = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES).saturating_mul(libc::sysconf(libc::_SC_PAGESIZE)) };
    cores().min((bytes >> 31).max(1) as usize)
}

/// Runs an event's callback now, unless it is deep within others. Such a chain may never end, so it goes on in another
/// thread, and the call that began it returns.
pub fn call_back(callback: impl FnOnce() + Send + 'static) {
    if nesting::is_deepest() { CHAINS.spawn(callback) } else { nesting::run(callback) }
}

type Job = Box<dyn FnOnce() + Send>;
/// Work that helpers may join, until it is withdrawn.
type Offer = RwLock<rank::SharedWork, Option<&'static (dyn Fn() + Sync)>>;

pub struct Workers {
    name: &'static str,
    pub most: usize,
    is_optional: bool,
    state: Mutex<rank::Workers, State>,
    has_jobs: Condvar,
    went_idle: Condvar,
}

struct State {
    jobs: VecDeque<Job>,
    threads: usize,
    running: usize,
}

impl Workers {
    /// If the pool has no thread and none can be started, the caller does a job. It may hold no lock.
    pub const fn new(name: &'static str, most: usize) -> Self {
        let state = Mutex::new(State { jobs: VecDeque::new(), threads: 0, running: 0 });
        Self { name, most, is_optional: false, state, has_jobs: Condvar::new(), went_idle: Condvar::new() }
    }

    /// For jobs that nothing waits for. They are dropped if no thread can be had.
    pub fn optional(name: &'static str, most: usize) -> Self {
        Self { is_optional: true, ..Self::new(name, most) }
    }

    /// Jobs start in the order of their arrival.
    pub fn spawn(&'static self, job: impl FnOnce() + Send + 'static) {
        let mut state = self.state.lock();
        if state.jobs.len() + state.running >= state.threads && state.threads < self.most && self.start_thread() {
            state.threads += 1;
        }
        if state.threads == 0 {
            drop(state);
            if !self.is_optional {
                nesting::run(job);
            }
            return;
        }
        state.jobs.push_back(Box::new(job));
        drop(state);
        self.has_jobs.notify_one();
    }

    fn start_thread(&'static self) -> bool {
        let thread = std::thread::Builder::new().name(self.name.into()).stack_size(STACK_BYTES);
        !injects(Failure::Thread) && has_room(THREAD_BYTES + RESERVE) && thread.spawn(|| self.serve()).is_ok()
    }

    fn serve(&self) {
        let mut state = self.state.lock();
        loop {
            while let Some(job) = state.jobs.pop_front() {
                state.running += 1;
                drop(state);
                // The panic hook has logged it, and the other jobs must still run.
                let _ = catch_unwind(AssertUnwindSafe(job));
                state = self.state.lock();
                state.running -= 1;
            }
            self.went_idle.notify_all();
            self.has_jobs.wait_while_for(&mut state, |state| state.jobs.is_empty(), idle_life());
            if state.jobs.is_empty() {
                state.threads -= 1;
                return;
            }
        }
    }

    pub fn wait_until_idle(&self, patience: Duration) {
        let is_busy = |state: &mut State| state.running > 0 || !state.jobs.is_empty();
        self.went_idle.wait_while_for(&mut self.state.lock(), is_busy, patience);
    }

    /// Runs `work` on this thread and, meanwhile, on as many as `helpers` others. It must share itself out, and be
    /// complete even if no helper comes.
    pub fn share(&'static self, helpers: usize, work: &(dyn Fn() + Sync)) {
        struct Withdraw(Arc<Offer>);
        impl Drop for Withdraw {
            fn drop(&mut self) {
                // The helpers end at about the same time, and sleeping until then would take longer.
                let started = Instant::now();
                while self.0.is_locked() && started.elapsed() < Duration::from_millis(1) {
                    std::hint::spin_loop();
                }
                *self.0.write() = None;
            }
        }
        // SAFETY: helpers use `work` only under the read lock, and it is withdrawn before this function ends.
        let offered = unsafe { std::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(work) };
        let offer = Withdraw(Arc::new(RwLock::new(Some(offered))));
        self.recruit(&offer.0, helpers.min(self.most));
        work();
    }

    /// Waking a thread can take tens of microseconds, so each recruit wakes half of those that remain.
    fn recruit(&'static self, offer: &Arc<Offer>, count: usize) {
        let Some(others) = count.checked_sub(1) else { return };
        let offer = offer.clone();
        self.spawn(move || {
            if let Some(work) = *offer.read() {
                self.recruit(&offer, others - others / 2);
                self.recruit(&offer, others / 2);
                work();
            }
        });
    }
}
