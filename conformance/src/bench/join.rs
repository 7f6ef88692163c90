//! One report from those of several runs, which may each have had other platforms and other rows.

use super::report::{Cell, Measured, Report};
use crate::{Result, ensure};

/// Where both have measured a row on a platform, the later report counts.
pub fn join(earlier: &Report, later: &Report) -> Result<Report> {
    ensure!(earlier.small == later.small, "only one of the reports was made with --small");
    let mut platforms = Vec::new();
    for report in [later, earlier] {
        for (name, device) in report.platforms.iter().zip(&report.devices) {
            if platforms.iter().all(|(known, _)| known != name) {
                platforms.push((name.clone(), device.clone()));
            }
        }
    }
    platforms.sort_by_key(|(name, _)| name != "Scoria");
    let (platforms, devices): (Vec<_>, _) = platforms.into_iter().unzip();
    let rows = join_rows([earlier, later], &platforms, |report| &report.rows);
    let programs = join_rows([earlier, later], &platforms, |report| &report.programs);
    Ok(Report { platforms, devices, small: later.small, rows, programs })
}

fn join_rows(reports: [&Report; 2], platforms: &[String], rows_of: fn(&Report) -> &[Measured]) -> Vec<Measured> {
    let mut joined: Vec<Measured> = Vec::new();
    for report in reports {
        for row in rows_of(report) {
            let index = joined.iter().position(|known| known.name == row.name).unwrap_or(joined.len());
            if index == joined.len() {
                let cells = vec![Cell::Skipped("not measured".into()); platforms.len()];
                joined.push(Measured { cells, ..row.clone() });
            }
            for (platform, kept) in platforms.iter().zip(&mut joined[index].cells) {
                let cell = report.platforms.iter().zip(&row.cells).find(|(name, _)| *name == platform);
                if let Some((_, cell)) = cell
                    && (matches!(kept, Cell::Skipped(_)) || !matches!(cell, Cell::Skipped(_)))
                {
                    *kept = cell.clone();
                }
            }
        }
    }
    joined
}

/// `current`, with the figures that `earlier` has for its rows on the platforms that it lacks.
pub fn complete(current: &Report, earlier: &Report) -> Result<Report> {
    let mut others = earlier.clone();
    for (rows, wanted) in [(&mut others.rows, &current.rows), (&mut others.programs, &current.programs)] {
        rows.retain(|row| wanted.iter().any(|wanted| wanted.name == row.name));
        for (cell, platform) in rows.iter_mut().flat_map(|row| row.cells.iter_mut().zip(&earlier.platforms)) {
            if current.platforms.contains(platform) {
                *cell = Cell::Skipped(String::new());
            }
        }
    }
    join(&others, current)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A time of zero stands for a skip.
    fn report(platforms: &[&str], rows: &[(&str, &[f64])]) -> Report {
        let cell = |&cold: &f64| match cold {
            0.0 => Cell::Skipped(String::new()),
            _ => Cell::Program { cold, warm: cold, steady: None },
        };
        let row =
            |&(name, times): &(&str, &[f64])| Measured { name: name.into(), cells: times.iter().map(cell).collect() };
        let platforms: Vec<_> = platforms.iter().map(ToString::to_string).collect();
        Report { devices: platforms.clone(), platforms, programs: rows.iter().map(row).collect(), ..Report::default() }
    }

    fn times(report: &Report) -> Vec<Vec<f64>> {
        let time = |cell: &Cell| if let Cell::Program { cold, .. } = cell { *cold } else { 0.0 };
        report.programs.iter().map(|row| row.cells.iter().map(time).collect()).collect()
    }

    #[test]
    fn later_figures_win_and_scoria_comes_first() {
        let earlier = report(&["Scoria", "Other"], &[("a", &[1.0, 2.0]), ("b", &[3.0, 4.0])]);
        let joined = join(&earlier, &report(&["Other"], &[("a", &[0.0]), ("b", &[5.0]), ("c", &[6.0])])).unwrap();
        assert_eq!(joined.platforms, ["Scoria", "Other"]);
        assert_eq!(times(&joined), [[1.0, 2.0], [3.0, 5.0], [0.0, 6.0]]);
        assert!(join(&earlier, &Report { small: true, ..joined }).is_err());
    }

    #[test]
    fn a_run_never_borrows_figures_for_its_own_platform() {
        let earlier = report(&["Scoria", "Other"], &[("a", &[1.0, 2.0]), ("b", &[3.0, 4.0]), ("c", &[5.0, 6.0])]);
        let completed = complete(&report(&["Scoria"], &[("a", &[7.0]), ("b", &[0.0])]), &earlier).unwrap();
        assert_eq!(times(&completed), [[7.0, 2.0], [0.0, 4.0]]);
    }
}
