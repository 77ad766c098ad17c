//! The loop of `watch`. Once it has one capture, nothing that goes wrong loses the report.

use std::fs::File;
use std::time::{Duration, Instant};

use heapsets_analysis::changes::Series;
use heapsets_formats::report::Report;
use heapsets_formats::text::{count, duration};

use super::pace::Pace;
use super::status_line::StatusLine;
use crate::attach::{
    Interruption, POLL_INTERVAL, PinnedProcess, Request, Target, Wanted, watch_for_interruption,
};
use crate::option_list::OptionList;
use crate::outcome::Problem;
use crate::report_files::ReportFiles;

/// A longer series is thinned out.
const MAX_CAPTURES: usize = 128;
/// Each attempt can cost the program a pause, so the command stops after so many have failed in a row.
const MAX_FAILURES: usize = 3;
/// A JVM that is ending answers no more, a moment before its process has gone.
const TIME_TO_END: Duration = Duration::from_secs(1);

pub struct Plan {
    /// The agent's options for the first capture, and for each later one.
    pub first_options: OptionList,
    pub options: OptionList,
    pub count: Option<usize>,
    pub pace: Pace,
    pub files: ReportFiles,
}

pub struct Session<'a> {
    target: Target<'a>,
    plan: Plan,
    process: PinnedProcess,
    interruption: Interruption,
    status: StatusLine,
    series: Series,
    /// The number of captures that have succeeded.
    captures: usize,
    rest: Duration,
    /// The agent's messages about the last capture. The next does not repeat them.
    messages: Vec<String>,
    /// The JVM samples allocations for as long as this is open.
    sampling: Option<File>,
}

/// Why the command stops before it has all its captures.
#[derive(Clone, Copy, PartialEq)]
enum Stop {
    Interrupted,
    JvmEnded,
    Failed,
}

impl<'a> Session<'a> {
    pub fn new(target: Target<'a>, plan: Plan) -> Result<Self, Problem> {
        Ok(Self {
            process: PinnedProcess::open(target.pid)?,
            interruption: watch_for_interruption()?,
            status: StatusLine::new(),
            series: Series::new(MAX_CAPTURES),
            captures: 0,
            rest: plan.pace.usual_rest(),
            messages: Vec::new(),
            sampling: None,
            target,
            plan,
        })
    }

    /// Returns the last report with the growth, and what went wrong after the first capture.
    pub fn run(mut self) -> Result<(Report, Option<Problem>), Problem> {
        let (pid, mut last) = (self.target.pid, self.capture()?);
        self.announce();
        let stop = loop {
            let report = self.with_growth(last.clone());
            self.status.show_capture(&self.position(self.captures), &report);
            let written = self.write_files(&report);
            if self.plan.count == Some(self.captures) {
                return Ok((report, written.err().map(Problem::from)));
            }
            written.unwrap_or_else(|problem| self.status.say(&problem));
            match self.next_capture() {
                Ok(next) => last = next,
                Err(stop) => break stop,
            }
        };
        let cause = match stop {
            Stop::Interrupted => "interrupted".to_owned(),
            Stop::JvmEnded => format!("JVM {pid} has ended"),
            Stop::Failed => format!("{MAX_FAILURES} captures in a row have failed"),
        };
        self.status.say(&format!(
            "{cause}; this is the report so far, of {}",
            count(self.captures as u64, "capture")
        ));
        let report = self.with_growth(last);
        let problem = self.write_files(&report).err().map(Problem::from);
        Ok((report, problem.or((stop == Stop::Failed).then(Problem::already_said))))
    }

    fn with_growth(&self, mut report: Report) -> Report {
        self.series.fill_in(&mut report);
        report
    }

    fn announce(&mut self) {
        let captures = self.plan.count.map_or("captures".to_owned(), |all| count(all as u64, "capture"));
        let reason = match self.rest > self.plan.pace.usual_rest() {
            true => " to spare the program (--every sets the time)",
            false => "",
        };
        let (pid, rest) = (self.target.pid, duration(self.rest));
        self.status.say(&format!(
            "watching JVM {pid}: {captures}, {rest} apart{reason}; Ctrl-C gives the report so far"
        ));
    }

    /// Waits, and then captures. After a failure, it waits and tries again.
    fn next_capture(&mut self) -> Result<Report, Stop> {
        for _ in 0..MAX_FAILURES {
            self.wait(self.rest)?;
            self.status.clear();
            match self.capture() {
                Ok(report) => return Ok(report),
                Err(problem) if problem.is_interruption() => return Err(Stop::Interrupted),
                Err(problem) => {
                    self.wait(TIME_TO_END.min(self.rest))?;
                    self.series.add_failure(&problem.text());
                    self.status.say(&format!(
                        "{} failed: {}",
                        self.position(self.captures + 1),
                        problem.text()
                    ));
                }
            }
        }
        Err(Stop::Failed)
    }

    fn wait(&mut self, time: Duration) -> Result<(), Stop> {
        let (start, position) = (Instant::now(), self.position(self.captures + 1));
        loop {
            if self.interruption.take().is_some() {
                return Err(Stop::Interrupted);
            }
            if self.process.has_ended() {
                return Err(Stop::JvmEnded);
            }
            let Some(left) = time.checked_sub(start.elapsed()) else { return Ok(()) };
            self.status.show_wait(&position, left);
            std::thread::sleep(left.min(5 * POLL_INTERVAL));
        }
    }

    /// Adds a capture to the series, and returns its report without the tree of holders.
    fn capture(&mut self) -> Result<Report, Problem> {
        let options = if self.captures == 0 { &self.plan.first_options } else { &self.plan.options };
        let request = Request { options: options.clone(), sets: &[], wanted: Wanted::FullReport };
        let mut response = self.target.send_to_same(&self.process, request)?;
        self.sampling = self.sampling.take().or(response.sampling.take());
        let Some(json) = &response.report else { return Err(response.problem_with_new("`watch`")) };
        let report =
            Report::parse(json).map_err(|reason| format!("cannot read the agent's report: {reason}"))?;
        self.rest = self.plan.pace.rest_after(&report);
        if !self.series.add(&report, None) {
            return Err(response.problem());
        }
        self.captures += 1;
        let messages = response.log.messages(&[&report]);
        messages.iter().filter(|new| !self.messages.contains(new)).for_each(|new| self.status.say(new));
        self.messages = messages;
        Ok(Report { holders: None, ..report })
    }

    fn write_files(&self, report: &Report) -> Result<(), String> {
        self.plan.files.write_all(|format| report.render(format), self.target.pid)
    }

    fn position(&self, capture: usize) -> String {
        format!("capture {capture}{}", self.plan.count.map(|all| format!(" of {all}")).unwrap_or_default())
    }
}
