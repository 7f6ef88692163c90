//! The benchmark's results, as text and as Markdown.

use serde::{Deserialize, Serialize};

use super::timing::Kind;
use crate::suite::runner::abridged;

/// The first platform is the one that the others are compared with.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Report {
    pub platforms: Vec<String>,
    pub devices: Vec<String>,
    /// Whether the sizes were those for a CPU device.
    #[serde(default)]
    pub small: bool,
    pub rows: Vec<Measured>,
    #[serde(default)]
    pub programs: Vec<Measured>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Measured {
    pub name: String,
    /// One for each platform.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Cell {
    /// The work's first run, and the median of its runs after the warm-up.
    Value {
        kind: Kind,
        first: f64,
        steady: f64,
    },
    /// An outside program's seconds to its first result with empty and with filled caches, and for a step after that.
    Program {
        cold: f64,
        warm: f64,
        steady: Option<f64>,
    },
    Skipped(String),
    Failed(String),
}

impl Cell {
    /// The steady and the first value.
    pub fn text(&self) -> [String; 2] {
        match *self {
            Self::Value { kind, first, steady } => [steady, first].map(|value| quantity(kind, value)),
            Self::Program { .. } | Self::Skipped(_) => ["n/a".into(), String::new()],
            Self::Failed(_) => ["FAILED".into(), String::new()],
        }
    }
}

/// Three significant digits, in a unit that suits the value.
pub fn quantity(kind: Kind, value: f64) -> String {
    let (scale, unit) = match kind {
        Kind::Bytes => (1.0 / f64::from(1 << 20), " MiB"),
        Kind::Share => (100.0, "%"),
        _ if value < 1e-3 => (1e6, " µs"),
        _ if value < 1.0 => (1e3, " ms"),
        _ => (1.0, " s"),
    };
    let decimals = [10.0, 100.0].iter().filter(|&&limit| value * scale < limit).count();
    format!("{:.decimals$}{unit}", value * scale)
}

pub fn times(ratio: Option<f64>) -> String {
    ratio.map_or(String::new(), |ratio| format!("{ratio:.2}×"))
}

pub fn geometric_mean(ratios: impl Iterator<Item = f64>) -> Option<f64> {
    let logs: Vec<_> = ratios.map(f64::ln).collect();
    (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
}

pub fn padded(items: &[String], width: usize) -> String {
    items.iter().map(|item| format!("{item:>width$}")).collect()
}

impl Measured {
    /// The set, and the name within it.
    pub fn path(&self) -> (&str, &str) {
        self.name.split_once('/').unwrap_or(("", &self.name))
    }

    /// How many times faster the first platform is than the one at `rival`. Only times have a speed-up.
    pub fn speed_up(&self, rival: usize) -> Option<f64> {
        match (&self.cells[0], self.cells.get(rival)?) {
            (Cell::Value { kind: Kind::Device | Kind::Host, steady: ours, .. }, Cell::Value { steady: theirs, .. }) => {
                Some(theirs / ours)
            }
            _ => None,
        }
    }

    /// Steady values, speed-ups, and first values.
    fn columns(&self) -> [Vec<String>; 3] {
        let [steady, first] = [0, 1].map(|which| self.cells.iter().map(|cell| cell.text()[which].clone()).collect());
        let speed_ups = (1..self.cells.len()).map(|rival| times(self.speed_up(rival))).collect();
        [steady, speed_ups, first]
    }

    pub fn line(&self) -> String {
        let [steady, speed_ups, first] = self.columns();
        let values = [padded(&steady, 9), padded(&speed_ups, 8)].concat();
        format!("{:<34}{values}  ({}){}", self.name, first.join(", "), self.failures())
    }

    /// To go under the row's line.
    pub fn failures(&self) -> String {
        let mut lines = String::new();
        for (index, cell) in self.cells.iter().enumerate() {
            if let Cell::Failed(message) = cell {
                lines += &format!("\n     platform {}: {}", index + 1, abridged(message));
            }
        }
        lines
    }
}

impl Report {
    pub const LEGEND: &str = "Each row has the steady times, platform 1's speed-ups, and (the first runs).";

    pub fn heading(&self) -> String {
        let platforms = (1..).zip(&self.platforms).zip(&self.devices);
        platforms.map(|((number, name), device)| format!("{number}. {name}: {device}\n")).collect()
    }

    /// The names of the sets, in order.
    pub fn sets(&self) -> Vec<&str> {
        let mut sets = Vec::new();
        for (set, _) in self.rows.iter().map(Measured::path) {
            if !sets.contains(&set) {
                sets.push(set);
            }
        }
        sets
    }

    pub fn rows_of<'a>(&'a self, set: &'a str) -> impl Iterator<Item = &'a Measured> {
        self.rows.iter().filter(move |row| row.path().0 == set)
    }

    /// The geometric mean of the speed-ups in a set.
    pub fn mean(&self, set: &str, rival: usize) -> Option<f64> {
        geometric_mean(self.rows_of(set).filter_map(|row| row.speed_up(rival)))
    }

    /// A table of the mean, the worst and the best speed-up in each set.
    pub fn means(&self) -> String {
        let mut table = String::new();
        for (rival, name) in self.platforms.iter().enumerate().skip(1).filter(|_| !self.rows.is_empty()) {
            table += &format!("\n| Set | Rows | Geometric mean over {name} | Worst | Best |\n|---|--:|--:|--:|--:|\n");
            for set in self.sets().into_iter().filter(|set| self.mean(set, rival).is_some()) {
                let ratios = || self.rows_of(set).filter_map(|row| row.speed_up(rival));
                let figures = [self.mean(set, rival), ratios().reduce(f64::min), ratios().reduce(f64::max)].map(times);
                table += &format!("| {set} | {} | {} |\n", ratios().count(), figures.join(" | "));
            }
        }
        table
    }

    /// A list of the rows that fail, or clearly lose to the second platform.
    fn shortfalls(&self) -> String {
        const CLEAR_LOSS: f64 = 0.85;
        let item = |row: &Measured| match (&row.cells[0], row.speed_up(1)) {
            (Cell::Failed(_), _) => Some(format!("- `{}` failed\n", row.name)),
            (_, Some(ratio)) if ratio < CLEAR_LOSS => Some(format!("- `{}`: {ratio:.2}×\n", row.name)),
            _ => None,
        };
        let list: String = self.rows.iter().filter_map(item).collect();
        if list.is_empty() { list } else { format!("\n### Under {CLEAR_LOSS}×\n\n{list}") }
    }

    pub fn markdown(&self) -> String {
        let mut text: String =
            self.platforms.iter().zip(&self.devices).map(|(name, device)| format!("- {name}: {device}\n")).collect();
        text += &(self.means() + &self.shortfalls());
        let each = |skip, title: &str| self.platforms.iter().skip(skip).map(|name| format!("{title}{name}")).collect();
        let titles: [Vec<String>; 3] = [each(0, ""), each(1, "Speed-up over "), each(0, "First run, ")];
        let titles = titles.concat();
        for set in self.sets() {
            text += &format!("\n### {set}\n\n| Row | {} |\n|---|{}\n", titles.join(" | "), "--:|".repeat(titles.len()));
            for row in self.rows_of(set) {
                text += &format!("| {} | {} |\n", row.path().1, row.columns().concat().join(" | "));
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_covers_only_rows_that_both_platforms_timed() {
        let value = |kind, steady| Cell::Value { kind, first: 9.0, steady };
        let row = |name: &str, cells| Measured { name: name.into(), cells };
        let rows = vec![
            row("a/faster", vec![value(Kind::Host, 1.0), value(Kind::Host, 8.0)]),
            row("a/slower", vec![value(Kind::Device, 2.0), value(Kind::Device, 1.0)]),
            row("a/failed", vec![value(Kind::Host, 1.0), Cell::Failed(String::new())]),
            row("a/memory", vec![value(Kind::Bytes, 1.0), value(Kind::Bytes, 100.0)]),
            row("b/other", vec![value(Kind::Host, 1.0), value(Kind::Host, 100.0)]),
        ];
        let report = Report { platforms: vec!["Ours".into(), "Theirs".into()], rows, ..Report::default() };
        assert!(report.means().contains("| a | 2 | 2.00× | 0.50× | 8.00× |"), "{}", report.means());
    }
}
