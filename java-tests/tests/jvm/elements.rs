//! Every element of the language on a heap with known counts, and the JVM's histogram as a second opinion.

use std::collections::BTreeMap;

use heapsets_formats::report::Verdict;
use heapsets_java_tests::*;

/// Large enough that no collection comes between making garbage and counting it.
const ROOMY: &str = "-Xms512m -Xmn256m";

fn reachable(from: &str, filter: &str, rules: &str) -> String {
    let filter =
        if filter.is_empty() { String::new() } else { format!("<object-filter>{filter}</object-filter>") };
    format!(
        "<reachable-objects><from>{from}</from>{filter}<field-filter>{rules}</field-filter></reachable-objects>"
    )
}

#[test]
fn every_element_has_its_known_count() {
    let (cats, dog, ours) = (objects("Zoo$Cat"), objects("Zoo$Dog"), objects("Zoo$*"));
    let rule = |class: &str, list: &str, field: &str| {
        format!("<class name='{class}'><{list} field='{field}'/></class>")
    };
    let cases = [
        (objects("Zoo$Animal"), 11),
        ("<objects class='Zoo.Animal' subclasses='false'/>".to_owned(), 0),
        (objects("Zoo$Named"), 15),
        (objects("Zoo$Named[]"), 1),
        (objects("Zoo$*o*d"), 2),
        (within("Zoo$Keeper", "<roots/>"), 1),
        (within("Zoo$Animal", "<roots/>"), 0),
        (within("Zoo$Animal", &objects("Zoo$Named")), 10),
        (format!("<or>{dog}{}</or>", objects("Zoo$Toy")), 11),
        (within("Zoo$Animal", &format!("<not>{cats}</not>")), 1),
        (reachable(&dog, "", ""), 7),
        (reachable(&dog, &cats, ""), 3),
        (reachable(&dog, &ours, &rule("Zoo$Cat", "forbidden", "toy")), 4),
        (reachable(&dog, &ours, &rule("Zoo$Cat", "allowed", "toy")), 3),
        (within("Zoo$Ghost", &reachable("<roots/>", "", "")), 8),
        (
            within(
                "Zoo$Ghost",
                &reachable("<roots/>", "", &rule("java.lang.ref.Reference", "forbidden", "referent")),
            ),
            0,
        ),
        (within("Zoo$Cat", &reachable("<roots/>", "", &rule("Zoo", "forbidden", "cats"))), 3),
        // The cats, their toys, and the food that two of them share.
        (format!("<retained-objects>{cats}</retained-objects>"), 21),
        (within("Zoo$Cat", "<generation name='#1:*'>"), 10),
        (within("Zoo$Ghost", "<strong-reachable/>"), 0),
        (within("Zoo$Chain", "<weak-soft-reachable/>"), 8),
        (within("Zoo$Ghost", "<pending-finalization/>"), 0),
        (within("Zoo$Ghost", "<unreachable/>"), 9),
        (reachable(&within("Zoo$Ghost", "<unreachable/>"), &objects("Zoo$Chain"), ""), 9),
        // A set stays the same when other sets in the file ask about garbage.
        (objects("Zoo$Ghost"), 8),
    ];
    for jdk in jdks() {
        let mut jvm = jdk.launch("Zoo").flags(ROOMY).start();
        jvm.order("release");
        let report = jvm.dump(&sets(cases.iter().map(|(set, _)| set)));
        assert_eq!(report.sets.len(), cases.len());
        for (set, (xml, count)) in report.sets.iter().zip(&cases) {
            if jvm.moves_concurrently && xml.contains("<unreachable/>") {
                assert_eq!(set.verdict, Verdict::Inconclusive);
            } else {
                assert_eq!((set.verdict, set.tally.objects), (Verdict::None, *count), "{xml}");
            }
        }
        assert_eq!(report.warnings, [""; 0]);
        assert_eq!(report.sets[17].tally.bytes, jvm.dump(&cats).only().retained_bytes);
        jvm.finish();
    }
}

#[test]
fn counts_and_bytes_are_the_histograms_on_every_collector() {
    for jdk in jdks() {
        for collector in jdk.collectors() {
            let mut jvm = jdk.launch("Zoo").flags(collector).start();
            // A lambda's name ends in an address, which JDK 11 gives differently in each place.
            let stem = |name: &str| name.split('/').next().unwrap().to_owned();
            let row = |line: &str| {
                let [_, objects, bytes, name, ..] = line.split_whitespace().collect::<Vec<_>>()[..] else {
                    return None;
                };
                let name = name.strip_prefix("[L").map_or(stem(name), |array| array.replace(';', "[]"));
                Some((name, (objects.parse::<u64>().ok()?, bytes.parse::<u64>().ok()?)))
            };
            let total = |rows: Vec<(String, (u64, u64))>| {
                let mut sums = BTreeMap::<_, (u64, u64)>::new();
                for (name, (objects, bytes)) in rows.into_iter().filter(|(name, _)| name.starts_with("Zoo")) {
                    let sum = sums.entry(name).or_default();
                    *sum = (sum.0 + objects, sum.1 + bytes);
                }
                sums
            };
            let histogram = total(jvm.jcmd(&["GC.class_histogram"]).lines().filter_map(row).collect());
            for walker in ["walker=auto", "walker=jvmti"] {
                let report = jvm.dump_with(&objects("*"), walker);
                let ours = report
                    .only()
                    .classes
                    .iter()
                    .map(|class| (stem(&class.name), (class.tally.objects, class.tally.bytes)));
                assert_eq!(total(ours.collect()), histogram);
            }
            assert!(
                histogram.len() >= 10 && histogram.keys().any(|name| name.contains("Lambda")),
                "{histogram:?}"
            );
            jvm.finish();
        }
    }
}

#[test]
fn garbage_is_counted_or_the_set_is_inconclusive() {
    let xml = format!("<set name='dead' max-objects='100'>{}</set>", within("Zoo$Ghost", "<unreachable/>"));
    for jdk in jdks() {
        for collector in jdk.collectors() {
            let mut jvm = jdk.launch("Zoo").flags(collector).flags("-Xms1g").start();
            jvm.order("release");
            let report = jvm.dump(&xml);
            if collector.contains("ZGC") || collector.contains("Shenandoah") {
                assert_eq!(report.only().verdict, Verdict::Inconclusive);
            } else {
                assert_eq!((report.only().verdict, report.scopes()), (Verdict::Pass, vec![0, 0, 0, 9]));
            }
            jvm.finish();
        }
    }
}

#[test]
fn after_a_collection_nothing_held_is_called_unreachable() {
    for jdk in jdks() {
        let mut jvm =
            jdk.launch("Zoo").flags("-XX:+UseSerialGC -XX:MarkSweepDeadRatio=0 -Xshare:off").start();
        (0..3).for_each(|_| jvm.order("gc"));
        for walker in ["walker=direct", "walker=jvmti"] {
            let report = jvm.dump_with("<unreachable/>", walker);
            // Only the JVM holds its hidden threads, and reading a line makes garbage.
            let is_suspicious =
                |name: &&str| ["Zoo", "invoke", "Class", "Filler"].iter().any(|word| name.contains(word));
            let classes = report.only().classes.iter().map(|class| class.name.as_str());
            // The cleaner's thread may release these at any time.
            let classes = classes.filter(|name| !name.ends_with("$CallSiteContext"));
            // Only `direct` sees a loader's dependencies, which on JDK 8 keep dead anonymous classes.
            let is_unseen =
                |name: &str| (jdk.version, walker, name) == (8, "walker=jvmti", "java.lang.Class");
            let classes = classes.filter(|name| !is_unseen(name));
            assert_eq!(classes.filter(is_suspicious).collect::<Vec<_>>(), [""; 0]);
        }
        jvm.finish();
    }
}

#[test]
fn pending_finalization_is_what_only_finalizers_hold() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Finalizers").start();
        let scopes = |jvm: &Jvm| jvm.dump(&objects("Finalizers$Waiting")).scopes();
        assert_eq!(scopes(&jvm), [0, 0, 10, 0]);
        jvm.order("gc");
        assert_eq!(scopes(&jvm), [0, 0, 10, 0]);
        jvm.order("finalize");
        assert_eq!(scopes(&jvm), [0, 0, 0, 0]);
        jvm.finish();
    }
}

#[test]
fn a_frame_is_named_with_its_thread_and_the_name_stays_text() {
    for jdk in jdks() {
        let mut jvm = jdk.launch("Shop").start();
        jvm.order("thread");
        for report in jvm.dump_twice(&objects("Shop$Session")) {
            let [list, local] = &report.only().paths[..] else { panic!("two holders") };
            assert_eq!((list.tally.objects, holders(list).as_str()), (2, "SESSIONS element"));
            assert_eq!(local.root.thread.as_deref(), Some("line\nbreak \u{1b}[2J é 😀"));
            assert_eq!(local.steps[0].method.as_deref(), Some("Shop.hold"));
        }
        assert!(jvm.read("dump.txt").contains(r#"thread "line\nbreak \u{1b}[2J é 😀""#));
        assert_eq!(jvm.dump_with(&objects("Shop$Session"), "paths=1").only().more_paths, 1);
        assert_eq!(jvm.dump_with(&objects("Shop$Session"), "paths=0").only().paths, []);
        jvm.finish();
    }
}

#[test]
fn the_json_report_has_its_fixed_keys() {
    let mut jvm = jdks()[0].launch("Shop").start();
    jvm.dump(&objects("Shop$Session"));
    let json: serde_json::Value = serde_json::from_str(&jvm.read("dump.json")).unwrap();
    let expected = serde_json::json!({
        "/format": 1, "/trigger": "dump", "/generations": ["#1: JVM initialization"], "/warnings": [],
        "/sets/0/name": "set", "/sets/0/objects": 3, "/sets/0/bytes": 48, "/sets/0/retained_bytes": 3168,
        "/sets/0/verdict": "none", "/sets/0/classes": [{"name": "Shop$Session", "objects": 3, "bytes": 48}],
        "/sets/0/paths/0/objects": 3, "/sets/0/paths/0/steps/0/class": "Shop",
        "/sets/0/paths/0/steps/0/kind": "static-field", "/sets/0/paths/0/steps/0/field": "SESSIONS",
    });
    for (pointer, value) in expected.as_object().unwrap() {
        assert_eq!(json.pointer(pointer), Some(value), "{pointer}");
    }
    assert!(json["walker"].is_string() && json["total_ms"].as_f64() >= json["pause_ms"].as_f64());
    assert_eq!(json["sets"][0]["paths"][0]["signature"].as_str().map(str::len), Some(8));
    jvm.finish();
}
