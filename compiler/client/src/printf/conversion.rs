//! One conversion of a format: `%[flags][width][.precision][vN][length]letter`. The C library writes the numbers.

use std::ffi::{CString, c_char, c_int};
use std::sync::LazyLock;

use scoria_interface::{PrintfArgument, PrintfKind};

use super::Strings;

/// The largest width and precision: what C promises that one conversion can write.
const MAX_FIELD: usize = 4095;
/// The most that a number takes beyond its precision: the sign and the digits of the largest double.
const MAX_NUMBER: usize = 320;

pub(super) struct Conversion {
    flags: String,
    width: usize,
    precision: Option<usize>,
    /// The size that the length modifier gives an integer.
    bits: u32,
    letter: char,
}

impl Conversion {
    /// Parses what follows a `%`, and gives the rest of the format.
    pub fn parse(mut format: &[u8]) -> Option<(Self, &[u8])> {
        let given = take_while(&mut format, |byte| b"-+ #0".contains(byte));
        let flags = "-+ #0".chars().filter(|&flag| given.contains(&(flag as u8))).collect();
        let width = number(&mut format)?;
        let precision = if take(&mut format, b".") { Some(number(&mut format)?) } else { None };
        if take(&mut format, b"v") && ![2, 3, 4, 8, 16].contains(&number(&mut format)?) {
            return None;
        }
        let lengths = [("hh", 8), ("hl", 32), ("h", 16), ("ll", 64), ("l", 64), ("z", 64), ("t", 64), ("j", 64)];
        let bits = lengths.iter().find(|(name, _)| take(&mut format, name.as_bytes())).map_or(32, |length| length.1);
        let letter = char::from(*format.split_off_first().filter(|letter| b"diouxXfFeEgGaAcsp".contains(letter))?);
        Some((Self { flags, width, precision, bits, letter }, format))
    }

    /// Writes each lane of the argument, with commas between.
    pub fn write(&self, argument: PrintfArgument, stored: &[u8], strings: Strings, out: &mut Vec<u8>) {
        let lanes = stored.chunks(usize::from(argument.bytes.clamp(1, 8))).take(argument.lanes.into());
        for (index, lane) in lanes.enumerate() {
            if index > 0 {
                out.push(b',');
            }
            let raw = lane.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
            let stored_bits = lane.len() as u32 * 8;
            let unused = 64 - self.bits.min(stored_bits);
            match self.letter {
                'c' => self.pad(&[raw as u8], out),
                'p' => self.pad(format!("{raw:#018x}").as_bytes(), out),
                's' => {
                    let text = strings.at(raw).unwrap_or(b"(null)");
                    self.pad(self.precision.and_then(|limit| text.get(..limit)).unwrap_or(text), out);
                }
                'd' | 'i' => self.write_integer(((raw << unused) as i64 >> unused) as u64, out),
                'o' | 'u' | 'x' | 'X' => self.write_integer(raw << unused >> unused, out),
                _ => self.write_float(to_float(raw, stored_bits, argument.kind), out),
            }
        }
    }

    fn pad(&self, text: &[u8], out: &mut Vec<u8>) {
        let padding = vec![b' '; self.width.saturating_sub(text.len())];
        out.extend(if self.flags.contains('-') { [text, &padding] } else { [&padding, text] }.concat());
    }

    fn write_integer(&self, value: u64, out: &mut Vec<u8>) {
        // SAFETY: `to` has `room` bytes, and the format takes one 64-bit integer.
        self.write_with("ll", out, |to, room, format| unsafe { libc::snprintf(to, room, format, value) });
    }

    fn write_float(&self, value: f64, out: &mut Vec<u8>) {
        // SAFETY: `to` has `room` bytes, and the format takes one double.
        let print = |to, room, format| in_c_locale(|| unsafe { libc::snprintf(to, room, format, value) });
        self.write_with("", out, print);
    }

    fn write_with(&self, length: &str, out: &mut Vec<u8>, print: impl Fn(*mut c_char, usize, *const c_char) -> c_int) {
        let width = if self.width > 0 { self.width.to_string() } else { String::new() };
        let precision = self.precision.map(|digits| format!(".{digits}")).unwrap_or_default();
        let format =
            CString::new(format!("%{}{width}{precision}{length}{}", self.flags, self.letter)).unwrap_or_default();
        let (start, room) = (out.len(), self.width + self.precision.unwrap_or(0) + MAX_NUMBER);
        out.resize(start + room, 0);
        let written = print(out[start..].as_mut_ptr().cast(), room, format.as_ptr());
        out.truncate(start + written.try_into().unwrap_or(0));
    }
}

/// Kernels write a decimal point, whatever locale the application chose.
fn in_c_locale(print: impl FnOnce() -> c_int) -> c_int {
    // SAFETY: the name is a C string, and there is no locale to start from.
    static C: LazyLock<usize> =
        LazyLock::new(|| unsafe { libc::newlocale(libc::LC_ALL_MASK, c"C".as_ptr(), std::ptr::null_mut()) } as usize);
    // SAFETY: the locale is never freed, and a null one changes nothing.
    let before = unsafe { libc::uselocale(*C as libc::locale_t) };
    let written = print();
    // SAFETY: this thread was using that locale.
    unsafe { libc::uselocale(before) };
    written
}

fn to_float(raw: u64, bits: u32, kind: PrintfKind) -> f64 {
    match (kind, bits) {
        (PrintfKind::Float, 16) => half_to_float(raw as u16),
        (PrintfKind::Float, 32) => f32::from_bits(raw as u32).into(),
        _ => f64::from_bits(raw),
    }
}

fn half_to_float(half: u16) -> f64 {
    let fraction = f64::from(half & 0x3ff);
    let magnitude = match i32::from(half >> 10 & 0x1f) {
        0 => fraction * 2f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        exponent => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if half & 0x8000 == 0 { magnitude } else { -magnitude }
}

fn take(format: &mut &[u8], prefix: &[u8]) -> bool {
    format.strip_prefix(prefix).map(|rest| *format = rest).is_some()
}

fn take_while<'a>(format: &mut &'a [u8], wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
    let count = format.iter().take_while(|byte| wanted(byte)).count();
    format.split_off(..count).unwrap_or_default()
}

/// A run of digits, which is 0 if empty. `None` if it is past [`MAX_FIELD`].
fn number(format: &mut &[u8]) -> Option<usize> {
    let next = |value: usize, digit: &u8| Some(value * 10 + usize::from(digit - b'0')).filter(|&n| n <= MAX_FIELD);
    take_while(format, u8::is_ascii_digit).iter().try_fold(0, next)
}
