//! Sends one request to the agent in a running JVM. The agent is loaded first if the JVM does not have it.

use std::path::Path;

use heapsets_formats::protocol::REQUEST_HEADER;

use super::exchange::Exchange;
use super::progress::Progress;
use super::{Attachment, watch_for_interruption};
use crate::agent_log::{self, AgentLog};
use crate::library;
use crate::option_list::OptionList;
use crate::outcome::Problem;
use crate::set_files::SetFile;

const REPORT: &str = "report.json";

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
    pub wants_report: bool,
}

pub struct Response {
    /// Whether the request was carried out in full.
    pub is_done: bool,
    pub log: AgentLog,
    /// The report in JSON, if the agent wrote one.
    pub report: Option<Vec<u8>>,
}

impl Target<'_> {
    pub fn send(&self, request: Request<'_>) -> Result<Response, Problem> {
        let mut progress = Progress::start(watch_for_interruption()?);
        let library = library::bytes()?;
        // The attachment must outlive the exchange, whose files are removed with the rights of the JVM's user.
        let attachment = Attachment::open(self.pid, &mut progress)?;
        let exchange = self.create_exchange(&attachment)?;
        let library_path = match attachment.loaded_agent() {
            Some(path) => path,
            None => exchange.write_library(&library)?,
        };

        let log_name = agent_log::file_name("agent");
        let mut options = request.options;
        options.add("log", exchange.file_pattern(&log_name));
        options.add_each("sets", exchange.write_sets(request.sets)?);
        options.add_each("out", request.wants_report.then(|| exchange.file_pattern(REPORT)));
        // The attach protocol limits the length of the options, so they go into a file.
        let request_path = exchange.write("request", format!("{REQUEST_HEADER}\n{options}").as_bytes())?;
        let mut request_option = OptionList::default();
        request_option.add("request", request_path);

        let code = attachment.load_agent(&library_path, &request_option.to_string(), &mut progress)?;
        Ok(Response {
            is_done: code == 0,
            log: exchange.read_log(&log_name),
            report: exchange.read(REPORT).ok(),
        })
    }

    fn create_exchange(&self, attachment: &Attachment) -> Result<Exchange, String> {
        attachment.create_folder(self.tmpdir).map(Exchange::new).map_err(|error| {
            format!(
                "cannot make a folder in {} as JVM {} sees it: {error}; with --tmpdir, name one that the JVM can write to",
                self.tmpdir.display(),
                self.pid
            )
        })
    }
}

impl Response {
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
