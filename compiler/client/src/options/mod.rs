//! Build options, from the application's string to arguments that are safe to give clang.

mod words;

use std::iter::Peekable;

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
    MissingValue(String),
    #[error("'{0}' is not an option of this call")]
    Unknown(String),
    #[error("'-enable-link-options' needs '-create-library'")]
    LinkOptionsWithoutLibrary,
}

const STANDARDS: [(&str, Standard); 8] = [
    ("CL1.0", Standard::C10),
    ("CL1.1", Standard::C11),
    ("CL1.2", Standard::C12),
    ("CL2.0", Standard::C20),
    ("CL3.0", Standard::C30),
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
const IGNORED: [&str; 14] = [
    "-cl-no-signed-zeroes",
    "-cl-no-subgroup-ifp",
    "-cl-strict-aliasing",
    "-g",
    "-O",
    "-O0",
    "-O1",
    "-O2",
    "-O3",
    "-O4",
    "-O5",
    "-Os",
    "-nv-line-info",
    "-save-temps",
];
const IGNORED_PREFIXES: [&str; 8] =
    ["-cl-nv-", "-cl-intel-", "-cl-arm-", "-qcom-", "-ze-", "-fbin-", "-fno-bin-", "-W"];

pub fn parse_options(text: &str, step: Step) -> Result<Options, InvalidOptions> {
    let mut options = Options::default();
    let mut link_options = false;
    let mut words = words::split(text)?.into_iter().peekable();
    let linking = step == Step::Link;
    while let Some(word) = words.next() {
        if let Some(flag) = preprocessor_flag(&word).filter(|_| !linking) {
            options.front_end.push(with_value(flag, &word, &mut words)?);
        } else if let Some(standard) = standard(&word) {
            options.standard = standard;
        } else if FRONT_END.contains(&word.as_str()) {
            // At link time these are only permissions, and the code has been generated.
            options.front_end.extend((!linking).then_some(word));
        } else if linking && word == "-create-library" {
            options.create_library = true;
        } else if linking && word == "-enable-link-options" {
            link_options = true;
        } else if !IGNORED.contains(&word.as_str()) && !IGNORED_PREFIXES.iter().any(|prefix| word.starts_with(prefix)) {
            return Err(InvalidOptions::Unknown(word));
        }
    }
    if link_options && !options.create_library { Err(InvalidOptions::LinkOptionsWithoutLibrary) } else { Ok(options) }
}

/// The string that [`parse_options`] turns into these compile options.
pub(crate) fn spell(options: &Options) -> String {
    let standard = STANDARDS.iter().find(|row| row.1 == options.standard).map(|row| format!("-cl-std={}", row.0));
    standard.into_iter().chain(options.front_end.iter().map(|word| words::quote(word))).collect::<Vec<_>>().join(" ")
}

fn preprocessor_flag(word: &str) -> Option<&'static str> {
    ["-D", "-U", "-I"].into_iter().find(|flag| word.starts_with(flag))
}

fn standard(word: &str) -> Option<Standard> {
    let name = word.strip_prefix("-cl-std=")?;
    STANDARDS.iter().find(|row| row.0.eq_ignore_ascii_case(name)).map(|row| row.1)
}

/// The flag and its value as one argument, so that clang cannot take the value for a flag.
fn with_value(
    flag: &str,
    word: &str,
    words: &mut Peekable<impl Iterator<Item = String>>,
) -> Result<String, InvalidOptions> {
    let mut value = if word == flag { words.next().unwrap_or_default() } else { word[flag.len()..].into() };
    if value.is_empty() {
        return Err(InvalidOptions::MissingValue(flag.into()));
    }
    // Spaces within brackets need no quotes: -DAREA=(3 + 4).
    let depth = |text: &str| text.matches(['(', '{']).count() as isize - text.matches([')', '}']).count() as isize;
    let mut open = depth(&value);
    while open > 0
        && let Some(part) = words.next_if(|next| preprocessor_flag(next).is_none() && !next.starts_with("-cl-"))
    {
        open += depth(&part);
        value.extend([" ", &part]);
    }
    // To clang, -I- is an option of its own.
    Ok(if (flag, value.as_str()) == ("-I", "-") { "-I./-".into() } else { format!("{flag}{value}") })
}

#[cfg(test)]
mod tests;
