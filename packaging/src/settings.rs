//! The table of settings, for the terminal, the documentation and the manual page.

use scoria_settings::{DECLARATIONS, Declaration};

fn default(row: &Declaration) -> &'static str {
    if row.default.is_empty() { "unset" } else { row.default }
}

/// What follows the name in a list.
pub fn explain(row: &Declaration) -> String {
    format!("{} Takes {}; the default is {}.", row.description.replace('`', ""), row.values, default(row))
}

pub fn text() -> String {
    let entry = |row: &Declaration| {
        let value = scoria_settings::variable(row.name).map(|value| format!("={}", value.display()));
        format!("{}{}\n    {}\n", row.name, value.unwrap_or_default(), explain(row))
    };
    DECLARATIONS.iter().map(entry).collect()
}

pub fn markdown() -> String {
    let line =
        |row: &Declaration| format!("| `{}` | {} | {} | {} |\n", row.name, row.values, default(row), row.description);
    DECLARATIONS
        .iter()
        .map(line)
        .fold("| Variable | Values | Default | Meaning |\n|---|---|---|---|\n".into(), |a, b| a + &b)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_documentation_has_the_current_table() {
        assert!(include_str!("../../docs/settings.md").contains(&super::markdown()), "run `make settings-table`");
    }
}
