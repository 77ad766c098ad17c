//! The Gradle plugin and the `jvmArgs` recipe. Each test task of the sample is one case.

use std::path::Path;
use std::process::Command;

use heapsets_formats::options::Format;
use heapsets_java_tests::*;

use crate::sample::{Log, Sample, assert_says, cache};

/// The daemon of the tests' own Gradle home, which serves all their runs.
pub struct Daemon;

impl Daemon {
    fn command(&self) -> Command {
        let mut gradle = build_tool("gradle");
        gradle.env("GRADLE_USER_HOME", cache("gradle")).env("GRADLE_OPTS", QUICK_JVM);
        gradle
    }

    pub fn run(&self, sample: &Sample, dist: &Path, tasks: &str) -> Log {
        Log::of(
            (self.command())
                .args(["--configuration-cache", "--console=plain", "--continue", "--warning-mode=all"])
                .arg(format!("-Dorg.gradle.jvmargs={QUICK_JVM}"))
                .arg("-Dorg.gradle.daemon.idletimeout=120000")
                .arg(format!("-PheapsetsRepository={}", dist.join("repository").display()))
                .arg(format!("-PheapsetsLibrary={}", agent_library().display()))
                .args(tasks.split(' '))
                .current_dir(sample.path("")),
        )
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.command().arg("--stop").output();
    }
}

/// It is one test, because the daemon is stopped at its end.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "`odd_folder` uses the daemon there")]
fn gradle_builds() {
    let Some(dist) = dist() else { return };
    let daemon = Daemon;
    let (shop, kotlin) = (Sample::new("shop"), Sample::new("kotlin"));
    the_plugin(&shop, |tasks| daemon.run(&shop, dist, tasks));
    kotlin_with_mockk(&kotlin, |tasks| daemon.run(&kotlin, dist, tasks));
}

fn kotlin_with_mockk(sample: &Sample, gradle: impl Fn(&str) -> Log) {
    let results =
        || std::fs::read_to_string(sample.path("build/test-results/test/TEST-shop.ShopTest.xml")).unwrap();
    assert_says(&gradle("test").text, &["No memory budget is broken in 1 test JVM", "BUILD SUCCESSFUL"]);
    assert_says(&results(), &[r#"tests="10" skipped="0" failures="0""#]);
    assert_says(
        &sample.reports("build/reports/heapsets/test")[0].render(Format::Text),
        &["Gradle's worker keeps"],
    );

    let log = gradle("test -Pbug");
    assert_says(
        &log.text,
        &["11 tests completed, 2 failed", "refunds() FAILED", "visits() FAILED", "MockK keeps"],
    );
    assert_says(
        &log.text,
        &["The test is ShopTest.refunds", "static refunds[…]", "in shop.ShopTest.visits("],
    );
    assert_eq!(log.text.matches("static visitors[…]").count(), 1);

    assert_says(
        &gradle("test -Pbug -Dheapsets.skip").text,
        &["Not checked for memory leaks", "BUILD SUCCESSFUL"],
    );
    assert_says(&results(), &[r#"tests="10" skipped="10" failures="0""#]);
}

fn the_plugin(sample: &Sample, gradle: impl Fn(&str) -> Log) {
    let log = gradle("test");
    assert!(log.passed && !log.text.contains("deprecated"));
    assert_says(
        &log.text,
        &["No memory budget is broken in 2 test JVMs", "Configuration cache entry stored"],
    );
    let reports = sample.reports("build/reports/heapsets/test");
    assert_eq!(reports.iter().map(|report| report.counts()).collect::<Vec<_>>(), [[0, 0, 0]; 2]);

    assert_says(
        &gradle("test").text,
        &[":test UP-TO-DATE", "Configuration cache entry reused", "SUCCESSFUL"],
    );

    sample.edit("leaks.xml", "shop.Session", "java.lang.Thread");
    for _ in ["the edit is noticed", "a failure is not up to date"] {
        let log = gradle("test");
        assert_says(&log.text, &[":test FAILED", "Configuration cache entry reused", "× java.lang.Thread"]);
    }
    sample.edit("leaks.xml", "java.lang.Thread", "shop.Session");

    let log = gradle("leaking misspelt misspeltConstant plain fromClassPath");
    let failure = |task: &str| {
        let (_, rest) = log.text.split_once(&format!("Execution failed for task ':{task}'")).expect(task);
        rest.split("* Try:").next().unwrap()
    };
    assert_says(failure("leaking"), &["class shop.Shop", "static LISTENERS", "shop.Session"]);
    assert_says(failure("misspelt"), &["did you mean \"shop.Session\"", "test class path"]);
    assert_says(failure("misspeltConstant"), &["constant \"OPNE\"", "would keep any budget"]);
    assert_says(failure("fromClassPath"), &["doors: 1 object", "static ENTRANCE"]);
    assert_says(failure("plain"), &["non-zero exit value 4"]);
}
