//! Decides how often a test repeats its scenario, and whether the heap grows with that.
//!
//! With a limit of 320 runs, the heap is captured after 0, 1, 10, 20 and 40 runs, and then after every 40 more. From 40
//! runs on, the test passes as soon as nothing is still growing. It fails only at the limit, so that a cache has time
//! to fill. The exception is growth that could use up the heap before then. While a collection goes up
//! and down, the test does not pass early, and captures after every 10 runs.

use heapsets_formats::report::{CaptureInfo, Growth, Report, Trend};

use super::entry::cost;
use super::history::History;

/// The most captures that are kept. Only large growth makes the rounds so short that there are more.
const MAX_CAPTURES: usize = 48;
/// The most memory that a test lets a leak take, and the share of the free heap that it may be.
const MAX_GROWTH: u64 = 64 << 20;
const FREE_HEAP_DIVISOR: u64 = 4;
/// Fewer runs than this never show a leak.
const MIN_RUNS_TO_FAIL: u64 = 4;

/// The captures of one test.
#[derive(Debug)]
pub struct Rounds {
    history: History,
    /// How often the scenario had run at each capture.
    runs: Vec<u64>,
    max_runs: u64,
    max_heap: u64,
    max_growth: u64,
}

/// What a test does after a capture.
#[derive(Debug, PartialEq, Eq)]
pub enum Next {
    /// It runs the scenario so many times, and captures again.
    Run(u64),
    /// It passes.
    Pass,
    /// It fails, since these grow steadily.
    Fail(Vec<Growth>),
}

impl Rounds {
    /// `max_heap` is the size that the Java heap may reach.
    pub fn new(max_runs: u64, max_heap: u64) -> Self {
        Self {
            history: History::new(MAX_CAPTURES),
            runs: Vec::new(),
            max_runs,
            max_heap,
            max_growth: MAX_GROWTH,
        }
    }

    /// Adds the capture that was made after so many `runs`. Returns `None` if the report has no tree of holders.
    pub fn add(&mut self, report: &Report, runs: u64) -> Option<Next> {
        self.history.add(CaptureInfo::default(), report.holders.as_ref()?);
        self.runs.push(runs);
        if runs == 0 {
            let free = self.max_heap.saturating_sub(report.live.map_or(0, |live| live.bytes));
            self.max_growth = MAX_GROWTH.min(free / FREE_HEAP_DIVISOR);
            return Some(Next::Run(1));
        }
        let fluctuates = self.history.has_fluctuation(&self.runs);
        let mut growing = self.history.growth_by_runs(&self.runs);
        growing.retain(|entry| matches!(entry.trend, Trend::Rising | Trend::Unknown));
        let (bytes_per_run, is_quiet) = (total_cost(&growing) / runs, growing.is_empty() && !fluctuates);
        growing.retain(|entry| entry.steady);
        let is_dangerous = runs >= MIN_RUNS_TO_FAIL && total_cost(&growing) >= self.max_growth;
        Some(if !growing.is_empty() && (runs >= self.max_runs || is_dangerous) {
            Next::Fail(growing)
        } else if runs >= self.max_runs || is_quiet && runs >= self.after_share(4) {
            Next::Pass
        } else {
            let affordable = (self.max_growth / 4).checked_div(bytes_per_run).unwrap_or(u64::MAX);
            Next::Run((self.next_capture(runs, fluctuates) - runs).min(affordable.max(1)))
        })
    }

    fn next_capture(&self, runs: u64, fluctuates: bool) -> u64 {
        let shares = (1..32).filter(|share| fluctuates || *share <= 2 || share % 4 == 0);
        let mut planned = shares.map(|share| self.after_share(share));
        planned.find(|&planned| planned > runs).unwrap_or(self.max_runs)
    }

    /// So many thirty-seconds of the limit.
    fn after_share(&self, share: u64) -> u64 {
        self.max_runs.saturating_mul(share) / 32
    }
}

fn total_cost(entries: &[Growth]) -> u64 {
    entries.iter().map(cost).fold(0, u64::saturating_add)
}
