//! Takes a series of captures, and looks for entries in what `heapsets diff` says of them.

use std::process::Command;

use heapsets_formats::report::{Growth, Path};
use heapsets_java_tests::*;
use tempfile::TempDir;

/// The stored reports of one JVM.
pub struct Series {
    folder: TempDir,
    files: Vec<String>,
}

/// The result of a comparison. Each check that fails prints the whole of it, as the user reads it.
pub struct Findings {
    pub growth: Vec<Growth>,
    pub text: String,
}

impl Series {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), files: Vec::new() }
    }

    /// Captures the program `Growing` after each of its rounds.
    pub fn of_rounds(launch: Launch, rounds: usize) -> Self {
        let (mut jvm, mut series) = (launch.start(), Self::new());
        for _ in 0..rounds {
            jvm.order("round");
            series.capture(&jvm);
        }
        // Not `finish`, since newer JDKs warn when the agent or a native library is loaded.
        let ended = jvm.wait();
        assert!(ended.status == Some(0) && ended.stdout.is_empty(), "{ended:#?}");
        series
    }

    /// Adds a capture, and returns the size of its file.
    pub fn capture(&mut self, jvm: &Jvm) -> u64 {
        let file = format!("{}.json", self.files.len() + 1);
        self.run(command().args(["dump", &jvm.pid().to_string(), "--out", &file]));
        let size = self.folder.path().join(&file).metadata().unwrap().len();
        self.files.push(file);
        size
    }

    /// Compares so many captures, from the first one on.
    pub fn diff(&self, captures: usize) -> Findings {
        let diff = |flags: &[&str]| self.run(command().arg("diff").args(&self.files[..captures]).args(flags));
        let json: serde_json::Value = serde_json::from_str(&diff(&["--json"])).unwrap();
        let growth: Vec<Growth> = serde_json::from_value(json["growth"].clone()).expect("there is `growth`");
        assert!(growth.iter().all(|entry| entry.bytes.len() == captures && entry.objects.len() == captures));
        Findings { growth, text: diff(&[]) }
    }

    fn run(&self, command: &mut Command) -> String {
        let output = command.current_dir(&self.folder).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }
}

impl Findings {
    /// The one entry that suits. A leak with two entries is as wrong as a leak with none.
    #[track_caller]
    pub fn only(&self, what: &str, suits: impl Fn(&Growth) -> bool) -> &Growth {
        let entries: Vec<_> = self.growth.iter().filter(|entry| suits(entry)).collect();
        assert!(entries.len() == 1, "{} entries for {what} in:\n{}", entries.len(), self.text);
        eprintln!("{}", self.text);
        entries[0]
    }

    /// The one entry whose path goes through a field, given as `Class.field`.
    #[track_caller]
    pub fn through(&self, field: &str) -> &Growth {
        self.only(field, |entry| has_field(&entry.path, field))
    }

    /// The holders of all steady growth.
    pub fn steady(&self) -> Vec<&str> {
        eprintln!("{}", self.text);
        self.growth.iter().filter(|entry| entry.steady).map(|entry| entry.holder.as_str()).collect()
    }
}

pub fn has_field(path: &Path, name: &str) -> bool {
    let (class, field) = name.rsplit_once('.').unwrap();
    path.steps.iter().any(|step| step.class == class && step.field.as_deref() == Some(field))
}

/// What a series has gained from each capture to the next.
pub fn gains(series: &[u64]) -> Vec<i64> {
    series.windows(2).map(|pair| pair[1] as i64 - pair[0] as i64).collect()
}
