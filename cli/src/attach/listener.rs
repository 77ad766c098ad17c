//! HotSpot's attach protocol, version 1, which every JDK from 8 on speaks.
//!
//! A JVM that gets SIGQUIT while `/tmp/.attach_pidN` exists starts to listen on `/tmp/.java_pidN`. A request is
//! five strings that end in a zero: the version, the operation and three arguments.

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

use super::jvm::Jvm;
use super::progress::{self, Progress};
use crate::exchange::{FOLDER, through};
use crate::outcome::Problem;

/// How long a JVM may take to start listening. A collection that is under way comes first.
const WAKING: Duration = Duration::from_secs(20);
/// A longer argument makes the JVM hang up.
const MAX_ARGUMENT: usize = 1024;

pub struct Listener<'a> {
    jvm: &'a Jvm,
    pid: u32,
    /// The JVM's /tmp, whatever its `java.io.tmpdir` is.
    tmp: OwnedFd,
}

impl<'a> Listener<'a> {
    /// Fails if the JVM does not listen and could not start to.
    pub fn of(jvm: &'a Jvm) -> Result<Self, String> {
        let pid = jvm.process.pid;
        let no_socket = |error: io::Error| {
            format!(
                "JVM {pid} cannot make its attach socket, which has to be in /tmp: {error}; give it a writable /tmp, \
                 which may be small and noexec, or start it with `heapsets run --tmpdir FOLDER`"
            )
        };
        let listener = Self { jvm, pid, tmp: jvm.root.open(Path::new("/tmp"), FOLDER).map_err(no_socket)? };
        if listener.socket().symlink_metadata().is_err() {
            let access = rustix::fs::accessat(&listener.tmp, ".", Access::WRITE_OK, AtFlags::EACCESS);
            if let Err(error @ (Errno::ROFS | Errno::ACCESS)) = access {
                return Err(no_socket(error.into()));
            }
        }
        Ok(listener)
    }

    /// Loads an agent, and returns what its `Agent_OnAttach` returned.
    pub fn load(&self, library: &str, options: &str, progress: &mut Progress) -> Result<i32, Problem> {
        let pid = self.pid;
        if library.len().max(options.len()) > MAX_ARGUMENT {
            return Err(format!("the path {library} is too long for a JVM; name a shorter --tmpdir").into());
        }
        let mut socket = self.connect()?.map_or_else(|| self.wake(progress), Ok)?;
        let lost = |error: io::Error| format!("lost the connection to JVM {pid}: {error}");
        socket.set_read_timeout(Some(progress::STEP)).map_err(lost)?;
        socket.write_all(format!("1\0load\0{library}\0true\0{options}\0").as_bytes()).map_err(lost)?;
        let mut reply = Vec::new();
        while let Err(error) = socket.read_to_end(&mut reply) {
            match error.kind() {
                ErrorKind::WouldBlock => progress.tick(&format!("JVM {pid} is at work"))?,
                ErrorKind::ConnectionReset => break,
                _ => return Err(lost(error).into()),
            }
        }
        return_code(&String::from_utf8_lossy(&reply)).map_err(|reason| format!("JVM {pid} {reason}").into())
    }

    fn connect(&self) -> Result<Option<UnixStream>, String> {
        let (pid, name) = (self.pid, format!("/tmp/.java_pid{}", self.jvm.status.inner_pid));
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

    /// Signals once only: a JVM that listens already answers SIGQUIT with a thread dump on its standard output.
    fn wake(&self, progress: &mut Progress) -> Result<UnixStream, Problem> {
        let (pid, start) = (self.pid, Instant::now());
        if !self.jvm.can_be_woken {
            return Err(format!(
                "JVM {pid} does not listen, and SIGQUIT would not wake it, as with -Xrs; was its socket in /tmp deleted?"
            )
            .into());
        }
        let mut trigger = None;
        while start.elapsed() < WAKING {
            // Of several commands at once, only one signals.
            let is_our_turn =
                flock(&self.jvm.process, FlockOperation::NonBlockingLockExclusive) != Err(Errno::AGAIN);
            if let Some(socket) = self.connect()? {
                return Ok(socket);
            }
            if !self.jvm.process.status().is_ok_and(|status| !status.has_ended()) {
                return Err(format!("JVM {pid} has ended").into());
            }
            if is_our_turn && trigger.is_none() {
                let file = Trigger::create(self.file(".attach_pid"));
                trigger =
                    Some(file.map_err(|error| format!("cannot write to the /tmp of JVM {pid}: {error}"))?);
                self.jvm
                    .process
                    .signal(Signal::QUIT)
                    .map_err(|error| format!("cannot signal JVM {pid}: {error}"))?;
            }
            progress.pause(&format!("waiting for JVM {pid} to listen"))?;
        }
        Err(format!(
            "JVM {pid} did not start to listen within {} s; it may be frozen or in a long collection, or its socket \
             in /tmp was deleted",
            WAKING.as_secs()
        )
        .into())
    }

    fn socket(&self) -> PathBuf {
        self.file(".java_pid")
    }

    fn file(&self, prefix: &str) -> PathBuf {
        through(&self.tmp).join(format!("{prefix}{}", self.jvm.status.inner_pid))
    }
}

/// The file that tells a JVM what a SIGQUIT is for.
struct Trigger(PathBuf);

impl Trigger {
    /// The JVM heeds it only if it is its own user's, so one that was left behind is replaced.
    fn create(path: PathBuf) -> io::Result<Self> {
        let _ = std::fs::remove_file(&path);
        File::options().write(true).create_new(true).mode(0o600).open(&path).map(|_| Self(path))
    }
}

impl Drop for Trigger {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.0);
    }
}

/// The first line is the operation's status. The code follows bare on JDK 8, and later after a label.
fn return_code(reply: &str) -> Result<i32, String> {
    let (status, rest) = reply.split_once('\n').ok_or("ended, or hung up, before it answered")?;
    let code = rest.trim().trim_start_matches("return code: ").parse().ok().filter(|_| status == "0");
    code.ok_or_else(|| {
        let advice = if rest.contains("EnableDynamicAgentLoading") {
            "start it with -XX:+EnableDynamicAgentLoading, or with `heapsets run`"
        } else {
            "it needs the C library and processor that this heapsets was built for, and a --tmpdir that it may load code from"
        };
        let said = rest.split_whitespace().collect::<Vec<_>>().join(" ");
        let said = if said.is_empty() { format!("status {status}") } else { said };
        format!("did not load the agent ({}); {advice}", said.trim_end_matches('.'))
    })
}
