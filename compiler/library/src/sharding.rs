//! Which shard holds a symbol. The build script shares this file.

/// Enough for a shard to hold about a dozen functions. Opening one takes time for each, used or not.
pub const SHARD_COUNT: usize = 1024;

/// The name of a function as its source spells it: `_Z3sinf` gives `sin`.
pub fn base_name(symbol: &str) -> &str {
    let demangled = symbol.strip_prefix("_Z").and_then(|rest| {
        let (length, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        rest.get(..length.parse().ok()?)
    });
    demangled.unwrap_or(symbol)
}

/// The shard that defines `symbol`, if any does.
pub fn shard_of(symbol: &str) -> usize {
    let fnv1a = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    (symbol.bytes().fold(0x811c_9dc5, fnv1a) >> 8) as usize % SHARD_COUNT
}
