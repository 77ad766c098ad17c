//! An X server for the programs that show windows.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::jdk::Jdk;
use crate::jvm::Launch;
use crate::missing::missing_tool;

/// A running Xvfb.
pub struct Display {
    server: Child,
    /// The value for `DISPLAY`.
    pub name: String,
}

impl Display {
    /// Xvfb picks a free display, and prints its number once it is ready.
    pub fn start() -> Option<Self> {
        let mut command = Command::new("Xvfb");
        command
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut server = command.spawn().map_err(|_| missing_tool("Xvfb")).ok()?;
        let number =
            BufReader::new(server.stdout.take()?).lines().next().and_then(Result::ok).expect("Xvfb starts");
        Some(Self { server, name: format!(":{number}") })
    }

    /// Prepares a run of `main` on it.
    pub fn launch(&self, jdk: &'static Jdk, main: &str) -> Launch {
        // AWT's own native code does not pass -Xcheck:jni on every JDK.
        jdk.launch(main).flags("-XX:-CheckJNICalls").env("DISPLAY", &self.name)
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        let _ = kill_process(Pid::from_child(&self.server), Signal::TERM);
        let _ = self.server.wait();
    }
}
