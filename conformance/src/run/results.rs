//! A results file: `# DEVICE`, then a sorted line of `STATUS NAME` for each test, so that a change shows in a diff.
//!
//! A later line replaces an earlier one, so files from several machines merge with `cat`.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::{Error, Result, ensure};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Pass,
    Fail,
    Crash,
    Timeout,
    Skip,
}

impl Status {
    pub const ALL: [Self; 5] = [Self::Pass, Self::Fail, Self::Crash, Self::Timeout, Self::Skip];

    pub fn parse(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|status| status.to_string() == word)
    }

    pub fn is_fault(self) -> bool {
        !matches!(self, Self::Pass | Self::Skip)
    }

    pub fn is_worse_than(self, earlier: Option<Self>) -> bool {
        match earlier {
            Some(Self::Pass) => self != Self::Pass,
            Some(Self::Skip) | None => self.is_fault(),
            Some(_) => false,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Default)]
pub struct Results {
    device: String,
    statuses: BTreeMap<String, Status>,
    path: Option<PathBuf>,
}

impl Results {
    pub fn read(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path).map_err(|error| Error::from(error).during(path.display()))?;
        let mut results = Self::default();
        for line in text.lines().filter(|line| !line.is_empty()) {
            if let Some(device) = line.strip_prefix("# ") {
                results.device = device.into();
            } else {
                let parsed =
                    line.split_once(' ').and_then(|(status, name)| Some((name.into(), Status::parse(status)?)));
                results.statuses.extend([parsed.ok_or_else(|| Error::failed(line).during(path.display()))?]);
            }
        }
        Ok(results)
    }

    /// Results that go to `path`, if there is one, and start from what it holds.
    pub fn resume(path: Option<&Path>, device: &str) -> Result<Self> {
        let earlier = path.filter(|path| path.exists()).map(Self::read).transpose()?.unwrap_or_default();
        ensure!(earlier.device.is_empty() || earlier.device == device, "the results file is of {}", earlier.device);
        let results = Self { device: device.into(), path: path.map(Into::into), ..earlier };
        results.save()?;
        Ok(results)
    }

    pub fn get(&self, name: &str) -> Option<Status> {
        self.statuses.get(name).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Status)> {
        self.statuses.iter().map(|(name, &status)| (name.as_str(), status))
    }

    /// The result reaches the file at once, so a run that is killed loses nothing.
    pub fn add(&mut self, name: &str, status: Status) -> Result {
        self.statuses.insert(name.into(), status);
        let Some(path) = &self.path else { return Ok(()) };
        Ok(File::options().append(true).open(path)?.write_all(format!("{status} {name}\n").as_bytes())?)
    }

    /// Rewrites the file in order.
    pub fn save(&self) -> Result {
        let Some(path) = &self.path else { return Ok(()) };
        let lines: String = self.iter().map(|(name, status)| format!("{status} {name}\n")).collect();
        let draft = path.with_added_extension("new");
        let written = fs::write(&draft, format!("# {}\n{lines}", self.device)).and_then(|()| fs::rename(draft, path));
        written.map_err(|error| Error::from(error).during(path.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_killed_run_resumes_on_the_same_device_only() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("results");
        let mut results = Results::resume(Some(&path), "one").unwrap();
        for (name, status) in [("b -w", Status::Timeout), ("a", Status::Skip), ("b -w", Status::Pass)] {
            results.add(name, status).unwrap();
        }
        assert_eq!(Results::resume(Some(&path), "one").unwrap().get("b -w"), Some(Status::Pass));
        assert!(Results::resume(Some(&path), "two").is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "# one\nskip a\npass b -w\n");
    }

    #[test]
    fn only_a_new_fault_or_a_lost_pass_is_a_regression() {
        let worse = |earlier| Status::ALL.map(|status| status.is_worse_than(earlier));
        assert_eq!(worse(None), [false, true, true, true, false]);
        assert_eq!(worse(Some(Status::Pass)), [false, true, true, true, true]);
        assert_eq!(worse(Some(Status::Crash)), [false; 5]);
    }
}
