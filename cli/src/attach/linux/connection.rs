//! One request to a JVM's attach listener.
//!
//! The listener serves one caller at a time, and a request that waits for it cannot be taken back. By the time the
//! JVM read it, the command could have ended and removed the files that the request names. So the command first sends
//! only the protocol's version, and the rest when the JVM has read that.
//!
//! Half a request must not wait long either, because the command could be killed or suspended. If the JVM is busy, the
//! command completes it with a harmless operation. The answer to that tells it when to try again.

use std::io::{ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use heapsets_os::sockets::peer_has_read_all;

use super::jvm::Jvm;
use super::listener::Listener;
use super::stall::StallDetector;
use crate::attach::progress::{POLL_INTERVAL, Progress};
use crate::attach::protocol::{self, Answer};
use crate::outcome::Problem;

/// The time between two looks at whether the JVM has read the version. An idle listener reads it at once.
const READ_INTERVAL: Duration = Duration::from_micros(500);

pub struct Connection<'a> {
    socket: UnixStream,
    pid: u32,
    stall: StallDetector<'a>,
    reply: Vec<u8>,
}

impl<'a> Connection<'a> {
    /// Returns when it is this command's turn.
    pub(super) fn open(listener: &Listener, jvm: &'a Jvm, progress: &mut Progress) -> Result<Self, Problem> {
        let pid = jvm.process.pid;
        let mut patience = POLL_INTERVAL;
        loop {
            let socket = listener.connect(jvm, progress)?;
            let mut connection =
                Self { socket, pid, stall: StallDetector::new(&jvm.process), reply: Vec::new() };
            connection.send(protocol::VERSION);
            if connection.is_read_within(patience) {
                return Ok(connection);
            }
            connection.send(protocol::HARMLESS_OPERATION);
            while !connection.read_reply()? {
                progress.tick(&format!("waiting for JVM {pid} to take the request"))?;
                connection.stall.check()?;
            }
            // On an overloaded machine, even an idle listener is slow.
            patience *= 2;
        }
    }

    /// Sends a part of a request. If the JVM has hung up, that shows when its answer is read.
    pub fn send(&mut self, text: &str) {
        let _ = self.socket.write_all(text.as_bytes());
    }

    /// Waits for the answer to a `load` operation for about one [`POLL_INTERVAL`].
    pub fn poll(&mut self) -> Result<Answer, String> {
        if !self.read_reply()? {
            return Ok(self.stall.check().map_or_else(Answer::Stalled, |()| Answer::NotYet));
        }
        let code = protocol::return_code(&String::from_utf8_lossy(&self.reply));
        code.map(Answer::Code).map_err(|reason| format!("JVM {} {reason}", self.pid))
    }

    fn is_read_within(&self, patience: Duration) -> bool {
        let start = Instant::now();
        while !peer_has_read_all(&self.socket).unwrap_or(true) {
            if start.elapsed() > patience {
                return false;
            }
            std::thread::sleep(READ_INTERVAL);
        }
        true
    }

    /// Reads for about one [`POLL_INTERVAL`], and returns whether the reply is complete.
    fn read_reply(&mut self) -> Result<bool, String> {
        let pid = self.pid;
        let read = self.socket.set_read_timeout(Some(POLL_INTERVAL));
        match read.and_then(|()| self.socket.read_to_end(&mut self.reply)) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(false),
            Err(error) if error.kind() != ErrorKind::ConnectionReset => {
                Err(format!("lost the connection to JVM {pid}: {error}"))
            }
            _ if self.reply.is_empty() => Err(format!("JVM {pid} {}", protocol::NO_ANSWER)),
            _ => Ok(true),
        }
    }
}
