//! No crate has an import circle, so each can be read from the bottom up.
//!
//! There are two kinds. Files form a circle when their imports lead back to the first file. Folders form one
//! when the same happens with each folder taken as a whole, among the folders and files next to it. For
//! example, if `a/x.rs` imports `b/x.rs` and `b/y.rs` imports `a/y.rs`, then `a` and `b` form a circle, although
//! no files do.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use crate::imports::{self, Import};
use crate::sources::{self, Sources};

/// For each file or folder, those that it imports, each with the first import that does so.
type Graph<'a> = BTreeMap<PathBuf, BTreeMap<PathBuf, &'a Import>>;

/// Describes the circles of all crates. A description is a heading, and a line for each import in the circle.
fn circles(sources: &Sources) -> Vec<String> {
    let mut found = Vec::new();
    for root in sources.keys().filter(|file| is_crate_root(file)) {
        let imports = imports::of_crate(sources, root);
        let files = graph(&imports, |import| (import.from.clone(), import.to.clone()));
        found.extend(shortest_circles(&files).iter().map(|circle| describe(&files, circle)));
        let folders = graph(&imports, siblings);
        let has_folder = |circle: &Vec<&Path>| circle.iter().any(|&node| !sources.contains_key(node));
        found.extend(
            shortest_circles(&folders).into_iter().filter(has_folder).map(|it| describe(&folders, &it)),
        );
    }
    found
}

fn is_crate_root(file: &Path) -> bool {
    let names: Vec<_> = file.iter().map(|name| name.to_str().unwrap()).collect();
    matches!(
        names[..],
        [.., "src", "lib.rs" | "main.rs"] | [.., "src", "bin", _] | [.., "src", "bin", _, "main.rs"]
    )
}

fn graph(imports: &[Import], ends: fn(&Import) -> (PathBuf, PathBuf)) -> Graph<'_> {
    let mut graph = Graph::new();
    for import in imports {
        let (from, to) = ends(import);
        graph.entry(from).or_default().entry(to).or_insert(import);
    }
    graph
}

/// The two entries of one folder that an import connects: `src/a` and `src/b` for `src/a/x.rs` and `src/b/y.rs`.
fn siblings(import: &Import) -> (PathBuf, PathBuf) {
    let shared = import.from.iter().zip(&import.to).take_while(|(from, to)| from == to).count();
    (import.from.iter().take(shared + 1).collect(), import.to.iter().take(shared + 1).collect())
}

/// The shortest circle through each node that is in one. Each is listed once, from its first node by name.
fn shortest_circles<'a>(graph: &'a Graph<'_>) -> BTreeSet<Vec<&'a Path>> {
    let from_least = |mut circle: Vec<&'a Path>| {
        let least = (0..circle.len()).min_by_key(|&index| circle[index]).unwrap();
        circle.rotate_left(least);
        circle
    };
    graph.keys().filter_map(|start| shortest_circle(graph, start)).map(from_least).collect()
}

/// A breadth-first search from `start` back to it.
fn shortest_circle<'a>(graph: &'a Graph<'_>, start: &'a Path) -> Option<Vec<&'a Path>> {
    let mut seen = BTreeSet::new();
    let mut paths = VecDeque::from([vec![start]]);
    while let Some(path) = paths.pop_front() {
        for next in graph.get(path[path.len() - 1]).into_iter().flat_map(BTreeMap::keys) {
            if next == start {
                return Some(path);
            }
            if seen.insert(next) {
                paths.push_back([&path[..], &[next]].concat());
            }
        }
    }
    None
}

fn describe(graph: &Graph<'_>, circle: &[&Path]) -> String {
    let names: Vec<_> = circle.iter().chain(&circle[..1]).map(|node| node.display().to_string()).collect();
    let mut text = names.join(" -> ");
    for (&from, &to) in circle.iter().zip(circle.iter().cycle().skip(1)) {
        let Import { from, line, to } = graph[from][to];
        text += &format!("\n    {}:{line} imports {}", from.display(), to.display());
    }
    text
}

#[test]
fn no_crate_has_an_import_circle() {
    let sources = sources::workspace();
    for name in ["agent", "cli", "engine", "formats", "java-tests"] {
        let mut roots = sources.keys().filter(|file| file.starts_with(name) && is_crate_root(file));
        assert!(roots.any(|root| !imports::of_crate(&sources, root).is_empty()), "{name} was not read");
    }
    let found = circles(&sources);
    assert!(found.is_empty(), "{} import circles:\n{}", found.len(), found.join("\n"));
}

/// The headings of the circles in made-up files.
fn headings(files: &[(&str, &str)]) -> Vec<String> {
    circles(&sources::sketch(files)).iter().map(|it| it.lines().next().unwrap().to_owned()).collect()
}

/// The headings for a crate in which `a.rs` imports `b.rs`, and `b.rs` has this text.
fn with_b(text: &str) -> Vec<String> {
    headings(&[("src/lib.rs", "mod a; mod b;"), ("src/a.rs", "use crate::b::B;"), ("src/b.rs", text)])
}

#[test]
fn a_circle_is_printed_with_the_line_of_each_import() {
    let sources = sources::sketch(&[
        ("src/main.rs", "mod a; mod b; mod c;"),
        ("src/a.rs", "use crate::b::B;"),
        ("src/b.rs", "\nuse crate::c::C;"),
        ("src/c.rs", "\n\nuse crate::a::A;"),
    ]);
    let expected = "src/a.rs -> src/b.rs -> src/c.rs -> src/a.rs
    src/a.rs:1 imports src/b.rs
    src/b.rs:2 imports src/c.rs
    src/c.rs:3 imports src/a.rs";
    assert_eq!(circles(&sources), [expected]);
}

#[test]
fn every_way_to_name_a_module_counts() {
    for text in [
        "use crate::a;",
        "pub use super::a::*;",
        "use crate::{a::{self as other}};",
        "fn f() { use crate::a::A; }",
        "fn f() -> Vec<crate::a::A> {}",
        "fn f() { super::a::run() }",
        "fn f() { assert!(matches!(x, crate::a::A::One)) }",
        "macro_rules! m { () => { $crate::a::run() } }",
        "mod inner { use super::super::a::A; }",
        "#[cfg(not(test))] use crate::a::A;",
    ] {
        assert_eq!(with_b(text), ["src/a.rs -> src/b.rs -> src/a.rs"], "{text}");
    }
}

#[test]
fn tests_comments_and_other_crates_do_not_count() {
    for text in [
        "#[cfg(test)] mod tests { use crate::a::A; }",
        "#[cfg(test)] mod tests;",
        "/// See [`crate::a::A`].\nfn f() { \"crate::a::A\"; }",
        "use other::a::A; fn f(a: u8) -> u8 { a }",
        "mod inner { use super::B; }",
    ] {
        assert_eq!(with_b(text), [""; 0], "{text}");
    }
}

#[test]
fn a_child_may_not_import_the_parent_that_imports_it() {
    for parent in [
        "mod a; fn f() { a::run() }",
        "mod a; use self::a::A;",
        "mod a; pub use a::*;",
        "mod a; pub use a::A; fn f(_: A) {}",
        "mod a; pub use a::A; fn f() { A::new(); }",
    ] {
        let with_child = |child| headings(&[("src/lib.rs", parent), ("src/a.rs", child)]);
        assert_eq!(with_child("use super::Item;"), ["src/a.rs -> src/lib.rs -> src/a.rs"], "{parent}");
        assert_eq!(with_child("pub(super) struct A;"), [""; 0], "{parent}");
    }
}

#[test]
fn a_parent_may_pass_on_the_items_of_a_child_that_imports_it() {
    for parent in ["mod a; pub use a::A;", "mod a; pub(crate) use self::a::{A, B as C};"] {
        assert_eq!(
            headings(&[("src/lib.rs", parent), ("src/a.rs", "use super::Item;")]),
            [""; 0],
            "{parent}"
        );
    }
}

#[test]
fn a_reexport_hides_no_circle() {
    for import in ["use crate::A;", "use super::*;", "fn f() { crate::A::new(); }"] {
        let files = [
            ("src/lib.rs", "mod a; mod b; pub use a::A; pub use b::Inner as B;"),
            ("src/a.rs", "use crate::B;"),
            ("src/b.rs", import),
        ];
        assert_eq!(headings(&files), ["src/a.rs -> src/b.rs -> src/a.rs"], "{import}");
    }
}

#[test]
fn a_path_through_an_imported_module_counts() {
    let files = [
        ("src/lib.rs", "mod a; mod b;"),
        ("src/a.rs", "use crate::b; fn f() { b::x::run() }"),
        ("src/b/mod.rs", "pub mod x;"),
        ("src/b/x.rs", "use crate::a::A;"),
    ];
    assert!(headings(&files).contains(&"src/a.rs -> src/b/x.rs -> src/a.rs".to_owned()));
}

#[test]
fn folders_can_form_a_circle_although_no_files_do() {
    let with_last = |text| {
        headings(&[
            ("src/lib.rs", "mod a; mod b;"),
            ("src/a/mod.rs", "pub mod x; pub mod y;"),
            ("src/a/x.rs", "use crate::b::x::X;"),
            ("src/a/y.rs", ""),
            ("src/b/mod.rs", "pub mod x; pub mod y;"),
            ("src/b/x.rs", ""),
            ("src/b/y.rs", text),
        ])
    };
    assert_eq!(with_last("use crate::a::y::Y;"), ["src/a -> src/b -> src/a"]);
    assert_eq!(with_last("use super::x::X;"), [""; 0]);
}
