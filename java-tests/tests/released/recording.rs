//! The recorded files, and the means to repeat the runs that they came from.

use std::path::{Path, PathBuf};
use std::process::Output;

use heapsets_java_tests::{Jdk, Jvm, Launch, command, jdks, repository};
use serde_json::Value;

/// The path of a recorded file.
pub fn recorded_path(name: &str) -> PathBuf {
    repository().join("java-tests/tests/released/9b24b03").join(name)
}

pub fn recorded_text(name: &str) -> String {
    read(&recorded_path(name))
}

pub fn recorded_json(name: &str) -> Value {
    parse(&recorded_text(name))
}

pub fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

pub fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|error| panic!("{error}: {text}"))
}

pub fn newest_jdk() -> &'static Jdk {
    jdks().iter().max_by_key(|jdk| jdk.version).expect("there is a JDK")
}

/// Prepares the recorded program, with the recorded set files in its folder.
pub fn program(jdk: &'static Jdk) -> Launch {
    // Both walkers work with this collector. The softly held item must outlive the collections.
    let launch = jdk.launch("Released").flags("-XX:+UseSerialGC -XX:SoftRefLRUPolicyMSPerMB=1000000");
    ["paths.xml", "language.xml", "mistakes.xml", "bare.xml"]
        .into_iter()
        .fold(launch, |launch, name| launch.file(name, recorded_text(&format!("sets/{name}"))))
}

/// Takes the program from the state of `before.json` to that of the other recorded reports.
pub fn grow(jvm: &mut Jvm) {
    assert_eq!(jvm.load("generation=noon,generations=Released*"), 0);
    jvm.order("grow");
    jvm.order("gc");
}

/// Has the agent report now, with more options.
pub fn dump(jvm: &Jvm, options: &str) -> Value {
    assert_eq!(jvm.load(&format!("dump,out=now.json,{options}")), 0, "{options}");
    take_report(jvm, "now.json")
}

/// Reads a report in the JVM's folder and removes it, so that it cannot be taken for a later one.
pub fn take_report(jvm: &Jvm, name: &str) -> Value {
    let report = parse(&jvm.read(name));
    std::fs::remove_file(jvm.path(name)).unwrap();
    report
}

/// Runs the command in `folder`. The arguments are separated by spaces.
pub fn heapsets(folder: &Path, arguments: &str) -> Output {
    command().current_dir(folder).args(arguments.split_whitespace()).output().expect("the command starts")
}

/// Like [`heapsets`], but checks the exit status and returns the standard output.
pub fn printed(folder: &Path, arguments: &str, status: i32) -> String {
    let output = heapsets(folder, arguments);
    assert_eq!(output.status.code(), Some(status), "heapsets {arguments}: {output:?}");
    String::from_utf8(output.stdout).expect("the command prints UTF-8")
}
