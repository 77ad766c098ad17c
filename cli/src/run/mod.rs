//! `heapsets run`: a command whose JVMs all report when they exit.

mod child;
mod harvest;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Command;

use clap::ValueHint;
use rustix::fs::Mode;

use crate::capture::CaptureFlags;
use crate::exchange::{Exchange, FOLDER};
use crate::outcome::{DONE, Outcome};
use crate::report_files::OutFlag;
use crate::{library, output, sets};
use child::Supervisor;
use harvest::Harvest;

/// Every JVM reads it, whoever starts it.
const VARIABLE: &str = "JAVA_TOOL_OPTIONS";

const EXAMPLES: &str = "\
Examples:
  heapsets run --sets leaks -- java -jar app.jar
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
    #[arg(long, short, required = true, value_name = "SETS", value_hint = ValueHint::FilePath)]
    sets: Vec<String>,
    #[command(flatten)]
    out: OutFlag,
    /// The classes whose age is tracked once a generation is started; repeatable
    #[arg(long, value_name = "PATTERN")]
    generations: Vec<String>,
    /// A folder to exchange files in, for a /tmp that is read-only or noexec [default: $TMPDIR, or /tmp]
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
    tmpdir: Option<PathBuf>,
    /// The command: java, or anything that starts it
    #[arg(required = true, trailing_var_arg = true, value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
    #[command(flatten)]
    capture: CaptureFlags,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let sets = sets::read(&arguments.sets)?;
    let files = arguments.out.check()?;
    let mut options = arguments.capture.options(files.have_html())?;
    options.add_each("generations", &arguments.generations);
    options.add("on", "exit");
    options.check()?;

    let mut supervisor = Supervisor::new()?;
    let exchange = exchange(arguments.tmpdir.clone().unwrap_or_else(std::env::temp_dir))?;
    let library = exchange.write_library(&library::bytes()?)?;
    options.add_each("sets", exchange.write_sets(&sets)?);
    harvest::direct(&mut options, &exchange);
    if library.contains('=') {
        return Err(
            format!("a JVM cannot load {library}, which has `=` in its path; name another --tmpdir").into()
        );
    }
    let mut flags = std::env::var_os(VARIABLE).unwrap_or_default();
    flags.push(if flags.is_empty() { "" } else { " " });
    flags.push(quoted(&format!("-agentpath:{library}={options}")));

    let mut command = Command::new(&arguments.command[0]);
    let status = supervisor.run(command.args(&arguments.command[1..]).env(VARIABLE, flags))?;
    let verdict = Harvest::gather(&exchange).deliver(&files);
    // A JVM that one of them starts later would not start without the library.
    if child::has_offspring() {
        let folder = exchange.keep();
        output::say(&format!(
            "the command has left processes running, whose JVMs are not judged; they need {folder}, and report there"
        ));
    }
    Ok(if status == DONE { verdict } else { status })
}

fn exchange(parent: PathBuf) -> Result<Exchange, String> {
    let create = || -> io::Result<_> {
        Exchange::create(rustix::fs::open(&parent, FOLDER, Mode::empty())?, &parent.canonicalize()?, None)
    };
    create().map_err(|error| {
        format!("cannot make a folder in {}: {error}; name another with --tmpdir", parent.display())
    })
}

/// A JVM splits the variable at white space outside quotes, and knows no backslash.
fn quoted(flag: &str) -> String {
    if flag.contains(|c: char| c.is_whitespace() || c == '"' || c == '\'') {
        format!("'{}'", flag.replace('\'', r#"'"'"'"#))
    } else {
        flag.to_owned()
    }
}
