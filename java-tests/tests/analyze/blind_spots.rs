//! What a dump lacks lets no leak pass, and raises no false alarm.

use heapsets_formats::report::{Code, Verdict};
use heapsets_java_tests::*;

use crate::command::*;

const SESSIONS: &str = "<objects class='Shop$Session'/>";
const UNLESS_THROUGH_LIST: &str = "<reachable-objects><from><roots/></from><field-filter>
    <class name='java.util.RandomAccess'><forbidden field='elementData'/></class></field-filter></reachable-objects>";

#[test]
fn a_leak_behind_a_reference_that_dumps_lack_does_not_pass() {
    let xml = budget(0, &format!("<or>{}{}</or>", objects("PluginLoader"), objects("Leaks$Victim")));
    for jdk in jdks() {
        let parked = (jdk.version >= 21).then_some("virtual-thread");
        let leaks = [
            "class-value",
            "primitive-class-value",
            "other-loader",
            "exception",
            "call-site",
            "method-handle",
        ];
        for leak in leaks.into_iter().chain(parked) {
            let mut jvm = jdk.launch(&format!("Leaks {leak}")).start();
            assert_ne!(
                evaluate(&jvm.heap_dump("all.hprof", "-all"), &xml, "").only().verdict,
                Verdict::Pass,
                "{leak}"
            );
            let report = evaluate(&jvm.heap_dump("heap.hprof", ""), &xml, "");
            assert_eq!((jvm.ask("oracle").as_str(), report.counts()), ("kept", vec![1]), "{leak}");
            assert_ne!(report.only().verdict, Verdict::Pass, "{leak}");
            jvm.finish();
        }
    }
}

#[test]
fn what_a_class_value_holds_is_shown_with_an_unknown_path() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Shop").start();
        jvm.order("hide 2000");
        for flags in ["-all", ""] {
            let dump = jvm.heap_dump("heap.hprof", flags);
            let report = evaluate(&dump, &budget(3, SESSIONS), "--retainers");
            assert_eq!(
                (verdict(&report), report.scopes()),
                (inconclusive(Code::PathUnknown), vec![3, 0, 0, 0, 2000])
            );
            let (root, largest) = (&report.only().paths[0].root, &report.retainers.as_ref().unwrap().tree[0]);
            assert_eq!((&*root.kind, &*root.class), ("unknown", "java.lang.ClassValue$ClassValueMap"));
            assert!(largest.class == root.class && largest.retained_bytes > 2000 * 1024);
            assert_eq!(evaluate(&dump, &budget(2, SESSIONS), "").only().verdict, Verdict::Fail);
            assert_eq!(evaluate(&dump, &budget(2003, SESSIONS), "").only().verdict, Verdict::Pass);
        }
        jvm.finish();
    }
}

#[test]
fn garbage_is_not_counted_and_lets_no_close_budget_pass() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Shop").flags("-XX:+UseSerialGC -Xmn256m").start();
        jvm.order("drop 50");
        let (dump, unreachable) =
            (jvm.heap_dump("all.hprof", "-all"), within("Shop$Session", "<unreachable/>"));
        let report = evaluate(&dump, &budget(3, SESSIONS), "");
        assert_eq!((verdict(&report), report.counts()), (inconclusive(Code::PathUnknown), vec![3]));
        assert!(report.heap_dump.unwrap().has_garbage);
        assert_eq!(evaluate(&dump, &budget(53, SESSIONS), "").only().verdict, Verdict::Pass);
        assert_eq!(evaluate(&dump, &unreachable, "").counts(), [50]);

        let dump = jvm.heap_dump("live.hprof", "");
        assert_eq!(evaluate(&dump, &budget(3, SESSIONS), "").only().verdict, Verdict::Pass);
        assert_eq!(
            verdict(&evaluate(&dump, &budget(0, &unreachable), "")),
            inconclusive(Code::GarbageUnseen)
        );
        jvm.finish();
    }
}

#[test]
fn interfaces_generations_and_misspelt_names_are_inconclusive() {
    let mut jvm = jdks()[0].launch("Holders").flags("-Djava.awt.headless=true -XX:-CheckJNICalls").start();
    ["chart", "known"].iter().for_each(|order| jvm.order(order));
    let dump = jvm.heap_dump("heap.hprof", "");
    let judge = |max_objects, expression: &str| {
        verdict(&evaluate(&dump, &budget(max_objects, expression), "--strict"))
    };
    for (max_objects, expression, expected) in [
        (0, objects("java.awt.event.ActionListener"), inconclusive(Code::ImplementersUnknown)),
        (
            0,
            within("Holders$Item", &objects("java.lang.Comparable")),
            inconclusive(Code::ImplementersUnknown),
        ),
        (2, within("Holders$Item", &objects("java.lang.Comparable")), (Verdict::Pass, None)),
        (
            0,
            within("Holders$Item", "<not><objects class='java.lang.Comparable'/></not>"),
            inconclusive(Code::ImplementersUnknown),
        ),
        (
            0,
            within("Holders$Item", &format!("<not>{UNLESS_THROUGH_LIST}</not>")),
            inconclusive(Code::ImplementersUnknown),
        ),
        (
            0,
            within("Holders$Item", &objects("java.lang.Thread$UncaughtExceptionHandler")),
            inconclusive(Code::ImplementersUnknown),
        ),
        (0, objects("java.util.Map"), (Verdict::Fail, None)),
        (0, within("Holders$Item", "<generation name='#1*'/>"), inconclusive(Code::GenerationsUnknown)),
        (0, objects("Holders$Itme"), inconclusive(Code::UnmatchedClass)),
    ] {
        assert_eq!(judge(max_objects, &expression), expected, "{expression}");
    }
    assert!(analyze(&dump, "--class Turns$Orders").warnings[0].contains("Turns$Orders may be an interface"));
    jvm.finish();
}
