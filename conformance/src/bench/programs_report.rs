//! The figures of outside programs. In a mean each program counts once, however many workloads it has.

use super::report::{Cell, Measured, Report, geometric_mean, padded, quantity, times};
use super::timing::Kind;

pub const FIGURES: [&str; 3] = ["cold", "warm", "steady"];
pub const LEGEND: &str = "Each program has three groups of times with platform 1's speed-ups: \
    to a first result from cold | the same with warm caches | a step once it is steady.";

/// `figure` is an index into [`FIGURES`].
fn seconds(cell: &Cell, figure: usize) -> Option<f64> {
    match *cell {
        Cell::Program { cold, warm, steady } => [Some(cold), Some(warm), steady][figure],
        _ => None,
    }
}

pub fn speed_up(row: &Measured, figure: usize, rival: usize) -> Option<f64> {
    Some(seconds(row.cells.get(rival)?, figure)? / seconds(&row.cells[0], figure)?)
}

fn program(row: &Measured) -> &str {
    row.path().1.split('/').next().unwrap_or_default()
}

/// Each platform's time, and then the speed-ups.
fn columns(row: &Measured, figure: usize) -> Vec<String> {
    let text = |cell| match seconds(cell, figure) {
        Some(seconds) => quantity(Kind::Host, seconds),
        None => cell.text()[0].clone(),
    };
    let speed_ups = (1..row.cells.len()).map(|rival| times(speed_up(row, figure, rival)));
    row.cells.iter().map(text).chain(speed_ups).collect()
}

pub fn line(row: &Measured) -> String {
    if let Cell::Skipped(reason) = &row.cells[0]
        && row.cells.iter().all(|cell| matches!(cell, Cell::Skipped(_)))
    {
        return format!("{:<34}skipped: {reason}", row.name);
    }
    let groups: Vec<_> = (0..FIGURES.len()).map(|figure| padded(&columns(row, figure), 9)).collect();
    format!("{:<34}{}{}", row.name, groups.join(" |"), row.failures())
}

/// The speed-up of each program that has one.
fn by_program(report: &Report, figure: usize, rival: usize) -> Vec<(&str, f64)> {
    let mean = |name| {
        let rows = report.programs.iter().filter(|row| program(row) == name);
        geometric_mean(rows.filter_map(|row| speed_up(row, figure, rival)))
    };
    names(report).into_iter().filter_map(|name| Some((name, mean(name)?))).collect()
}

fn names(report: &Report) -> Vec<&str> {
    let mut names = Vec::new();
    for name in report.programs.iter().map(program) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

pub fn mean(report: &Report, figure: usize, rival: usize) -> Option<f64> {
    geometric_mean(by_program(report, figure, rival).into_iter().map(|(_, ratio)| ratio))
}

/// A table of each program's speed-ups, their means and the worst, and a list of what failed and so is not in it.
pub fn means(report: &Report) -> String {
    let mut text = String::new();
    for (rival, platform) in report.platforms.iter().enumerate().skip(1).filter(|_| !report.programs.is_empty()) {
        text += &format!("\n| Speed-up over {platform} | Cold | Warm | Steady |\n|---|--:|--:|--:|\n");
        let mut add = |title: &str, column: &dyn Fn(usize) -> String| {
            let columns: Vec<_> = (0..FIGURES.len()).map(column).collect();
            text += &format!("| {title} | {} |\n", columns.join(" | "));
        };
        let ratios = |figure| by_program(report, figure, rival).into_iter();
        for name in names(report) {
            add(name, &|figure| times(ratios(figure).find(|&(other, _)| other == name).map(|(_, ratio)| ratio)));
        }
        add("**Geometric mean**", &|figure| times(mean(report, figure, rival)));
        add("Worst", &|figure| {
            let worst = ratios(figure).min_by(|a, b| a.1.total_cmp(&b.1));
            worst.map_or(String::new(), |(name, ratio)| format!("{} ({name})", times(Some(ratio))))
        });
    }
    let mut failures = String::new();
    for row in &report.programs {
        for (cell, platform) in row.cells.iter().zip(&report.platforms) {
            if let Cell::Failed(_) = cell {
                failures += &format!("- `{}` failed on {platform}, and is in no mean of that platform\n", row.name);
            }
        }
    }
    if failures.is_empty() { text } else { format!("{text}\n{failures}") }
}

pub fn markdown(report: &Report) -> String {
    let mut text = means(report);
    let speed_ups = report.platforms.iter().skip(1).map(|name| format!("Speed-up over {name}"));
    let titles: Vec<_> = report.platforms.iter().cloned().chain(speed_ups).collect();
    for (figure, name) in FIGURES.iter().enumerate().filter(|_| !report.programs.is_empty()) {
        text += &format!("\n### programs, {name}\n\n| Row | {} |\n", titles.join(" | "));
        text += &format!("|---|{}\n", "--:|".repeat(titles.len()));
        for row in &report.programs {
            text += &format!("| {} | {} |\n", row.path().1, columns(row, figure).join(" | "));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_program_counts_once_and_failures_are_named() {
        let ours = || Cell::Program { cold: 1.0, warm: 1.0, steady: Some(1.0) };
        let row = |name, theirs| Measured { name: format!("programs/{name}"), cells: vec![ours(), theirs] };
        let programs = vec![
            row("a/one", Cell::Program { cold: 4.0, warm: 1.0, steady: Some(0.5) }),
            row("a/two", Cell::Program { cold: 16.0, warm: 1.0, steady: None }),
            row("b/one", Cell::Program { cold: 2.0, warm: 0.25, steady: Some(2.0) }),
            row("b/two", Cell::Failed(String::new())),
        ];
        let text = means(&Report { platforms: vec!["Ours".into(), "Theirs".into()], programs, ..Report::default() });
        let expected = [
            "| a | 8.00× | 1.00× | 0.50× |",
            "| **Geometric mean** | 4.00× | 0.50× | 1.00× |",
            "| Worst | 2.00× (b) | 0.25× (b) | 0.50× (a) |",
            "`programs/b/two` failed on Theirs",
        ];
        assert!(expected.iter().all(|line| text.contains(line)), "{text}");
    }
}
