//! The attach protocol, as far as the tests need it for their own JVMs.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use crate::build::agent_library;

/// How long a test waits for a JVM. It only turns a hang into a failure: no passing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(240);

pub fn send(pid: u32, operation: &str, arguments: [&str; 3]) -> String {
    let mut socket = UnixStream::connect(format!("/tmp/.java_pid{pid}")).expect("the JVM listens");
    socket.set_read_timeout(Some(PATIENCE)).expect("the time is not zero");
    socket
        .write_all(format!("1\0{operation}\0{}\0", arguments.join("\0")).as_bytes())
        .expect("the JVM listens");
    let mut answer = String::new();
    socket.read_to_string(&mut answer).expect("the JVM answers");
    answer
}

/// Loads the agent with `options`, from any thread, and returns its code.
pub fn load_into(pid: u32, options: &str) -> i32 {
    let answer = send(pid, "load", [&agent_library().to_string_lossy(), "true", options]);
    answer.split_whitespace().last().and_then(|code| code.parse().ok()).unwrap_or_else(|| panic!("{answer}"))
}
