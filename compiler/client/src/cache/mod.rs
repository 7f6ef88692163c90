//! Bytes kept by key, in memory and on disk.

mod disk;
mod memory;

pub use disk::{CacheUsage, DiskCache, user_folder};
pub(crate) use memory::MemoryCache;

use crate::{background, installation};

/// A digest of everything that a cached value depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key([u8; 32]);

impl Key {
    pub fn new(parts: &[&[u8]]) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
        }
        Self(hasher.finalize().into())
    }

    pub fn bytes(&self) -> &[u8; 32] {
        &self.0
    }

    pub fn hex(&self) -> String {
        blake3::Hash::from(self.0).to_string()
    }

    fn of_this_build(self) -> Self {
        Self::new(&[installation::this_build().bytes(), self.bytes()])
    }
}

/// What this build of Scoria stored under `key` in the user's disk cache, if it is still there and intact.
pub fn load_cached(key: Key) -> Option<Vec<u8>> {
    DiskCache::of_user()?.load(key.of_this_build())
}

/// Puts what `make` gives in the user's disk cache. Both happen in the background, and neither if the cache is off.
pub fn store_cached(key: Key, make: impl FnOnce() -> Option<Vec<u8>> + Send + 'static) {
    if let Some(cache) = DiskCache::of_user() {
        background::run(move || {
            if let Some(value) = make() {
                cache.store(key.of_this_build(), &value);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_depends_on_where_its_parts_end() {
        assert_ne!(Key::new(&[b"ab", b"c"]), Key::new(&[b"a", b"bc"]));
    }
}
