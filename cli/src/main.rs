//! The `heapsets` command.

#![forbid(unsafe_code)]

mod agent_log;
mod attach;
mod class_trace;
mod commands;
mod growth_check;
mod heap_dump;
mod input_file;
mod json_report;
mod library;
mod option_list;
mod outcome;
mod output;
mod progress_line;
mod report_files;
mod set_files;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use heapsets_os::allocator::Allocator;

use commands::{
    analyze, check, classes, completions, diff, dump, generation, periodic, ps, report, run, sets, watch,
};
use outcome::Problem;

/// The arrays of a heap dump's graph grow without a copy, and get huge pages.
#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

const EXAMPLES: &str = "\
Examples:
  heapsets ps
  heapsets watch 4242                 what grows, and who holds it
  heapsets dump 4242                  what retains the most memory
  heapsets dump 4242 --sets leaks     common leaks, and what holds them
  heapsets analyze heap.hprof         the same from a heap dump
  heapsets run --sets budgets.xml --out report.html -- java -jar app.jar

Exit status: 0 done, 1 error, 2 wrong usage, 4 a budget is broken, a verdict is inconclusive,
or --fail has found steady growth.";

/// Finds out what a JVM holds and what it loads.
#[derive(Parser)]
#[command(name = "heapsets", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    Watch(watch::Arguments),
    Run(run::Arguments),
    Dump(dump::Arguments),
    Analyze(analyze::Arguments),
    Ps(ps::Arguments),
    Generation(generation::Arguments),
    Periodic(periodic::Arguments),
    Check(check::Arguments),
    Sets(sets::Arguments),
    Report(report::Arguments),
    Diff(diff::Arguments),
    Classes(classes::Arguments),
    Completions(completions::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().verb {
        Verb::Watch(arguments) => watch::run(&arguments),
        Verb::Run(arguments) => run::run(&arguments),
        Verb::Dump(arguments) => dump::run(&arguments),
        Verb::Analyze(arguments) => analyze::run(&arguments),
        Verb::Ps(arguments) => ps::run(&arguments),
        Verb::Generation(arguments) => generation::run(&arguments),
        Verb::Periodic(arguments) => periodic::run(&arguments),
        Verb::Check(arguments) => check::run(&arguments),
        Verb::Sets(arguments) => sets::run(&arguments),
        Verb::Report(arguments) => report::run(&arguments),
        Verb::Diff(arguments) => diff::run(&arguments),
        Verb::Classes(arguments) => classes::run(&arguments),
        Verb::Completions(arguments) => completions::run(&arguments, Arguments::command()),
    };
    outcome.unwrap_or_else(Problem::print).into()
}
