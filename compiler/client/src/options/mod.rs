//! Build options, from the application's string to arguments that are safe to give clang.

mod words;

use std::iter::once;
use std::vec::IntoIter;

use bstr::{BString, ByteSlice};
use scoria_interface::{Options, Standard};

/// The call that the options were given to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Build,
    Compile,
    Link,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidOptions {
    #[error("the options have a double quote that is never closed")]
    OpenQuote,
    #[error("the option '{0}' needs a value")]
    MissingValue(&'static str),
    #[error("'{0}' is not an option of this call")]
    Unknown(BString),
    #[error("'-enable-link-options' needs '-create-library'")]
    LinkOptionsWithoutLibrary,
}

const STANDARDS: [(&str, Standard); 9] = [
    ("CL1.0", Standard::C10),
    ("CL1.1", Standard::C11),
    ("CL1.2", Standard::C12),
    ("CL2.0", Standard::C20),
    ("CL3.0", Standard::C30),
    ("CL3.1", Standard::C31),
    ("CLC++", Standard::Cxx10),
    ("CLC++1.0", Standard::Cxx10),
    ("CLC++2021", Standard::Cxx2021),
];

/// Flags that go to the compiler as they are.
const FRONT_END: [&str; 13] = [
    "-cl-denorms-are-zero",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-opt-disable",
    "-cl-single-precision-constant",
    "-cl-uniform-work-group-size",
    "-cl-unsafe-math-optimizations",
    "-w",
    "-Werror",
];

/// Permissions that Scoria has no use for, and other vendors' tuning, which programs often pass to every driver.
const IGNORED: &[&str] = &[
    "-auto-vectorize-disable",
    "-auto-vectorize-enable",
    "-cl-auto-vectorize-disable",
    "-cl-auto-vectorize-enable",
    "-cl-no-signed-zeroes",
    "-cl-no-subgroup-ifp",
    "-cl-strict-aliasing",
    "-g",
    "-gline-tables-only",
    "-legacy",
    "-O",
    "-O0",
    "-O1",
    "-O2",
    "-O3",
    "-O4",
    "-O5",
    "-Os",
    "-profiling",
];
const IGNORED_PREFIXES: &[&str] = &[
    "-fbin-",
    "-fno-bin-",
    "-fkernel-",
    "-fno-kernel-",
    "-fregister-allocation=",
    "-frontend=",
    "-fuse-native=",
    "-save-temps",
    "-W",
];
/// Vendors' families of options. A word that follows one and is no option is its value: `-cl-nv-arch sm_90`.
const VENDOR_PREFIXES: &[&str] = &["-cl-nv-", "-nv-", "-cl-intel-", "-ze-", "-cl-arm-", "-qcom-", "-cl-qcom-"];
/// Vendors' options that always take the next word, which may look like an option.
const IGNORED_WITH_VALUE: &[&str] = &["-igc_opts", "-mllvm", "-s"];

pub fn parse_options(text: impl AsRef<[u8]>, step: Step) -> Result<Options, InvalidOptions> {
    let mut options = Options::default();
    let (mut link_options, mut is_cxx) = (false, false);
    let mut words = words::split(text.as_ref())?.into_iter();
    let linking = step == Step::Link;
    while let Some(word) = words.next() {
        let is_among = |flags: &[&str]| flags.iter().any(|flag| word == *flag);
        let starts_with = |prefixes: &[&str]| prefixes.iter().any(|prefix| word.starts_with_str(prefix));
        if !linking && let Some(flag) = preprocessor_flag(&word) {
            options.front_end.push(with_value(flag, &word, &mut words)?);
        } else if let Some(standard) = standard(&word) {
            options.standard = Some(standard);
        } else if is_among(&FRONT_END) || starts_with(&["-Wno-"]) {
            // At link time these are only permissions, and the code has been generated.
            if !linking {
                options.front_end.push(word);
            }
        } else if linking && word == "-create-library" {
            options.create_library = true;
        } else if linking && word == "-enable-link-options" {
            link_options = true;
        } else if word == "-x" {
            // AMD's way to ask for C++, which goes with a `-cl-std` for C.
            match words.next().ok_or(InvalidOptions::MissingValue("-x"))? {
                language if language == "clc++" => is_cxx = true,
                language if language == "cl" || language == "clc" => is_cxx = false,
                language => return Err(InvalidOptions::Unknown(format!("-x {language}").into())),
            }
        } else if let Some(flag) = IGNORED_WITH_VALUE.iter().find(|flag| word == **flag) {
            words.next().ok_or(InvalidOptions::MissingValue(flag))?;
        } else if starts_with(VENDOR_PREFIXES) {
            if !word.contains(&b'=') && words.as_slice().first().is_some_and(|next| !next.starts_with(b"-")) {
                words.next();
            }
        } else if !is_among(IGNORED) && !starts_with(IGNORED_PREFIXES) {
            return Err(InvalidOptions::Unknown(word));
        }
    }
    if is_cxx && options.standard != Some(Standard::Cxx2021) {
        options.standard = Some(Standard::Cxx10);
    }
    if link_options && !options.create_library { Err(InvalidOptions::LinkOptionsWithoutLibrary) } else { Ok(options) }
}

/// A line that [`parse_options`] turns into these compile options.
pub(crate) fn spell(options: &Options) -> Vec<u8> {
    let named = STANDARDS.iter().find(|row| Some(row.1) == options.standard);
    let standard = named.map(|row| format!("-cl-std={}", row.0));
    let words = standard.map(Vec::from).into_iter().chain(options.front_end.iter().map(|word| words::quote(word)));
    [bstr::join(" ", words), b"\n".into()].concat()
}

fn preprocessor_flag(word: &[u8]) -> Option<&'static str> {
    ["-D", "-U", "-I"].into_iter().find(|flag| word.starts_with_str(flag))
}

fn standard(word: &[u8]) -> Option<Standard> {
    let name = word.strip_prefix(b"-cl-std=")?;
    STANDARDS.iter().find(|row| name.eq_ignore_ascii_case(row.0.as_bytes())).map(|row| row.1)
}

/// The flag and its value as one argument, so that clang cannot take the value for a flag.
fn with_value(flag: &'static str, word: &[u8], words: &mut IntoIter<BString>) -> Result<BString, InvalidOptions> {
    let first = if word == flag.as_bytes() { words.next().unwrap_or_default() } else { word[flag.len()..].into() };
    if first.is_empty() {
        return Err(InvalidOptions::MissingValue(flag));
    }
    let more = words_that_close(&first, words.as_slice());
    let value = bstr::join(" ", once(first).chain(words.take(more)));
    // To clang, -I- is an option of its own.
    Ok(if flag == "-I" && value == b"-" { "-I./-".into() } else { [flag.as_bytes(), &value].concat().into() })
}

/// Spaces within brackets need no quotes: `-DAREA=(3 + 4)`. A bracket that is never closed takes no further words.
fn words_that_close(first: &BString, rest: &[BString]) -> usize {
    let rest = rest.iter().take_while(|word| preprocessor_flag(word).is_none() && !word.starts_with(b"-cl-"));
    let mut open = 0;
    let closing = once(first).chain(rest).position(|word| {
        open += word
            .iter()
            .map(|byte| isize::from(b"({".contains(byte)) - isize::from(b")}".contains(byte)))
            .sum::<isize>();
        open <= 0
    });
    closing.unwrap_or(0)
}

#[cfg(test)]
mod tests;
