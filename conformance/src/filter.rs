//! Choosing tests and benchmark rows by name.

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Filter {
    /// Take only names that contain one of these
    #[arg(value_name = "FILTER")]
    pub only: Vec<String>,
    /// Leave out names that contain this
    #[arg(long, value_name = "FILTER")]
    pub skip: Vec<String>,
    /// Print the names and run nothing
    #[arg(long)]
    pub list: bool,
}

impl Filter {
    pub fn admits(&self, name: &str) -> bool {
        let matches = |patterns: &[String]| patterns.iter().any(|pattern| name.contains(pattern));
        (self.only.is_empty() || matches(&self.only)) && !matches(&self.skip)
    }
}
