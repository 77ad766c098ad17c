//! Paths as people type them, and the verbs that only read files.

use heapsets_formats::report::{Code, Verdict};
use heapsets_java_tests::*;

use crate::workplace::*;

#[test]
fn options_take_absolute_paths_as_they_are_typed() {
    for jdk in jdks() {
        let place = Workplace::new();
        let file = |name: &str| place.path(ODD_NAME).join(name).display().to_string();
        let library = file(&heapsets_os::libraries::file_name("heapsets"));
        std::fs::copy(agent_library(), &library).unwrap();
        std::fs::write(file("new items.xml"), NO_ITEMS).unwrap();
        let [sets, report, trace, log] = ["new items.xml", "r.txt", "trace.log", "agent.log"].map(file);
        let options = format!("sets={sets},out={report},classload:{trace},log={log},fail");
        let mut jvm = jdk.launch("Hoard 1").flag(&format!("-agentpath:{library}={options}")).start();
        let ended = jvm.wait();
        assert_eq!((ended.status, ended.stderr.as_str()), (Some(4), ""));
        let [report, trace, log] = [report, trace, log].map(|file| std::fs::read_to_string(file).unwrap());
        assert!(report.contains(HOLDER) && log.contains("Over budget"), "{report}{log}");
        assert!(Trace::parse(&trace).only("Hoard$Item").bytes > 0);
    }
}

#[test]
fn strict_finds_a_class_through_a_manifest_and_a_class_path_of_several_entries() {
    let (jdk, place) = (newest_jdk(), Workplace::new());
    // Surefire writes such a URL.
    let plugins = classes().join("plugin").display().to_string().replace('\\', "/").replace(' ', "%20");
    std::fs::write(
        place.path("manifest"),
        format!("Class-Path: file:/{}/\n", plugins.trim_start_matches('/')),
    )
    .unwrap();
    let mut jar = std::process::Command::new(jdk.tool("jar"));
    assert!(jar.args(["cfm", "a.jar", "manifest"]).current_dir(place.path("")).status().unwrap().success());
    let jar = place.path(ODD_NAME).join("a.jar");
    std::fs::rename(place.path("a.jar"), &jar).unwrap();
    let class_path = std::env::join_paths([classes().join("app"), jar]).unwrap();
    let mut jvm = jdk.launch("Hoard 0").flag("-cp").flag(class_path.to_str().unwrap()).start();
    for (class, verdict) in [("Plain", Verdict::Pass), ("Plian", Verdict::Inconclusive)] {
        let report = jvm.dump_with(&NO_ITEMS.replace("Hoard$Item", class), "strict");
        assert_eq!(report.only().verdict, verdict, "{report:#?}");
    }
    jvm.finish();
}

#[test]
fn where_a_jvm_cannot_be_forked_auto_reads_in_place_and_on_says_why_not() {
    let mut jvm = newest_jdk().launch("Hoard 1").start();
    let can_fork = snapshot_modes().contains(&"on");
    let report = jvm.dump_with(NO_ITEMS, "snapshot=auto");
    let has_note = report.diagnostics.iter().any(|it| it.code == Code::ReadInPlace);
    assert_eq!((report.counts(), report.snapshot, has_note), (vec![1], can_fork, !can_fork));
    assert_eq!(jvm.load("dump,sets=set.xml,out=on.txt,snapshot=on") == 0, can_fork);
    assert!(jvm.read("on.txt").contains("fork"));
    jvm.finish();
}

#[test]
fn the_verbs_for_files_read_what_a_jvm_has_written() {
    let place = Workplace::new();
    let mut jvm = newest_jdk().launch("Hoard 1").agent("classload=t.log").start();
    for name in ["1.hprof", "2.hprof", "3.hprof"] {
        std::fs::copy(jvm.heap_dump(name, ""), place.path(name)).unwrap();
        jvm.order("2");
    }
    jvm.finish();
    std::fs::copy(jvm.path("t.log"), place.path("t.log")).unwrap();
    place.run("check items.xml").expect(0, "items");
    place.run("analyze 1.hprof --sets items.xml --out r.json").expect(4, "");
    place.run("report r.json").expect(0, HOLDER);
    place.run("diff 1.hprof 2.hprof 3.hprof").expect(0, "Hoard.ITEMS");
    // A class is listed only if its file is found, by the URL in the trace.
    place.run("classes t.log --cds-list").expect(0, "Hoard$Item");
}
