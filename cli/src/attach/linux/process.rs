//! Reads a process's files in /proc, which has no effect on the process, and sends signals to it.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::process::{Pid, Signal};

use super::descriptors::fd_path;
use super::mappings::Mappings;
use super::root::Root;
use super::statistics::Statistics;
use super::status::Status;

/// A process whose folder in /proc is kept open, so that it cannot be confused with a later process that gets
/// the same pid.
pub struct Process {
    pub pid: u32,
    folder: File,
}

impl Process {
    pub fn open(pid: u32) -> io::Result<Self> {
        Ok(Self { pid, folder: File::open(format!("/proc/{pid}"))? })
    }

    /// All processes that this one can see.
    pub fn all() -> impl Iterator<Item = Self> {
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        entries.filter_map(|entry| Self::open(entry.file_name().to_str()?.parse().ok()?).ok())
    }

    pub fn status(&self) -> io::Result<Status> {
        Status::parse(&self.read("status")?).ok_or_else(|| io::Error::other("its status is not understood"))
    }

    pub fn statistics(&self) -> io::Result<Statistics> {
        Statistics::parse(&self.read("stat")?)
            .ok_or_else(|| io::Error::other("its statistics are not understood"))
    }

    /// The JVM that this process is a forked copy of, as when the agent reads a heap in such a copy.
    pub fn original_jvm(&self) -> Option<u32> {
        let parent = self.statistics().ok().filter(|statistics| statistics.is_fork)?.parent;
        Self::open(parent).and_then(|parent| parent.mappings()).ok()?.contains_jvm().then_some(parent)
    }

    pub fn mappings(&self) -> io::Result<Mappings> {
        Ok(Mappings::parse(&self.read("maps")?))
    }

    /// The program and its arguments.
    pub fn arguments(&self) -> Vec<String> {
        self.read_list("cmdline")
    }

    /// Each variable has the form `NAME=VALUE`.
    pub fn environment(&self) -> Vec<String> {
        self.read_list("environ")
    }

    /// The kernel keeps only the first 15 bytes of each name.
    pub fn thread_names(&self) -> Vec<String> {
        self.read_for_each_thread("comm").map(|name| name.trim_end_matches('\n').to_owned()).collect()
    }

    /// How often its present threads have left a processor.
    pub fn context_switches(&self) -> u64 {
        let threads = self.read_for_each_thread("status").filter_map(|status| Status::parse(&status));
        threads.map(|thread| thread.context_switches).sum()
    }

    pub fn root(&self) -> io::Result<Root> {
        Root::of(&self.folder)
    }

    pub fn signal(&self, signal: Signal) -> io::Result<()> {
        match rustix::process::pidfd_send_signal(&self.folder, signal) {
            // The call does not exist before Linux 5.1, and some sandboxes forbid it.
            Err(Errno::NOSYS | Errno::PERM) => {
                let pid = i32::try_from(self.pid).ok().and_then(Pid::from_raw).ok_or(Errno::SRCH)?;
                Ok(rustix::process::kill_process(pid, signal)?)
            }
            sent => Ok(sent?),
        }
    }

    fn read_for_each_thread(&self, name: &str) -> impl Iterator<Item = String> {
        let threads = std::fs::read_dir(fd_path(&self.folder).join("task")).into_iter().flatten().flatten();
        let files = threads.filter_map(move |thread| std::fs::read(thread.path().join(name)).ok());
        files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Reads a file of strings that each end in a zero.
    fn read_list(&self, name: &str) -> Vec<String> {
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
