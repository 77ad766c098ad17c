//! `heapsets check`: finds the mistakes in set files.

use clap::ValueHint;
use heapsets_engine::language::SetDefinition;
use heapsets_formats::set_files;
use heapsets_formats::text::{number, printable};

use crate::outcome::{DONE, Outcome};
use crate::output;

/// Check set files for mistakes, with no JVM
///
/// Class and field names can be checked only against a JVM; a report warns of those that match nothing.
#[derive(clap::Args)]
pub struct Arguments {
    /// Set files, which are checked as if they were used together
    #[arg(required = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    files: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let line = |set: &SetDefinition| printable(&format!("{}: {}", set.name, budget(set))) + "\n";
    output::print(&set_files::load(&arguments.files)?.iter().map(line).collect::<String>())?;
    Ok(DONE)
}

fn budget(set: &SetDefinition) -> String {
    let limits = [
        ("max-objects", set.budget.max_objects),
        ("max-bytes", set.budget.max_bytes),
        ("max-retained-bytes", set.budget.max_retained_bytes),
    ];
    let limits: Vec<_> =
        limits.into_iter().filter_map(|(name, limit)| Some(format!("{name} {}", number(limit?)))).collect();
    if limits.is_empty() { "no budget".to_owned() } else { limits.join(", ") }
}
