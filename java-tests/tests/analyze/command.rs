//! Runs the command on a dump.

use std::path::Path;

use heapsets_formats::report::{Code, Report, Severity, Verdict};
use heapsets_java_tests::*;

/// The exit status, the standard output and the standard error.
pub fn run(verb: &str, files: &[&Path], flags: &str) -> (i32, String, String) {
    let mut command = command();
    let output =
        command.current_dir(files[0].parent().unwrap()).arg(verb).args(files).args(flags.split_whitespace());
    let output = output.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

/// The report, after a check that the exit status fits it. The test's output gets its text.
pub fn analyze(dump: &Path, flags: &str) -> Report {
    let (status, text, errors) = run("analyze", &[dump], &format!("--out analyzed.json {flags}"));
    eprintln!("{}{errors}", text.lines().take(90).map(|line| format!("{line}\n")).collect::<String>());
    let report = Report::parse(&std::fs::read(dump.with_file_name("analyzed.json")).unwrap()).unwrap();
    assert_eq!(status, if report.failures().next().is_some() { 4 } else { 0 });
    report
}

/// The same with a set file.
pub fn evaluate(dump: &Path, xml: &str, flags: &str) -> Report {
    std::fs::write(dump.with_file_name("analyzed.xml"), xml).unwrap();
    analyze(dump, &format!("--sets analyzed.xml {flags}"))
}

pub fn budget(max_objects: u64, expression: &str) -> String {
    format!("<set name='budget' max-objects='{max_objects}'>{expression}</set>")
}

/// The verdict of the only set, with the code of its reason if it is inconclusive.
pub fn verdict(report: &Report) -> (Verdict, Option<Code>) {
    let reason = report.diagnostics.iter().rfind(|diagnostic| diagnostic.severity == Severity::Error);
    (report.only().verdict, reason.map(|reason| reason.code))
}

pub fn inconclusive(code: Code) -> (Verdict, Option<Code>) {
    (Verdict::Inconclusive, Some(code))
}
