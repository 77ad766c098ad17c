//! Today's reports on the recorded program say what the released ones said.

use std::collections::BTreeMap;

use heapsets_java_tests::jdks;
use serde_json::{Value, json};

use crate::json::{assert_keeps_keys, assert_keeps_values, list, remove_key, set_names, strings_of, text};
use crate::recording::{dump, grow, newest_jdk, program, recorded_json, recorded_text, take_report};

/// The groups of paths, by the name of their set and their signature.
fn groups(report: &Value) -> BTreeMap<(&str, &str), &Value> {
    let mut groups = BTreeMap::new();
    for set in list(&report["sets"]) {
        for path in list(&set["paths"]) {
            groups.insert((text(&set["name"]), text(&path["signature"])), path);
        }
    }
    groups
}

#[test]
fn path_signatures_are_the_same_on_every_jdk_with_both_walkers() {
    let released = recorded_json("reports/paths.json");
    let released = groups(&released);
    assert_eq!(released.len(), 21);
    for jdk in jdks() {
        let mut jvm = program(jdk).start();
        grow(&mut jvm);
        for walker in ["direct", "jvmti"] {
            let report = dump(&jvm, &format!("sets=paths.xml,paths=30,walker={walker}"));
            assert_eq!(report["walker"], walker);
            let today = groups(&report);
            for (id, path) in &released {
                let place = format!("{id:?} on JDK {} with the {walker} walker", jdk.version);
                let found = today.get(id).unwrap_or_else(|| panic!("{place} is gone: {path:#}"));
                for key in ["objects", "class", "scope", "stale", "ignored_by", "thread", "root"] {
                    assert_keeps_values(&path[key], &found[key], &format!("{place}: {key}"));
                }
                // An older JDK has one more holder of a thread.
                let holders = strings_of(found, "signature");
                for signature in strings_of(path, "signature") {
                    assert!(holders.contains(&signature), "{place} has lost the other holder {signature}");
                }
            }
            assert_eq!(today.len(), released.len());
        }
        jvm.finish();
    }
}

#[test]
fn reports_have_every_released_key() {
    let mut jvm = program(newest_jdk()).agent("classload=t.log").start();
    let assert_like = |name: &str, mut today: Value| {
        let mut released = recorded_json(&format!("reports/{name}.json"));
        assert_eq!(today["format"], 1);
        // The JDK's own objects decide how deep the tree of retainers is, and which paths it has.
        for report in [&mut released, &mut today] {
            if let Some(tree) = report.pointer_mut("/retainers/tree").and_then(Value::as_array_mut) {
                assert!(tree.iter().any(|retainer| retainer["path"]["signature"].is_string()));
                tree.truncate(1);
            }
        }
        assert_keeps_keys(&released, &today);
    };
    assert_like("before", dump(&jvm, "sets=paths.xml,sets=bare.xml,retainers,walker=jvmti,paths=1"));
    grow(&mut jvm);
    assert_like("paths", dump(&jvm, "sets=paths.xml,retainers,paths=30"));
    assert_like("mistakes", dump(&jvm, "sets=mistakes.xml"));
    assert_eq!(jvm.load("dump,sets=paths.xml,max-memory=1K,out=abandoned.json"), 2);
    let abandoned = take_report(&jvm, "abandoned.json");
    assert_eq!(strings_of(&abandoned, "verdict"), ["inconclusive"; 3]);
    assert_eq!(abandoned["sets"][0]["scopes"], json!([]));
    assert_like("abandoned", abandoned);
    jvm.finish();
}

#[test]
fn every_element_and_attribute_means_the_same() {
    let mut released = recorded_json("reports/language.json");
    // Sizes depend on the JVM, and so does the order of the classes, which goes by size.
    for key in ["bytes", "retained_bytes", "found", "classes"] {
        remove_key(&mut released, key);
    }
    let mut jvm = program(newest_jdk()).start();
    grow(&mut jvm);
    let today = dump(&jvm, "sets=language.xml,sets=bare.xml,paths=0");
    for key in ["sets", "generations", "warnings", "trigger"] {
        assert_keeps_values(&released[key], &today[key], key);
    }
    jvm.finish();
}

#[test]
fn the_predefined_sets_work_by_name_and_as_they_were_printed() {
    let names = [
        "lostui",
        "disposed-windows",
        "leaked-loaders",
        "stale-thread-locals",
        "terminated-threads",
        "shut-down-executors",
        "finalizer-backlog",
    ];
    let mut launch = program(newest_jdk());
    for name in names.into_iter().chain(["leaks"]) {
        launch = launch.file(&format!("{name}.xml"), recorded_text(&format!("sets/predefined/{name}.xml")));
    }
    let mut jvm = launch.start();
    let each = |ending: &str| names.map(|name| format!("sets={name}{ending}")).join(",");
    for sets in [each(""), each(".xml"), "sets=leaks".to_owned(), "sets=leaks.xml".to_owned()] {
        let report = dump(&jvm, &sets);
        assert!(names.iter().all(|name| set_names(&report).contains(name)), "{sets}");
        // The program has one stale thread-local entry, and none of the other leaks.
        for set in list(&report["sets"]) {
            let verdict = if set["name"] == "stale-thread-locals" { "fail" } else { "pass" };
            assert_eq!(set["verdict"], verdict, "{sets}: {set:#}");
        }
    }
    jvm.finish();
}

/// A released jar can meet a newer library. It fails an assertion by finding these words in `warnings`.
#[test]
fn warnings_keep_the_words_that_the_released_jar_looks_for() {
    let cases = [
        ("class", "class: no loaded class matches \"Released$Itme\"; did you mean \"Released$Item\"?"),
        ("generation", "no generation matches \""),
        ("reference-field", "has no reference field \""),
        ("instance-field", "has no instance field \""),
        ("constant", "has no constant \""),
        ("primitive", "\" is a primitive;"),
        ("reference", "\" holds a reference;"),
    ];
    let mut jvm = program(newest_jdk()).start();
    grow(&mut jvm);
    for walker in ["direct", "jvmti"] {
        let report = dump(&jvm, &format!("sets=mistakes.xml,walker={walker}"));
        let warnings = strings_of(&report, "warnings");
        for (set, words) in cases {
            let has_them =
                |warning: &&str| warning.starts_with(&format!("{set}: ")) && warning.contains(words);
            assert!(warnings.iter().any(has_them), "no warning of {set} has {words}: {warnings:#?}");
        }
        // Without further options, a name that matches nothing does not change a verdict.
        assert_eq!(strings_of(&report, "verdict"), ["pass"; 7]);
    }
    jvm.finish();
}
