//! `heapsets periodic`: turns a running JVM's periodic reports off, or changes their period.

use heapsets_formats::options::Period;

use super::flags::TargetFlags;
use crate::attach::{Request, Target, Wanted};
use crate::option_list::OptionList;
use crate::outcome::{DONE, Outcome, Problem};

const EXAMPLES: &str = "\
Examples:
  heapsets periodic 4242 off
  heapsets periodic 4242 30m";

/// Turn a JVM's periodic reports off, or change their period
///
/// It sets the agent's option `every`. The reports have the sets and the files that the JVM was started with.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    target: TargetFlags,
    /// `off`, or the time between reports, such as 5m
    every: String,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let is_off = every(&arguments.every).check()?.every == Some(Period::Off);
    let target = arguments.target.target()?;
    // An older agent refuses `off`. It would accept a period, but then go on writing to this command's log.
    send(&target, every("off"))?;
    if !is_off {
        send(&target, every(&arguments.every))?;
    }
    Ok(DONE)
}

fn every(value: &str) -> OptionList {
    let mut options = OptionList::default();
    options.add("every", value);
    options
}

fn send(target: &Target<'_>, options: OptionList) -> Result<(), Problem> {
    let response = target.send(Request { options, sets: &[], wanted: Wanted::NoReport })?;
    match response.is_done {
        true => Ok(()),
        false if response.log.is_from_older_agent() => Err(format!(
            "JVM {} has the agent of an older heapsets release, which cannot turn periodic reports off; give it a \
             long period with jcmd, such as every:1000d",
            target.pid
        )
        .into()),
        false => Err(response.problem()),
    }
}
