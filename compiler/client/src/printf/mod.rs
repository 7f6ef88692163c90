//! Turns the records that kernels leave in the `printf` buffer into text.
//!
//! A kernel with a stray pointer can write anything there, so nothing in the buffer is trusted.

mod conversion;

use scoria_interface::{PRINTF_HEADER_BYTES, PrintfArgument, Segment};

use conversion::Conversion;

const HEADER_BYTES: usize = PRINTF_HEADER_BYTES as usize;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Printed {
    pub text: Vec<u8>,
    /// False when calls were lost because the buffer was full or damaged.
    pub complete: bool,
}

/// The header of an empty buffer with room for `capacity` bytes after it.
pub fn printf_header(capacity: u32) -> [u8; HEADER_BYTES] {
    let words = [0, capacity, u32::MAX, 0].map(u32::to_le_bytes);
    std::array::from_fn(|index| words[index / 4][index % 4])
}

/// How many bytes of the buffer that starts with `header` are in use, the header included.
pub fn printf_used_bytes(header: &[u8]) -> usize {
    HEADER_BYTES + (0..3).map(|index| word(header, index)).min().unwrap_or(0) as usize
}

/// Renders a buffer, header included. `segments` has the device address of each of the program's segments.
pub fn render_printf(buffer: &[u8], calls: &[Vec<PrintfArgument>], segments: &[(u64, &Segment)]) -> Printed {
    let mut records = buffer.get(HEADER_BYTES..printf_used_bytes(buffer).min(buffer.len())).unwrap_or_default();
    let mut printed = Printed { text: Vec::new(), complete: word(buffer, 0) as usize == records.len() };
    while !records.is_empty() {
        if render_record(&mut records, calls, Strings(segments), &mut printed.text).is_none() {
            printed.complete = false;
            break;
        }
    }
    printed
}

fn word(header: &[u8], index: usize) -> u32 {
    header.as_chunks().0.get(index).map_or(0, |word| u32::from_le_bytes(*word))
}

/// The program's strings, by device address.
#[derive(Clone, Copy)]
struct Strings<'a>(&'a [(u64, &'a Segment)]);

impl<'a> Strings<'a> {
    fn at(self, address: u64) -> Option<&'a [u8]> {
        self.0.iter().find_map(|(base, segment)| {
            let offset = address.checked_sub(*base).filter(|&offset| offset < segment.size)?;
            segment.bytes.get(offset as usize..).unwrap_or_default().split(|&byte| byte == 0).next()
        })
    }
}

fn render_record(
    records: &mut &[u8],
    calls: &[Vec<PrintfArgument>],
    strings: Strings,
    out: &mut Vec<u8>,
) -> Option<()> {
    let call = calls.get(u32::from_le_bytes(records.split_off(..4)?.try_into().ok()?) as usize)?;
    let mut format = strings.at(u64::from_le_bytes(records.split_off(..8)?.try_into().ok()?))?;
    let stored = call.iter().map(|&argument| Some((argument, records.split_off(..argument.stored_bytes() as usize)?)));
    let mut arguments = stored.collect::<Option<Vec<_>>>()?.into_iter();
    while let Some(&byte) = format.split_off_first() {
        if byte != b'%' {
            out.push(byte);
        } else if let Some(rest) = format.strip_prefix(b"%") {
            out.push(b'%');
            format = rest;
        } else if let Some((conversion, rest)) = Conversion::parse(format)
            && let Some((argument, bytes)) = arguments.next()
        {
            conversion.write(argument, bytes, strings, out);
            format = rest;
        } else {
            // What is not a conversion, or has no argument, is shown as it was written.
            out.push(b'%');
        }
    }
    Some(())
}

#[cfg(test)]
mod tests;
