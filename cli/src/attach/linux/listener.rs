//! The connection to HotSpot's attach listener.
//!
//! A JVM with the pid N starts to listen on the socket `/tmp/.java_pidN` when it gets SIGQUIT while the file
//! `/tmp/.attach_pidN` exists.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::fs::{Access, AtFlags, FlockOperation, flock};
use rustix::io::Errno;
use rustix::process::Signal;

use super::descriptors::{FOLDER, fd_path};
use super::jvm::Jvm;
use crate::attach::progress::{POLL_INTERVAL, Progress};
use crate::attach::protocol;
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

    /// Loads an agent, and returns what its `Agent_OnAttach` returned.
    pub fn load_agent(
        &self,
        jvm: &Jvm,
        library: &str,
        options: &str,
        progress: &mut Progress,
    ) -> Result<i32, Problem> {
        let pid = self.pid;
        let request = protocol::load_request(library, options)?;
        let mut socket = match self.connect()? {
            Some(socket) => socket,
            None => self.start_and_connect(jvm, progress)?,
        };
        let lost = |error: io::Error| format!("lost the connection to JVM {pid}: {error}");
        socket.set_read_timeout(Some(POLL_INTERVAL)).map_err(lost)?;
        socket.write_all(request.as_bytes()).map_err(lost)?;
        let mut reply = Vec::new();
        while let Err(error) = socket.read_to_end(&mut reply) {
            match error.kind() {
                ErrorKind::WouldBlock => progress.tick(&format!("JVM {pid} is at work"))?,
                ErrorKind::ConnectionReset => break,
                _ => return Err(lost(error).into()),
            }
        }
        protocol::return_code(&String::from_utf8_lossy(&reply))
            .map_err(|reason| format!("JVM {pid} {reason}").into())
    }

    /// Returns `None` if the JVM does not listen yet.
    fn connect(&self) -> Result<Option<UnixStream>, String> {
        let (pid, name) = (self.pid, format!("/tmp/.java_pid{}", self.namespace_pid));
        let socket = match UnixStream::connect(self.socket()) {
            // An earlier process with this pid may have left its socket behind.
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => {
                return Ok(None);
            }
            socket => socket.map_err(|error| format!("cannot connect to {name} of JVM {pid}: {error}"))?,
        };
        let peer = rustix::net::sockopt::socket_peercred(&socket);
        if !peer.is_ok_and(|peer| peer.pid.as_raw_pid() as u32 == pid) {
            return Err(format!(
                "another process than JVM {pid} listens on {name}; do two containers share one /tmp?"
            ));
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
            if let Some(socket) = self.connect()? {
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
