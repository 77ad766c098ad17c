//! A series of reports: the files that one pattern with `%n` or `%t` in its file name has given.
//!
//! `%p` stands only for the given process, so JVMs that share a pattern with `%p` each have their own series.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::file_pattern::{FilePattern, Position};

/// The highest `%n` among the existing files of these patterns, or 0.
pub fn highest_number<'a>(patterns: impl IntoIterator<Item = &'a FilePattern>, pid: u32) -> u64 {
    let files = patterns.into_iter().flat_map(|pattern| files(pattern, pid));
    files.filter_map(|(position, _)| position.number).max().unwrap_or(0)
}

/// Removes the oldest files of a series until `keep` are left. `newest` has just been written, and stays even if the
/// clock has gone back. Returns the first file that cannot be removed.
pub fn prune(
    pattern: &FilePattern,
    pid: u32,
    newest: &Path,
    keep: usize,
) -> Result<(), (PathBuf, io::Error)> {
    let mut older = files(pattern, pid);
    older.retain(|(_, path)| path.file_name() != newest.file_name());
    older.sort();
    older.truncate((older.len() + 1).saturating_sub(keep));
    let errors = older
        .into_iter()
        .filter_map(|(_, path)| std::fs::remove_file(&path).err().map(|error| (path, error)));
    let errors: Vec<_> = errors.filter(|(_, error)| error.kind() != io::ErrorKind::NotFound).collect();
    errors.into_iter().next().map_or(Ok(()), Err)
}

fn files(pattern: &FilePattern, pid: u32) -> Vec<(Position, PathBuf)> {
    if !pattern.is_series() {
        return Vec::new();
    }
    let example = Path::new(".").join(pattern.expand(pid, SystemTime::now(), 1));
    let entries = example.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
    files
        .filter_map(|file| Some((pattern.position_of(file.file_name().to_str()?, pid)?, file.path())))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_oldest_files_of_the_series_itself_are_removed() {
        let times = ["2031-01-01T00-00-00Z.txt", "2031-01-02T00-00-00Z.txt", "2001-01-01T00-00-00Z.txt"];
        for (pattern, series, others, highest) in [
            (
                "r%n.txt",
                ["r9.txt", "r10.txt", "r11.txt"],
                &["r01.txt", "r+1.txt", "r.txt", "r1.txt.gz", "ar1.txt"][..],
                11,
            ),
            ("%p-%n0%%.txt", ["7-10%.txt", "7-20%.txt", "7-100%.txt"], &["8-990%.txt", "7-11%.txt"], 10),
            ("%t.txt", times, &["2001-01-01.txt", "notes-of-20-letters!.txt"], 0),
        ] {
            let folder = tempfile::TempDir::new().unwrap();
            let path = |name: &str| folder.path().join(name);
            series.iter().chain(others).for_each(|name| std::fs::write(path(name), "").unwrap());
            let pattern = FilePattern::parse(path(pattern).to_str().unwrap()).unwrap();
            assert_eq!(highest_number([&pattern], 7), highest);
            prune(&pattern, 7, &path(series[2]), 2).unwrap();
            assert_eq!(series.map(|name| path(name).exists()), [false, true, true], "{pattern:?}");
            assert!(others.iter().all(|name| path(name).exists()), "{pattern:?}");
        }
    }
}
