//! What `heapsets diff` says about the files that it is given.

use std::process::Command;

use heapsets_formats::options::Format;
use heapsets_formats::report::{FORMAT, Holders, Report, Tally};
use serde_json::Value;
use tempfile::TempDir;

fn report(minute: u32) -> Report {
    Report {
        format: FORMAT,
        pid: 7,
        time: format!("2026-01-01T10:0{minute}:00Z"),
        program: Some("shop.jar".to_owned()),
        live: Some(Tally { objects: 1, bytes: 2048 }),
        holders: Some(Holders::default()),
        ..Report::default()
    }
}

fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, report) in [
        ("1", report(1)),
        ("2", report(2)),
        ("3", report(3)),
        ("copy", report(2)),
        ("restart", Report { pid: 8, ..report(4) }),
        ("other", Report { pid: 9, program: Some("mail.jar".to_owned()), ..report(4) }),
        ("old", Report { holders: None, program: None, ..report(4) }),
        ("abandoned", Report { holders: None, live: None, ..report(4) }),
    ] {
        std::fs::write(folder.path().join(format!("{name}.json")), report.render(Format::Json)).unwrap();
    }
    folder
}

/// Returns the exit status, standard output and standard error.
fn diff(folder: &TempDir, names: &str, flags: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_heapsets"));
    command.current_dir(folder).arg("diff").args(names.split(' ').map(|name| format!("{name}.json")));
    let output = command.args(flags.split_whitespace()).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn it_leads_with_the_growth_and_names_each_capture() {
    let (folder, expected) = (
        folder(),
        "Nothing grew steadily over 3 captures in 2 min.

captures  1.json  2026-01-01T10:01:00Z     2.0 KB  pid 7 (shop.jar)
          2.json  2026-01-01T10:02:00Z     2.0 KB  pid 7 (shop.jar)
          3.json  2026-01-01T10:03:00Z     2.0 KB  pid 7 (shop.jar)

live heap: objects 1, size 2.0 KB
",
    );
    let printed = diff(&folder, "1 2 3", "--out d.txt --out d.json --out d.html");
    assert_eq!(printed, (0, expected.to_owned(), String::new()));
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!((read("d.txt"), read("d.json")), (printed.1, diff(&folder, "1 2 3", "--json").1));
    assert!(read("d.html").contains("Nothing grew steadily") && read("d.html").contains("2.json"));
}

#[test]
fn it_warns_of_files_that_are_no_series_and_fail_passes_only_what_can_tell() {
    let folder = folder();
    for (names, code, words, captures, status_with_fail) in [
        ("1 3 2", "wrong-order", "2.json (2026-01-01T10:02:00Z) is older than 3.json", 3, 1),
        ("1 2 2", "repeated-capture", "2.json is named twice", 3, 1),
        ("1 2 copy", "repeated-capture", "2.json and copy.json are the same capture", 3, 1),
        ("1 2 restart", "different-processes", "restart.json of pid 8", 3, 0),
        ("1 2 other", "different-programs", "other.json of mail.jar", 3, 0),
        ("1 2 3 abandoned", "capture-left-out", "abandoned.json was abandoned", 3, 0),
        ("1 2 old", "no-holders", "old.json, so the growth is that of the other files", 2, 1),
        ("1 old", "no-holders", "cannot be shown; `heapsets dump PID --out FILE.json`", 2, 1),
    ] {
        let (status, text, _) = diff(&folder, names, "");
        assert!(status == 0 && text.contains(words), "{text}");
        let (status, json, said) = diff(&folder, names, "--json --fail");
        assert!(status == status_with_fail && said.contains(words), "{names}: {status}, {said}");
        let json: Value = serde_json::from_str(&json).unwrap();
        assert_eq!(
            Vec::from_iter(json["diagnostics"].as_array().unwrap().iter().map(|it| &it["code"])),
            [code]
        );
        assert_eq!(json["captures"].as_array().unwrap().len(), captures);
    }
}

#[test]
fn it_needs_two_reports_and_replaces_none_of_them() {
    let folder = folder();
    assert_eq!(diff(&folder, "1", "").0, 2);
    let (status, _, said) = diff(&folder, "1 2", "--out ./2.json");
    assert!(status == 1 && said.contains("would replace the report 2.json"), "{said}");
}
