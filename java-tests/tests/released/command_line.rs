//! The released verbs, flags and exit statuses of the command.

use std::fs::File;
use std::path::Path;

use heapsets_java_tests::{classes, command};
use serde_json::json;
use tempfile::TempDir;

use crate::json::{assert_keeps_keys, list, set_names};
use crate::recording::{heapsets, newest_jdk, parse, printed, program, read, recorded_path, recorded_text};

/// The command checks its arguments in order and stops at the request for help, so nothing is carried out.
#[test]
fn every_verb_flag_and_listed_value_is_taken() {
    let folder = TempDir::new().unwrap();
    let flags = recorded_text("flags.txt");
    assert_eq!(flags.lines().count(), 71);
    for line in flags.lines() {
        printed(folder.path(), &format!("{line} --help"), 0);
    }
    for help in ["-h", "help dump", "dump -h"] {
        assert!(printed(folder.path(), help, 0).contains("dump"));
    }
    for wrong in ["no-such-verb", "dump --no-such-flag", "dump --walker no-such-walker", "sets no-such-set"] {
        printed(folder.path(), &format!("{wrong} --help"), 2);
    }
}

#[test]
fn the_status_is_0_for_done_1_for_an_error_and_2_for_wrong_usage() {
    let cases = [
        // A broken budget in a stored report is no failure of the command.
        ("report reports/paths.json", 0),
        ("sets", 0),
        ("sets leaks", 0),
        ("completions bash", 0),
        ("report absent.json", 1),
        ("diff reports/paths.json flags.txt", 1),
        ("check flags.txt", 1),
        ("classes traces/debug.log", 1),
        ("", 2),
        ("dump", 2),
        ("check", 2),
        ("diff reports/paths.json", 2),
        ("classes traces/after.log --duplicates --timeline", 2),
    ];
    for (arguments, status) in cases {
        let output = heapsets(&recorded_path(""), arguments);
        assert_eq!(output.status.code(), Some(status), "{arguments}: {output:?}");
        assert_eq!(output.stdout.is_empty(), status != 0, "{arguments}: {output:?}");
    }
}

#[test]
fn the_flags_of_ps_generation_and_dump_mean_the_same() {
    let mut jvm = program(newest_jdk()).start();
    let (folder, pid) = (jvm.path(""), jvm.pid());
    let run = |verb: &str, flags: &str, status| printed(&folder, &format!("{verb} {pid} {flags}"), status);
    let dump = |flags: &str, status| parse(&run("dump", &format!("--json {flags}"), status));

    let listing = parse(&run("ps", "--json", 0));
    let released = json!({"pid": 1, "user": "shop", "java": "25.0.3", "agent": true, "main": "Released"});
    assert_keeps_keys(&json!({"format": 1, "jvms": [released]}), &listing);
    assert!(listing["jvms"][0]["pid"] == pid && listing["jvms"][0]["agent"] == false, "{listing}");

    run("generation", "forgotten", 0);
    run("generation", "noon --reset --generations Released* --max-pause 5m --max-memory 1G --tmpdir .", 0);
    run("generation", "abandoned --max-pause 1us", 1);

    let report =
        dump("--sets paths.xml -s bare.xml --out %p.json -o r.html --paths 2 --walker jvmti --retainers", 4);
    assert_eq!(report, parse(&jvm.read(&format!("{pid}.json"))));
    assert!(jvm.read("r.html").contains("</html>"));
    assert_eq!(set_names(&report), ["items", "loaders", "workers", "bare"]);
    assert_eq!(report["generations"], json!(["#1: JVM initialization", "#2: noon"]));
    assert_eq!(list(&report["sets"][0]["paths"]).len(), 2);
    assert!(report["walker"] == "jvmti" && report["retainers"].is_object());

    assert!(dump("", 0)["retainers"].is_object());
    assert!(dump("-s bare.xml --tmpdir .", 0).get("retainers").is_none());
    for limit in ["--max-memory 1K", "--max-pause 1us --walker jvmti"] {
        assert_eq!(dump(&format!("-s paths.xml {limit}"), 4)["sets"][0]["verdict"], "inconclusive");
    }
    run("dump", "--sets absent.xml", 1);
    run("dump", "--tmpdir absent", 1);
    jvm.finish();
}

/// Runs `Shop`, which has three sessions, with orders on its standard input. Returns the command's exit status.
fn run_shop(folder: &Path, flags: &str, orders: &str) -> Option<i32> {
    let set = "<set name='sessions' max-objects='0'><objects class='Shop$Session'/></set>";
    std::fs::write(folder.join("s.xml"), set).unwrap();
    std::fs::write(folder.join("orders"), orders).unwrap();
    let mut run = command();
    run.current_dir(folder).stdin(File::open(folder.join("orders")).unwrap());
    run.arg("run").args(flags.split(' ')).arg("--").arg(newest_jdk().tool("java"));
    run.args(["-XX:+UseSerialGC", "-cp"]).arg(classes().join("app")).arg("Shop");
    run.output().unwrap().status.code()
}

#[test]
fn the_flags_and_statuses_of_run_mean_the_same() {
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    let flags = "--sets s.xml --out r.json --paths 0 --retainers --walker jvmti --generations Shop* \
                 --max-pause 5m --max-memory 1G --tmpdir .";
    assert_eq!(run_shop(folder, flags, ""), Some(4));
    let report = parse(&read(&folder.join("r.json")));
    assert!(report["trigger"] == "exit" && report["walker"] == "jvmti" && report["retainers"].is_object());
    assert!(report["sets"][0]["objects"] == 3 && list(&report["sets"][0]["paths"]).is_empty());

    assert_eq!(run_shop(folder, "-s s.xml", "clear\n"), Some(0));
    assert_eq!(run_shop(folder, "-s s.xml --max-memory 1K", "clear\n"), Some(4));
    // The program's own failure comes before a broken budget.
    assert_eq!(run_shop(folder, "-s s.xml", "exit 7\n"), Some(7));

    let without_a_jvm =
        command().args(["run", "-s", "leaks", "--"]).arg(command().get_program()).arg("-V").output();
    assert_eq!(without_a_jvm.unwrap().status.code(), Some(1));
}
