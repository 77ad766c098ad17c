//! The Gradle plugin and the `jvmArgs` recipe. Each test task of the sample is one case.

use std::process::Command;

use heapsets_java_tests::*;

use crate::sample::{Log, Sample, assert_says, cache};

/// The daemon of the tests' own Gradle home, which serves all their runs.
struct Daemon;

impl Daemon {
    fn command(&self) -> Command {
        let mut gradle = Command::new("gradle");
        gradle.env("GRADLE_USER_HOME", cache("gradle")).env("GRADLE_OPTS", QUICK_JVM);
        gradle
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.command().arg("--stop").output();
    }
}

#[test]
fn gradle_builds() {
    let Some(dist) = dist() else { return };
    let (sample, daemon) = (Sample::new(), Daemon);
    let gradle = |tasks: &str| {
        Log::of(
            (daemon.command())
                .args(["--configuration-cache", "--console=plain", "--continue", "--warning-mode=all"])
                .arg(format!("-Dorg.gradle.jvmargs={QUICK_JVM}"))
                .arg("-Dorg.gradle.daemon.idletimeout=120000")
                .arg(format!("-PheapsetsRepository={}", dist.join("repository").display()))
                .arg(format!("-PheapsetsLibrary={}", agent_library().display()))
                .args(tasks.split(' '))
                .current_dir(sample.path("")),
        )
    };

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

    let original = std::fs::read_to_string(sample.path("leaks.xml")).unwrap();
    std::fs::write(sample.path("leaks.xml"), original.replace("shop.Session", "java.lang.Thread")).unwrap();
    for _ in ["the edit is noticed", "a failure is not up to date"] {
        let log = gradle("test");
        assert_says(&log.text, &[":test FAILED", "Configuration cache entry reused", "× java.lang.Thread"]);
    }
    std::fs::write(sample.path("leaks.xml"), original).unwrap();

    let log = gradle("leaking misspelt misspeltConstant plain");
    let failure = |task: &str| {
        let (_, rest) = log.text.split_once(&format!("Execution failed for task ':{task}'")).expect(task);
        rest.split("* Try:").next().unwrap()
    };
    assert_says(failure("leaking"), &["class shop.Shop", "static LISTENERS", "shop.Session"]);
    assert_says(failure("misspelt"), &["did you mean \"shop.Session\"", "test class path"]);
    assert_says(failure("misspeltConstant"), &["constant \"OPNE\"", "would keep any budget"]);
    assert_says(failure("plain"), &["non-zero exit value 4"]);
}
