//! The connection to HotSpot's attach listener.
//!
//! A JVM with the pid N starts to listen on the socket `/tmp/.java_pidN` when it gets SIGQUIT while the file
//! `/tmp/.attach_pidN` exists.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::fs::{Access, AtFlags, FlockOperation, flock};
use rustix::io::Errno;
use rustix::net::{AddressFamily, SocketAddrUnix, SocketFlags, SocketType};
use rustix::process::Signal;

use super::descriptors::{FOLDER, fd_path};
use super::jvm::Jvm;
use super::stall::StallDetector;
use crate::attach::progress::Progress;
use crate::outcome::Problem;

/// How long a JVM may take to start listening. It first finishes any garbage collection that is running.
const START_TIMEOUT: Duration = Duration::from_secs(20);

pub struct Listener {
    pid: u32,
    /// The names of the JVM's files have this pid in them.
    namespace_pid: u32,
    /// The JVM's /tmp. HotSpot ignores `java.io.tmpdir` for attaching.
    tmp: OwnedFd,
}

impl Listener {
    /// Fails if the JVM has no socket yet, and could not create one.
    pub fn of(jvm: &Jvm) -> Result<Self, String> {
        let pid = jvm.process.pid;
        let no_socket = |error: io::Error| {
            format!(
                "JVM {pid} cannot make its attach socket, which has to be in /tmp: {error}; give it a writable /tmp, \
                 which may be small and noexec, or start it with `heapsets run --tmpdir FOLDER`"
            )
        };
        let tmp = jvm.root.open(Path::new("/tmp"), FOLDER).map_err(no_socket)?;
        let listener = Self { pid, namespace_pid: jvm.status.namespace_pid, tmp };
        if listener.socket().symlink_metadata().is_err() {
            let access = rustix::fs::accessat(&listener.tmp, ".", Access::WRITE_OK, AtFlags::EACCESS);
            if let Err(error @ (Errno::ROFS | Errno::ACCESS)) = access {
                return Err(no_socket(error.into()));
            }
        }
        Ok(listener)
    }

    /// Has the JVM start its listener if it has not yet.
    pub fn connect(&self, jvm: &Jvm, progress: &mut Progress) -> Result<UnixStream, Problem> {
        match self.try_connect(jvm, progress)? {
            Some(socket) => Ok(socket),
            None => self.start_and_connect(jvm, progress),
        }
    }

    /// Returns `None` if the JVM does not listen yet.
    fn try_connect(&self, jvm: &Jvm, progress: &mut Progress) -> Result<Option<UnixStream>, Problem> {
        let (pid, name) = (self.pid, format!("/tmp/.java_pid{}", self.namespace_pid));
        let mut stall = StallDetector::new(&jvm.process);
        let socket = loop {
            match connect_without_waiting(&self.socket()) {
                Ok(socket) => break socket,
                // An earlier process with this pid may have left its socket behind.
                Err(Errno::NOENT | Errno::CONNREFUSED) => return Ok(None),
                Err(Errno::AGAIN) => progress.sleep(&format!("waiting for JVM {pid} to take the request"))?,
                Err(error) => return Err(format!("cannot connect to {name} of JVM {pid}: {error}").into()),
            }
            stall.check()?;
        };
        let peer = rustix::net::sockopt::socket_peercred(&socket);
        if !peer.is_ok_and(|peer| peer.pid.as_raw_pid() as u32 == pid) {
            return Err(format!(
                "another process than JVM {pid} listens on {name}; do two containers share one /tmp?"
            )
            .into());
        }
        Ok(Some(socket))
    }

    /// Sends SIGQUIT at most once. A JVM that is already listening would answer it with a thread dump on its
    /// standard output.
    fn start_and_connect(&self, jvm: &Jvm, progress: &mut Progress) -> Result<UnixStream, Problem> {
        let (pid, start) = (self.pid, Instant::now());
        if !jvm.handles_sigquit {
            return Err(format!(
                "JVM {pid} does not listen, and SIGQUIT would not wake it, as with -Xrs; was its socket in /tmp deleted?"
            )
            .into());
        }
        let mut trigger = None;
        while start.elapsed() < START_TIMEOUT {
            // If several commands attach at once, only the one with this lock sends the signal.
            let has_lock = flock(&jvm.process, FlockOperation::NonBlockingLockExclusive) != Err(Errno::AGAIN);
            if let Some(socket) = self.try_connect(jvm, progress)? {
                return Ok(socket);
            }
            if !jvm.process.status().is_ok_and(|status| !status.has_ended()) {
                return Err(format!("JVM {pid} has ended").into());
            }
            if has_lock && trigger.is_none() {
                let file = TriggerFile::create(self.file(".attach_pid"));
                trigger =
                    Some(file.map_err(|error| format!("cannot write to the /tmp of JVM {pid}: {error}"))?);
                jvm.process
                    .signal(Signal::QUIT)
                    .map_err(|error| format!("cannot signal JVM {pid}: {error}"))?;
            }
            progress.sleep(&format!("waiting for JVM {pid} to listen"))?;
        }
        Err(format!(
            "JVM {pid} did not start to listen within {} s; it may be frozen or in a long collection, or its socket \
             in /tmp was deleted",
            START_TIMEOUT.as_secs()
        )
        .into())
    }

    fn socket(&self) -> PathBuf {
        self.file(".java_pid")
    }

    fn file(&self, prefix: &str) -> PathBuf {
        fd_path(&self.tmp).join(format!("{prefix}{}", self.namespace_pid))
    }
}

/// Fails with `AGAIN` if the listener's queue is full. A wait in the kernel could be neither interrupted nor timed.
fn connect_without_waiting(path: &Path) -> Result<UnixStream, Errno> {
    let flags = SocketFlags::NONBLOCK | SocketFlags::CLOEXEC;
    let socket = rustix::net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None)?;
    rustix::net::connect(&socket, &SocketAddrUnix::new(path)?)?;
    rustix::io::ioctl_fionbio(&socket, false)?;
    Ok(socket.into())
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
