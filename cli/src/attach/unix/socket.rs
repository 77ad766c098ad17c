//! A connection to the socket on which HotSpot listens. It carries one operation and its reply.

use std::io::{ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;

use crate::attach::progress::POLL_INTERVAL;
use crate::attach::protocol::{NO_ANSWER, Operation};

pub struct Socket {
    pub stream: UnixStream,
    pid: u32,
    reply: Vec<u8>,
}

impl Socket {
    /// Starts a request to JVM `pid` by sending the protocol's version.
    pub fn greet(stream: UnixStream, pid: u32) -> Self {
        let mut socket = Self { stream, pid, reply: Vec::new() };
        socket.write(&["1"]);
        socket
    }

    /// Completes the request. If the JVM has hung up, that shows when its reply is read.
    pub fn send(&mut self, operation: Operation<'_>) {
        self.write(&operation);
    }

    /// Reads for about one [`POLL_INTERVAL`], and returns the reply once that is complete.
    pub fn poll(&mut self) -> Result<Option<String>, String> {
        let pid = self.pid;
        // macOS refuses this once the JVM has hung up, and then the read does not wait.
        let _ = self.stream.set_read_timeout(Some(POLL_INTERVAL));
        match self.stream.read_to_end(&mut self.reply) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
            Err(error) if error.kind() != ErrorKind::ConnectionReset => {
                Err(format!("lost the connection to JVM {pid}: {error}"))
            }
            _ if self.reply.is_empty() => Err(format!("JVM {pid} {NO_ANSWER}")),
            _ => Ok(Some(String::from_utf8_lossy(&self.reply).into_owned())),
        }
    }

    /// Each text ends in a zero.
    fn write(&mut self, texts: &[&str]) {
        let _ = self.stream.write_all((texts.join("\0") + "\0").as_bytes());
    }
}
