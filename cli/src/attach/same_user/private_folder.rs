//! A temporary folder with a name that nobody can guess. On macOS only its owner can enter it. On Windows it has the
//! permissions of its parent, and a user's `%TEMP%` is private.
//!
//! The name of a folder for a running JVM says which JVM that is. Each new command removes the folders of JVMs that
//! have ended.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use heapsets_os::other_processes::Process;

/// The pid, the start time of the process and random characters follow.
const JVM_PREFIX: &str = "heapsets-jvm-";
const RUN_PREFIX: &str = "heapsets-run-";

/// The folder is removed on drop.
pub struct PrivateFolder {
    path: String,
    is_removed_on_drop: bool,
}

impl PrivateFolder {
    /// Creates the folder of `heapsets run`.
    pub fn create_for_run(parent: &Path) -> io::Result<Self> {
        Self::create(parent, RUN_PREFIX)
    }

    pub(super) fn create_for_jvm(parent: &Path, jvm: &Process) -> io::Result<Self> {
        Self::create(parent, &prefix_for(jvm))
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    /// Leaves the folder in place, and returns its path.
    pub fn keep(mut self) -> String {
        self.leave_for_later();
        std::mem::take(&mut self.path)
    }

    /// Leaves the folder in place until its JVM has ended, and a later command removes it.
    pub fn leave_for_later(&mut self) {
        self.is_removed_on_drop = false;
    }

    /// If a mount or a policy forbids libraries here, the JVM says so.
    pub fn allows_libraries(&self) -> bool {
        true
    }

    /// Writes a file that does not exist yet.
    pub fn write(&self, name: &str, content: &[u8]) -> io::Result<()> {
        self.create_file(name)?.write_all(content)
    }

    /// Makes an empty file that does not exist yet, and returns it open.
    pub fn create_file(&self, name: &str) -> io::Result<File> {
        File::create_new(self.file(name))
    }

    /// Here no other command writes to this folder.
    pub fn write_shared(&self, name: &str, content: &[u8]) -> io::Result<()> {
        self.write(name, content)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.file(name).exists()
    }

    pub fn remove(&self, name: &str) {
        let _ = std::fs::remove_file(self.file(name));
    }

    pub fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        std::fs::read(self.file(name))
    }

    /// A path by which this process can list the folder.
    pub fn own_path(&self) -> PathBuf {
        self.path.clone().into()
    }

    fn create(parent: &Path, prefix: &str) -> io::Result<Self> {
        let parent = std::path::absolute(parent)?;
        if parent.to_str().and_then(heapsets_os::text::encode).is_none() {
            return Err(io::Error::other("a JVM cannot read all the characters of its name"));
        }
        remove_those_of_ended_jvms(&parent);
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        // Only the kind of error is kept, because its text has the random name.
        let folder = builder.prefix(prefix).tempdir_in(parent).map_err(|error| error.kind())?;
        Ok(Self { path: folder.keep().display().to_string(), is_removed_on_drop: true })
    }

    fn file(&self, name: &str) -> PathBuf {
        Path::new(&self.path).join(name)
    }
}

impl Drop for PrivateFolder {
    fn drop(&mut self) {
        if self.is_removed_on_drop {
            let _ = std::fs::remove_dir_all(&self.path);
        }
    }
}

fn prefix_for(jvm: &Process) -> String {
    let start = jvm.start_time().duration_since(UNIX_EPOCH).unwrap_or_default();
    format!("{JVM_PREFIX}{}-{}-", jvm.pid(), start.as_millis())
}

fn remove_those_of_ended_jvms(parent: &Path) {
    let has_ended = |name: &str| {
        let [pid, start, _random] = name.strip_prefix(JVM_PREFIX)?.split('-').collect::<Vec<_>>()[..] else {
            return None;
        };
        start.parse::<u64>().ok()?;
        Some(match Process::open(pid.parse().ok()?) {
            Ok(process) => process.has_ended() || !name.starts_with(&prefix_for(&process)),
            Err(error) => error.kind() == io::ErrorKind::NotFound,
        })
    };
    for folder in std::fs::read_dir(parent).into_iter().flatten().flatten() {
        if folder.file_name().to_str().and_then(has_ended) == Some(true) {
            let _ = std::fs::remove_dir_all(folder.path());
        }
    }
}
