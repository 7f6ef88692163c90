//! Keeping a thread that waits often off the processor that takes the GPU's interrupts.
//!
//! A thread that has slept on the GPU is woken by an interrupt, so Linux tends to leave it on that processor. From then
//! on the end of each batch stops it just when it could go on, in a virtual machine for some 30 µs.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A thread looks at the counts after this many waits, and no more often than this.
const WAITS_A_LOOK: u64 = 64;
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);

/// The files that count each of a device's interrupts by processor.
#[derive(Default)]
pub(crate) struct Interrupts(Vec<PathBuf>);

#[derive(Clone, Copy)]
struct Look {
    at: Instant,
    processor: usize,
    interrupts: u64,
}

thread_local! {
    static WAITS_SINCE_LOOK: Cell<u64> = const { Cell::new(0) };
    static LAST_LOOK: Cell<Option<Look>> = const { Cell::new(None) };
}

impl Interrupts {
    /// It has none if `sysfs` does not tell.
    pub fn of(sysfs: &Path, [domain, bus, device, function]: [u32; 4]) -> Self {
        let folder = sysfs.join(format!("bus/pci/devices/{domain:04x}:{bus:02x}:{device:02x}.{function:x}/msi_irqs"));
        let numbers = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        Self(numbers.map(|number| sysfs.join("kernel/irq").join(number).join("per_cpu_count")).collect())
    }

    /// Notes that this thread is about to wait, and moves it if its waits have been ending in interrupts.
    pub fn dodge(&self) {
        let (waits, last) = (WAITS_SINCE_LOOK.get() + 1, LAST_LOOK.get());
        WAITS_SINCE_LOOK.set(waits);
        if self.0.is_empty() || waits < WAITS_A_LOOK || last.is_some_and(|last| last.at.elapsed() < BETWEEN_LOOKS) {
            return;
        }
        let Some(processor) = current_processor() else { return };
        let look = Look { at: Instant::now(), processor, interrupts: self.taken_by(processor) };
        WAITS_SINCE_LOOK.set(0);
        LAST_LOOK.set(Some(look));
        if last.is_some_and(|last| look.is_harried_since(last, waits)) && leave(processor) {
            log::info!("a thread that waits has left processor {processor}, which takes the device's interrupts");
        }
    }

    fn taken_by(&self, processor: usize) -> u64 {
        let count = |file| fs::read_to_string(file).ok()?.trim().split(',').nth(processor)?.parse::<u64>().ok();
        self.0.iter().filter_map(count).sum()
    }
}

impl Look {
    fn is_harried_since(self, earlier: Self, waits: u64) -> bool {
        self.processor == earlier.processor && self.interrupts.saturating_sub(earlier.interrupts) >= waits / 2
    }
}

fn current_processor() -> Option<usize> {
    // SAFETY: it has no preconditions.
    usize::try_from(unsafe { libc::sched_getcpu() }).ok()
}

fn affinity() -> Option<libc::cpu_set_t> {
    // SAFETY: zeros are an empty set, and the size is its own.
    unsafe {
        let mut allowed = std::mem::zeroed();
        (libc::sched_getaffinity(0, size_of::<libc::cpu_set_t>(), &mut allowed) == 0).then_some(allowed)
    }
}

fn set_affinity(allowed: &libc::cpu_set_t) -> bool {
    // SAFETY: the size is the set's own.
    unsafe { libc::sched_setaffinity(0, size_of_val(allowed), allowed) == 0 }
}

/// Moves this thread to another processor, if it is allowed one. What it is allowed stays the same.
fn leave(processor: usize) -> bool {
    let Some(allowed) = affinity() else { return false };
    let mut others = allowed;
    // SAFETY: Linux has filled the set, so that has room for every processor.
    unsafe { libc::CPU_CLR(processor, &mut others) };
    set_affinity(&others) && set_affinity(&allowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_processor_has_its_count_of_each_of_the_device_s_interrupts() {
        let sysfs = tempfile::tempdir().unwrap();
        for (device, number, counts) in [("3b", 40, "7,0,1\n"), ("3b", 41, "0,5,20\n"), ("3c", 42, "9,9,9\n")] {
            let (listed, counted) =
                (format!("bus/pci/devices/0000:{device}:00.0/msi_irqs/{number}"), format!("kernel/irq/{number}"));
            [&listed, &counted].iter().for_each(|folder| fs::create_dir_all(sysfs.path().join(folder)).unwrap());
            fs::write(sysfs.path().join(counted).join("per_cpu_count"), counts).unwrap();
        }
        let taken =
            |bus| [0, 1, 2, 3].map(|processor| Interrupts::of(sysfs.path(), [0, bus, 0, 0]).taken_by(processor));
        assert_eq!([taken(0x3b), taken(0x01)], [[7, 5, 21, 0], [0; 4]]);
    }

    #[test]
    fn only_interrupts_that_keep_pace_with_the_waits_count() {
        let look = |processor, interrupts| Look { at: Instant::now(), processor, interrupts };
        let later = [look(3, 1100), look(3, 1010), look(4, 9000), look(3, 0)];
        assert_eq!(later.map(|later| later.is_harried_since(look(3, 1000), 100)), [true, false, false, false]);
    }

    #[test]
    fn leaving_a_processor_keeps_the_affinity() {
        // SAFETY: the sets are whole, and the processor is one of this machine's.
        unsafe {
            let (before, processor) = (affinity().unwrap(), current_processor().unwrap());
            assert_eq!(leave(processor), libc::CPU_COUNT(&before) > 1);
            assert!(libc::CPU_EQUAL(&affinity().unwrap(), &before));

            let mut pinned = std::mem::zeroed();
            libc::CPU_SET(processor, &mut pinned);
            assert!(set_affinity(&pinned) && !leave(processor));
            assert!(libc::CPU_EQUAL(&affinity().unwrap(), &pinned));
        }
    }
}
