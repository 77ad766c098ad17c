//! Collects the reports of all JVMs of a run, and gives the exit status for them.
//!
//! Each JVM opens its log when it starts, and writes its report when it exits. So a log without a report means
//! that a JVM was not checked, and the run must not pass.

use std::time::{Duration, Instant};

use heapsets_formats::options::Format;
use heapsets_formats::protocol::{BRIEF_REPORT_ENDING, BUDGET_BROKEN, JSON_LOG_ENDING};
use heapsets_formats::report::{Code, Report, Trigger};
use heapsets_formats::text::count;

use super::causes;
use crate::attach::{Exchange, Supervisor, has_agent};
use crate::json_report::JsonReport;
use crate::option_list::OptionList;
use crate::outcome::{DONE, ERROR};
use crate::report_files::ReportFiles;
use crate::{agent_log, growth_check, output};

/// How long to wait for processes that outlive the command. That happens, for example, when one Ctrl-C ends both
/// a script and its JVM.
const GRACE_PERIOD: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(20);
const REPORT_ENDING: &str = ".json";

/// Tells each agent to write its log and its report into the exchange folder. Both names start with the pid.
pub fn add_file_options(options: &mut OptionList, exchange: &Exchange, is_stored: bool) {
    let ending = if is_stored { REPORT_ENDING } else { BRIEF_REPORT_ENDING };
    options.add("log", exchange.file_pattern(&agent_log::file_name("%p")));
    options.add("out", exchange.file_pattern(&format!("%p.%t.%n{ending}")));
}

pub struct RunResults {
    /// In the order in which the JVMs exited.
    pub reports: Vec<JsonReport>,
    /// Those that `--on` has caused in JVMs which have also reported later.
    earlier_reports: Vec<JsonReport>,
    /// A message for each report that is missing, or that could not be read or written.
    problems: Vec<String>,
}

impl RunResults {
    /// Waits for JVMs that are still running, reads all reports, and prints the agents' messages.
    pub fn collect(exchange: &Exchange, supervisor: &Supervisor, is_strict: bool) -> Self {
        let start = Instant::now();
        let is_running =
            || supervisor.has_descendants() || without_report(&exchange.file_names()).any(has_agent);
        while start.elapsed() < GRACE_PERIOD && is_running() {
            std::thread::sleep(POLL_INTERVAL);
        }
        let names = exchange.file_names();
        let mut results = Self { reports: Vec::new(), earlier_reports: Vec::new(), problems: Vec::new() };
        for (pid, name) in files_with_ending(&names, REPORT_ENDING) {
            match exchange.read(name).map_err(|error| error.to_string()).and_then(JsonReport::parse) {
                Ok(report) => results.add(report),
                Err(reason) => {
                    results.problems.push(format!("cannot read the report of JVM {pid}: {reason}"))
                }
            }
        }
        for (pid, name) in files_with_ending(&names, JSON_LOG_ENDING) {
            let own_reports =
                results.reports.iter().map(JsonReport::report).filter(|report| report.pid == pid);
            exchange.read_log(name).print(&own_reports.collect::<Vec<_>>());
        }
        if exchange.is_intact() {
            let why = |pid| causes::why_no_report(pid, supervisor, is_strict);
            let unfinished = results.reports.iter().filter(|report| is_interim(report));
            results
                .problems
                .extend(without_report(&names).chain(unfinished.map(|it| it.report().pid)).map(why));
        } else {
            results.problems.push(causes::folder_was_removed(exchange.path()));
        }
        results
    }

    /// A JVM's report takes the place of an interim one. Files of the same instant can come in either order.
    fn add(&mut self, report: JsonReport) {
        let is_of_same_jvm = |other: &JsonReport| other.report().pid == report.report().pid;
        let has_exited =
            self.reports.iter().any(|it| is_of_same_jvm(it) && it.report().trigger == Trigger::Exit);
        let mut replaced: Vec<_> =
            self.reports.extract_if(.., |it| is_of_same_jvm(it) && is_interim(it)).collect();
        if has_exited && is_interim(&report) {
            replaced.push(report)
        } else {
            self.reports.push(report)
        }
        self.earlier_reports
            .extend(replaced.into_iter().filter(|it| it.report().trigger != Trigger::Periodic));
    }

    /// Whether there is no sign of any JVM.
    pub fn is_empty(&self) -> bool {
        self.reports.is_empty() && self.problems.is_empty()
    }

    pub fn add_problem(&mut self, problem: String) {
        self.problems.push(problem);
    }

    /// Prints or writes the reports, and returns the exit status for them.
    pub fn deliver(mut self, files: &ReportFiles, judges_growth: bool) -> u8 {
        self.earlier_reports.iter().for_each(|report| output::print_to_stderr(&report.render(Format::Text)));
        let jvms = self.reports.len();
        for report in &self.reports {
            let pid = report.report().pid;
            let written = files.write_each(|format| report.render(format), pid, jvms > 1);
            if files.is_empty() || written.iter().any(Result::is_err) {
                output::print_to_stderr(&report.render(Format::Text));
            } else {
                report.report().summary().iter().for_each(|line| output::say(&format!("JVM {pid}: {line}")));
            }
            if !report.report().has_findings() {
                let has_series = report.report().diagnostics.iter().any(|it| it.code == Code::CaptureLeftOut);
                let part = if has_series { "growth" } else { "overview" };
                self.problems
                    .push(format!("the report of JVM {pid} lacks the {part}, the only thing asked for"));
            }
            if judges_growth && let Err(problem) = growth_check::status(report.report()) {
                self.problems.push(format!("JVM {pid}: {}", problem.text()));
            }
            for result in written {
                match result {
                    Ok(path) => output::say(&format!("wrote {}", path.display())),
                    Err(problem) => self.problems.push(problem),
                }
            }
        }
        let has_failed = |report: &&Report| {
            report.failures().next().is_some() || (judges_growth && report.steady_growth().next().is_some())
        };
        let failed = self.reports.iter().map(JsonReport::report).filter(has_failed).count();
        if jvms > 1 {
            let failed = if failed == 0 { "none".to_owned() } else { failed.to_string() };
            let growing = if judges_growth { ", growing" } else { "" };
            output::say(&format!(
                "{} reported; {failed} over budget{growing} or inconclusive",
                count(jvms as u64, "JVM")
            ));
        }
        self.problems.iter().for_each(|problem| output::say(problem));
        match (failed, self.problems.len()) {
            (0, 0) => DONE,
            (0, _) => ERROR,
            _ => BUDGET_BROKEN,
        }
    }
}

/// Whether the JVM made the report by itself, before its exit.
fn is_interim(report: &JsonReport) -> bool {
    !matches!(report.report().trigger, Trigger::Exit | Trigger::Dump)
}

/// The names that have this ending, each with the pid that it starts with.
fn files_with_ending<'a>(names: &'a [String], ending: &'a str) -> impl Iterator<Item = (u32, &'a str)> {
    let names = names.iter().filter(move |name| name.ends_with(ending));
    names.filter_map(|name| Some((name.split('.').next()?.parse().ok()?, name.as_str())))
}

/// The pids of the JVMs that have started, but have not reported.
fn without_report(names: &[String]) -> impl Iterator<Item = u32> {
    let started = files_with_ending(names, JSON_LOG_ENDING).map(|(pid, _)| pid);
    started.filter(|&pid| files_with_ending(names, REPORT_ENDING).all(|(reported, _)| reported != pid))
}
