//! The progress of `watch` on standard error: one line that changes on a terminal, and plain lines elsewhere.

use std::io::{IsTerminal, Write};
use std::time::Duration;

use heapsets_formats::protocol::LOG_PREFIX;
use heapsets_formats::report::Report;
use heapsets_formats::text::{duration, printable, shortened, size};

use crate::output;
use crate::progress_line::CLEAR_LINE;

/// A line that wrapped could not be replaced, so the terminal is told to cut it off.
const NO_WRAP: &str = "\x1b[?7l";
const WRAP: &str = "\x1b[?7h";

pub struct StatusLine {
    on_terminal: bool,
    /// What the terminal shows now.
    shown: String,
    /// What the captures so far have found.
    findings: String,
}

impl StatusLine {
    pub fn new() -> Self {
        Self { on_terminal: std::io::stderr().is_terminal(), shown: String::new(), findings: String::new() }
    }

    /// Prints a message that stays.
    pub fn say(&mut self, message: &str) {
        self.clear();
        output::say(message);
    }

    /// `position` is a text such as `capture 2 of 5`.
    pub fn show_capture(&mut self, position: &str, report: &Report) {
        let live = size(report.live.unwrap_or_default().bytes);
        self.findings = format!("{live} live, paused {:.0} ms{}", report.pause_ms, findings(report));
        if !self.on_terminal {
            output::say(&format!("{position}: {}", self.findings));
        }
    }

    /// Only a terminal shows the time until the next capture.
    pub fn show_wait(&mut self, position: &str, left: Duration) {
        let left = duration(Duration::from_secs(left.as_secs().saturating_add(1)));
        let line = printable(&format!("{position} in {left}; {}", self.findings));
        if self.on_terminal && line != self.shown {
            let _ = write!(std::io::stderr(), "{CLEAR_LINE}{NO_WRAP}{LOG_PREFIX}{line}{WRAP}");
            self.shown = line;
        }
    }

    pub fn clear(&mut self) {
        if !std::mem::take(&mut self.shown).is_empty() {
            let _ = write!(std::io::stderr(), "{CLEAR_LINE}");
        }
    }
}

fn findings(report: &Report) -> String {
    let Some(first) = report.growth.iter().flatten().next() else {
        return if report.captures.len() > 1 { "; nothing has grown" } else { "" }.to_owned();
    };
    let holder = shortened(&first.holder);
    match report.steady_growth().count() {
        _ if !report.can_tell_steady_growth() => format!("; growing: {holder}"),
        0 => "; no steady growth".to_owned(),
        1 => format!("; steady growth: {holder}"),
        steady => format!("; steady growth: {holder} and {} more", steady - 1),
    }
}
