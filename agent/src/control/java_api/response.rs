//! What the jar is told.

use std::time::Duration;

use heapsets_analysis::growth::Next;
use heapsets_formats::options::Format;
use heapsets_formats::report::{Growth, Report, SetReport, growth_in_test};
use serde::Serialize;

use crate::control::commands::Status;

/// It rises when requests get new keys. A response without it is from a library of revision 1.
const REVISION: u32 = 2;
/// The jar adds a few lines to a failure, which should have about 30 in all.
const BRIEF_LINES: usize = 26;

/// What the caller should do next.
#[derive(Default)]
pub struct Advice {
    /// See [`heapsets_analysis::settling::wait`].
    pub wait: Option<Duration>,
    /// In a growth check, with the number of runs so far.
    pub round: Option<(Next, u64)>,
}

#[derive(Serialize)]
struct Response<'a> {
    revision: u32,
    status: i32,
    messages: Vec<String>,
    report: Option<&'a Report>,
    text: String,
    /// By set.
    texts: Vec<String>,
    /// The failing sets in a few lines.
    brief: String,
    /// How long it is worth asking again after a failure.
    wait_ms: u64,
    round: Option<RoundResult<'a>>,
}

/// A growth check has passed if it has neither more runs nor growth.
#[derive(Default, Serialize)]
struct RoundResult<'a> {
    next_runs: u64,
    growth: &'a [Growth],
    text: String,
}

impl<'a> RoundResult<'a> {
    fn new(next: &'a Next, runs: u64) -> Self {
        match next {
            &Next::Run(next_runs) => Self { next_runs, ..Self::default() },
            Next::Pass => Self::default(),
            Next::Fail(growth) => Self { next_runs: 0, growth, text: growth_in_test(growth, runs) },
        }
    }
}

pub fn encode(status: Status, messages: Vec<String>, report: Option<&Report>, advice: &Advice) -> Vec<u8> {
    let response = Response {
        revision: REVISION,
        status: status as i32,
        messages,
        report,
        text: report.map(|report| report.render(Format::Text)).unwrap_or_default(),
        texts: report.iter().flat_map(|report| &report.sets).map(SetReport::text).collect(),
        brief: report.map(|report| report.failures_in_brief(BRIEF_LINES)).unwrap_or_default(),
        wait_ms: advice.wait.map_or(0, |wait| wait.as_millis() as u64),
        round: advice.round.as_ref().map(|(next, runs)| RoundResult::new(next, *runs)),
    };
    serde_json::to_vec(&response).expect("a response has only string keys")
}
