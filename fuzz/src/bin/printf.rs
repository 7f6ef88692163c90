//! No format, argument list or buffer panics, or makes the C library write out of bounds.
#![no_main]

use scoria_client::{printf_header, render_printf};
use scoria_interface::PrintfKind::{Float, Integer, Pointer};
use scoria_interface::{PrintfArgument, Segment};

/// An argument's kind, bytes and lanes, before they are brought into range.
type RawArgument = (u8, u8, u8);

libfuzzer_sys::fuzz_target!(|input: (Vec<u8>, Vec<RawArgument>, Vec<u8>)| {
    let (strings, arguments, data) = input;
    let describe = |(kind, bytes, lanes): RawArgument| PrintfArgument {
        kind: [Integer, Float, Pointer][usize::from(kind % 3)],
        bytes: bytes % 10,
        lanes: lanes % 18,
    };
    let calls = [arguments.into_iter().map(describe).collect()];
    let segment = Segment { size: strings.len() as u64 + 1, bytes: strings, ..Segment::default() };
    // The second buffer starts with a call of the format at address 0.
    let well_begun = [&u32::MAX.to_le_bytes(), &printf_header(u32::MAX)[4..], &[0; 12], &data].concat();
    for buffer in [data, well_begun] {
        render_printf(&buffer, &calls, &[(0, &segment)]);
    }
});
