//! A JVM that another program embeds. The agent must find the JVM's functions although they are not global.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use heapsets_java_tests::*;
use heapsets_os::libraries::file_name;
use tempfile::TempDir;
use walkdir::WalkDir;

/// The first file or folder of that name below `folder`. The places in a JDK differ between releases and systems.
fn find_in(folder: &Path, name: &str) -> PathBuf {
    let mut entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let found = entries.find(|entry| entry.file_name() == name);
    found.unwrap_or_else(|| panic!("{} has no {name}", folder.display())).into_path()
}

/// Compiles programs/launcher into `folder`, and returns the words to put before a command line of `java`.
fn launcher(jdk: &Jdk, folder: &TempDir) -> [PathBuf; 2] {
    let (program, mut compiler) = (folder.path().join("launcher"), jdk.cc());
    compiler.arg(repository().join("java-tests/programs/launcher/launcher.c"));
    let output = compiler.args(["-ldl", "-o"]).arg(&program).output().expect("there is a C compiler");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    [program, find_in(jdk.home(), "server").join(file_name("jvm"))]
}

/// What the agent learns by calling the JVM's exported functions.
#[derive(Debug, PartialEq)]
struct Findings {
    /// The code sources of the class loaders in a report.
    code_sources: Vec<String>,
    /// For each of the program's classes in the trace: its name, its source, and the names of its interfaces.
    classes: BTreeSet<(String, String, Vec<String>)>,
}

/// Runs the program `Loading`. The trace starts either with the JVM, or after the classes are loaded.
fn findings(launch: Launch, traces_from_start: bool) -> Findings {
    let launch = if traces_from_start { launch.agent("classload=t.log") } else { launch };
    let mut jvm = launch.start();
    ["kinds", "keep-plugin"].into_iter().for_each(|order| jvm.order(order));
    if !traces_from_start {
        assert_eq!(jvm.load("classload=t.log"), 0);
    }
    let report = jvm.dump(&objects("PluginLoader"));
    assert_eq!(jvm.finish(), "");

    let trace = jvm.trace();
    let all = trace.named("");
    let name_of = |id: &_| all.iter().find(|class| class.id == *id).unwrap().name.clone();
    let classes =
        ["Loading", "Plain", "made."].into_iter().flat_map(|prefix| trace.named(prefix)).map(|class| {
            // The name of a lambda's class ends in a counter and an address, which differ between runs.
            let name = class.name.split_inclusive("$$Lambda").next().unwrap().to_owned();
            (name, class.source.clone(), class.interfaces.iter().map(name_of).collect())
        });
    let loaders = report.only().paths.iter().flat_map(|path| &path.loaders);
    Findings {
        code_sources: loaders.flat_map(|loader| loader.code_sources.clone()).collect(),
        classes: classes.collect(),
    }
}

#[test]
fn an_embedded_jvm_gives_the_same_sources_and_interfaces_as_java() {
    for jdk in jdks() {
        let folder = TempDir::new().unwrap();
        let launcher = launcher(jdk, &folder);
        for traces_from_start in [true, false] {
            let expected = findings(jdk.launch("Loading"), traces_from_start);
            assert!(
                matches!(&expected.code_sources[..], [only] if only.ends_with("/plugin/")),
                "{expected:#?}"
            );
            let has = |class: &str, source: &str, count: usize| {
                let mut classes = expected.classes.iter();
                classes.any(|it| it.0 == class && it.1.ends_with(source) && it.2.len() == count)
            };
            assert!(has("Plain", "/plugin/", 1) && has("made.Unlinked", "", 2), "{expected:#?}");
            let embedded = findings(jdk.launch("Loading").through(&launcher), traces_from_start);
            assert_eq!(embedded, expected, "JDK {}, traced from the start: {traces_from_start}", jdk.version);
        }
    }
}
