//! The `strict` option: a name that matches nothing does not let a set pass.

use heapsets_formats::report::{Code, Report, Severity, Verdict};
use heapsets_java_tests::*;

fn set(name: &str, attributes: &str, expression: &str) -> String {
    format!("<set name='{name}' {attributes}>{expression}</set>")
}

fn doors(condition: &str) -> String {
    format!("<objects class='Doors$Door'><where {condition}/></objects>")
}

fn report(jvm: &Jvm, sets: &[String], options: &str) -> Report {
    jvm.dump_with(&format!("<sets>{}</sets>", sets.concat()), options)
}

#[test]
fn each_kind_of_mistake_is_inconclusive_only_under_strict() {
    let mistakes = [
        (Code::UnmatchedClass, "Doors$Dor", Some("Doors$Door"), "<objects class='Doors$Dor'/>".to_owned()),
        (Code::UnmatchedField, "stat", Some("state"), doors("field='stat' equals='OPEN'")),
        (Code::UnmatchedConstant, "SHUTT", Some("SHUT"), doors("field='state' equals='SHUTT'")),
        (Code::UnmatchedConstant, "open", Some("OPEN"), doors("field='state' equals='open'")),
        (Code::UnmatchedConstant, "TERMINATED", None, doors("field='state' equals='TERMINATED'")),
        (Code::WrongValueType, "visitors", None, doors("field='visitors' at-least='1'")),
        (Code::UnmatchedGeneration, "*warm", None, "<generation name='*warm'/>".to_owned()),
    ];
    let sets: Vec<_> =
        mistakes.iter().map(|(_, subject, _, xml)| set(subject, "max-objects='0'", xml)).collect();
    for jdk in jdks() {
        let mut jvm = jdk.launch("Doors").start();
        for (options, verdict, severity) in [
            ("strict", Verdict::Inconclusive, Severity::Error),
            ("strict,walker=jvmti", Verdict::Inconclusive, Severity::Error),
            // An option that came with a command does not stay.
            ("", Verdict::Pass, Severity::Warning),
        ] {
            let report = report(&jvm, &sets, options);
            for (code, subject, suggestion, _) in &mistakes {
                let found = report.diagnostics.iter().find(|it| it.set.as_deref() == Some(subject)).unwrap();
                assert_eq!((found.code, found.severity), (*code, severity));
                assert_eq!(
                    (found.subject.as_deref(), found.suggestion.as_deref()),
                    (Some(*subject), *suggestion)
                );
            }
            assert!(report.sets.iter().all(|set| set.verdict == verdict), "{report:#?}");
        }
        jvm.finish();
    }
}

#[test]
fn a_class_that_exists_and_is_not_loaded_is_no_mistake() {
    let unloaded = ["Shop$Session", "Shop.Session[]", "Sho*", "javax.swing.JFrame", "javax.swing.plaf.*"];
    let sets = unloaded.map(|class| set(class, "max-objects='0'", &format!("<objects class='{class}'/>")));
    let absent = [set("absent", "max-objects='0'", "<objects class='javax.swing.JFram'/>")];
    for jdk in jdks() {
        let mut jvm = jdk.launch("Doors").start();
        let found = report(&jvm, &sets, "strict");
        assert!(found.sets.iter().all(|set| set.verdict == Verdict::Pass), "{found:#?}");
        let unmatched = found.diagnostics.iter().filter(|it| it.code == Code::UnmatchedClass);
        assert_eq!(unmatched.count(), unloaded.len(), "none of them may be loaded");
        assert_eq!(report(&jvm, &absent, "strict").only().verdict, Verdict::Inconclusive);
        jvm.finish();
    }
}

#[test]
fn strict_changes_only_a_pass_of_a_set_that_wants_warnings() {
    let misspelt = "<objects class='Doors$Dor'/>";
    let sets = [
        set("no budget", "", misspelt),
        set("meant", "max-objects='0' warnings='false'", misspelt),
        set("leaks", "max-objects='0'", &format!("<or>{misspelt}<objects class='Doors$Gate'/></or>")),
    ];
    for jdk in jdks() {
        let mut jvm = jdk.launch("Doors").start();
        let verdicts: Vec<_> = report(&jvm, &sets, "strict").sets.iter().map(|set| set.verdict).collect();
        assert_eq!(verdicts, [Verdict::None, Verdict::Pass, Verdict::Fail]);
        jvm.finish();
    }
}

#[test]
fn with_fail_a_misspelt_constant_sets_the_exit_status() {
    let xml = set("shut", "max-objects='0'", &doors("field='state' equals='SHUTT'"));
    for jdk in jdks() {
        let run = |options| jdk.launch("Doors").file("s.xml", &xml).agent(options).start().wait();
        assert_eq!(run("sets=s.xml,fail").status, Some(0));
        let ended = run("sets=s.xml,fail,strict");
        assert_eq!(ended.status, Some(4));
        for words in [r#"Inconclusive: the constant "SHUTT" matches nothing"#, r#"did you mean "SHUT"?"#] {
            assert!(ended.stderr.contains(words), "{ended:#?}");
        }
    }
}
