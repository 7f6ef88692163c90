//! `scoria run --profile`: sums up the traces of a program and its children.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use serde::Deserialize;
use tempfile::TempDir;

/// The rows of a section. The rest are summed into one more.
const MOST_KERNELS: usize = 30;
const MOST_OTHERS: usize = 8;

/// Where a program is told to write its traces.
pub struct Traces {
    pub path: PathBuf,
    /// The traces that were there before it started.
    earlier: Vec<(PathBuf, SystemTime)>,
    _scratch: Option<TempDir>,
}

impl Traces {
    /// In the place that `SCORIA_TRACE` names, or else in a folder that goes with this value.
    pub fn new() -> Result<Self> {
        if let Some(path) = &scoria_settings::get().trace {
            return Ok(Self { path: path.clone(), earlier: files(path), _scratch: None });
        }
        let scratch = TempDir::with_prefix("scoria-profile-").context("cannot make a folder for the trace")?;
        Ok(Self { path: std::path::absolute(scratch.path())?, earlier: Vec::new(), _scratch: Some(scratch) })
    }

    pub fn table(&self, elapsed: Duration) -> String {
        let mut profile = Profile::default();
        for (path, _) in files(&self.path).iter().filter(|file| !self.earlier.contains(file)) {
            if let Ok(file) = File::open(path) {
                profile.read(BufReader::new(file));
            }
        }
        profile.table(elapsed)
    }
}

/// The file at `path`, or the traces in that folder, each with the time of its last change.
fn files(path: &Path) -> Vec<(PathBuf, SystemTime)> {
    let is_trace = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "json");
    let paths = match fs::read_dir(path) {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).filter(is_trace).collect(),
        Err(_) => vec![path.to_owned()],
    };
    let changed = |path: &Path| path.metadata().ok().filter(fs::Metadata::is_file)?.modified().ok();
    paths.into_iter().filter_map(|path| changed(&path).map(|time| (path, time))).collect()
}

/// A line of the trace that has a length.
#[derive(Deserialize)]
struct Span {
    name: String,
    #[serde(rename = "cat")]
    category: String,
    #[serde(rename = "dur")]
    micros: f64,
    #[serde(default)]
    args: Details,
}

#[derive(Default, Deserialize)]
struct Details {
    variant_lanes: Option<u32>,
}

#[derive(Clone, Copy, Default)]
struct Total {
    count: u64,
    micros: f64,
}

impl Total {
    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.micros += other.micros;
    }
}

/// By name and remark.
type Section = BTreeMap<(String, String), Total>;

#[derive(Default)]
struct Profile {
    kernels: Section,
    commands: Section,
    builds: Section,
    calls: Section,
    has_cut_trace: bool,
}

impl Profile {
    fn read(&mut self, trace: impl BufRead) {
        let mut is_closed = false;
        for line in trace.split(b'\n').map_while(Result::ok) {
            is_closed = line.ends_with(b"}]");
            if let Some(Ok(span)) = serde_json::Deserializer::from_slice(&line).into_iter().next() {
                self.add(span);
            }
        }
        self.has_cut_trace |= !is_closed;
    }

    fn add(&mut self, Span { name, category, micros, args }: Span) {
        let (section, remark) = match (category.as_str(), args.variant_lanes) {
            ("kernel", None) => (&mut self.kernels, "general".into()),
            ("kernel", Some(1)) => (&mut self.kernels, "variant".into()),
            ("kernel", Some(lanes)) => (&mut self.kernels, format!("variant of {lanes} lanes")),
            ("command", _) => (&mut self.commands, String::new()),
            _ if name.starts_with("cl") => (&mut self.calls, String::new()),
            _ if name == "submit" => return,
            _ => (&mut self.builds, String::new()),
        };
        section.entry((name, remark)).or_default().add(Total { count: 1, micros });
    }

    fn table(&self, elapsed: Duration) -> String {
        let mut text = format!("\nscoria: the program ran for {}\n", time(elapsed.as_secs_f64() * 1e6));
        let sections = [
            (["Kernels, on the device", "Launches", "Code"], &self.kernels, MOST_KERNELS),
            (["Transfers and other commands", "Count", ""], &self.commands, MOST_OTHERS),
            (["Builds and start-up, on any thread", "Count", ""], &self.builds, MOST_OTHERS),
            (["Waits and other calls", "Count", ""], &self.calls, MOST_OTHERS),
        ];
        let sections = sections.map(|(headings, section, most)| (headings, longest(section, most)));
        let names = sections.iter().flat_map(|(headings, rows)| rows.iter().map(|row| &*row.0).chain([headings[0]]));
        let width = names.map(|name| name.chars().count()).max().unwrap_or(0);
        let line = |[name, count, total, each, remark]: [&str; 5]| {
            format!("{name:width$} {count:>10} {total:>10} {each:>10}  {remark}").trim_end().to_owned()
        };
        for ([title, counted, remarked], rows) in sections.iter().filter(|(_, rows)| !rows.is_empty()) {
            let _ = writeln!(text, "\n{}", line([title, counted, "Time", "Each", remarked]));
            for (name, remark, Total { count, micros }) in rows {
                let each = time(micros / *count as f64);
                let _ = writeln!(text, "{}", line([name, &count.to_string(), &time(*micros), &each, remark]));
            }
        }
        if self.has_cut_trace {
            text += "\nA process ended abruptly or is still running, so its last calls are missing.\n";
        } else if self.calls.is_empty() {
            text += "It made no call to Scoria.\n";
        }
        text
    }
}

/// The rows that took most time, and then one for the rest.
fn longest(section: &Section, most: usize) -> Vec<(String, &str, Total)> {
    let mut rows = Vec::from_iter(section.iter().map(|((name, remark), total)| (name.clone(), &**remark, *total)));
    rows.sort_by(|a, b| b.2.micros.total_cmp(&a.2.micros));
    if rows.len() > most + 1 {
        let (name, mut rest) = (format!("{} others", rows.len() - most), Total::default());
        rows.drain(most..).for_each(|(_, _, total)| rest.add(total));
        rows.push((name, "", rest));
    }
    rows
}

fn time(micros: f64) -> String {
    match micros {
        ..1e3 => format!("{micros:.1} us"),
        1e3..1e6 => format!("{:.1} ms", micros / 1e3),
        _ => format!("{:.2} s", micros / 1e6),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRACE: &str = r#"[{"ph":"M","pid":0,"name":"process_name","args":{"name":"Host"}},
        {"cat":"kernel","name":"copy","dur":500},
        {"cat":"kernel","name":"copy","dur":1500},
        {"cat":"kernel","name":"copy","dur":100,"args":{"variant_lanes":4}},
        {"cat":"command","name":"copy","dur":7},
        {"cat":"host","name":"build","dur":2000000},
        {"cat":"host","name":"clFinish","dur":30}]"#;

    fn rows(trace: &str) -> Vec<String> {
        let mut profile = Profile::default();
        profile.read(trace.as_bytes());
        profile.table(Duration::ZERO).lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")).collect()
    }

    #[test]
    fn spans_are_summed_by_kind_name_and_code() {
        let rows = rows(TRACE);
        assert_eq!(rows[4..6], ["copy 2 2.0 ms 1.0 ms general", "copy 1 100.0 us 100.0 us variant of 4 lanes"]);
        assert_eq!([&rows[8], &rows[11]], ["copy 1 7.0 us 7.0 us", "build 1 2.00 s 2.00 s"]);
        assert_eq!(rows[14..], ["clFinish 1 30.0 us 30.0 us"]);
    }

    #[test]
    fn a_trace_that_breaks_off_is_used_as_far_as_it_goes() {
        let rows = rows(&TRACE[..TRACE.len() - 9]);
        assert_eq!(rows[11], "build 1 2.00 s 2.00 s");
        assert!(rows[13].contains("last calls are missing"));
    }
}
