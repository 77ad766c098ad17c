//! `--strict`, on `dump` and `run`.

use heapsets_formats::report::{Code, Report, Severity, Verdict};
use heapsets_java_tests::*;

use crate::terminal::*;

/// Expressions that find nothing in the program `Doors` because of a misspelt name, each with its message.
const MISTAKES: [(&str, &str); 4] = [
    ("<objects class='Doors$Dorr'/>", r#"the class "Doors$Dorr" is neither loaded nor on the class path"#),
    (
        "<objects class='Doors$Door'><where field='closd' equals='true'/></objects>",
        r#"the field "closd" matches nothing"#,
    ),
    (
        "<objects class='Doors$Door'><where field='state' equals='SHUTT'/></objects>",
        r#"the constant "SHUTT" matches nothing"#,
    ),
    (
        "<and><objects class='Doors$Door'/><generation name='nooon'/></and>",
        r#"the generation "nooon" matches nothing"#,
    ),
];
/// `Doors` has this class on its class path, but does not load it.
const NOT_LOADED: &str = "<objects class='Hoard$Item'/>";

/// Writes `s.xml`, with a set for each expression. The sets are called `set0`, `set1` and so on.
fn write_sets(terminal: &Terminal, expressions: &[&str]) {
    let set = |(number, expression)| format!("<set name='set{number}' max-objects='0'>{expression}</set>");
    let sets: String = expressions.iter().enumerate().map(set).collect();
    std::fs::write(terminal.path("s.xml"), format!("<sets>{sets}</sets>")).unwrap();
}

/// `heapsets run` around a script, in which `$JAVA` is the JDK's launcher and `$APP` has the test programs.
fn run_script(terminal: &Terminal, jdk: &Jdk, flags: &str, script: &str) -> Ran {
    let mut command = terminal.command(&format!("run --sets s.xml {flags} -- sh -c"));
    command.arg(script).env("JAVA", jdk.tool("java")).env_remove("CLASSPATH");
    Ran::of(command.env("APP", classes().join("app")).env("PLUGIN", classes().join("plugin")))
}

#[track_caller]
fn assert_names_every_mistake(report_text: &str) {
    for (number, (_, message)) in MISTAKES.iter().enumerate() {
        let headline = report_text.lines().find(|line| line.starts_with(&format!("set{number}: ")));
        assert!(
            headline.is_some_and(|line| line.contains(&format!("Inconclusive: {message}"))),
            "{report_text}"
        );
    }
}

/// The reports in the folder `out`, which is emptied.
fn take_reports(terminal: &Terminal) -> Vec<Report> {
    let take = |name: &String| {
        let report = terminal.report(&format!("out/{name}"));
        std::fs::remove_file(terminal.path(&format!("out/{name}"))).unwrap();
        report
    };
    terminal.list("out").iter().map(take).collect()
}

#[test]
fn dump_is_inconclusive_for_a_misspelt_name_only_with_the_flag() {
    let terminal = Terminal::new();
    for jdk in jdks() {
        let mut jvm = plain(jdk, "Doors").start();
        let dump = |flags: &str| terminal.run(&format!("dump {} --sets s.xml {flags}", jvm.pid()));
        for (expression, message) in MISTAKES {
            write_sets(&terminal, &[expression]);
            let ran = dump("--strict");
            assert!(ran.status == 4 && ran.stdout.contains(&format!("Inconclusive: {message}")), "{ran:#?}");
            assert!(!ran.stderr.contains("set0"), "the log repeats the report: {ran:#?}");
            // The flag holds for one request only.
            let ran = dump("");
            assert!(ran.status == 0 && ran.stdout.contains("Warning: set0: "), "{ran:#?}");
        }
        write_sets(&terminal, &[NOT_LOADED]);
        let ran = dump("--strict");
        assert!(ran.status == 0 && ran.stdout.contains("no loaded class matches"), "{ran:#?}");
        assert_eq!(jvm.finish(), "");
    }
}

#[test]
fn run_is_inconclusive_for_a_misspelt_name_only_with_the_flag() {
    let terminal = Terminal::new();
    let doors = r#""$JAVA" -cp "$APP" "-Dplugin=$PLUGIN" Doors"#;
    for jdk in jdks() {
        write_sets(&terminal, &MISTAKES.map(|(expression, _)| expression));
        let ran = run_script(&terminal, jdk, "--strict", doors);
        assert_eq!(ran.status, 4, "{ran:#?}");
        assert_names_every_mistake(&ran.stderr);
        run_script(&terminal, jdk, "", doors).said(0, "Warning: set0: ");

        write_sets(&terminal, &[NOT_LOADED]);
        run_script(&terminal, jdk, "--strict", doors).said(0, "no loaded class matches");
    }
}

#[test]
fn run_accepts_a_class_that_any_of_its_jvms_has() {
    let terminal = Terminal::new();
    std::fs::create_dir(terminal.path("out")).unwrap();
    // `java -version` starts a JVM that has none of the test programs.
    let run = |flags: &str, other_jvm: &str| {
        let script = format!(r#""$JAVA" -version; "$JAVA" -cp "$APP" {other_jvm}"#);
        run_script(&terminal, newest_jdk(), &format!("--strict {flags}"), &script)
    };
    let class_severities = |report: &Report| -> Vec<_> {
        let about_classes =
            report.diagnostics.iter().filter(|diagnostic| diagnostic.code == Code::UnmatchedClass);
        about_classes.map(|diagnostic| diagnostic.severity).collect()
    };

    // The second JVM has the class loaded in the first case, and only on its class path in the second.
    for (class, jvms_without_it_loaded) in [("<objects class='Hoard'/>", 1), ("<objects class='Doors'/>", 2)]
    {
        write_sets(&terminal, &[class]);
        for flags in ["", "--out out/r.json"] {
            let ran = run(flags, "Hoard 0");
            ran.said(0, "2 JVMs reported; none over budget");
            assert!(!ran.stderr.contains("Inconclusive"), "{ran:#?}");
            assert_eq!(ran.stderr.matches("no loaded class matches").count(), jvms_without_it_loaded);
        }
        let reports = take_reports(&terminal);
        assert!(reports.len() == 2 && reports.iter().all(|report| report.only().reason.is_none()));
        assert!(reports.iter().all(|report| report.only().verdict == Verdict::Pass));
        let severities: Vec<_> = reports.iter().flat_map(class_severities).collect();
        assert_eq!(severities, vec![Severity::Warning; jvms_without_it_loaded]);
    }

    write_sets(&terminal, &["<objects class='Hoard$Itme'/>"]);
    run("--out out/r.json", "Hoard 0").said(4, "2 JVMs reported; 2 over budget or inconclusive");
    let severities: Vec<_> = take_reports(&terminal).iter().flat_map(class_severities).collect();
    assert_eq!(severities, [Severity::Error; 2]);

    // Only the JVM with the real leak fails.
    write_sets(&terminal, &["<objects class='Hoard$Item'/>"]);
    run("", "Hoard 1").said(4, "2 JVMs reported; 1 over budget");
}
