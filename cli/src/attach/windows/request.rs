//! One operation, and the JVM's reply.

use std::io;
use std::sync::mpsc::{Receiver, channel};

use heapsets_os::other_processes::Process;
use heapsets_os::pipes::Pipe;
use heapsets_os::remote_calls::{NO_SUCH_FUNCTION, RemoteCall};
use heapsets_os::{libraries, text};

use crate::attach::progress::{POLL_INTERVAL, Progress};
use crate::attach::protocol::{NO_ANSWER, Operation};
use crate::attach::refusals;
use crate::outcome::Problem;

/// Some results of `JVM_EnqueueOperation`. It gives the second after it has waited 11 s for the listener to start.
const QUEUED: u32 = 0;
const NO_LISTENER: u32 = 100;
const QUEUE_IS_FULL: u32 = 101;

pub struct Reply {
    pid: u32,
    message: Receiver<io::Result<Vec<u8>>>,
}

/// Returns when the operation is in the JVM's queue.
pub fn send(process: &Process, operation: Operation<'_>, progress: &mut Progress) -> Result<Reply, Problem> {
    let pid = process.pid();
    let failure = |error: io::Error| format!("cannot attach to JVM {pid}: {error}");
    let pipe = Pipe::create().map_err(failure)?;
    let encode =
        |text: &str| text::encode(text).ok_or_else(|| format!("a JVM cannot read the characters of {text}"));
    let [name, first, second, third] = operation.map(encode);
    let arguments = [name?, first?, second?, third?, encode(pipe.name())?];
    let activity = format!("waiting for JVM {pid} to take the request");
    loop {
        let arguments = arguments.each_ref().map(Vec::as_slice);
        let call =
            RemoteCall::start(process, &libraries::file_name("jvm"), c"JVM_EnqueueOperation", arguments);
        let call = call.map_err(failure)?;
        let result = loop {
            match call.result_within(POLL_INTERVAL) {
                Some(result) => break result,
                None => progress.tick(&activity)?,
            }
        };
        let problem = match result {
            _ if process.has_ended() => format!("JVM {pid} has ended"),
            QUEUED => break,
            QUEUE_IS_FULL => {
                progress.sleep(&activity)?;
                continue;
            }
            NO_LISTENER => refusals::attach_is_disabled(pid),
            NO_SUCH_FUNCTION => {
                format!("JVM {pid} is not HotSpot, or was built without attach; use `heapsets run`")
            }
            code => format!("JVM {pid} has refused the request, with code {code}"),
        };
        return Err(problem.into());
    }
    // If the JVM never replies, this thread ends with the command.
    let (sender, message) = channel();
    std::thread::Builder::new().spawn(move || sender.send(pipe.receive())).map_err(failure)?;
    Ok(Reply { pid, message })
}

impl Reply {
    /// Waits for about one [`POLL_INTERVAL`], and returns the reply once that is complete.
    pub fn poll(&mut self) -> Result<Option<String>, String> {
        let pid = self.pid;
        let Ok(message) = self.message.recv_timeout(POLL_INTERVAL) else { return Ok(None) };
        let reply = message.map_err(|error| format!("lost the connection to JVM {pid}: {error}"))?;
        text::decode(&reply)
            .filter(|reply| !reply.is_empty())
            .map(Some)
            .ok_or_else(|| format!("JVM {pid} {NO_ANSWER}"))
    }
}
