//! `heapsets classes` on small traces. java-tests gives it real ones.

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const TRACE: &str = include_str!("shop.log");

/// Runs the command on `trace`, saved as `t.log`. Returns the exit status, standard output and standard error.
fn run(trace: impl AsRef<[u8]>, arguments: &str) -> (i32, String, String) {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("t.log"), trace).unwrap();
    std::fs::write(folder.path().join("shop.log"), TRACE).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_heapsets"));
    command.current_dir(&folder).args(["classes", "t.log"]).args(arguments.split_whitespace());
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn result(trace: &str, arguments: &str) -> Value {
    let (status, stdout, stderr) = run(trace, &format!("{arguments} --json"));
    assert_eq!((status, &*stderr), (0, ""));
    serde_json::from_str(&stdout).unwrap()
}

/// The values of `keys` in each object of a list.
fn columns(list: &Value, keys: &[&str]) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| keys.iter().map(|&key| item[key].clone()).collect::<Value>())
        .collect()
}

#[test]
fn sums_up_by_loader_jar_and_package() {
    let summary = result(TRACE, "");
    let totals = ["format", "classes", "bytes", "hidden_classes", "unloaded_classes", "duplicate_names"];
    assert_eq!(totals.map(|key| summary[key].as_u64().unwrap()), [1, 10, 4950, 1, 1, 2]);
    assert_eq!(
        columns(&summary["loaders"], &["id", "classes", "bytes", "to_string"]),
        json!([["0x0", 2, 2100, null], ["0x8", 4, 1650, null], ["0x3", 4, 1200, "shop v1"]])
    );
    assert_eq!(
        columns(&result(TRACE, "--by jar --top 2")["jars"], &["name", "bytes"]),
        json!([["jrt:/java.base", 2100], ["file:/srv/v2.jar", 1650]])
    );
    let text = "10 classes, 4.8 KB; 1 hidden; 1 unloaded.\n2 names in several loaders; see --duplicates.\n\n  \
                classes   bytes  package\n        8  2.8 KB  shop\n  and 2 more; --by package lists all\n";
    assert_eq!(run(TRACE, "--by package --top 1").1, text);
    assert_eq!(result(&TRACE.replace("s] ", "s][250us] "), "")["duration_ms"], 2.5);
}

#[test]
fn finds_names_in_several_loaders() {
    let found = result(TRACE, "--duplicates");
    assert_eq!(
        columns(&found["duplicates"], &["name", "differs"]),
        json!([["shop.Cart", true], ["shop.Base", false]])
    );
    assert!(
        run(TRACE, "--duplicates").1.contains("shop.Cart (differs)\n  0x0000000b  700 B  file:/srv/v1.jar")
    );
}

#[test]
fn shows_a_hierarchy_for_each_definition() {
    let found = result(TRACE, "--hierarchy shop.Base");
    let tree = |index: usize, side: &str| columns(&found["hierarchies"][index][side], &["depth", "id"]);
    assert_eq!(tree(0, "supertypes"), json!([[1, "0x1"], [1, "0x2"]]));
    assert_eq!(tree(0, "subtypes"), json!([[1, "0x5"]]));
    assert_eq!(tree(1, "subtypes"), json!([[1, "0xa"], [2, "0xc"], [1, "0xb"]]));
}

#[test]
fn shows_loading_over_time() {
    let steps = &result(TRACE, "--timeline --step 100ms")["timeline"];
    assert_eq!(
        columns(steps, &["start_ms", "classes", "unloaded_classes"]),
        json!([[0, 2, 0], [100, 4, 0], [200, 0, 0], [300, 4, 1]])
    );
    assert_eq!(result(TRACE, "--timeline")["step_ms"], 20);
}

#[test]
fn compares_by_name_and_bytes() {
    let earlier =
        TRACE.replace("shop.Gift", "shop.Old").replace("0x0000000b", "0x000000ff").replace("/0x01", "/0x02");
    let difference = result(&earlier.replace("bytes: 2000", "bytes: 0"), "--diff shop.log");
    let names = ["added", "removed", "changed"].map(|list| columns(&difference[list], &["name"]));
    assert_eq!(names, [json!([["shop.Gift"]]), json!([["shop.Old"]]), json!([["shop.Cart"]])]);
    assert!(run(TRACE, "--diff shop.log").1.starts_with("0 added, 0 removed, 0 changed."));
}

#[test]
fn the_class_list_has_only_what_the_jvm_can_use() {
    let (_, list, messages) = run(TRACE, "--cds-list");
    let expected = "java/lang/Object id: 0\njava/io/Serializable id: 1\n\
                    shop/Base id: 2 super: 0 interfaces: 1 source: /srv/v1.jar\n\
                    shop/Cart id: 3 super: 2 source: /srv/v1.jar\n\
                    shop/Gift id: 4 super: 2 source: /srv/v2.jar\n";
    assert_eq!(list, expected);
    assert!(messages.contains("1 class, such as shop.BigCart: a supertype is left out"), "{messages}");
    assert!(messages.contains("such as shop.a b\\u{1b}: a class list cannot spell the name"), "{messages}");
}

#[test]
fn the_class_list_names_no_jar_for_the_built_in_loaders_of_any_jdk() {
    let trace = |loader: &str| {
        format!(
            "java.lang.Object klass: 0x1 super: 0x0 source: /nowhere/rt.jar by [NULL class_loader] \
             bytes: 1 checksum: 0x00000001\n\
             a.B klass: 0x3 super: 0x1 source: file:/nowhere/a.jar by [class loader 0x2 '{loader}'] \
             bytes: 1 checksum: 0x00000002\n"
        )
    };
    for (loader, line) in [
        ("jdk.internal.loader.ClassLoaders$AppClassLoader", "a/B id: 1"),
        ("sun.misc.Launcher$AppClassLoader", "a/B id: 1"),
        ("sun.misc.Launcher$ExtClassLoader", "a/B id: 1"),
        ("java.net.URLClassLoader", "a/B id: 1 super: 0 source: /nowhere/a.jar"),
    ] {
        assert_eq!(run(trace(loader), "--cds-list").1, format!("java/lang/Object id: 0\n{line}\n"));
    }
}

#[test]
fn the_class_list_leaves_out_files_that_are_gone_changed_or_too_old() {
    let folder = TempDir::new().unwrap();
    std::fs::create_dir(folder.path().join("shop")).unwrap();
    let class_file = b"\xca\xfe\xba\xbe\0\0\0\x31";
    std::fs::write(folder.path().join("shop/Base.class"), class_file).unwrap();
    let stale = TRACE.replace("/srv/v1.jar", &folder.path().to_string_lossy());
    assert!(run(&stale, "--cds-list").2.contains("such as shop.Base: its file has changed"));
    let trace = stale.replace("0x0000000a", &format!("{:#010x}", crc32fast::hash(class_file)));
    let (_, list, messages) = run(&trace, "--cds-list");
    let names: Vec<_> = list.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(names, ["java/lang/Object", "java/io/Serializable", "shop/Base"]);
    assert!(messages.contains("5 classes, such as shop.Cart: its jar or folder is gone"), "{messages}");
    let of_jdk_11 = trace.replace("java.io.Serializable", "jdk.internal.misc.SharedSecrets");
    assert!(run(of_jdk_11, "--cds-list").2.contains("such as shop.Base: JDK 11 cannot archive"));
}

#[test]
fn a_trace_reads_the_same_however_it_was_saved() {
    let expected = run(TRACE, "");
    let utf_16: Vec<_> = format!("\u{feff}{TRACE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [TRACE.replace('\n', " \r\n\r\n"), format!("\u{feff}{}", TRACE.trim_end())];
    for saved in texts.map(String::into_bytes).into_iter().chain([utf_16]) {
        assert_eq!(run(saved, ""), expected);
    }
    let (status, stdout, stderr) = run(format!("{TRACE}shop.Cut klass: 0x"), "");
    assert!(status == 0 && stdout == expected.1 && stderr.contains("t.log:14: the last line is cut short"));
}

#[test]
fn bad_input_names_its_cause() {
    let undecorated: String =
        TRACE.lines().map(|line| format!("{}\n", line.split_once(' ').unwrap().1)).collect();
    for (trace, arguments, words) in [
        ("", "", "t.log has no classes"),
        (&TRACE.replace("700", "7e2"), "", "t.log:5: expected a size, found `7e2"),
        (&TRACE.repeat(2), "", "t.log:14: the id 0x1 is taken"),
        ("[Loaded a.B from file:/a/]\n", "", "without classload-level=debug"),
        ("[0.008s][info][class,load] java.lang.Object source: jrt:/java.base\n", "", "the JVM's own log"),
        (&undecorated, "--timeline", "decorate=uptime"),
        (TRACE, "--step 1s", "add --timeline"),
        (TRACE, "--hierarchy shop.Crat", "did you mean `shop.Cart`?"),
        (TRACE, "--diff missing.log", "cannot read the trace missing.log"),
    ] {
        let (status, stdout, stderr) = run(trace, arguments);
        assert!(status == 1 && stdout.is_empty() && stderr.contains(words), "{words}: {stderr}");
    }
}
