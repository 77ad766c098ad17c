//! A JVM whose forked copies wait for the test.

use std::fs::{read_to_string, remove_file};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::thread::JoinHandle;

use heapsets_formats::report::Report;
use heapsets_java_tests::*;
use rustix::fs::{CWD, Mode, mkfifoat};
use rustix::process::{Pid, Signal, kill_process, test_kill_process};

const SESSIONS: &str = "<set name='sessions' max-objects='3'><objects class='Shop$Session'/></set>";

/// The hazards are the operating system's, so one JDK shows them.
pub fn newest_jdk() -> &'static Jdk {
    jdks().iter().max_by_key(|jdk| jdk.version).unwrap()
}

/// A shop whose set passes.
pub fn shop() -> Launch {
    let agent = format!("-agentpath:{}=sets=s.xml,on=signal,log=agent.log", debug_library().display());
    newest_jdk().launch("Shop").file("s.xml", SESSIONS).flag(&agent).env("HEAPSETS_HOLD_COPY", ".")
}

/// A dump that is under way, each of whose copies stops at one stage.
pub struct HeldDump {
    pipe: PathBuf,
    copies: Receiver<String>,
    dump: JoinHandle<i32>,
}

impl HeldDump {
    pub fn start(jvm: &Jvm, stage: &str, options: &str) -> Self {
        Self::of_options(jvm, stage, format!("dump,out=r.json,{options}"))
    }

    pub fn of_options(jvm: &Jvm, stage: &str, options: String) -> Self {
        let (pid, pipe) = (jvm.pid(), jvm.path(stage));
        mkfifoat(CWD, &pipe, Mode::RWXU).unwrap();
        let (listened, (sender, copies)) = (pipe.clone(), channel());
        // A copy waits until the pipe is open, so someone must always be listening.
        std::thread::spawn(
            move || while read_to_string(&listened).is_ok_and(|id| sender.send(id).is_ok()) {},
        );
        Self { pipe, copies, dump: std::thread::spawn(move || load_into(pid, &options)) }
    }

    /// Waits until the next copy has come to the stage, and gives its process id.
    pub fn next_copy(&self) -> u32 {
        self.copies.recv_timeout(PATIENCE).expect("there is another copy").parse().unwrap()
    }

    /// Lets the copy go on, and waits for the report.
    pub fn release(self) -> Report {
        remove_file(&self.pipe).unwrap();
        self.report()
    }

    /// Waits for the report, while the copy is still held.
    pub fn report(self) -> Report {
        let file = self.pipe.with_file_name("r.json");
        self.status();
        serde_json::from_str(&read_to_string(file).unwrap()).unwrap()
    }

    /// Waits for the agent's return code.
    pub fn status(self) -> i32 {
        let status = self.dump.join().unwrap();
        let _ = remove_file(&self.pipe);
        status
    }
}

pub fn pid(number: u32) -> Pid {
    Pid::from_raw(number as i32).unwrap()
}

pub fn signal(process: u32, signal: Signal) {
    kill_process(pid(process), signal).unwrap();
}

/// A zombie is not gone.
pub fn is_gone(process: u32) -> bool {
    test_kill_process(pid(process)).is_err()
}
