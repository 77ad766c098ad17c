//! The `heapsets` command.

#![forbid(unsafe_code)]

mod classes;
mod output;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Finds out what a JVM holds and what it loads.
#[derive(Parser)]
#[command(name = "heapsets", version)]
struct Arguments {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    Classes(classes::Arguments),
}

fn main() -> ExitCode {
    let result = match Arguments::parse().verb {
        Verb::Classes(arguments) => classes::run(&arguments),
    };
    result.map_or_else(
        |problem| {
            output::say(&problem);
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
