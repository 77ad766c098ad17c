//! The `heapsets` command.

#![forbid(unsafe_code)]

mod attach;
mod capture;
mod classes;
mod diff;
mod dump;
mod exchange;
mod generation;
mod library;
mod outcome;
mod output;
mod process;
mod ps;
mod report;
mod report_files;
mod run;
mod sets;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use outcome::{DONE, Outcome};

const EXAMPLES: &str = "\
Examples:
  heapsets ps
  heapsets dump 4242                  what retains the most memory
  heapsets dump 4242 --sets leaks     common leaks, and what holds them
  heapsets run --sets budgets.xml --out report.html -- java -jar app.jar

Exit status: 0 done, 1 error, 2 wrong usage, 4 a budget is broken or a verdict is inconclusive.";

/// Finds out what a JVM holds and what it loads.
#[derive(Parser)]
#[command(name = "heapsets", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    Run(run::Arguments),
    Dump(dump::Arguments),
    Ps(ps::Arguments),
    Generation(generation::Arguments),
    Check(sets::Check),
    Sets(sets::Show),
    Report(report::Arguments),
    Diff(diff::Arguments),
    Classes(classes::Arguments),
    /// Print a script that completes this command in a shell
    #[command(after_help = "Example:\n  source <(heapsets completions bash)")]
    Completions {
        /// The shell to write it for
        shell: Shell,
    },
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().verb {
        Verb::Run(arguments) => run::run(&arguments),
        Verb::Dump(arguments) => dump::run(&arguments),
        Verb::Ps(arguments) => ps::run(&arguments),
        Verb::Generation(arguments) => generation::run(&arguments),
        Verb::Check(arguments) => sets::check(&arguments),
        Verb::Sets(arguments) => sets::show(&arguments),
        Verb::Report(arguments) => report::run(&arguments),
        Verb::Diff(arguments) => diff::run(&arguments),
        Verb::Classes(arguments) => classes::run(&arguments).map(|()| DONE).map_err(Into::into),
        Verb::Completions { shell } => completions(shell),
    };
    outcome.unwrap_or_else(outcome::Problem::tell).into()
}

fn completions(shell: Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "heapsets", &mut script);
    output::print(&String::from_utf8_lossy(&script))?;
    Ok(DONE)
}
