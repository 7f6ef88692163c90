//! No program binary panics, not even one whose checksum and tag were made to fit.
#![no_main]

use scoria_client::{BinaryKind, read_binary, write_binary};
use scoria_interface::{Capabilities, Executable, encode};

/// The magic number and the version.
const PREAMBLE_BYTES: usize = 12;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (capabilities, empty) = (Capabilities::default(), Executable::default());
    let genuine = write_binary(BinaryKind::Executable, b"code", Some(&empty), &capabilities);
    let before_executable = &genuine[PREAMBLE_BYTES + blake3::OUT_LEN..genuine.len() - encode(&empty).len()];
    let read = |body: &[u8]| {
        read_binary(&[&genuine[..PREAMBLE_BYTES], blake3::hash(body).as_bytes(), body].concat(), &capabilities)
    };
    let _ = (read_binary(data, &capabilities), read(data));
    assert_eq!(read(&[before_executable, data].concat()).unwrap().bitcode.as_slice(), b"code");
});
