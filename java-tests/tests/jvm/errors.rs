//! Wrong input: the messages that it gets, and whether the JVM goes on.

use heapsets_java_tests::*;

use crate::triggers::{NO_SESSIONS, shop};

const BAD_SETS: &str = "<or>\n  <objcts class='A'/>\n  <objects clas='B'/>\n</or>";

#[test]
fn bad_options_stop_the_jvm_before_the_program_with_the_cause() {
    let (root, missing) =
        if cfg!(windows) { (":/", "(os error 2)") } else { ("set file /", "none.xml: No such file") };
    let cases: [(&str, &[&str]); 9] = [
        ("set=s.xml,paths=x", &["did you mean `sets`?", "bad option `paths=x`"]),
        ("sets=none.xml", &["cannot read the set file ", root, missing]),
        (
            "sets=bad.xml",
            &["bad.xml:2:4", "^^^^^^ did you mean `objects`?", "bad.xml:3:12", "did you mean `class`?"],
        ),
        ("sets=s.xml,out=no/r.json", &["no/r.json: its folder does not exist"]),
        ("sets=s.xml,out=folder.json", &["folder.json: it is not a regular file"]),
        ("sets=s.xml,log=no/log", &["cannot write the log no/log"]),
        ("sets=s.xml,fail,on=signal", &["add `exit` to `on`"]),
        ("fail", &["add sets=FILE"]),
        ("sets=s.xml,dump", &["commands for a running JVM"]),
    ];
    for jdk in jdks() {
        for (options, messages) in cases {
            let ended =
                shop(jdk).file("bad.xml", BAD_SETS).file("folder.json/x", "").agent(options).spawn().wait();
            assert!(ended.status == Some(1) && ended.stdout.is_empty(), "{ended:#?}");
            let said = ended.stderr.replace(std::path::MAIN_SEPARATOR, "/");
            assert!(messages.iter().all(|message| said.contains(message)), "{said}");
        }
    }
}

#[test]
fn in_a_running_jvm_they_fail_only_their_command() {
    for jdk in jdks() {
        let mut jvm = shop(jdk).file("bad.xml", BAD_SETS).file("binary.xml", [0xca, 0xfe, 0, 1]).start();
        for options in [
            "dump",
            "sets=bad.xml,fail",
            "dump,sets=binary.xml",
            "dump,sets=.",
            "dump,sets=s.xml,out=no/r.txt",
        ] {
            assert_eq!(jvm.load(options), 1, "{options}");
        }
        assert_eq!(jvm.load("dmup,log=command.log"), 1);
        assert!(jvm.read("command.log").starts_with("heapsets: unknown option `dmup`; did you mean `dump`?"));
        assert_eq!(jvm.dump(NO_SESSIONS).counts(), [3]);
        assert!(jvm.finish().contains("bad.xml:2:4"));
    }
}

#[test]
fn a_path_may_have_a_space_a_comma_and_an_equals_sign() {
    for jdk in jdks() {
        let options = r"sets=my sets\,v=2/a.xml,out=my sets\,v=2/é.json";
        let mut jvm = shop(jdk).file("my sets,v=2/a.xml", objects("Shop$Session")).agent(options).start();
        if jdk.version > 8 {
            let answer = jvm.jcmd(&[
                "JVMTI.agent_load",
                agent_library().to_str().unwrap(),
                r#""dump,sets=my sets\,v=2/a.xml""#,
            ]);
            assert!(answer.contains("return code: 0"), "{answer}");
        }
        jvm.finish();
        let report = jvm.report("my sets,v=2/é.json");
        assert_eq!((report.only().name.as_str(), report.counts()), ("a", vec![3]));
    }
}

#[test]
fn an_argument_that_jcmd_cut_gets_the_forms_that_work() {
    for jdk in jdks_since(9) {
        let mut jvm = shop(jdk).start();
        assert!(
            jvm.jcmd(&["JVMTI.agent_load", agent_library().to_str().unwrap(), "sets=s.xml"])
                .contains("return code: 1")
        );
        let stderr = jvm.finish();
        assert!(
            stderr.contains("LIB sets:leaks.xml") && stderr.contains(r#"LIB '"sets=leaks.xml"'"#),
            "{stderr}"
        );
    }
}

#[test]
fn a_typo_in_a_class_name_is_pointed_out() {
    for jdk in jdks() {
        let mut jvm = shop(jdk).start();
        jvm.dump(&NO_SESSIONS.replace("$Session", "$Sesion"));
        assert!(jvm.finish().contains(
            r#"warning: sessions: no loaded class matches "Shop$Sesion"; did you mean "Shop$Session"?"#
        ));
    }
}

#[test]
fn a_report_whose_folder_is_gone_goes_to_stderr_and_does_not_pass() {
    for jdk in jdks() {
        let mut jvm = shop(jdk).file("out/x", "").agent("sets=s.xml,out=out/r.json,fail").start();
        jvm.order("clear");
        std::fs::remove_dir_all(jvm.path("out")).unwrap();
        let ended = jvm.wait();
        assert!(
            ended.status == Some(4)
                && ended.stderr.contains("cannot write the report")
                && ended.stderr.contains("sessions: 0 objects"),
            "{ended:#?}"
        );
    }
}
