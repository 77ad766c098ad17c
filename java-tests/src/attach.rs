//! The attach protocol, as far as the tests need it for their own JVMs.

use std::time::Duration;

use crate::build::agent_library;

/// How long a test waits for a JVM. It only turns a hang into a failure: no passing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(240);

#[cfg(unix)]
pub fn send(pid: u32, operation: &str, arguments: [&str; 3]) -> String {
    use std::io::{Read, Write};
    let folder = if cfg!(target_os = "linux") { "/tmp".into() } else { std::env::temp_dir() };
    let socket = std::os::unix::net::UnixStream::connect(folder.join(format!(".java_pid{pid}")));
    let mut socket = socket.expect("the JVM listens");
    socket.set_read_timeout(Some(PATIENCE)).expect("the time is not zero");
    socket
        .write_all(format!("1\0{operation}\0{}\0", arguments.join("\0")).as_bytes())
        .expect("the JVM listens");
    let mut answer = String::new();
    socket.read_to_string(&mut answer).expect("the JVM answers");
    answer
}

#[cfg(windows)]
pub fn send(pid: u32, operation: &str, [first, second, third]: [&str; 3]) -> String {
    use heapsets_os::{other_processes::Process, pipes::Pipe, remote_calls::RemoteCall, text};
    let (jvm, pipe) = (Process::open(pid).expect("the JVM runs"), Pipe::create().expect("there is a pipe"));
    let texts =
        [operation, first, second, third, pipe.name()].map(|it| text::encode(it).expect("a JVM can read it"));
    let call =
        RemoteCall::start(&jvm, "jvm.dll", c"JVM_EnqueueOperation", texts.each_ref().map(Vec::as_slice));
    assert_eq!(call.expect("the JVM can be called").result_within(PATIENCE), Some(0));
    let (sender, answer) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(pipe.receive()));
    let answer = answer.recv_timeout(PATIENCE).expect("the JVM answers").expect("the pipe can be read");
    String::from_utf8_lossy(&answer).into_owned()
}

/// Loads the agent with `options`, from any thread, and returns its code.
pub fn load_into(pid: u32, options: &str) -> i32 {
    let answer = send(pid, "load", [&agent_library().to_string_lossy(), "true", options]);
    answer.split_whitespace().last().and_then(|code| code.parse().ok()).unwrap_or_else(|| panic!("{answer}"))
}
