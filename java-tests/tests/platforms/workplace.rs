//! A folder to run the command in.

use std::path::PathBuf;
use std::process::{Command, Output};

use heapsets_java_tests::*;
use tempfile::TempDir;

pub const HOLDER: &str = "static ITEMS";
pub const NO_ITEMS: &str = "<set name='items' max-objects='0'><objects class='Hoard$Item'/></set>";

/// It has `items.xml`, and the folder [`ODD_NAME`] for temporary files.
pub struct Workplace(TempDir);

/// The exit status and the output of the command.
#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Workplace {
    pub fn new() -> Self {
        let place = Self(TempDir::new().unwrap());
        std::fs::write(place.path("items.xml"), NO_ITEMS).unwrap();
        std::fs::create_dir(place.path(ODD_NAME)).unwrap();
        place
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The arguments are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = command();
        command.args(arguments.split(' ')).current_dir(&self.0).env("LC_ALL", "C.UTF-8");
        command
    }

    /// For a verb that exchanges files with a JVM.
    pub fn command_with_tmpdir(&self, arguments: &str) -> Command {
        let mut command = self.command(arguments);
        command.arg("--tmpdir").arg(self.path(ODD_NAME));
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    pub fn attach(&self, arguments: &str) -> Ran {
        self.command_with_tmpdir(arguments).output().unwrap().into()
    }

    /// The names in the folder for temporary files.
    pub fn left_behind(&self) -> Vec<String> {
        let entries = self.path(ODD_NAME).read_dir().unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }
}

impl Ran {
    /// Checks the status, and that one of the two streams has `words`.
    #[track_caller]
    pub fn expect(&self, status: i32, words: &str) {
        assert!(
            self.status == status && (self.stdout.contains(words) || self.stderr.contains(words)),
            "{self:#?}"
        );
    }
}

pub fn newest_jdk() -> &'static Jdk {
    jdks().iter().max_by_key(|jdk| jdk.version).unwrap()
}
