//! `heapsets run`: a command whose JVMs all report when they exit.

mod causes;
mod environment;
mod results;
mod strict;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::ValueHint;
use heapsets_formats::options::Format;

use super::flags::{CaptureFlags, OutFlag};
use crate::attach::{Exchange, PrivateFolder, Supervisor};
use crate::outcome::{DONE, Outcome};
use crate::{library, output, set_files};
use results::RunResults;

const EXAMPLES: &str = "\
Examples:
  heapsets run --sets leaks -- java -jar app.jar
  heapsets run --retainers -- java -jar app.jar
  heapsets run --growth --every 30s --on heap:85% -- java -jar app.jar
  heapsets run --sets budgets.xml --out report.html -- ./start.sh
  heapsets run --sets budgets.xml --out target/heap-%p.json -- mvn test";

/// Run a command, and report on each of its JVMs when it exits
///
/// Reports go to standard error unless --out names files; of several JVMs, each gets a file with its pid in the
/// name. The exit status is the command's if that is not 0. Otherwise it is 4 if a budget is broken in any JVM,
/// and 1 if a JVM did not report or none ran.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A set file, or a name that `heapsets sets` lists; repeatable
    #[arg(long, short, required_unless_present_any = ["retainers", "growth"], value_name = "SETS", value_hint = ValueHint::FilePath)]
    sets: Vec<String>,
    /// Do not let a set pass if a name in it matches nothing
    ///
    /// A set with a budget is then inconclusive, and the exit status is 4, if one of its fields, enum constants or
    /// generations matches nothing, or if no JVM of the run has one of its classes loaded or on its class path.
    #[arg(long)]
    strict: bool,
    /// Capture each JVM periodically, and report what has grown
    #[arg(long)]
    growth: bool,
    /// The time between those captures
    #[arg(long, value_name = "DURATION", default_value = "1m", requires = "growth")]
    every: String,
    /// Exit with status 4 if anything grows steadily, and with 1 if a JVM had too few captures to tell
    #[arg(long, requires = "growth")]
    fail: bool,
    /// When to report besides at exit: any of signal, oom and heap:N%, joined by +
    #[arg(long, value_name = "TRIGGERS")]
    on: Option<String>,
    #[command(flatten)]
    out: OutFlag,
    /// The classes whose age is tracked once a generation is started; repeatable
    #[arg(long, value_name = "PATTERN")]
    generations: Vec<String>,
    /// A folder to exchange files in, for a /tmp that is read-only or noexec [default: the temporary folder]
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    tmpdir: Option<PathBuf>,
    /// The command: java, or anything that starts it
    #[arg(required = true, trailing_var_arg = true, value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
    #[command(flatten)]
    capture: CaptureFlags,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let sets = set_files::read(&arguments.sets)?;
    let files = arguments.out.files()?;
    let mut options = arguments.capture.options(files.has(Format::Html))?;
    options.add_each("generations", &arguments.generations);
    options.add("on", arguments.on.as_ref().map_or("exit".to_owned(), |others| format!("exit+{others}")));
    options.flag_if(arguments.strict, "strict");
    options.flag_if(arguments.growth, "growth");
    options.add_each("every", arguments.growth.then_some(&arguments.every));
    options.check()?;

    let mut supervisor = Supervisor::new()?;
    let exchange = create_exchange(arguments.tmpdir.clone().unwrap_or_else(std::env::temp_dir))?;
    let library = exchange.write_library(&library::bytes(library::Build::Own)?)?;
    options.add_each("sets", exchange.write_sets(&sets.files)?);
    let is_stored = files.has(Format::Json) && !arguments.growth;
    results::add_file_options(&mut options, &exchange, is_stored);
    let (variable, flags) = environment::with_agent(&library, &exchange.write_request(&options)?)?;

    let status = supervisor.run(&arguments.command, variable, &flags)?;
    let mut results = RunResults::collect(&exchange, &supervisor, arguments.strict);
    if results.is_empty() {
        results.add_problem(causes::why_no_jvm_started(&arguments.command, variable, status));
    }
    if arguments.strict {
        strict::judge_together(&mut results.reports, &sets.names());
    }
    let verdict = results.deliver(&files, arguments.fail);
    // These processes may still start a JVM, which would fail if the library were gone.
    if supervisor.has_descendants() && exchange.is_intact() {
        let folder = exchange.keep();
        output::say(&format!(
            "the command has left processes running, whose JVMs are not judged; they need {folder}, and report there"
        ));
    }
    Ok(if status == DONE { verdict } else { status })
}

fn create_exchange(parent: PathBuf) -> Result<Exchange, String> {
    PrivateFolder::create_for_run(&parent).map(Exchange::new).map_err(|error| {
        format!("cannot make a folder in {}: {error}; name another with --tmpdir", parent.display())
    })
}
