//! The Rust files to check.

use std::collections::BTreeMap;
use std::path::PathBuf;

use heapsets_java_tests::repository;
use walkdir::{DirEntry, WalkDir};

/// The text of each file, by its path from the top of the checkout.
pub type Sources = BTreeMap<PathBuf, String>;

/// Every Rust file of the checkout, without hidden folders and Cargo's output.
pub fn workspace() -> Sources {
    let is_skipped = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        name.starts_with('.') || name == "target" || entry.path().join("CACHEDIR.TAG").exists()
    };
    let entries = WalkDir::new(repository()).min_depth(1).into_iter().filter_entry(|it| !is_skipped(it));
    let files = entries.map(|entry| entry.unwrap().into_path());
    let read = |file: PathBuf| {
        (file.strip_prefix(repository()).unwrap().to_owned(), std::fs::read_to_string(&file).unwrap())
    };
    let sources: Sources = files.filter(|it| it.extension().is_some_and(|it| it == "rs")).map(read).collect();
    assert!(sources.len() > 100, "only {} Rust files were found", sources.len());
    sources
}

/// Made-up files, each a path and a text.
pub fn sketch(files: &[(&str, &str)]) -> Sources {
    files.iter().map(|&(path, text)| (path.into(), text.to_owned())).collect()
}
