//! Today's command opens the released reports, traces and set files, and loses nothing.

use serde_json::Value;
use tempfile::TempDir;

use crate::json::{assert_keeps_values, remove_key, strings_of};
use crate::recording::{parse, printed, read, recorded_json, recorded_path, recorded_text};

const REPORTS: [&str; 5] = ["before", "paths", "language", "mistakes", "abandoned"];

/// What `heapsets report` makes of a report.
struct Forms {
    text: String,
    html: String,
    json: Value,
}

fn convert(report: &Value) -> Forms {
    let folder = TempDir::new().unwrap();
    // On one line, so that the command cannot simply copy the file as its JSON form.
    std::fs::write(folder.path().join("in.json"), report.to_string()).unwrap();
    printed(folder.path(), "report in.json --out r.txt --out r.html -o r.json", 0);
    let [text, html, json] = ["r.txt", "r.html", "r.json"].map(|name| read(&folder.path().join(name)));
    Forms { text, html, json: parse(&json) }
}

#[test]
fn a_report_is_written_back_with_every_value() {
    for name in REPORTS {
        let report = recorded_json(&format!("reports/{name}.json"));
        assert_keeps_values(&report, &convert(&report).json, name);
    }
}

#[test]
fn text_and_html_show_the_names_in_a_report() {
    let keys = ["jvm", "description", "reason", "signature", "method", "thread", "trace_id", "code_sources"];
    for name in REPORTS {
        let mut report = recorded_json(&format!("reports/{name}.json"));
        let forms = convert(&report);
        assert_eq!(printed(&recorded_path("reports"), &format!("report {name}.json"), 0), forms.text);
        // The text form shows only the largest retainers.
        remove_key(&mut report, "retainers");
        let html = forms.html.replace("&#34;", "\"").replace("&quot;", "\"");
        for key in keys.into_iter().chain(["warnings", "field"]) {
            for string in strings_of(&report, key) {
                assert!(forms.text.contains(string), "the text of {name} lacks the {key} {string}");
                assert!(html.contains(string), "the HTML of {name} lacks the {key} {string}");
            }
        }
    }
}

/// The wording is free to change, so this only asks that the key makes a difference.
#[test]
fn text_and_html_show_every_optional_key() {
    let of_paths =
        ["ignored", "ignored_by", "other_holders", "stale", "loaders", "generation", "omitted_before"];
    let of_before = ["holders_cut", "more_paths", "retainers", "children", "path", "budget", "unseen"];
    for (name, keys) in [("paths", of_paths), ("before", of_before)] {
        let report = recorded_json(&format!("reports/{name}.json"));
        let whole = convert(&report);
        for key in keys {
            let mut reduced = report.clone();
            remove_key(&mut reduced, key);
            if key == "ignored" {
                remove_key(&mut reduced, "ignored_by");
            }
            let reduced = convert(&reduced);
            assert!(reduced.text != whole.text, "the text does not show {key}");
            assert!(reduced.html != whole.html, "the HTML does not show {key}");
        }
    }
}

#[test]
fn diff_and_classes_give_the_released_results() {
    let cases = [
        ("diff", "diff reports/before.json reports/paths.json"),
        ("diff-abandoned", "diff reports/before.json reports/abandoned.json"),
        ("classes", "classes traces/after.log"),
        ("classes-by", "classes traces/after.log --by loader --top 2"),
        ("classes-duplicates", "classes traces/after.log --duplicates"),
        ("classes-hierarchy", "classes traces/after.log --hierarchy Released$*Item"),
        ("classes-timeline", "classes traces/after.log --timeline --step 500ms"),
        ("classes-diff", "classes traces/before.log --diff traces/after.log"),
    ];
    let folder = recorded_path("");
    for (name, arguments) in cases {
        let today = parse(&printed(&folder, &format!("{arguments} --json"), 0));
        assert_keeps_values(&recorded_json(&format!("outputs/{name}.json")), &today, name);
        assert!(printed(&folder, arguments, 0).lines().count() > 1, "{arguments}");
    }
}

#[test]
fn a_trace_gives_the_released_cds_list() {
    let list = printed(&recorded_path("traces"), "classes after.log --cds-list", 0);
    assert_eq!(list, recorded_text("outputs/classes-cds-list.txt"));
}

#[test]
fn check_accepts_the_set_files() {
    let cases = [
        ("paths.xml", "workers"),
        ("language.xml", "weak-soft"),
        ("mistakes.xml", "primitive"),
        ("bare.xml", "bare"),
        ("predefined/leaks.xml", "finalizer-backlog"),
    ];
    for (file, set) in cases {
        let listing = printed(&recorded_path("sets"), &format!("check {file}"), 0);
        assert!(listing.contains(set), "{file}: {listing}");
    }
}
