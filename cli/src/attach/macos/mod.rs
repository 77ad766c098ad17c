//! Attaching on macOS. HotSpot listens on a Unix socket in the private temporary folder of its user.

mod listener;

use heapsets_os::other_processes::Process;

use super::progress::Progress;
use super::protocol::Operation;
use super::refusals;
use super::unix::listener::connect;
pub use super::unix::socket::Socket as Reply;
use super::unix::users;
use crate::outcome::Problem;

/// What to do about a JVM of another user.
pub const AS_OTHER_USER: &str = "sudo -u USER heapsets …";

pub fn send(process: &Process, operation: Operation<'_>, progress: &mut Progress) -> Result<Reply, Problem> {
    let mut socket = Reply::greet(connect(&listener::Listener::of(process)?, progress)?, process.pid());
    socket.send(operation);
    Ok(socket)
}

/// Fails if the process cannot answer now.
pub fn check_running(process: &Process) -> Result<(), String> {
    match process.status().is_some_and(|status| status.is_stopped()) {
        true => Err(refusals::is_stopped(process.pid())),
        false => Ok(()),
    }
}

pub fn user_name(process: &Process) -> String {
    users::user_name(process.user()).unwrap_or_else(|| process.user().to_string())
}

pub fn arguments_and_environment(process: &Process) -> (Vec<String>, Vec<String>) {
    process.arguments_and_environment()
}
