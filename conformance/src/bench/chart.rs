//! Draws the speed-ups as bars on a logarithmic scale, in columns.

use quick_xml::escape::escape;

use super::programs_report::{self, FIGURES};
use super::report::Report;

const FONT: &str = r#"font-family="sans-serif" font-size="11""#;
const LINE: f64 = 15.0;
const COLUMN: f64 = 420.0;
const MOST_LINES_IN_A_COLUMN: usize = 56;
const TOP: f64 = 62.0;
/// Where a speed-up of 1 lies in its column, and the length of a doubling.
const PARITY: f64 = 240.0;
const DOUBLING: f64 = 36.0;
const SCALE: [f64; 6] = [0.5, 1.0, 2.0, 4.0, 8.0, 16.0];

/// The speed-ups of the first platform over the second, as SVG.
pub fn draw(report: &Report) -> String {
    let mut lines = Vec::new();
    for (figure, name) in FIGURES.iter().enumerate() {
        let Some(mean) = programs_report::mean(report, figure, 1) else { continue };
        lines.push(heading(&format!("programs, {name}"), mean));
        let speed_up = |row| programs_report::speed_up(row, figure, 1);
        lines.extend(report.programs.iter().filter_map(|row| Some(bar(row.path().1, speed_up(row)?))));
    }
    for set in report.sets() {
        let Some(mean) = report.mean(set, 1) else { continue };
        lines.push(heading(set, mean));
        lines.extend(report.rows_of(set).filter_map(|row| Some(bar(row.path().1, row.speed_up(1)?))));
    }
    let least_columns = if report.programs.is_empty() { 1 } else { FIGURES.len() };
    let columns = lines.len().div_ceil(MOST_LINES_IN_A_COLUMN).max(least_columns);
    let per_column = lines.len().div_ceil(columns).max(1);
    let (width, height) = (COLUMN * columns as f64, TOP + LINE * (per_column + 1) as f64);
    let title =
        escape(report.platforms.iter().take(2).map(|name| format!("“{name}”")).collect::<Vec<_>>().join(" over "));
    let mut svg = vec![
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" {FONT}>"#),
        r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned(),
        format!(r#"<text x="8" y="18" font-size="14">Speed-up of the OpenCL platform {title}</text>"#),
        format!(r#"<text x="8" y="34">{}</text>"#, escape(report.devices.last().map_or("", String::as_str))),
    ];
    for (column, lines) in lines.chunks(per_column).enumerate() {
        let left = COLUMN * column as f64;
        for ratio in SCALE {
            let x = left + position(ratio);
            svg.push(format!(r#"<path d="M{x} {TOP}V{}" stroke="gainsboro"/>"#, height - LINE));
            svg.push(format!(r#"<text x="{x}" y="{}" text-anchor="middle">{ratio}×</text>"#, TOP - 5.0));
        }
        let place =
            |(index, line)| format!(r#"<g transform="translate({left} {})">{line}</g>"#, TOP + LINE * index as f64);
        svg.extend(lines.iter().enumerate().map(place));
    }
    svg.join("\n") + "\n</svg>\n"
}

/// Bars stop just past the ends of the scale; their labels still tell the value.
fn position(ratio: f64) -> f64 {
    PARITY + DOUBLING * ratio.log2().clamp(-1.5, 4.0)
}

fn heading(set: &str, mean: f64) -> String {
    format!(r#"<text x="8" y="11" font-weight="bold">{}: {mean:.2}×</text>"#, escape(set))
}

fn bar(name: &str, ratio: f64) -> String {
    let (left, right) = (position(ratio).min(PARITY), position(ratio).max(PARITY));
    let colour = if ratio >= 1.0 { "steelblue" } else { "darkorange" };
    let parts = [
        format!(r#"<text x="16" y="11">{}</text>"#, escape(name)),
        format!(r#"<path d="M{left:.1} 7H{right:.1}" stroke="{colour}" stroke-width="10"/>"#),
        format!(r#"<text x="{:.1}" y="11">{ratio:.2}</text>"#, right + 3.0),
    ];
    parts.concat()
}
