//! One request to a JVM's attach listener.
//!
//! The listener serves one caller at a time, and a request that waits for it cannot be taken back. By the time the
//! JVM read it, the command could have ended and removed the files that the request names. So the command first sends
//! only the protocol's version, and the rest when the JVM has read that.

use std::io::{ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use heapsets_os::sockets::peer_has_read_all;

use super::process::Process;
use super::stall::StallDetector;
use crate::attach::progress::{POLL_INTERVAL, Progress};
use crate::attach::protocol::{self, Answer};
use crate::outcome::Problem;

/// An idle listener reads at once, so the first waits are short.
const FIRST_WAIT: Duration = Duration::from_micros(200);

pub struct Connection<'a> {
    socket: UnixStream,
    pid: u32,
    stall: StallDetector<'a>,
    is_sent: bool,
    reply: Vec<u8>,
}

impl<'a> Connection<'a> {
    /// Returns when it is this command's turn.
    pub(super) fn open(
        socket: UnixStream,
        jvm: &'a Process,
        progress: &mut Progress,
    ) -> Result<Self, Problem> {
        let pid = jvm.pid;
        let mut connection =
            Self { socket, pid, stall: StallDetector::new(jvm), is_sent: false, reply: Vec::new() };
        connection.write(protocol::VERSION);
        let mut wait = FIRST_WAIT;
        while !peer_has_read_all(&connection.socket).unwrap_or(true) {
            std::thread::sleep(wait);
            wait = POLL_INTERVAL.min(wait * 2);
            progress.tick(&format!("waiting for JVM {pid} to take the request"))?;
            connection.stall.check()?;
        }
        Ok(connection)
    }

    /// Sends an operation of [`protocol`].
    pub fn send(&mut self, operation: &str) {
        self.write(operation);
        self.is_sent = true;
    }

    /// Waits for the answer for about one [`POLL_INTERVAL`].
    pub fn poll(&mut self) -> Result<Answer, String> {
        let pid = self.pid;
        let read = self.socket.set_read_timeout(Some(POLL_INTERVAL));
        match read.and_then(|()| self.socket.read_to_end(&mut self.reply)) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                Ok(self.stall.check().map_or_else(Answer::Stalled, |()| Answer::NotYet))
            }
            Err(error) if error.kind() != ErrorKind::ConnectionReset => {
                Err(format!("lost the connection to JVM {pid}: {error}"))
            }
            _ => protocol::return_code(&String::from_utf8_lossy(&self.reply))
                .map(Answer::Code)
                .map_err(|reason| format!("JVM {pid} {reason}")),
        }
    }

    /// If the JVM has hung up, that shows when its answer is read.
    fn write(&mut self, text: &str) {
        let _ = self.socket.write_all(text.as_bytes());
    }
}

impl Drop for Connection<'_> {
    /// Recent JDKs log half a request as an error, on the program's standard output.
    fn drop(&mut self) {
        if !self.is_sent {
            self.write(protocol::HARMLESS_OPERATION);
        }
    }
}
