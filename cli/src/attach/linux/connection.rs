//! One request to a JVM's attach listener.
//!
//! The listener serves one caller at a time, and a request that waits for it cannot be taken back. By the time the
//! JVM read it, the command could have ended and removed the files that the request names. So the command first sends
//! only the protocol's version, and the rest when the JVM has read that.
//!
//! Half a request must not wait long either, because the command could be killed or suspended. If the JVM is busy, the
//! command completes it with a harmless operation. The answer to that tells it when to try again.

use std::time::{Duration, Instant};

use heapsets_os::sockets::peer_has_read_all;

use super::jvm::Jvm;
use super::listener::Listener;
use super::stall::StallDetector;
use crate::attach::progress::{POLL_INTERVAL, Progress};
use crate::attach::protocol::{self, Answer, Operation};
use crate::attach::unix::listener::connect;
use crate::attach::unix::socket::Socket;
use crate::outcome::Problem;

/// The time between two looks at whether the JVM has read the version. An idle listener reads it at once.
const READ_INTERVAL: Duration = Duration::from_micros(500);

pub struct Connection<'a> {
    socket: Socket,
    pid: u32,
    stall: StallDetector<'a>,
}

impl<'a> Connection<'a> {
    /// Sends the operation when it is this command's turn.
    pub(super) fn open(
        listener: &Listener,
        jvm: &'a Jvm,
        operation: Operation<'_>,
        progress: &mut Progress,
    ) -> Result<Self, Problem> {
        let pid = jvm.process.pid;
        let mut patience = POLL_INTERVAL;
        loop {
            let mut socket = Socket::greet(connect(&(listener, jvm), progress)?, pid);
            let mut stall = StallDetector::new(&jvm.process);
            if is_read_within(&socket, patience) {
                socket.send(operation);
                return Ok(Self { socket, pid, stall });
            }
            socket.send(protocol::HARMLESS_OPERATION);
            while socket.poll()?.is_none() {
                progress.tick(&format!("waiting for JVM {pid} to take the request"))?;
                stall.check()?;
            }
            // On an overloaded machine, even an idle listener is slow.
            patience *= 2;
        }
    }

    /// Waits for the answer to a `load` operation for about one [`POLL_INTERVAL`].
    pub fn poll(&mut self) -> Result<Answer, String> {
        match self.socket.poll()? {
            Some(reply) => protocol::answer_to_load(self.pid, &reply),
            None => Ok(self.stall.check().map_or_else(Answer::Stalled, |()| Answer::NotYet)),
        }
    }
}

fn is_read_within(socket: &Socket, patience: Duration) -> bool {
    let start = Instant::now();
    while !peer_has_read_all(&socket.stream).unwrap_or(true) {
        if start.elapsed() > patience {
            return false;
        }
        std::thread::sleep(READ_INTERVAL);
    }
    true
}
