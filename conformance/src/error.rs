//! Why a test or a benchmark row stopped early, and the checks that stop it.

use std::fmt::{Debug, Display};

use crate::cl::Code;

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{call} returned {code}")]
    Call { call: &'static str, code: Code },
    #[error("the build returned {code}:\n{log}")]
    Build { code: Code, log: String },
    #[error("{0}")]
    Failed(String),
    /// The device lacks the named feature.
    #[error("needs {0}")]
    Unsupported(String),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}

impl Error {
    pub fn failed(message: impl Display) -> Self {
        Self::Failed(message.to_string())
    }

    /// Says what was being tried. A skip stays a skip.
    pub fn during(self, what: impl Display) -> Self {
        match self {
            Self::Unsupported(_) => self,
            _ => Self::Failed(format!("{what}: {self}")),
        }
    }
}

/// Fails the test with a formatted message.
#[macro_export]
macro_rules! fail {
    ($($message:tt)+) => { return Err($crate::Error::Failed(format!($($message)+))) };
}

/// Fails the test unless the condition holds. Without a message, the condition's text is the message.
#[macro_export]
macro_rules! ensure {
    ($condition:expr) => { $crate::ensure!($condition, "{}:{}: not so: {}", file!(), line!(), stringify!($condition)) };
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds { $crate::fail!($($message)+) }
    }};
}

/// Fails the test unless the two values are equal.
#[macro_export]
macro_rules! ensure_eq {
    ($actual:expr, $expected:expr) => {
        match (&$actual, &$expected) {
            (actual, expected) => $crate::ensure!(
                actual == expected,
                "{}:{}: {} is {actual:?}, expected {expected:?}",
                file!(),
                line!(),
                stringify!($actual)
            ),
        }
    };
}

/// Fails the test unless the call was refused with the given OpenCL error code.
#[macro_export]
macro_rules! ensure_refused {
    ($call:expr, $code:expr) => {{
        let (actual, expected) = ($crate::cl::Code::of($call)?, $crate::cl::Code($code));
        $crate::ensure!(
            actual == expected,
            "{}:{}: {} gave {actual}, expected {expected}",
            file!(),
            line!(),
            stringify!($call)
        )
    }};
}

/// Skips the test unless the device has the feature.
pub fn require(present: bool, feature: &str) -> Result {
    if present { Ok(()) } else { Err(Error::Unsupported(feature.to_owned())) }
}

/// Fails with the number of differing elements and the first few of them.
pub fn compare<T: PartialEq + Debug>(actual: &[T], expected: &[T]) -> Result {
    if actual == expected { Ok(()) } else { compare_by(actual, expected, |a, e| a == e) }
}

/// Like [`compare`], allowing an error of `tolerance` relative to the expected value, or to 1 if that is larger.
pub fn compare_near<T: Copy + Into<f64> + Debug>(actual: &[T], expected: &[T], tolerance: f64) -> Result {
    compare_by(actual, expected, |&a, &e| is_near(a.into(), e.into(), tolerance))
}

pub fn is_near(actual: f64, expected: f64, tolerance: f64) -> bool {
    (actual - expected).abs() <= tolerance * expected.abs().max(1.0)
}

/// Like [`compare`], with the caller's idea of agreement.
pub fn compare_by<A: Debug, E: Debug>(actual: &[A], expected: &[E], agree: impl Fn(&A, &E) -> bool) -> Result {
    ensure!(actual.len() == expected.len(), "{} values, expected {}", actual.len(), expected.len());
    let mut wrong = (0..actual.len()).filter(|&i| !agree(&actual[i], &expected[i]));
    let first: Vec<_> =
        wrong.by_ref().take(4).map(|i| format!("[{i}] is {:?}, expected {:?}", actual[i], expected[i])).collect();
    ensure!(
        first.is_empty(),
        "{} of {} values differ: {}",
        first.len() + wrong.count(),
        actual.len(),
        first.join("; ")
    );
    Ok(())
}
