//! Checks that a process is a JVM that can be attached to.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use heapsets_os::libraries::file_name;
use heapsets_os::other_processes::{Process, temporary_folder};

use super::mechanism;
use crate::attach::counters::Counters;
use crate::attach::jvm_flags::JvmFlags;
use crate::attach::progress::Progress;
use crate::attach::refusals;
use crate::outcome::Problem;

/// A HotSpot JVM that has finished starting, and allows attaching.
pub struct Jvm {
    pub process: Process,
    pub libraries: Libraries,
}

/// The files that a process has loaded.
pub struct Libraries(Vec<PathBuf>);

/// It stays with its process, even if that ends and another gets the same pid.
pub struct PinnedProcess(Process);

impl Jvm {
    pub fn find(pid: u32, progress: &mut Progress) -> Result<Self, Problem> {
        refusals::await_start(pid, progress, || Self::inspect(pid))
    }

    /// Returns `None` while the JVM is still starting.
    fn inspect(pid: u32) -> Result<Option<Self>, String> {
        let PinnedProcess(process) = PinnedProcess::open(pid)?;
        if process.has_ended() {
            return Err(format!("process {pid} has ended"));
        }
        if !process.has_same_user() {
            return Err(permission_denied(pid));
        }
        let libraries = match Libraries::of(&process) {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => return Err(permission_denied(pid)),
            // The list cannot be read while a process is loading its first libraries.
            Err(_) => return Ok(None),
            Ok(libraries) => libraries,
        };
        if libraries.contains("j9vm29") {
            return Err(refusals::is_openj9(pid));
        }
        if !libraries.contains("jvm") {
            // Early in the start-up, only the launcher's library is loaded.
            return if libraries.contains("jli") {
                Ok(None)
            } else {
                Err(refusals::not_a_jvm(pid, &process.name()))
            };
        }
        mechanism::check_running(&process)?;
        let (counters, (arguments, environment)) =
            (counters(pid), mechanism::arguments_and_environment(&process));
        let flags = JvmFlags::new(&environment, &arguments, counters.as_ref());
        refusals::check_attach_is_allowed(pid, counters.as_ref(), &flags)?;
        Ok(counters.is_none_or(|counters| counters.jvm_has_started()).then_some(Self { process, libraries }))
    }
}

impl Libraries {
    pub fn of(process: &Process) -> io::Result<Self> {
        process.libraries().map(Self)
    }

    /// Takes a name without its prefix and ending, such as `jvm`.
    pub fn contains(&self, library: &str) -> bool {
        self.files_of(library).next().is_some()
    }

    /// Every copy of the agent, going by the file's name.
    pub fn agents(&self) -> impl Iterator<Item = &Path> {
        self.files_of("heapsets")
    }

    fn files_of(&self, library: &str) -> impl Iterator<Item = &Path> {
        let name = file_name(library);
        let files = self.0.iter().map(PathBuf::as_path);
        files.filter(move |file| file.file_name().is_some_and(|it| it.eq_ignore_ascii_case(&name)))
    }
}

impl PinnedProcess {
    pub fn open(pid: u32) -> Result<Self, String> {
        Process::open(pid).map(Self).map_err(|error| match error.kind() {
            ErrorKind::PermissionDenied => permission_denied(pid),
            _ => refusals::no_such_process(pid),
        })
    }

    pub fn has_ended(&self) -> bool {
        self.0.has_ended()
    }
}

/// The files in which this user's JVMs publish their performance counters. Each is named after its pid.
pub fn counter_files() -> impl Iterator<Item = (u32, PathBuf)> {
    let folders = temporary_folder().and_then(std::fs::read_dir).into_iter().flatten().flatten();
    let folders = folders.filter(|folder| folder.file_name().to_string_lossy().starts_with("hsperfdata_"));
    let files = folders.flat_map(|folder| std::fs::read_dir(folder.path())).flatten().flatten();
    files.filter_map(|file| Some((file.file_name().to_str()?.parse().ok()?, file.path())))
}

pub fn counters(pid: u32) -> Option<Counters> {
    let (_, file) = counter_files().find(|&(owner, _)| owner == pid)?;
    Counters::read(File::open(file).ok()?)
}

fn permission_denied(pid: u32) -> String {
    format!(
        "permission denied: process {pid} belongs to another user, or has more rights; run heapsets as that user ({})",
        mechanism::AS_OTHER_USER
    )
}
