//! Subsets, which are text files with one rule to a line.
//!
//! | Line | Meaning |
//! |---|---|
//! | `PATTERN [NAME=VALUE...] [ARGUMENT...]` | adds the tests that match, to be run in this way; `*` matches anything |
//! | `!PATTERN` | takes out what earlier lines added |
//! | `@NAME` | the lines of a built-in subset |
//! | `# ...` | a comment |
//!
//! Tests start in the order of their lines, so the quickest go first.

use std::collections::HashSet;

use wildmatch::WildMatch;

use super::sources::Test;
use crate::{Error, Result};

const BUILT_IN: [(&str, &str); 10] = [
    ("smoke", include_str!("../../subsets/smoke")),
    ("pipes", include_str!("../../subsets/pipes")),
    ("async-copy", include_str!("../../subsets/async-copy")),
    ("sharing", include_str!("../../subsets/sharing")),
    ("quick", include_str!("../../subsets/quick")),
    ("full", include_str!("../../subsets/full")),
    ("cts-core", include_str!("../../subsets/cts-core")),
    ("piglit", include_str!("../../subsets/piglit")),
    ("apps", include_str!("../../subsets/apps")),
    ("ci", include_str!("../../subsets/ci")),
];

pub struct Line {
    pattern: String,
    arguments: Vec<String>,
    removes: bool,
}

impl Line {
    /// Whether the line could add a test whose name starts with `prefix`.
    pub fn reaches(&self, prefix: &str) -> bool {
        let fixed = self.pattern.split(['*', '?']).next().unwrap_or_default();
        !self.removes && (fixed.starts_with(prefix) || prefix.starts_with(fixed))
    }
}

/// A test with its arguments. They are part of its name, so a reduced mode never passes for the full one.
pub struct Entry<'a> {
    pub name: String,
    pub test: &'a Test,
    pub arguments: &'a [String],
}

/// Reads a built-in subset, or else a file.
pub fn load(name: &str) -> Result<Vec<Line>> {
    let file = || std::fs::read_to_string(name).map_err(|error| Error::Failed(format!("{}: {error}", unknown(name))));
    parse(&built_in(name).map(String::from).or_else(|_| file())?)
}

fn built_in(name: &str) -> Result<&'static str> {
    BUILT_IN.iter().find(|subset| subset.0 == name).map(|subset| subset.1).ok_or_else(|| Error::Failed(unknown(name)))
}

fn unknown(name: &str) -> String {
    format!("{name:?} is not one of the subsets {}", BUILT_IN.map(|subset| subset.0).join(", "))
}

fn parse(text: &str) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    for mut words in text.trim_start_matches('\u{feff}').lines().map(str::split_whitespace) {
        let Some(first) = words.next().filter(|word| !word.starts_with('#')) else { continue };
        if let Some(name) = first.strip_prefix('@') {
            lines.extend(parse(built_in(name)?)?);
        } else {
            let (pattern, removes) = (first.trim_start_matches('!').into(), first.starts_with('!'));
            lines.push(Line { pattern, arguments: words.map(Into::into).collect(), removes });
        }
    }
    Ok(lines)
}

pub fn select<'a>(lines: &'a [Line], tests: &'a [Test]) -> Vec<Entry<'a>> {
    let mut entries: Vec<Entry> = Vec::new();
    for Line { pattern, arguments, removes } in lines {
        let pattern = WildMatch::new(pattern);
        if *removes {
            entries.retain(|entry| !pattern.matches(&entry.test.name));
        } else {
            let name = |test: &Test| arguments.iter().fold(test.name.clone(), |name, word| name + " " + word);
            let matching = tests.iter().filter(|test| pattern.matches(&test.name));
            entries.extend(matching.map(|test| Entry { name: name(test), test, arguments }));
        }
    }
    let mut seen = HashSet::new();
    entries.retain(|entry| seen.insert(entry.name.clone()));
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_add_and_remove_in_order() {
        let tests = ["a/1", "a/2", "b/1"].map(|name| Test::new(name, |_| Ok(())));
        let lines = parse("\u{feff}# note\r\nb/*\r\n\n*\n!a/2\na/2 -w 4\na/1").unwrap();
        let names: Vec<_> = select(&lines, &tests).into_iter().map(|entry| entry.name).collect();
        assert_eq!(names, ["b/1", "a/1", "a/2 -w 4"]);
    }

    #[test]
    fn every_built_in_subset_parses() {
        for (name, _) in BUILT_IN {
            assert!(!load(name).unwrap().is_empty(), "{name}");
        }
    }
}
