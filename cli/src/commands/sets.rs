//! `heapsets sets`: the predefined sets.

use clap::builder::PossibleValuesParser;
use heapsets_formats::set_files;

use crate::outcome::{DONE, Outcome};
use crate::output;

/// List the predefined sets, or print one
#[derive(clap::Args)]
#[command(after_help = "Example:\n  heapsets sets leaked-loaders > my-loaders.xml")]
pub struct Arguments {
    /// The set to print, as a set file
    #[arg(value_parser = PossibleValuesParser::new(set_files::predefined_names()))]
    name: Option<String>,
}

pub fn run(arguments: &Arguments) -> Outcome {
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
