//! Where a JVM listens: in its own /tmp, under the pid that it has in its own namespace.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, AtFlags};
use rustix::io::Errno;
use rustix::net::{AddressFamily, SocketAddrUnix, SocketFlags, SocketType};
use rustix::process::Signal;

use super::descriptors::{FOLDER, fd_path};
use super::jvm::Jvm;
use super::stall::StallDetector;
use crate::attach::progress::Progress;
use crate::attach::unix::listener::{Listening, SOCKET_PREFIX};
use crate::outcome::Problem;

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

    /// Returns `None` if the JVM does not listen yet.
    fn try_connect(&self, jvm: &Jvm, progress: &mut Progress) -> Result<Option<UnixStream>, Problem> {
        let (pid, name) = (self.pid, format!("/tmp/{SOCKET_PREFIX}{}", self.namespace_pid));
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

    fn socket(&self) -> PathBuf {
        self.file(SOCKET_PREFIX)
    }

    fn file(&self, prefix: &str) -> PathBuf {
        fd_path(&self.tmp).join(format!("{prefix}{}", self.namespace_pid))
    }
}

impl Listening for (&Listener, &Jvm) {
    fn pid(&self) -> u32 {
        self.0.pid
    }

    fn folder_name(&self) -> String {
        "/tmp".to_owned()
    }

    fn file(&self, prefix: &str) -> PathBuf {
        self.0.file(prefix)
    }

    fn try_connect(&self, progress: &mut Progress) -> Result<Option<UnixStream>, Problem> {
        self.0.try_connect(self.1, progress)
    }

    fn lock_file(&self) -> BorrowedFd<'_> {
        self.1.process.as_fd()
    }

    fn handles_sigquit(&self) -> bool {
        self.1.handles_sigquit
    }

    fn send_sigquit(&self) -> io::Result<()> {
        self.1.process.signal(Signal::QUIT)
    }

    fn has_ended(&self) -> bool {
        !self.1.process.status().is_ok_and(|status| !status.has_ended())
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
