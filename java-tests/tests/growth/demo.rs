//! The first command of the README.

use std::process::Command;

use heapsets_java_tests::*;

#[test]
fn the_demo_watches_its_program_and_names_both_leaks() {
    drop(command());
    let run = Command::new(repository().join("scripts/demo")).output().unwrap();
    let report = String::from_utf8_lossy(&run.stdout);
    assert!(run.status.success() && report.contains("2 things"), "{run:?}");
    assert!(report.contains("static RECEIPTS") && report.contains("static PRINTED"), "{report}");
    assert!(!report.contains("PAGES"), "{report}");
}
