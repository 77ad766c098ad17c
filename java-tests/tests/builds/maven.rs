//! The Maven plugin and the `argLine` recipe. Each module of the sample is one case.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::sync::Once;

use heapsets_formats::report::Report;
use heapsets_java_tests::*;

use crate::api::newest;
use crate::sample::{Log, Sample, assert_says, cache};
use crate::{manual, modules, spring};

pub const LEAK: &[&str] =
    &["The heapsets check has failed", "class shop.Shop", "static LISTENERS", "shop.Session"];

pub fn command(sample: &Sample, dist: &Path, arguments: &str) -> Command {
    // Maven never fetches a release twice.
    static FORGET_EARLIER_BUILD: Once = Once::new();
    FORGET_EARLIER_BUILD.call_once(|| drop(std::fs::remove_dir_all(cache("maven").join("dev/heapsets"))));
    let mut maven = build_tool("mvn");
    maven
        .args(["--batch-mode", "--no-transfer-progress", "--fail-at-end"])
        .args(arguments.split(' '))
        .arg(format!("-Dmaven.repo.local={}", cache("maven").display()))
        .arg(format!("-Dheapsets.repository={}", dist.join("repository").display()))
        .arg(format!("-Dheapsets.library={}", agent_library().display()))
        .env("MAVEN_OPTS", QUICK_JVM)
        .current_dir(sample.path(""));
    maven
}

/// It is one test, because two runs of Maven must not download into one repository at the same time.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "its files have names that only Linux allows")]
fn maven_builds() {
    let Some(dist) = dist() else { return };
    the_plugin(dist);
    modules::check(dist);
    spring::check(dist);
}

fn the_plugin(dist: &Path) {
    let sample = Sample::new("shop");
    let snippets = manual::write_snippets(&sample.path("manual/src/test/java"));
    let maven = |arguments: &str| Log::of(&mut command(&sample, dist, arguments));

    let log = maven("test --projects !integration");
    assert!(!log.passed && !log.text.contains("Corrupted"));
    verdicts(&log);
    reports(&sample);
    assert!(!snippets.is_empty());
    for snippet in snippets {
        assert_says(passed(&log, "manual"), &[&format!(" -- in {snippet}\n")]);
    }

    // Two phases run the first goal twice, and these forks are of another JDK than the build.
    let log = maven(&format!("test verify --projects integration -Djvm={}", newest().tool("java").display()));
    assert_says(&log.text, &["No memory budget is broken in 1 test JVM"]);
    assert_says(failure(&log, "integration"), &[&[":check-integration", "fork-2"], LEAK].concat());
    assert!(!log.text.contains("WARNING: A restricted method"));

    let log = maven("integration-test --projects late");
    assert_says(failure(&log, "late"), &["The execution again of", "Add the goal check-integration"]);

    let log = maven("test surefire:test@again --projects late");
    assert_says(failure(&log, "late"), &["surefire:test@again runs after the last check"]);

    let unsupported = "initialize --projects fixed -Dos.arch=vax";
    assert_says(
        failure(&maven(unsupported), "fixed"),
        &["no library for linux-vax", "heapsets.unsupported=skip"],
    );
    let log = maven(&format!("{unsupported} heapsets:check -Dheapsets.unsupported=skip"));
    assert_says(passed(&log, "fixed"), &["Its checks are skipped"]);
}

fn verdicts(log: &Log) {
    assert_says(passed(log, "fixed"), &["No memory budget is broken in 4 test JVMs"]);
    assert_says(passed(log, "fixed-jacoco"), &["No memory budget is broken in 1 test JVM"]);
    assert_says(passed(log, "untested"), &["No tests ran"]);
    assert_says(passed(log, "plain"), &["Tests run: 4,"]);
    assert_says(failure(log, "leaking"), LEAK);
    assert_says(failure(log, "leaking-jacoco"), LEAK);
    assert_says(failure(log, "misspelt"), &["did you mean \"shop.Session\"", "test class path"]);
    assert_says(failure(log, "misspelt"), &["has no instance field \"hush\"", "would keep any budget"]);
    assert_says(failure(log, "misspelt-constant"), &["constant \"OPNE\"", "would keep any budget"]);
    assert_says(
        failure(log, "malformed"),
        &[":prepare-agent", "malformed.xml:1:2", "did you mean `objects`"],
    );
    assert_says(failure(log, "halted"), &["fork-2 left no report"]);
    assert_says(failure(log, "overridden"), &["no test JVM left a report", "@{argLine}"]);
    assert_says(failure(log, "unforked"), &["The execution again of maven-surefire-plugin has no agent"]);
    assert_says(failure(log, "emptied"), &["The execution again of maven-surefire-plugin has no agent"]);
    assert_says(passed(log, "late"), &["No memory budget is broken in 1 test JVM"]);
    assert_says(failure(log, "plain-leaking"), &["maven-surefire-plugin"]);
    assert_says(&log.text, &["exiting with status 4"]);
}

fn reports(sample: &Sample) {
    let pids = |reports: Vec<Report>| reports.iter().map(|report| report.pid).collect::<BTreeSet<_>>().len();
    assert_eq!(pids(sample.reports("fixed/target/heapsets")), 4);
    assert_eq!(pids(sample.reports("plain/target")), 4);
    assert_eq!(sample.reports("leaking/target/it's \"a\", b=%c/heapsets")[0].counts(), [1]);
    for (module, sessions) in [("fixed-jacoco", 0), ("leaking-jacoco", 1)] {
        assert_eq!(sample.reports(&format!("{module}/target/heapsets"))[0].counts(), [sessions, 0]);
        // JaCoCo writes this from a shutdown hook.
        let coverage = std::fs::read(sample.path(&format!("{module}/target/jacoco.exec"))).unwrap();
        assert!(String::from_utf8_lossy(&coverage).contains("shop/Shop"));
    }
}

/// What Maven said while it built a module that passed.
#[track_caller]
pub fn passed<'a>(log: &'a Log, module: &str) -> &'a str {
    assert!(!log.text.contains(&format!("on project {module}:")), "{module} failed");
    let (_, rest) = log.text.split_once(&format!("< shop:{module} >")).expect(module);
    rest.split("< shop:").next().unwrap()
}

/// What Maven said at the end, of a module that failed.
#[track_caller]
pub fn failure<'a>(log: &'a Log, module: &str) -> &'a str {
    let mut failures = log.text.split("Failed to execute goal").skip(1);
    failures.find(|failure| failure.contains(&format!("on project {module}:"))).expect(module)
}

/// What Surefire's results say of a test that has failed.
#[track_caller]
pub fn failed_test<'a>(log: &'a Log, name: &str) -> &'a str {
    let (_, rest) = log.text.split_once(&format!("\n[ERROR]   {name}")).expect(name);
    rest.split("\n[").next().unwrap()
}
