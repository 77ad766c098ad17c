//! `heapsets generation`: marks a moment in a running JVM.

use crate::attach::{Request, Target};
use crate::capture::LimitFlags;
use crate::outcome::{DONE, Outcome};
use crate::output;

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
    target: Target,
    /// What the program is about to do
    #[arg(required_unless_present = "reset")]
    description: Option<String>,
    /// The classes whose age is tracked; repeatable. The first new generation settles them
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
    let answer = arguments.target.ask(Request { options, sets: &[], wants_report: false })?;
    if !answer.done {
        return Err(answer.problem());
    }
    output::relay(&answer.log);
    Ok(DONE)
}
