//! The types that a setting can have.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

/// A type that can be written in an environment variable.
pub trait Value: Default {
    /// What may be written, for the documentation.
    const VALUES: &'static str;

    fn parse(text: &OsStr) -> Option<Self>;
}

/// The user's value if it is valid, else the default.
pub(crate) fn resolve<T: Value>(given: Option<OsString>, default: &str, mut refuse: impl FnMut()) -> T {
    if let Some(text) = given {
        match T::parse(&text) {
            Some(value) => return value,
            None => refuse(),
        }
    }
    T::parse(default.as_ref()).unwrap_or_default()
}

/// A choice that the driver normally makes itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    Off,
    #[default]
    Auto,
    Plain,
    Force,
    Verify,
}

impl Value for Mode {
    const VALUES: &'static str = "off, auto, force, plain or verify";

    fn parse(text: &OsStr) -> Option<Self> {
        match text.to_ascii_lowercase().to_str()? {
            "off" | "0" => Some(Self::Off),
            "auto" => Some(Self::Auto),
            "force" => Some(Self::Force),
            "plain" => Some(Self::Plain),
            "verify" => Some(Self::Verify),
            _ => None,
        }
    }
}

/// What to take for granted in place of a measurement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Assumption {
    Best,
    #[default]
    Worst,
}

impl Value for Assumption {
    const VALUES: &'static str = "best or worst";

    fn parse(text: &OsStr) -> Option<Self> {
        match text.to_ascii_lowercase().to_str()? {
            "best" => Some(Self::Best),
            "worst" => Some(Self::Worst),
            _ => None,
        }
    }
}

impl Value for bool {
    const VALUES: &'static str = "0 or 1";

    fn parse(text: &OsStr) -> Option<Self> {
        match text.to_ascii_lowercase().to_str()? {
            "0" | "off" | "false" | "no" => Some(false),
            "1" | "on" | "true" | "yes" => Some(true),
            _ => None,
        }
    }
}

impl Value for u32 {
    const VALUES: &'static str = "a number";

    fn parse(text: &OsStr) -> Option<Self> {
        text.to_str()?.parse().ok()
    }
}

impl Value for String {
    const VALUES: &'static str = "text";

    fn parse(text: &OsStr) -> Option<Self> {
        text.to_str().map(Into::into)
    }
}

impl Value for PathBuf {
    const VALUES: &'static str = "a path";

    /// The path is made absolute, so that it means the same after the application changes its working directory.
    fn parse(text: &OsStr) -> Option<Self> {
        std::path::absolute(text).ok()
    }
}

impl<T: Value> Value for Option<T> {
    const VALUES: &'static str = T::VALUES;

    fn parse(text: &OsStr) -> Option<Self> {
        if text.is_empty() { Some(None) } else { T::parse(text).map(Some) }
    }
}
