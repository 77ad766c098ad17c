//! The kernel's files of numbers.

use std::path::Path;

/// The content of a file that has one number. Gives `None` for anything else, such as `max`.
pub fn number(file: &Path) -> Option<u64> {
    std::fs::read_to_string(file).ok()?.trim().parse().ok()
}

/// A file whose lines each have a key and a number. One that cannot be read is empty.
pub struct Figures(String);

impl Figures {
    pub fn read(file: &Path) -> Self {
        // The status of a process starts with its name, which may be any bytes.
        Self(String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned())
    }

    pub fn get(&self, key: &str) -> Option<u64> {
        self.0.lines().find_map(|line| {
            let mut words = line.split_whitespace();
            (words.next()? == key).then(|| words.next()?.parse().ok())?
        })
    }

    /// In bytes, a figure that the file has in kilobytes.
    pub fn kilobytes(&self, key: &str) -> Option<u64> {
        self.get(key)?.checked_mul(1024)
    }
}
