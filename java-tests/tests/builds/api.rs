//! The API's own tests, and its verdicts on each collector.

use heapsets_java_tests::*;

use crate::sample::{Log, assert_says};

#[test]
fn the_java_tests_pass_on_the_oldest_and_the_newest_jdk() {
    if dist().is_none() {
        return;
    }
    let mut ends = vec![jdks().iter().min_by_key(|jdk| jdk.version).unwrap(), newest()];
    ends.dedup_by_key(|jdk| jdk.version);
    for jdk in ends {
        let log = Log::of(
            build_tool("mvn")
                .args(["--batch-mode", "--file", "java/api"])
                .args(["resources:testResources", "compiler:testCompile", "surefire:test"])
                .arg(format!("-Djvm={}", jdk.tool("java").display()))
                // These take a minute, and `growth` has the cases that could differ between JDKs.
                .args((jdk.version != newest().version).then_some("-Dtest=*Test,!GrowthTest"))
                .env("MAVEN_OPTS", QUICK_JVM)
                .current_dir(repository()),
        );
        assert!(log.passed && !log.text.contains("Corrupted channel"));
        assert_says(&log.text, &["in example.NoLeaksTest", "Failures: 0, Errors: 0, Skipped: 0\n"]);
    }
}

#[test]
fn a_verdict_is_the_same_a_hundred_times_on_each_collector() {
    let Some(dist) = dist() else { return };
    let jar = dist.join("heapsets.jar").display().to_string();
    let oldest = jdks().iter().min_by_key(|jdk| jdk.version).unwrap();
    let classes = compile(oldest, "java-tests/samples/api/Verdicts.java", &jar);
    let verdicts = |jdk: &'static Jdk, flags: &str, rounds: u32| {
        let flags = format!("-Xmx64m -cp {} {flags}", class_path(&classes, &jar));
        let mut jvm = jdk.launch(&format!("Verdicts {rounds}")).flags(&flags).spawn();
        assert_eq!(jvm.line(), format!("{rounds} 0"));
        let ended = jvm.wait();
        assert!(ended.status == Some(0) && ended.stdout.is_empty(), "{ended:#?}");
        ended.stderr
    };
    for collector in newest().collectors() {
        verdicts(newest(), &format!("{collector} -XX:+DisableExplicitGC -XX:-CheckJNICalls"), 100);
    }
    for jdk in jdks() {
        assert_eq!(verdicts(jdk, "", 3).contains("restricted method"), jdk.version >= 24);
        assert_eq!(verdicts(jdk, &format!("-agentpath:{}", agent_library().display()), 3), "");
    }
    for jdk in jdks_since(24) {
        assert_eq!(verdicts(jdk, "--enable-native-access=ALL-UNNAMED", 1), "");
    }
}

#[test]
fn an_object_that_the_jit_had_optimised_away_gets_no_wrong_site() {
    let Some(dist) = dist() else { return };
    let jar = dist.join("heapsets.jar").display().to_string();
    for jdk in jdks_since(11) {
        let classes = compile(jdk, "java-tests/samples/api/Rematerialised.java", &jar);
        let flags = format!("-Xbatch -cp {}", class_path(&classes, &jar));
        let failure = jdk.launch("Rematerialised").flags(&flags).spawn().line();
        assert_says(&failure, &["static KEPT", "no allocation site is known"]);
    }
}

pub fn newest() -> &'static Jdk {
    jdks().iter().max_by_key(|jdk| jdk.version).unwrap()
}
