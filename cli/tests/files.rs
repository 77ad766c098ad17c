//! The verbs that need no JVM. java-tests has the others.

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, String)]) -> Self {
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, content)| std::fs::write(folder.path().join(name), content).unwrap());
        Self(folder)
    }

    /// Checks the exit status. Returns standard output if the status is 0, and standard error otherwise.
    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_heapsets"));
        let output = command.current_dir(&self.0).args(arguments.split(' ')).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{output:?}");
        String::from_utf8(if status == 0 { output.stdout } else { output.stderr }).unwrap()
    }
}

/// Each class is given as its name, its number of objects and the static field that holds them. An object has
/// 10 bytes, and the field's name is also the path's signature.
fn set(name: &str, verdict: &str, classes: &[(&str, u64, &str)], more_paths: u64) -> Value {
    let class = |&(name, objects, _): &(&str, u64, &str)| json!({"name": name, "objects": objects, "bytes": objects * 10});
    let path = |&(name, objects, field): &(&str, u64, &str)| {
        json!({"objects": objects, "bytes": objects * 10, "class": name, "signature": field,
               "steps": [{"class": "Registry", "kind": "static-field", "field": field}]})
    };
    let objects: u64 = classes.iter().map(|class| class.1).sum();
    json!({"name": name, "objects": objects, "bytes": objects * 10, "retained_bytes": objects * 100, "verdict": verdict,
           "classes": Vec::from_iter(classes.iter().map(class)), "paths": Vec::from_iter(classes.iter().map(path)),
           "more_paths": more_paths})
}

fn report(live: u64, sets: &[Value]) -> String {
    json!({"format": 1, "trigger": "dump", "walker": "direct", "pause_ms": 1, "total_ms": 2, "generations": [],
           "warnings": [], "live": {"objects": live, "bytes": live * 10}, "sets": sets})
    .to_string()
}

/// The part of a diff between its table of captures and its notes.
fn changes(diff: &str) -> &str {
    &diff[diff.find("live heap").unwrap()..diff.find("\nNote: ").unwrap()]
}

#[test]
fn very_long_names_are_shortened_except_in_json() {
    let long = format!("shop.{}End", "Generated".repeat(500));
    let mut carts = set("carts", "fail", &[(&long, 2, "open")], 0);
    carts["generations"] = json!([{"name": long, "objects": 2, "bytes": 20}]);
    let path = &mut carts["paths"][0];
    path["root"] = json!({"kind": "thread", "class": long, "thread": long});
    path["steps"] = json!([{"class": long, "kind": "field", "field": long, "target": long, "thread": long}]);
    let mut after: Value = serde_json::from_str(&report(9, &[carts])).unwrap();
    after["generations"] = json!(["first", long]);
    let before = report(9, &[set("carts", "pass", &[], 0)]);
    let folder = Folder::with(&[("a.json", before), ("b.json", after.to_string())]);
    folder.run("report b.json --out r.html --out r.json", 0);
    let read = |name| std::fs::read_to_string(folder.0.path().join(name)).unwrap();
    for form in [folder.run("report b.json", 0), read("r.html"), folder.run("diff a.json b.json", 0)] {
        assert!(form.contains("…(4,348 more)…") && !form.contains(&"Generated".repeat(10)), "{form}");
    }
    assert!(read("r.json").contains(&long) && !read("r.json").contains('…'));
}

#[test]
fn diff_pairs_sets_classes_and_paths() {
    let before = [
        set("carts", "pass", &[("Cart", 2, "open"), ("Line", 5, "lines"), ("Tag", 1, "tags")], 0),
        set("cut", "none", &[("A", 1, "a")], 3),
        set("old", "none", &[], 0),
    ];
    let after = [
        set("carts", "fail", &[("Cart", 9, "open"), ("Tag", 1, "tags"), ("Odd\n", 3, "odd")], 0),
        set("cut", "none", &[("A", 1, "b")], 0),
    ];
    let folder = Folder::with(&[("a.json", report(100, &before)), ("b.json", report(90, &after))]);
    let expected = r"live heap: objects 100 → 90 (-10), size 1000 B → 900 B (-100 B)

carts: objects 8 → 13 (+5), size 80 B → 130 B (+50 B), retaining 800 B → 1.3 KB (+500 B); pass → fail
  class            +7      +70 B  Cart (2 → 9)
                   +3      +30 B  Odd\n (0 → 3)
                   -5      -50 B  Line (5 → 0)
  path             +7      +70 B  open Cart by Registry.open (2 → 9)
                   +3      +30 B  odd Odd\n by Registry.odd (0 → 3)
                   -5      -50 B  lines Line by Registry.lines (5 → 0)

cut: objects 1, size 10 B, retaining 100 B
  path              ?          ?  b A by Registry.b (? → 1, ? → 10 B)
                   -1      -10 B  a A by Registry.a (1 → 0)

old: objects 0 → ?, size 0 B → ?, retaining 0 B → ?; only in the earlier report
";
    assert_eq!(changes(&folder.run("diff a.json b.json", 0)), expected);

    let difference: Value = serde_json::from_str(&folder.run("diff a.json b.json --json", 0)).unwrap();
    let carts = &difference["sets"][0];
    assert_eq!(
        (&difference["format"], &carts["verdict"]),
        (&json!(1), &json!({"before": "pass", "after": "fail"}))
    );
    let cart =
        json!({"name": "Cart", "before": {"objects": 2, "bytes": 20}, "after": {"objects": 9, "bytes": 90}});
    assert_eq!((&carts["classes"][0], &carts["paths"][0]["signature"]), (&cart, &json!("open")));
    assert!(!folder.run("diff a.json a.json", 0).contains('→'));
    assert!(folder.run("diff a.json c.json", 1).contains("cannot read the report c.json"));
}

#[test]
fn diff_shows_no_figures_for_an_abandoned_capture() {
    let before = report(100, &[set("carts", "fail", &[("Cart", 1, "open")], 0)]);
    let mut after: Value = serde_json::from_str(&report(0, &[set("carts", "inconclusive", &[], 0)])).unwrap();
    after["live"] = Value::Null;
    let folder = Folder::with(&[("a.json", before), ("b.json", after.to_string())]);
    let expected = "live heap: objects 100 → ?, size 1000 B → ?

carts: objects 1 → ?, size 10 B → ?, retaining 100 B → ?; fail → inconclusive
";
    assert_eq!(changes(&folder.run("diff a.json b.json", 0)), expected);
}

#[test]
fn report_gives_text_or_files() {
    let json = report(1, &[set("carts", "fail", &[("Cart", 2, "open")], 0)]);
    let folder = Folder::with(&[("a.json", json.clone()), ("cut.json", json[..50].to_owned())]);
    let text = folder.run("report a.json", 0);
    assert!(text.contains("carts: 2 objects") && text.contains("static open"), "{text}");
    assert_eq!(folder.run("report a.json --out a.txt --out a.html", 0), "");
    let read = |name| std::fs::read_to_string(folder.0.path().join(name)).unwrap();
    assert!(read("a.txt") == text && read("a.html").starts_with("<!doctype html>"));
    assert!(folder.run("report cut.json --out a.txt", 1).contains("cut short") && read("a.txt") == text);
    assert_eq!(
        folder.run("report a.json --out no/a.txt", 1),
        "heapsets: cannot write the report no/a.txt: its folder does not exist\n"
    );
}

#[test]
fn check_lists_the_sets_or_shows_every_mistake() {
    let good = "<sets><set name='a' max-objects='1000' max-bytes='1K'><roots/></set><set name='b'><roots/></set></sets>";
    let folder =
        Folder::with(&[("good.xml", good.into()), ("x.xml", "<rots/>".into()), ("y.xml", "<not/>".into())]);
    assert_eq!(folder.run("check good.xml", 0), "a: max-objects 1,000, max-bytes 1,024\nb: no budget\n");
    let mistakes = folder.run("check good.xml x.xml y.xml", 1);
    assert!(mistakes.contains("\n --> x.xml:1:2\n") && mistakes.contains("\n --> y.xml:1:2\n"), "{mistakes}");
}

#[test]
fn every_predefined_set_prints_as_a_file_that_means_the_same() {
    let list = Folder::with(&[]).run("sets", 0);
    let names: Vec<_> = list.lines().map(|line| line.split_once("  ").unwrap().0).collect();
    assert!(names.len() == 8 && list.lines().all(|line| line.ends_with('.')), "{list}");
    for name in names {
        let folder = Folder::with(&[("copy.xml", Folder::with(&[]).run(&format!("sets {name}"), 0))]);
        // Sets of one name that differ would be a mistake.
        assert_eq!(folder.run(&format!("check copy.xml {name}"), 0), folder.run(&format!("check {name}"), 0));
    }
    assert!(Folder::with(&[]).run("sets lost-ui", 2).contains("lostui"));
}

#[test]
fn bash_completes_verbs_and_flags() {
    let folder = Folder::with(&[]);
    for (words, completion) in [("heapsets gen", "generation"), ("heapsets dump --tmp", "--tmpdir")] {
        let script = folder.run("completions bash", 0)
            + &format!("COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))\n")
            + r#"_heapsets heapsets "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}""#;
        let output = Command::new("bash").args(["-c", &script]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), completion);
    }
}

#[test]
fn a_wrong_file_is_refused_from_its_first_bytes() {
    let log = "12:00:00 INFO the shop is open\n".repeat(3000);
    let json_lines = "{\"level\": \"info\"}\n".repeat(5000);
    let files = [("heap", "JAVA PROFILE 1.0.2\0".to_owned()), ("log", log), ("lines", json_lines)];
    let folder = Folder::with(&files);
    // Nobody could read so much, and the file system stores none of it.
    for (name, _) in &files {
        std::fs::File::options()
            .write(true)
            .open(folder.0.path().join(name))
            .unwrap()
            .set_len(1 << 40)
            .unwrap();
    }
    for (arguments, cause) in [
        ("report heap", "it is a heap dump; read it with `heapsets analyze`"),
        ("classes heap", "heap is a heap dump; read it with `heapsets analyze`"),
        ("check heap", "it is larger than"),
        ("report log", "it is no JSON report"),
        ("diff lines lines", "it is not valid JSON"),
        ("classes log", "log:1: "),
        ("classes lines", "lines is JSON"),
        ("analyze log", "it is a text file"),
        ("analyze .", "it is a folder"),
        ("dump heap", "read a heap dump with `heapsets analyze`"),
    ] {
        let error = folder.run(arguments, 1);
        assert!(error.contains(cause), "{arguments}: {error}");
    }
}
