//! Opening a device sooner, by what the same command line did when it last ran.
//!
//! Many programs list devices and use none, and an open device holds memory. So only one that was used is opened ahead,
//! while the program is still on its way to a context. And since Vulkan's queues cannot be added later, only a command
//! that has never had several of its own goes without those that would serve them.

use std::sync::{LazyLock, Once};

use scoria_client::Key;
use scoria_quirks::Quirks;
use scoria_vulkan::Queues;

use crate::device::Description;

static COMMAND_LINE: LazyLock<Option<Vec<u8>>> = LazyLock::new(|| std::fs::read("/proc/self/cmdline").ok());
/// The name of the device that it used.
static USED: LazyLock<Vec<u8>> = LazyLock::new(|| load("device").unwrap_or_default());

fn key(subject: &str) -> Option<Key> {
    Some(Key::new(&[b"head start", subject.as_bytes(), COMMAND_LINE.as_ref()?]))
}

fn load(subject: &str) -> Option<Vec<u8>> {
    scoria_client::load_cached(key(subject)?)
}

fn store(subject: &str, text: String) {
    if let Some(key) = key(subject) {
        scoria_client::store_cached(key, move || Some(text.into_bytes()));
    }
}

pub fn was_used(device: &Description) -> bool {
    device.adapter.name.as_bytes() == *USED
}

/// A device is being opened ahead. If the guess is wrong, it is not made again.
pub fn forget_use() {
    store("device", String::new());
}

/// Notes the device of the process's first context.
pub fn note_use(device: &Description) {
    static FIRST: Once = Once::new();
    FIRST.call_once(|| store("device", device.adapter.name.clone()));
}

pub fn note_several_queues() {
    static FIRST: Once = Once::new();
    FIRST.call_once(|| store("queues", "several".into()));
}

pub fn queues_for(device: &Description) -> Queues {
    if device.has(Quirks::OPENS_QUEUES_SLOWLY) && was_used(device) && load("queues").is_none() {
        log::info!("{} is opened for one queue, which is all that this command has used", device.adapter.name);
        return Queues::One;
    }
    Queues::All
}
