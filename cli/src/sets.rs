//! `heapsets check` and `heapsets sets`, and set files on their way to a JVM.

use std::path::Path;

use clap::ValueHint;
use clap::builder::PossibleValuesParser;
use heapsets_engine::language::SetDefinition;
use heapsets_formats::set_files;
use heapsets_formats::text::{number, printable};

use crate::outcome::{DONE, Outcome};
use crate::output;

/// Check set files for mistakes, with no JVM
///
/// Class and field names can be checked only against a JVM; a report warns of those that match nothing.
#[derive(clap::Args)]
pub struct Check {
    /// Set files, which are checked as if they were used together
    #[arg(required = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    files: Vec<String>,
}

/// List the predefined sets, or print one
#[derive(clap::Args)]
#[command(after_help = "Example:\n  heapsets sets leaked-loaders > my-loaders.xml")]
pub struct Show {
    /// The one to print, as a set file
    #[arg(value_parser = PossibleValuesParser::new(set_files::predefined_names()))]
    name: Option<String>,
}

/// A set file that is known to be right. Predefined sets travel this way too, so that neither a file in the
/// JVM's folder nor an older agent changes what their names mean.
pub struct SetFile {
    pub stem: String,
    pub text: String,
}

pub fn read(sources: &[String]) -> Result<Vec<SetFile>, Vec<String>> {
    set_files::load(sources)?;
    let read = |source: &String| {
        let stem = Path::new(source).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(SetFile { stem, text: set_files::text(source).map_err(|problem| vec![problem])? })
    };
    sources.iter().map(read).collect()
}

pub fn check(arguments: &Check) -> Outcome {
    let line = |set: &SetDefinition| printable(&format!("{}: {}", set.name, budget(set))) + "\n";
    output::print(&set_files::load(&arguments.files)?.iter().map(line).collect::<String>())?;
    Ok(DONE)
}

pub fn show(arguments: &Show) -> Outcome {
    let text = match &arguments.name {
        Some(name) => set_files::predefined(name).expect("clap has checked the name"),
        None => {
            let width = set_files::predefined_names().map(str::len).max().unwrap_or(0);
            let line = |name| format!("{name:<width$}  {}\n", description(name));
            set_files::predefined_names().map(line).collect()
        }
    };
    output::print(&text)?;
    Ok(DONE)
}

fn description(name: &str) -> String {
    let text = set_files::predefined(name).unwrap_or_default();
    match heapsets_engine::language::parse(&text, name).unwrap_or_default().as_slice() {
        [only] => only.description.clone().unwrap_or_default(),
        _ => "All of the above.".to_owned(),
    }
}

fn budget(set: &SetDefinition) -> String {
    let limits = [
        ("max-objects", set.budget.max_objects),
        ("max-bytes", set.budget.max_bytes),
        ("max-retained-bytes", set.budget.max_retained_bytes),
    ];
    let limits: Vec<_> =
        limits.into_iter().filter_map(|(name, most)| Some(format!("{name} {}", number(most?)))).collect();
    if limits.is_empty() { "no budget".to_owned() } else { limits.join(", ") }
}
