//! What the JVMs of one run have left, and the verdict on all of them.
//!
//! Each JVM opens its log when it starts and writes its report when it exits, so a log alone tells of a JVM
//! whose leaks nobody knows.

use std::time::{Duration, Instant};

use heapsets_formats::options::Format;
use heapsets_formats::text::count;

use super::child::has_offspring;
use crate::capture::OptionList;
use crate::exchange::Exchange;
use crate::outcome::{BUDGET_BROKEN, DONE, ERROR};
use crate::process::Process;
use crate::report_files::{Document, ReportFiles};
use crate::{dump, output};

/// How long processes may outlive the command, as they do when one Ctrl-C ends both a script and its JVM.
const GRACE: Duration = Duration::from_secs(5);
const STEP: Duration = Duration::from_millis(20);

/// Tells the agent where to leave its files.
pub fn direct(options: &mut OptionList, exchange: &Exchange) {
    options.add("log", exchange.pattern("%p.log"));
    options.add("out", exchange.pattern("%p.%t.json"));
}

pub struct Harvest {
    /// In the order of their JVMs' exits.
    documents: Vec<Document>,
    /// Why some JVMs have no report.
    gaps: Vec<String>,
}

impl Harvest {
    /// Also passes on what the agents have said.
    pub fn gather(exchange: &Exchange) -> Self {
        let start = Instant::now();
        while start.elapsed() < GRACE && (has_offspring() || silent(&exchange.names()).any(is_running)) {
            std::thread::sleep(STEP);
        }
        let names = exchange.names();
        let mut harvest = Self { documents: Vec::new(), gaps: Vec::new() };
        let log = |pid| {
            String::from_utf8_lossy(&exchange.read(&format!("{pid}.log")).unwrap_or_default()).into_owned()
        };
        for (pid, name) in with_ending(&names, ".json") {
            match exchange.read(name).map_err(|error| error.to_string()).and_then(Document::parse) {
                Ok(document) => {
                    output::relay(&dump::news(&log(pid), &document.report));
                    harvest.documents.push(document);
                }
                Err(reason) => harvest.gaps.push(format!("cannot read the report of JVM {pid}: {reason}")),
            }
        }
        for pid in silent(&names) {
            output::relay(&log(pid));
            harvest.gaps.push(if is_running(pid) {
                format!(
                    "JVM {pid} is still running, so it has not reported; have the command wait for it, or turn off \
                     the daemon (gradle --no-daemon)"
                )
            } else {
                format!("JVM {pid} ended without a report: it did not start, was killed or crashed")
            });
        }
        harvest
    }

    /// Writes the reports, and returns the exit status that they call for.
    pub fn deliver(mut self, files: &ReportFiles) -> u8 {
        let jvms = self.documents.len();
        if jvms == 0 && self.gaps.is_empty() {
            self.gaps.push(
                "no JVM reported: the command started none, or only where JAVA_TOOL_OPTIONS does not reach, as in \
                 a container, under sudo or in a daemon that was running already"
                    .to_owned(),
            );
        }
        for document in &self.documents {
            let report = &document.report;
            let written = files.write(document, report.pid, jvms > 1);
            if files.is_empty() || written.iter().any(Result::is_err) {
                output::relay(&document.render(Format::Text));
            } else {
                let warnings = report.warnings.iter().map(|warning| format!("warning: {warning}"));
                let lines = warnings.chain(report.failures().map(|set| set.headline()));
                lines.for_each(|line| output::say(&format!("JVM {}: {line}", report.pid)));
            }
            for result in written {
                match result {
                    Ok(path) => output::say(&format!("wrote {}", path.display())),
                    Err(problem) => self.gaps.push(problem),
                }
            }
        }
        let broken =
            self.documents.iter().filter(|document| document.report.failures().next().is_some()).count();
        if jvms > 1 {
            let verdict = if broken == 0 { "none".to_owned() } else { broken.to_string() };
            output::say(&format!(
                "{} reported; {verdict} over budget or inconclusive",
                count(jvms as u64, "JVM")
            ));
        }
        self.gaps.iter().for_each(|gap| output::say(gap));
        match (broken, self.gaps.len()) {
            (0, 0) => DONE,
            (0, _) => ERROR,
            _ => BUDGET_BROKEN,
        }
    }
}

fn with_ending<'a>(names: &'a [String], ending: &'a str) -> impl Iterator<Item = (u32, &'a str)> {
    let names = names.iter().filter(move |name| name.ends_with(ending));
    names.filter_map(|name| Some((name.split('.').next()?.parse().ok()?, name.as_str())))
}

/// The JVMs that have started and not reported.
fn silent(names: &[String]) -> impl Iterator<Item = u32> {
    let started = with_ending(names, ".log").map(|(pid, _)| pid);
    started.filter(|&pid| with_ending(names, ".json").all(|(reported, _)| reported != pid))
}

fn is_running(pid: u32) -> bool {
    let mappings = Process::open(pid).and_then(|process| process.mappings());
    mappings.is_ok_and(|mappings| mappings.agents().next().is_some())
}
