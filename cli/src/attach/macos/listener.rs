//! Where a JVM listens. No other user can enter that folder, so nobody else can be behind the socket.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use heapsets_os::other_processes::{Process, temporary_folder};
use rustix::process::{Pid, Signal, kill_process};

use crate::attach::progress::Progress;
use crate::attach::unix::listener::{Listening, SOCKET_PREFIX};
use crate::outcome::Problem;

pub struct Listener<'a> {
    process: &'a Process,
    folder: PathBuf,
    open_folder: File,
}

impl<'a> Listener<'a> {
    pub fn of(process: &'a Process) -> Result<Self, String> {
        let open = |folder| Ok(Self { process, open_folder: File::open(&folder)?, folder });
        temporary_folder()
            .and_then(open)
            .map_err(|error| format!("cannot open the temporary folder: {error}"))
    }
}

impl Listening for Listener<'_> {
    fn pid(&self) -> u32 {
        self.process.pid()
    }

    fn folder_name(&self) -> String {
        self.folder.display().to_string()
    }

    fn file(&self, prefix: &str) -> PathBuf {
        self.folder.join(format!("{prefix}{}", self.pid()))
    }

    fn try_connect(&self, progress: &mut Progress) -> Result<Option<UnixStream>, Problem> {
        let (pid, path) = (self.pid(), self.file(SOCKET_PREFIX));
        // An earlier process with this pid may have left its socket behind.
        let is_of_jvm = || {
            let made = path.metadata().and_then(|socket| socket.modified());
            made.is_ok_and(|made| made >= self.process.start_time()) && !self.has_ended()
        };
        loop {
            match UnixStream::connect(&path) {
                Ok(socket) => return Ok(Some(socket)),
                // macOS also refuses a connection while the listener's queue is full.
                Err(error) if error.kind() == ErrorKind::ConnectionRefused && is_of_jvm() => {
                    progress.sleep(&format!("waiting for JVM {pid} to take the request"))?;
                }
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => {
                    return Ok(None);
                }
                Err(error) => {
                    return Err(format!("cannot connect to {} of JVM {pid}: {error}", path.display()).into());
                }
            }
        }
    }

    fn lock_file(&self) -> BorrowedFd<'_> {
        self.open_folder.as_fd()
    }

    fn handles_sigquit(&self) -> bool {
        self.process.status().is_some_and(|status| status.catches(Signal::QUIT.as_raw()))
    }

    fn send_sigquit(&self) -> io::Result<()> {
        let pid = i32::try_from(self.pid()).ok().and_then(Pid::from_raw).ok_or(ErrorKind::NotFound)?;
        Ok(kill_process(pid, Signal::QUIT)?)
    }

    fn has_ended(&self) -> bool {
        self.process.has_ended()
    }
}
