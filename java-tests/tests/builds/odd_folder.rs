//! Both plugins, for a project in a folder with an odd name. These tests suit every system.
//!
//! On Linux they are left out, because the longer tests of each plugin use the same downloads at the same time.

#![cfg(not(target_os = "linux"))]

use heapsets_java_tests::*;
use tempfile::TempDir;

use crate::gradle::Daemon;
use crate::maven::{self, LEAK, failure, passed};
use crate::sample::{Log, Sample, assert_says};

fn shop() -> Sample {
    Sample::in_folder("shop", TempDir::with_prefix(ODD_NAME).unwrap())
}

#[test]
fn maven_passes_the_fixed_module_and_names_the_holder_in_the_other() {
    let (Some(dist), sample) = (dist(), shop()) else { return };
    let log = Log::of(&mut maven::command(&sample, dist, "test --projects fixed,leaking-jacoco,malformed"));
    assert_says(passed(&log, "fixed"), &["No memory budget is broken in 4 test JVMs"]);
    assert_says(failure(&log, "leaking-jacoco"), LEAK);
    assert_says(failure(&log, "malformed"), &["malformed.xml:1:2", "did you mean `objects`"]);
}

#[test]
fn gradle_passes_the_fixed_task_and_names_the_holder_in_the_other() {
    let (Some(dist), sample) = (dist(), shop()) else { return };
    let log = Daemon.run(&sample, dist, "test leaking");
    assert_says(
        &log.text,
        &["No memory budget is broken in 2 test JVMs", ":leaking FAILED", "static LISTENERS"],
    );
}
