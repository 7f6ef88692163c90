//! No SPIR-V module makes the reader panic, hang or run out of memory.
#![no_main]

use scoria_spirv_reader::{inspect, translate};

libfuzzer_sys::fuzz_target!(|module: &[u8]| {
    let _ = (inspect(module), translate(module, &[]));
});
