//! What /proc says of a process. Reading it disturbs nothing.

mod command_line;
mod counters;
mod status;

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags, ResolveFlags};
use rustix::io::Errno;
use rustix::process::{Pid, Signal};

use crate::exchange::{FOLDER, through};
use crate::library;

pub use command_line::main_of;
pub use counters::Counters;
pub use status::{Status, user_name};

/// Holds its folder in /proc open, so that it is never taken for a later process with the same pid.
pub struct Process {
    pub pid: u32,
    folder: File,
}

/// The files that a process has mapped.
pub struct Mappings(Vec<Mapping>);

#[derive(PartialEq)]
pub struct Mapping {
    pub path: PathBuf,
    pub deleted: bool,
}

/// The file system as a process sees it.
pub struct Root(OwnedFd);

impl Process {
    pub fn open(pid: u32) -> io::Result<Self> {
        Ok(Self { pid, folder: File::open(format!("/proc/{pid}"))? })
    }

    pub fn status(&self) -> io::Result<Status> {
        Status::parse(&self.read("status")?).ok_or_else(|| io::Error::other("its status is not understood"))
    }

    pub fn mappings(&self) -> io::Result<Mappings> {
        let mapping = |line: &str| {
            let path = &line[line.find('/')?..];
            let kept = path.strip_suffix(" (deleted)");
            Some(Mapping { path: kept.unwrap_or(path).into(), deleted: kept.is_some() })
        };
        let mut mappings: Vec<_> = self.read("maps")?.lines().filter_map(mapping).collect();
        mappings.dedup();
        Ok(Mappings(mappings))
    }

    /// The program and its arguments.
    pub fn arguments(&self) -> Vec<String> {
        self.list("cmdline")
    }

    /// Each as `NAME=VALUE`.
    pub fn environment(&self) -> Vec<String> {
        self.list("environ")
    }

    /// The kernel keeps the first 15 bytes of each.
    pub fn thread_names(&self) -> Vec<String> {
        let threads = std::fs::read_dir(through(&self.folder).join("task")).into_iter().flatten().flatten();
        let names = threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("comm")).ok());
        names.map(|name| name.trim_end_matches('\n').to_owned()).collect()
    }

    pub fn root(&self) -> io::Result<Root> {
        Ok(Root(rustix::fs::openat(&self.folder, "root", FOLDER, Mode::empty())?))
    }

    pub fn signal(&self, signal: Signal) -> io::Result<()> {
        match rustix::process::pidfd_send_signal(&self.folder, signal) {
            // Before Linux 5.1, or in a sandbox that bars the call.
            Err(Errno::NOSYS | Errno::PERM) => {
                let pid = i32::try_from(self.pid).ok().and_then(Pid::from_raw).ok_or(Errno::SRCH)?;
                Ok(rustix::process::kill_process(pid, signal)?)
            }
            sent => Ok(sent?),
        }
    }

    fn list(&self, name: &str) -> Vec<String> {
        self.read(name).unwrap_or_default().split_terminator('\0').map(str::to_owned).collect()
    }

    fn read(&self, name: &str) -> io::Result<String> {
        let file = rustix::fs::openat(&self.folder, name, OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty())?;
        let mut bytes = Vec::new();
        File::from(file).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl AsFd for Process {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.folder.as_fd()
    }
}

impl Mappings {
    pub fn have(&self, file_name: &str) -> bool {
        self.0.iter().any(|mapping| mapping.path.ends_with(file_name))
    }

    pub fn have_jvm(&self) -> bool {
        self.have("libjvm.so")
    }

    /// Every copy of the agent.
    pub fn agents(&self) -> impl Iterator<Item = &Mapping> {
        self.0.iter().filter(|mapping| name(&mapping.path).is_some_and(library::is_named))
    }

    /// The files in which JVMs publish their counters. A monitoring tool maps those of others too.
    fn counter_files(&self) -> impl Iterator<Item = &Path> {
        let paths = self.0.iter().filter(|mapping| !mapping.deleted).map(|mapping| mapping.path.as_path());
        paths.filter(|path| path.parent().and_then(name).is_some_and(|name| name.starts_with("hsperfdata_")))
    }
}

impl Root {
    /// Even a link to an absolute path stays inside it, from Linux 5.6 on.
    pub fn open(&self, path: &Path, flags: OFlags) -> io::Result<OwnedFd> {
        let (path, flags) =
            (Path::new(".").join(path.strip_prefix("/").unwrap_or(path)), flags | OFlags::CLOEXEC);
        match rustix::fs::openat2(&self.0, &path, flags, Mode::empty(), ResolveFlags::IN_ROOT) {
            Err(Errno::NOSYS | Errno::PERM | Errno::AGAIN) => {
                Ok(rustix::fs::openat(&self.0, &path, flags, Mode::empty())?)
            }
            opened => Ok(opened?),
        }
    }
}

/// Those of `signals` that this process was not told to ignore, by `nohup` for instance.
pub fn not_ignored(signals: &[Signal]) -> Vec<i32> {
    let own = std::fs::read_to_string("/proc/self/status").ok().and_then(|text| Status::parse(&text));
    let heeded = signals.iter().filter(|&&signal| !own.as_ref().is_some_and(|own| own.ignores(signal)));
    heeded.map(|signal| signal.as_raw()).collect()
}

/// The last part of a path.
pub fn name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()
}
