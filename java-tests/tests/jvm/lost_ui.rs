//! The predefined set `lostui`, on a real frame.

use std::process::Command;

use heapsets_formats::report::Verdict;
use heapsets_java_tests::*;

fn show(display: &Display, jdk: &'static Jdk, look: &str) -> Jvm {
    display.launch(jdk, &format!("Desktop javax.swing.plaf.{look}LookAndFeel")).start()
}

#[test]
fn exactly_the_removed_child_is_lost() {
    let Some(display) = Display::start() else { return };
    for jdk in jdks() {
        for look in ["metal.Metal", "nimbus.Nimbus"] {
            let mut jvm = show(&display, jdk, look);
            let lost = |jvm: &Jvm| {
                assert_eq!(jvm.load("dump,sets=lostui,out=dump.json,out=dump.txt,paths=30"), 0);
                jvm.report("dump.json")
            };
            assert_eq!(lost(&jvm).only().classes, []);
            jvm.order("lose");
            let report = lost(&jvm);
            let set = report.only();
            assert_eq!(
                (set.verdict, set.tally.objects, set.classes[0].name.as_str()),
                (Verdict::Fail, 1, "Desktop$Orphan")
            );
            assert!(holders(&set.paths[0]).ends_with("component") && report.warnings.is_empty());
            jvm.order("fix");
            assert_eq!(lost(&jvm).only().verdict, Verdict::Pass);
            jvm.finish();
        }
    }
}

/// The language's published example takes `Container.component` for an array.
#[test]
fn a_filter_that_misses_the_list_of_children_gets_its_fix() {
    let Some(display) = Display::start() else { return };
    let lost_labels = |more: &str| {
        let filter =
            format!("<or>{}{}{more}</or>", objects("java.awt.Component"), objects("java.awt.Component[]"));
        let shown = format!(
            "<reachable-objects><from>{}</from><object-filter>{filter}</object-filter><field-filter>
             <class name='java.awt.Container'><allowed field='component'/></class></field-filter></reachable-objects>",
            objects("java.awt.Window")
        );
        within("Desktop$Orphan", &format!("<not>{shown}</not>"))
    };
    for jdk in jdks() {
        let mut jvm = show(&display, jdk, "metal.Metal");
        let report = jvm.dump(&lost_labels(""));
        assert_eq!(report.counts(), [1]);
        let (_, fix) = report.warnings[0].split_once("; add ").unwrap();
        let mended = jvm.dump(&lost_labels(&fix.trim_end_matches(" to the filter").replace(" and ", "")));
        assert_eq!((mended.counts(), mended.warnings), (vec![0], vec![]));
        jvm.finish();
    }
}

#[test]
fn the_demo_names_its_leak_with_and_without_a_display() {
    let Some(display) = Display::start() else { return };
    agent_library();
    for (display, count, field) in [
        ("", "sessions: 3 objects", "PRICE_LISTENERS"),
        (&display.name, "lostui: 2 objects", "THEME_LISTENERS"),
    ] {
        let run = Command::new(repository().join("scripts/demo"))
            .arg("sets")
            .env("DISPLAY", display)
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&run.stderr);
        assert!(run.status.success() && report.contains(count) && report.contains(field), "{report}");
    }
}
