//! Sends one request to the agent in a running JVM. The agent is loaded first if the JVM does not have it.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use heapsets_formats::protocol::{BRIEF_REPORT_ENDING, REQUEST_FILE_NAME};

use super::exchange::Exchange;
use super::progress::Progress;
use super::protocol::{self, Answer};
use super::signals::watch_for_interruption;
use super::system::{Attachment, Connection, LibraryPlace, PinnedProcess};
use crate::agent_log::{self, AgentLog};
use crate::library;
use crate::option_list::OptionList;
use crate::outcome::{Problem, status_for_signal};
use crate::set_files::SetFile;

/// How long an interrupted command waits for the agent to give up.
const CANCEL_TIMEOUT: Duration = Duration::from_secs(5);

/// The JVM to attach to.
pub struct Target<'a> {
    pub pid: u32,
    /// The folder in which to exchange files, as the JVM sees it.
    pub tmpdir: &'a Path,
}

pub struct Request<'a> {
    /// The agent's options, without those that name files.
    pub options: OptionList,
    pub sets: &'a [SetFile],
    pub wanted: Wanted,
}

/// What the agent is to write.
#[derive(Clone, Copy)]
pub enum Wanted {
    Nothing,
    /// A report for people to read. The agent spares itself the tree of holders.
    BriefReport,
    FullReport,
}

impl Wanted {
    /// The ending of the report file's name.
    pub fn ending(self) -> Option<&'static str> {
        match self {
            Self::Nothing => None,
            Self::BriefReport => Some(BRIEF_REPORT_ENDING),
            Self::FullReport => Some(".json"),
        }
    }
}

pub struct Response {
    pid: u32,
    /// Whether the request was carried out in full.
    pub is_done: bool,
    pub log: AgentLog,
    /// The report in JSON, if the agent wrote one.
    pub report: Option<Vec<u8>>,
    /// If the request has started the sampling of allocations, that goes on for as long as this file is open.
    pub sampling: Option<File>,
}

impl Target<'_> {
    pub fn send(&self, request: Request<'_>) -> Result<Response, Problem> {
        self.send_to_same(&PinnedProcess::open(self.pid)?, request)
    }

    /// Fails if `process` has ended, so that no other process that has got its pid is touched.
    pub fn send_to_same(&self, process: &PinnedProcess, request: Request<'_>) -> Result<Response, Problem> {
        let mut progress = Progress::start(watch_for_interruption()?);
        // The attachment must outlive the folders, which are removed with the rights of the JVM's user.
        let attachment = Attachment::open(self.pid, &mut progress)?;
        if process.has_ended() {
            return Err(format!("process {} has ended", self.pid).into());
        }
        let no_folder = |error| self.no_folder(&error);
        let exchange = Exchange::new(attachment.create_folder(self.tmpdir).map_err(no_folder)?);
        let (library_path, library_folder) = match attachment.library_place(self.tmpdir).map_err(no_folder)? {
            LibraryPlace::File(path) => (path, None),
            LibraryPlace::Folder(folder) => {
                let folder = Exchange::new(folder);
                (folder.write_library(&library::bytes(attachment.agent_build())?)?, Some(folder))
            }
        };

        let log_name = agent_log::file_name("agent");
        let mut options = request.options;
        let sampling =
            options.has("allocations").then(|| exchange.create_locked("allocations.lock")).transpose()?;
        options.add_each("allocations-while", sampling.iter().map(|(_, path)| path));
        options.add("log", exchange.file_pattern(&log_name));
        options.add_each("sets", exchange.write_sets(request.sets)?);
        let report_name = request.wanted.ending().map(|ending| format!("report{ending}"));
        options.add_each("out", report_name.as_ref().map(|name| exchange.file_pattern(name)));
        let request_option = exchange.write_request(&options)?;

        let operation = protocol::load_operation(&library_path, &request_option)?;
        let mut connection = attachment.send(operation, &mut progress)?;
        match self.await_code(&mut connection, &exchange, &mut progress) {
            Ok(code) => Ok(Response {
                pid: self.pid,
                is_done: code == 0,
                log: exchange.read_log(&log_name),
                report: report_name.and_then(|name| exchange.read(&name).ok()),
                sampling: sampling.map(|(file, _)| file),
            }),
            Err(Unfinished::Over(problem)) => Err(problem),
            Err(Unfinished::StillAtWork(problem)) => {
                // If the folders were gone, another user could make new ones for the JVM to read and write.
                library_folder.into_iter().chain([exchange]).for_each(Exchange::abandon);
                Err(problem)
            }
        }
    }

    /// Returns what the agent's `Agent_OnAttach` returned. The agent gives up a request whose file is removed.
    fn await_code(
        &self,
        connection: &mut Connection<'_>,
        exchange: &Exchange,
        progress: &mut Progress,
    ) -> Result<i32, Unfinished> {
        loop {
            if let Some(signal) = progress.take_interruption() {
                exchange.remove(REQUEST_FILE_NAME);
                return Err(self.await_cancellation(connection, progress, signal));
            }
            match connection.poll().map_err(|problem| Unfinished::Over(problem.into()))? {
                Answer::Code(code) => return Ok(code),
                Answer::NotYet => progress.show(&format!("JVM {} is at work", self.pid)),
                Answer::Stalled(problem) => {
                    exchange.remove(REQUEST_FILE_NAME);
                    return Err(Unfinished::StillAtWork(problem.into()));
                }
            }
        }
    }

    /// A second interruption ends the wait.
    fn await_cancellation(
        &self,
        connection: &mut Connection<'_>,
        progress: &mut Progress,
        signal: i32,
    ) -> Unfinished {
        let (pid, start) = (self.pid, Instant::now());
        let problem = |text: String| {
            Problem::from(format!("interrupted; {text}")).with_status(status_for_signal(signal))
        };
        while start.elapsed() < CANCEL_TIMEOUT && progress.take_interruption().is_none() {
            let text = match connection.poll() {
                Ok(Answer::Code(0)) => format!("JVM {pid} has carried out the request all the same"),
                Ok(Answer::Code(_)) => format!("JVM {pid} has cancelled the request"),
                Err(problem) => problem,
                Ok(Answer::Stalled(_)) => break,
                Ok(Answer::NotYet) => {
                    progress.show(&format!("waiting for JVM {pid} to cancel the request"));
                    continue;
                }
            };
            return Unfinished::Over(problem(text));
        }
        Unfinished::StillAtWork(problem(format!(
            "JVM {pid} has not answered yet. It will cancel the request as soon as it can, unless it has the agent of \
             an older heapsets release, which finishes it"
        )))
    }

    fn no_folder(&self, error: &io::Error) -> String {
        format!(
            "cannot make a folder in {} as JVM {} sees it: {error}; with --tmpdir, name one that the JVM can write to",
            self.tmpdir.display(),
            self.pid
        )
    }
}

/// Why a request that the JVM has received has no result.
enum Unfinished {
    /// The JVM is done with the request's files.
    Over(Problem),
    /// The JVM may still use them.
    StillAtWork(Problem),
}

impl Response {
    /// Why a request was not carried out that needs a `feature` which release 9b24b03 lacks.
    pub fn problem_with_new(&self, feature: &str) -> Problem {
        if !self.log.is_from_older_agent() {
            return self.problem();
        }
        let pid = self.pid;
        format!(
            "JVM {pid} already has the agent of an older heapsets release, which does not know {feature}; do without \
             that, or restart the JVM without that agent"
        )
        .into()
    }

    /// Why the request was not carried out.
    pub fn problem(&self) -> Problem {
        let messages = self.log.messages(&[]);
        if messages.is_empty() {
            return "the agent did not carry out the request; the JVM's standard error may say why"
                .to_owned()
                .into();
        }
        messages.into()
    }
}
