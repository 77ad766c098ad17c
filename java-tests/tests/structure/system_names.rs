//! Only the code for Linux may name Linux's files and libraries, so that a port has few places to change.

use heapsets_os::testing::SYSTEM_NAMES;

use crate::sources::{self, Sources};

/// The build script runs on the host, and so cannot ask `os` for the name of the target's library.
const LINUX_FOLDERS: [&str; 3] = ["os", "cli/src/attach/linux", "cli/build.rs"];

/// The lines outside those folders that have such a name, each as `file:line: text`.
fn violations(sources: &Sources) -> Vec<String> {
    let mut found = Vec::new();
    for (file, text) in sources {
        if LINUX_FOLDERS.iter().any(|folder| file.starts_with(folder)) {
            continue;
        }
        for (number, line) in (1..).zip(text.lines()) {
            if SYSTEM_NAMES.iter().any(|name| has_name(line, name)) {
                found.push(format!("{}:{number}: {}", file.display(), line.trim()));
            }
        }
    }
    found
}

/// Whether a line has the name, and not only a longer word such as `.sort` or `glibc`.
fn has_name(line: &str, name: &str) -> bool {
    line.match_indices(name).any(|(start, _)| {
        let (before, after) = (&line[..start], &line[start + name.len()..]);
        let ends_a_word = name.starts_with(char::is_alphanumeric) && before.ends_with(char::is_alphanumeric);
        let starts_a_word = after.starts_with(|next: char| next.is_alphanumeric() || next == '_');
        !ends_a_word && !starts_a_word
    })
}

#[test]
fn only_the_code_for_linux_names_linux() {
    let found = violations(&sources::workspace());
    assert!(found.is_empty(), "move these into one of {LINUX_FOLDERS:?}:\n{}", found.join("\n"));
}

#[test]
fn each_name_is_caught_in_code_and_comments_outside_those_folders() {
    let [process_table, c_library, extension] = SYSTEM_NAMES;
    for line in [
        format!("read(\"{process_table}/self/maps\");"),
        format!("// It reads {process_table}."),
        format!("{c_library}::getpid();"),
        format!("use {c_library};"),
        format!("open(\"libjvm{extension}\");"),
        format!("open(\"libz{extension}.1\");"),
    ] {
        let text = format!("\n{line}");
        let files = ["os/src/a.rs", "cli/src/attach/linux/a.rs", "cli/src/attach/a.rs", "osx/build.rs"];
        assert_eq!(
            violations(&sources::sketch(&files.map(|file| (file, &*text)))),
            [format!("cli/src/attach/a.rs:2: {line}"), format!("osx/build.rs:2: {line}")]
        );
    }
}

#[test]
fn longer_words_are_not_caught() {
    let text = "list.sort(); class.source; total.so_far; // glibc, libcrypto, src/process, and so on";
    assert_eq!(violations(&sources::sketch(&[("cli/src/main.rs", text)])), [""; 0]);
}
