//! Turns a sequence of reports into the growth of the last one.

use heapsets_formats::report::{CaptureInfo, Code, Diagnostic, Report, Severity};
use heapsets_formats::text::count;

use crate::growth::History;
use crate::memory::{self, MemoryLimit};
use crate::wording;

/// The captures so far, of `watch`, of `diff` or of the agent.
#[derive(Debug)]
pub struct Series {
    history: History,
    failures: u64,
    last_failure: String,
}

impl Series {
    /// Its memory does not grow beyond `max_captures`; see [`History::new`].
    pub fn new(max_captures: usize) -> Self {
        Self { history: History::new(max_captures), failures: 0, last_failure: String::new() }
    }

    /// Adds the capture of a report, and returns whether it could. That needs the tree of holders.
    pub fn add(&mut self, report: &Report, file: Option<&str>) -> bool {
        report.holders.as_ref().map(|holders| self.history.add(capture_of(report, file), holders)).is_some()
    }

    /// Counts a capture that has given no holders.
    pub fn add_failure(&mut self, cause: &str) {
        self.failures += 1;
        cause.clone_into(&mut self.last_failure);
    }

    /// Gives a report the captures so far and what has grown over them, with a warning if any have failed.
    pub fn fill_in(&self, report: &mut Report) {
        report.captures = self.history.captures().to_vec();
        let mut growth = self.history.growth();
        // An earlier capture may have had values, which only a report that says so may show.
        for path in growth.iter_mut().map(|entry| &mut entry.path).filter(|_| !report.has_values) {
            path.values.clear();
            path.other_holders.iter_mut().for_each(|other| other.values.clear());
        }
        report.growth = Some(growth);
        if self.failures > 0 {
            let captures = count(self.failures, "capture");
            let cause = &self.last_failure;
            warn(report, format!("the growth lacks {captures} that failed; the last cause: {cause}"));
        }
    }

    /// Calls [`Self::fill_in`] if the comparison fits into the limit. Otherwise the report gets only a warning.
    pub fn fill_in_within(&self, report: &mut Report, limit: MemoryLimit) {
        match limit.check(memory::for_growth(self.history.newest_nodes())) {
            Ok(()) => self.fill_in(report),
            Err(shortage) => warn(report, format!("the growth is left out: {shortage}")),
        }
    }
}

fn warn(report: &mut Report, message: String) {
    let (code, severity) = (Code::CaptureLeftOut, Severity::Warning);
    wording::add(report, Diagnostic { code, severity, message, ..Diagnostic::default() });
}

/// Describes the capture from which a report was made.
pub fn capture_of(report: &Report, file: Option<&str>) -> CaptureInfo {
    CaptureInfo {
        pid: report.pid,
        time: report.time.clone(),
        program: report.program.clone(),
        live: report.live,
        file: file.map(str::to_owned),
    }
}
