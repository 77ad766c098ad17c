//! Has HotSpot start its attach listener.
//!
//! A JVM with the pid N starts to listen on the socket `.java_pidN` when it gets SIGQUIT while the file `.attach_pidN`
//! exists. Both are in the system's temporary folder.

use std::fs::File;
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;

use crate::attach::progress::Progress;
use crate::outcome::Problem;

pub const SOCKET_PREFIX: &str = ".java_pid";
const TRIGGER_PREFIX: &str = ".attach_pid";
/// How long a JVM may take to start listening. It first finishes any garbage collection that is running.
const START_TIMEOUT: Duration = Duration::from_secs(20);

/// A JVM that listens, or can be asked to.
pub trait Listening {
    fn pid(&self) -> u32;
    /// Its temporary folder, for messages.
    fn folder_name(&self) -> String;
    /// The file in that folder whose name is `prefix` and the JVM's pid.
    fn file(&self, prefix: &str) -> PathBuf;
    /// Returns `None` if the JVM does not listen yet.
    fn try_connect(&self, progress: &mut Progress) -> Result<Option<UnixStream>, Problem>;
    /// A file that is the same for all commands that attach to this JVM.
    fn lock_file(&self) -> BorrowedFd<'_>;
    /// Whether SIGQUIT makes it listen. That signal ends most other programs.
    fn handles_sigquit(&self) -> bool;
    fn send_sigquit(&self) -> io::Result<()>;
    fn has_ended(&self) -> bool;
}

/// Has the JVM start its listener if it has not yet.
pub fn connect(jvm: &impl Listening, progress: &mut Progress) -> Result<UnixStream, Problem> {
    match jvm.try_connect(progress)? {
        Some(socket) => Ok(socket),
        None => start_and_connect(jvm, progress),
    }
}

/// Sends SIGQUIT at most once. A JVM that is already listening would answer it with a thread dump on its
/// standard output.
fn start_and_connect(jvm: &impl Listening, progress: &mut Progress) -> Result<UnixStream, Problem> {
    let (pid, folder, start) = (jvm.pid(), jvm.folder_name(), Instant::now());
    if !jvm.handles_sigquit() {
        return Err(format!(
            "JVM {pid} does not listen, and SIGQUIT would not wake it, as with -Xrs; was its socket in {folder} deleted?"
        )
        .into());
    }
    let mut trigger = None;
    while start.elapsed() < START_TIMEOUT {
        // If several commands attach at once, only the one with this lock sends the signal.
        let has_lock = flock(jvm.lock_file(), FlockOperation::NonBlockingLockExclusive) != Err(Errno::AGAIN);
        if let Some(socket) = jvm.try_connect(progress)? {
            return Ok(socket);
        }
        if jvm.has_ended() {
            return Err(format!("JVM {pid} has ended").into());
        }
        if has_lock && trigger.is_none() {
            let file = TriggerFile::create(jvm.file(TRIGGER_PREFIX));
            trigger =
                Some(file.map_err(|error| format!("cannot write to the {folder} of JVM {pid}: {error}"))?);
            jvm.send_sigquit().map_err(|error| format!("cannot signal JVM {pid}: {error}"))?;
        }
        progress.sleep(&format!("waiting for JVM {pid} to listen"))?;
    }
    Err(format!(
        "JVM {pid} did not start to listen within {} s; it may be frozen or in a long collection, or its socket in \
         {folder} was deleted",
        START_TIMEOUT.as_secs()
    )
    .into())
}

/// The file that tells a JVM that SIGQUIT is a request to listen. It is removed on drop.
struct TriggerFile(PathBuf);

impl TriggerFile {
    /// The JVM ignores a file that belongs to another user, so any file that was left behind is replaced.
    fn create(path: PathBuf) -> io::Result<Self> {
        let _ = std::fs::remove_file(&path);
        File::options().write(true).create_new(true).mode(0o600).open(&path).map(|_| Self(path))
    }
}

impl Drop for TriggerFile {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.0);
    }
}
