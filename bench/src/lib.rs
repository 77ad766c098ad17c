//! What the benchmarks in `src/bin` share. Each prints Markdown tables, and judges ratios within its own run.

use std::io::Write;
use std::time::Instant;

use heapsets_java_tests::Jvm;

/// The JVM's flag for the log that [`Timing`] reads.
pub const SAFEPOINT_LOG: &str = "-Xlog:safepoint:file=pauses::filecount=0";

/// How long an operation on a JVM took, and how long the program stood still for it.
#[derive(Debug, Clone, Copy)]
pub struct Timing {
    /// The number of safepoints, by the JVM's own log.
    pub safepoints: usize,
    /// Milliseconds in all of them, with the time to reach them.
    pub pause: f64,
    /// Milliseconds from the request to the answer.
    pub total: f64,
}

impl Timing {
    /// The JVM must have the flag [`SAFEPOINT_LOG`].
    pub fn of<T>(jvm: &Jvm, operation: impl FnOnce() -> T) -> (Self, T) {
        let (logged, start) = (jvm.read("pauses").len(), Instant::now());
        let result = operation();
        let total = start.elapsed().as_secs_f64() * 1000.0;
        let nanoseconds = |line: &str| line.split_once("Total: ")?.1.split(' ').next()?.parse::<f64>().ok();
        let pauses: Vec<_> = jvm.read("pauses")[logged..].lines().filter_map(nanoseconds).collect();
        (Self { safepoints: pauses.len(), pause: pauses.iter().sum::<f64>() / 1e6, total }, result)
    }
}

/// Runs a diagnostic command that must succeed, without starting jcmd's own JVM.
pub fn jcmd(jvm: &Jvm, command: &str) -> String {
    let answer = jvm.attach("jcmd", [command, "", ""]);
    assert!(answer.starts_with('0'), "{command}: {answer}");
    answer
}

/// The middle value.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Prints a line.
pub fn say(line: &str) {
    writeln!(std::io::stdout(), "{line}").expect("standard output is open");
}

/// Starts a table.
pub fn header(columns: &[&str]) {
    say(&format!("\n| {} |\n{}|", columns.join(" | "), "|---".repeat(columns.len())));
}

/// Adds to a table.
pub fn row(cells: &[String]) {
    say(&format!("| {} |", cells.join(" | ")));
}

/// A row of a table with the columns figure, measured, target and verdict.
pub fn target(figure: &str, measured: f64, at_most: f64) {
    let verdict = if measured <= at_most { "met" } else { "MISSED" };
    row(&[figure.to_owned(), format!("{measured:.2}"), format!("at most {at_most}"), verdict.to_owned()]);
}

/// A row like that of [`target`], for an outcome that must be exactly the `wanted` one.
pub fn condition(figure: &str, found: &str, wanted: &str) {
    row(&[figure, found, wanted, if found == wanted { "met" } else { "MISSED" }].map(str::to_owned));
}

/// A row like that of [`target`], for a figure that this run has not measured.
pub fn unmeasured_target(figure: &str, at_most: f64) {
    row(&[figure.to_owned(), String::new(), format!("at most {at_most}"), "not measured".to_owned()]);
}
