//! `heapsets generation`: starts a new generation in a running JVM.

use super::flags::{LimitFlags, TargetFlags};
use crate::attach::{Request, Wanted};
use crate::outcome::{DONE, Outcome};

const EXAMPLES: &str = "\
Examples:
  heapsets generation 4242 'load test' --generations 'com.example.*'
  heapsets generation 4242 idle
  heapsets dump 4242 --sets sessions.xml     counts the members of each generation
  heapsets generation 4242 --reset";

/// Start a new generation in a running JVM
///
/// Objects made from now on belong to it. Reports count each set by generation, and <generation name="…"/>
/// selects one.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    target: TargetFlags,
    /// What the program is about to do
    #[arg(required_unless_present = "reset")]
    description: Option<String>,
    /// The classes whose age is tracked; repeatable. They cannot change after the first new generation, until --reset
    #[arg(long, value_name = "PATTERN", requires = "description")]
    generations: Vec<String>,
    /// Forget all generations first, and free the memory that tracking them takes
    #[arg(long)]
    reset: bool,
    #[command(flatten)]
    limits: LimitFlags,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let mut options = arguments.limits.options();
    options.add_each("generations", &arguments.generations);
    if arguments.reset {
        options.flag("generation-reset");
    }
    options.add_each("generation", &arguments.description);
    options.check()?;
    let response =
        arguments.target.target()?.send(Request { options, sets: &[], wanted: Wanted::Nothing })?;
    if !response.is_done {
        return Err(response.problem());
    }
    response.log.print(&[]);
    Ok(DONE)
}
