//! What the benchmarks in `src/bin` share. Each prints Markdown tables, and judges ratios within its own run.

use std::io::Write;

use heapsets_java_tests::Jvm;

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

/// A row like that of [`target`], for a figure that this run has not measured.
pub fn unmeasured_target(figure: &str, at_most: f64) {
    row(&[figure.to_owned(), String::new(), format!("at most {at_most}"), "not measured".to_owned()]);
}
