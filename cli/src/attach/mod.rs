//! Has the agent in a running JVM carry out one request, loading it first if need be.

mod identity;
mod jvm;
mod listener;
mod progress;

use std::io;
use std::path::{Path, PathBuf};

use clap::ValueHint;
use rustix::fs::OFlags;

use crate::capture::OptionList;
use crate::exchange::{Exchange, FOLDER};
use crate::library;
use crate::outcome::Problem;
use crate::process::name;
use crate::sets::SetFile;
use identity::Identity;
use jvm::Jvm;
use listener::Listener;
use progress::Progress;

const REQUEST_HEADER: &str = "heapsets-request 1";
const REPORT: &str = "report.json";
const LOG: &str = "agent.log";

/// The JVM to attach to.
#[derive(clap::Args)]
pub struct Target {
    /// The JVM's process id, as `heapsets ps` shows it
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub pid: u32,
    /// A folder to exchange files in, as the JVM sees it; for a /tmp that is read-only or noexec
    #[arg(long, value_name = "FOLDER", default_value = "/tmp", value_hint = ValueHint::DirPath)]
    tmpdir: PathBuf,
}

pub struct Request<'a> {
    /// All but those that name files.
    pub options: OptionList,
    pub sets: &'a [SetFile],
    pub wants_report: bool,
}

pub struct Answer {
    /// Whether the request was carried out in full.
    pub done: bool,
    /// The agent's messages.
    pub log: String,
    /// In JSON.
    pub report: Option<Vec<u8>>,
}

impl Target {
    pub fn ask(&self, request: Request<'_>) -> Result<Answer, Problem> {
        let mut progress = Progress::start()?;
        let library = library::bytes()?;
        let jvm = Jvm::find(self.pid, &mut progress)?;
        // Dropped last, after the files that are made as that user.
        let _identity = Identity::assume(&jvm)?;
        let listener = Listener::of(&jvm)?;
        let exchange = self.exchange(&jvm)?;
        let library = loaded_library(&jvm).map_or_else(|| exchange.write_library(&library), Ok)?;

        let mut options = request.options;
        options.add("log", exchange.pattern(LOG));
        options.add_each("sets", exchange.write_sets(request.sets)?);
        options.add_each("out", request.wants_report.then(|| exchange.pattern(REPORT)));
        let mut pointer = OptionList::default();
        pointer.add("request", exchange.write("request", format!("{REQUEST_HEADER}\n{options}").as_bytes())?);

        let code = listener.load(&library, &pointer.to_string(), &mut progress)?;
        let log = String::from_utf8_lossy(&exchange.read(LOG).unwrap_or_default()).into_owned();
        Ok(Answer { done: code == 0, log, report: exchange.read(REPORT).ok() })
    }

    /// The folder gets the name that it had when it last held the library. The dynamic linker then knows the
    /// library by its path, and does not map one more copy with every command.
    fn exchange(&self, jvm: &Jvm) -> Result<Exchange, String> {
        let create = || -> io::Result<_> {
            let parent = std::path::absolute(&self.tmpdir)?;
            let folders =
                jvm.mappings.agents().filter(|agent| agent.deleted).filter_map(|agent| agent.path.parent());
            let former = folders.last().and_then(name);
            Exchange::create(jvm.root.open(&parent, FOLDER)?, &parent, former)
        };
        create().map_err(|error| {
            format!(
                "cannot make a folder in {} as JVM {} sees it: {error}; with --tmpdir, name one that the JVM can write to",
                self.tmpdir.display(),
                self.pid
            )
        })
    }
}

impl Answer {
    /// Why the request was not carried out.
    pub fn problem(&self) -> Problem {
        match self.log.strip_prefix("heapsets: ") {
            Some(messages) => vec![messages.to_owned()].into(),
            None => "the agent did not carry out the request; the JVM's standard error may say why"
                .to_owned()
                .into(),
        }
    }
}

/// A copy of the agent that the JVM has, and can load again by name.
fn loaded_library(jvm: &Jvm) -> Option<String> {
    let paths = jvm.mappings.agents().filter(|agent| !agent.deleted).map(|agent| agent.path.as_path());
    paths.filter(|path| jvm.root.open(path, OFlags::PATH).is_ok()).find_map(Path::to_str).map(str::to_owned)
}
