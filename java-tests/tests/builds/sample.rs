//! A copy of a sample project, and what a tool says of it.

use std::path::PathBuf;
use std::process::Command;

use heapsets_formats::report::Report;
use heapsets_java_tests::repository;
use tempfile::TempDir;
use walkdir::WalkDir;

pub struct Sample(TempDir);

/// Both output streams of a run.
pub struct Log {
    pub passed: bool,
    pub text: String,
}

impl Sample {
    pub fn new(name: &str) -> Self {
        Self::in_folder(name, TempDir::new().unwrap())
    }

    pub fn in_folder(name: &str, folder: TempDir) -> Self {
        let original = repository().join("java-tests/samples").join(name);
        for entry in WalkDir::new(&original).min_depth(1).into_iter().map(Result::unwrap) {
            let copy = folder.path().join(entry.path().strip_prefix(&original).unwrap());
            match entry.file_type().is_dir() {
                true => std::fs::create_dir(copy).unwrap(),
                false => drop(std::fs::copy(entry.path(), copy).unwrap()),
            }
        }
        Self(folder)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Replaces a part of one of its files.
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = std::fs::read_to_string(self.path(file)).unwrap();
        assert_says(&text, &[old]);
        std::fs::write(self.path(file), text.replace(old, new)).unwrap();
    }

    /// The JSON reports in a folder.
    pub fn reports(&self, folder: &str) -> Vec<Report> {
        let files = std::fs::read_dir(self.path(folder)).unwrap().map(|entry| entry.unwrap().path());
        let reports = files.filter(|file| file.extension().is_some_and(|extension| extension == "json"));
        reports.map(|file| serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()).collect()
    }
}

impl Log {
    pub fn of(command: &mut Command) -> Self {
        Self::in_locale("C.UTF-8", command)
    }

    pub fn in_locale(locale: &str, command: &mut Command) -> Self {
        let output = command.env_remove("JAVA_TOOL_OPTIONS").env("LC_ALL", locale).output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).replace("\r\n", "\n");
        // The test runner shows this only for a test that fails.
        eprintln!("{command:?}\n{text}");
        Self { passed: output.status.success(), text }
    }
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

/// A folder for a tool's downloads, apart from the user's, and kept between runs.
pub fn cache(tool: &str) -> PathBuf {
    // Under Wine, this adds the drive.
    std::path::absolute(env!("CARGO_TARGET_TMPDIR")).unwrap().join(tool)
}
