//! The traces of real programs, and the CDS archives that are made from traces.

use std::path::Path;
use std::process::Command;

use heapsets_java_tests::*;
use tempfile::TempDir;

use crate::trace::{jar, traced, with_unified_logging};

const HELLO: &str = "class Hello { Runnable hello = () -> System.out.println(\"hello\" + this); }";
const POM: &str = "<project><modelVersion>4.0.0</modelVersion>\
                   <groupId>a</groupId><artifactId>b</artifactId><version>1</version></project>";

fn javac(jdk: &'static Jdk) -> Launch {
    jdk.launch("com.sun.tools.javac.Main Hello.java")
        .file("Hello.java", HELLO)
        .flags("-Xshare:off")
        .flags(JVM_LOG)
}

/// Runs Maven in `folder`, and returns the JVM's log.
fn maven(jdk: &Jdk, folder: &Path, flags: &str) -> Option<String> {
    std::fs::write(folder.join("pom.xml"), POM).unwrap();
    let mut command = Command::new("mvn");
    command.args(["--offline", "--batch-mode", "validate"]).current_dir(folder);
    command
        .env("JAVA_HOME", jdk.tool(".."))
        .env("MAVEN_OPTS", format!("{JVM_LOG} -XX:TieredStopAtLevel=1 {flags}"));
    let output = command.output().map_err(|_| missing_tool("Maven")).ok()?;
    assert!(output.status.success(), "{output:?}");
    Some(std::fs::read_to_string(folder.join("jvm.log")).unwrap())
}

/// Makes a class list of the trace in `folder`. Returns the flags that build an archive from it, those that
/// use the archive, and the listed names.
fn class_list(folder: &Path) -> (String, String, Vec<String>) {
    let list = command().args(["classes", "t.log", "--cds-list"]).current_dir(folder).output().unwrap();
    assert!(list.status.success(), "{list:?}");
    let [list_path, archive] = ["classes.lst", "app.jsa"].map(|name| folder.join(name).display().to_string());
    std::fs::write(&list_path, &list.stdout).unwrap();
    let names = String::from_utf8(list.stdout).unwrap();
    let names = names.lines().map(|line| line.split(' ').next().unwrap().replace('/', "."));
    let archive = format!("-XX:SharedArchiveFile={archive}");
    let dump = format!("-Xshare:dump -XX:SharedClassListFile={list_path} {archive}");
    (dump, format!("-Xshare:on {archive}"), names.collect())
}

fn is_shared(log: &str, class: &str) -> bool {
    log.contains(&format!("] {class} source: shared objects file"))
}

#[test]
fn javac_agrees_with_the_jvms_log() {
    for jdk in with_unified_logging() {
        let mut jvm = javac(jdk).agent("classload=t.log").spawn();
        assert_eq!(jvm.finish(), "");
        assert!(jvm.trace().named("com.sun.tools.javac.").len() > 800);
        jvm.trace().assert_agrees_with(&jvm.read("jvm.log"));
    }
}

#[test]
fn beside_jacoco_sizes_are_those_of_the_instrumented_classes() {
    let Some(jacoco) = jacoco_agent() else { return };
    let jacoco = format!("-javaagent:{} -Xshare:off {JVM_LOG}", jacoco.display());
    let original = std::fs::metadata(classes().join("app/Loading.class")).unwrap().len();
    for jdk in with_unified_logging() {
        for launch in
            [traced(jdk, "").flags(&jacoco), jdk.launch("Loading").flags(&jacoco).agent("classload=t.log")]
        {
            let mut jvm = launch.start();
            jvm.order("plugin");
            jvm.finish();
            assert!(
                u64::from(jvm.trace().only("Loading").bytes) > original && jvm.path("jacoco.exec").exists()
            );
            jvm.trace().assert_agrees_with(&jvm.read("jvm.log"));
        }
    }
}

#[test]
fn maven_agrees_with_the_jvms_log_and_then_starts_from_an_archive() {
    for jdk in with_unified_logging() {
        let folder = TempDir::new().unwrap();
        let flags =
            format!("-Xshare:off -agentpath:{}=classload=t.log,classloaderdata", agent_library().display());
        let Some(log) = maven(jdk, folder.path(), &flags) else { return };
        let trace = Trace::parse(&std::fs::read_to_string(folder.path().join("t.log")).unwrap());
        trace.assert_agrees_with(&log);

        let (dump, with_archive, listed) = class_list(folder.path());
        maven(jdk, folder.path(), &dump);
        let log = maven(jdk, folder.path(), &with_archive).unwrap();
        let own: Vec<_> = listed.iter().filter(|name| name.starts_with("org.apache.maven.")).collect();
        let shared = own.iter().filter(|name| is_shared(&log, name)).count();
        assert!(own.len() > 400 && shared * 10 > own.len() * 8, "{shared} of {}", own.len());
    }
}

#[test]
fn the_jvm_builds_an_archive_from_the_list_and_loads_from_it() {
    let folder = TempDir::new().unwrap();
    let [app, plugin] = ["app", "plugin"].map(|part| jar(&jdks()[0], &folder, part));
    let paths = format!("-cp {app} -Dplugin={plugin}");
    for jdk in with_unified_logging() {
        let run = |launch: Launch| {
            let mut jvm = launch.flags(&paths).start();
            ["kinds", "names", "plugin", "plugin"].into_iter().for_each(|order| jvm.order(order));
            jvm.finish();
            jvm
        };
        let first = run(traced(jdk, ""));
        let (dump, with_archive, _) = class_list(&first.path(""));
        let dumped = jdk.launch("Loading").flags(&paths).flags(&dump).spawn().wait();
        assert_eq!(dumped.status, Some(0), "{dumped:#?}");
        let second = run(jdk.launch("Loading").flags(&with_archive).flags(JVM_LOG));
        let log = String::from_utf8_lossy(&std::fs::read(second.path("jvm.log")).unwrap()).into_owned();
        for class in ["java.lang.Object", "java.sql.Types", "Loading", "Plain"] {
            assert!(is_shared(&log, class), "{class}");
        }
    }
}
