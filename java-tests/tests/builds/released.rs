//! Checks that the jar and the plugins still offer everything that has been released.
//!
//! `java/released-api.txt` has one line for each released type, supertype, member, Maven goal and goal parameter.
//! This test makes the same list from today's jars. A line that is gone fails the test, and a new line does not.
//!
//! The test also writes today's list to `target/tmp/current-api.txt`. At a release, copy that file over the other.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use heapsets_java_tests::{dist, repository};
use roxmltree::{Document, Node};
use tempfile::TempDir;

use crate::api::newest;
use crate::sample::Log;

const RELEASED: &str = "java/released-api.txt";

#[test]
fn the_released_java_api_and_plugin_settings_are_still_there() {
    let Some(dist) = dist() else { return };
    let current = current_api(dist);
    let listing: String = current.iter().flat_map(|line| [line.as_str(), "\n"]).collect();
    std::fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join("current-api.txt"), listing).unwrap();

    let released = std::fs::read_to_string(repository().join(RELEASED)).unwrap();
    assert!(!released.trim().is_empty(), "{RELEASED} is empty");
    let missing: Vec<_> = released.lines().filter(|&line| !current.contains(line)).collect();
    assert!(missing.is_empty(), "these lines of {RELEASED} were removed or changed:\n{}", missing.join("\n"));
}

fn current_api(dist: &Path) -> BTreeSet<String> {
    let [api, maven, gradle] = ["heapsets", "heapsets-maven-plugin", "heapsets-gradle-plugin"]
        .map(|artifact| unpack(dist, artifact));
    let read = |jar: &TempDir, file| std::fs::read_to_string(jar.path().join(file)).expect(file);

    let mut lines = BTreeSet::new();
    for jar in [&api, &maven, &gradle] {
        lines.extend(public_types(jar.path()));
    }
    lines.extend(maven_goals(&read(&maven, "META-INF/maven/plugin.xml")));
    let gradle_plugin = read(&gradle, "META-INF/gradle-plugins/dev.heapsets.properties");
    lines.extend(gradle_plugin.lines().map(|line| format!("gradle plugin dev.heapsets: {line}")));
    let manifest = read(&api, "META-INF/MANIFEST.MF");
    let is_pinned =
        |line: &&str| line.starts_with("Automatic-Module-Name") || line.starts_with("Premain-Class");
    lines.extend(manifest.lines().filter(is_pinned).map(|line| format!("manifest {line}")));
    lines
}

/// Unpacks the jar of a published artifact into a new folder.
fn unpack(dist: &Path, artifact: &str) -> TempDir {
    let version = env!("CARGO_PKG_VERSION");
    let jar = dist.join(format!("repository/dev/heapsets/{artifact}/{version}/{artifact}-{version}.jar"));
    let folder = TempDir::new().unwrap();
    assert!(Log::of(Command::new(newest().tool("jar")).arg("xf").arg(jar).current_dir(&folder)).passed);
    folder
}

/// The class files below `folder`, except those of `internal` packages.
fn class_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() && !path.ends_with("internal") {
            files.extend(class_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "class") {
            files.push(path);
        }
    }
    files
}

/// Describes the public types below `folder` and their public and protected members, as `javap` prints them.
fn public_types(folder: &Path) -> Vec<String> {
    let javap = Log::of(
        Command::new(newest().tool("javap")).args(["-protected", "-constants"]).args(class_files(folder)),
    );
    assert!(javap.passed);
    let mut lines = Vec::new();
    // The type whose members javap is listing, if that type is public.
    let mut public_type = None;
    for line in javap.text.lines() {
        if let Some(declaration) = line.strip_suffix(" {") {
            // Each interface gets a line of its own, so that a class may gain another.
            let (declaration, interfaces) =
                declaration.split_once(" implements ").unwrap_or((declaration, ""));
            let name = declaration.split(' ').find(|word| word.contains('.'));
            public_type = name.filter(|_| declaration.starts_with("public "));
            if let Some(name) = public_type {
                lines.push(format!("{name}: {declaration}"));
                lines.extend(
                    interfaces.split_terminator(',').map(|it| format!("{name}: implements {}", it.trim())),
                );
            }
        } else if let (Some(name), Some(member)) = (public_type, line.strip_suffix(';')) {
            lines.push(format!("{name}: {}", member.trim()));
        }
    }
    lines
}

/// Describes the goals in a Maven plugin's descriptor, and the parameters that users can set.
fn maven_goals(descriptor: &str) -> Vec<String> {
    let document = Document::parse(descriptor).unwrap();
    let prefix = text_of(document.root_element(), "goalPrefix");
    let mut lines = Vec::new();
    for mojo in document.descendants().filter(|node| node.has_tag_name("mojo")) {
        let goal = format!("maven goal {prefix}:{}", text_of(mojo, "goal"));
        lines.push(format!("{goal}: phase {}", text_of(mojo, "phase")));
        let parameters = mojo.descendants().filter(|node| node.has_tag_name("parameter"));
        for parameter in parameters.filter(|&parameter| text_of(parameter, "editable") == "true") {
            let name = text_of(parameter, "name");
            let start = format!("{goal}: parameter {name}");
            let need = if text_of(parameter, "required") == "true" { "required" } else { "optional" };
            lines.push(format!("{start} is {} ({need})", text_of(parameter, "type")));
            if let Some(setting) = child(mojo, "configuration").and_then(|all| child(all, name)) {
                lines
                    .extend(setting.attribute("default-value").map(|it| format!("{start} defaults to {it}")));
                lines.extend(setting.text().map(|property| format!("{start} is read from {property}")));
            }
        }
    }
    lines
}

fn child<'a>(parent: Node<'a, 'a>, name: &str) -> Option<Node<'a, 'a>> {
    parent.children().find(|node| node.has_tag_name(name))
}

fn text_of<'a>(parent: Node<'a, 'a>, name: &str) -> &'a str {
    child(parent, name).and_then(|node| node.text()).expect(name)
}
