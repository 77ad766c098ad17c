//! `heapsets completions`: a completion script for a shell.

use clap_complete::Shell;

use crate::outcome::{DONE, Outcome};
use crate::output;

/// Print a script that completes this command in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(heapsets completions bash)")]
pub struct Arguments {
    /// The shell to write it for
    shell: Shell,
}

/// `heapsets` describes the whole command line, with all verbs.
pub fn run(arguments: &Arguments, mut heapsets: clap::Command) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut heapsets, "heapsets", &mut script);
    output::print(&String::from_utf8_lossy(&script))?;
    Ok(DONE)
}
