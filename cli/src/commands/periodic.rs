//! `heapsets periodic`: has a running JVM report by itself, or stops that.

use std::path::Path;

use clap::ValueHint;
use heapsets_formats::options::Period;

use super::flags::TargetFlags;
use crate::attach::{Request, Target, Wanted};
use crate::option_list::OptionList;
use crate::outcome::{DONE, Outcome, Problem};

const EXAMPLES: &str = "\
Examples:
  heapsets periodic 4242 off
  heapsets periodic 4242 30m
  heapsets periodic 4242 1h --growth --on heap:85% --out /var/log/shop/heap-%n.html --keep 24";

/// Have a JVM report by itself, change the period, or turn that off
///
/// It sets the agent's option `every`, and those that the flags name. They stay in force. For the rest, the reports have
/// the sets and the files that the JVM was started with.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    target: TargetFlags,
    /// `off`, or the time between reports, such as 5m
    every: String,
    /// Have each report say what has grown since the first
    #[arg(long)]
    growth: bool,
    /// Have each report show what retains the most memory
    #[arg(long)]
    retainers: bool,
    /// When else to report: any of exit, signal, oom and heap:N%, joined by + [default: as before, or exit+signal]
    #[arg(long, value_name = "TRIGGERS")]
    on: Option<String>,
    /// A .txt, .json or .html file that the JVM writes, as it sees the path; repeatable. It may have %p, %t and %n
    #[arg(long, short, value_name = "FILE", value_hint = ValueHint::FilePath)]
    out: Vec<String>,
    /// How many files of each series to keep, or `all`
    #[arg(long, value_name = "N")]
    keep: Option<String>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let mut options = OptionList::default();
    options.add("every", &arguments.every);
    options.flag_if(arguments.growth, "growth");
    options.flag_if(arguments.retainers, "retainers");
    options.add_each("on", &arguments.on);
    options.add_each("keep", &arguments.keep);
    for pattern in &arguments.out {
        options.add("out", from_current_folder(pattern)?);
    }
    let is_off = options.check()?.every == Some(Period::Off);
    let target = arguments.target.target()?;
    // An older agent refuses `off`. It would accept a period, but then go on writing to this command's log.
    if !is_off {
        let mut off = OptionList::default();
        off.add("every", "off");
        send(&target, off)?;
    }
    send(&target, options).map_err(|problem| match is_off {
        true => problem,
        false => {
            problem.print();
            format!("JVM {} now makes no periodic reports, until this command succeeds", target.pid).into()
        }
    })?;
    Ok(DONE)
}

/// The JVM would look for a relative name in its own working folder.
fn from_current_folder(pattern: &str) -> Result<String, String> {
    if Path::new(pattern).is_absolute() {
        return Ok(pattern.to_owned());
    }
    let folder =
        std::env::current_dir().map_err(|error| format!("cannot find the current folder: {error}"))?;
    Ok(Path::new(&folder.to_string_lossy().replace('%', "%%")).join(pattern).display().to_string())
}

fn send(target: &Target<'_>, options: OptionList) -> Result<(), Problem> {
    let response = target.send(Request { options, sets: &[], wanted: Wanted::Nothing })?;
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
