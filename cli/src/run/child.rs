//! Runs a command as if nothing stood between it and the caller.

use std::io::{self, ErrorKind};
use std::process::Command;

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, wait};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use crate::outcome::{Outcome, Problem, ended_by};
use crate::process;

const PASSED_ON: [Signal; 6] =
    [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM, Signal::USR1, Signal::USR2];
/// The `si_code` of a signal that the kernel sends, as it does for a key pressed at a terminal.
const SI_KERNEL: i32 = 0x80;
/// The statuses that a shell gives.
const NOT_EXECUTABLE: u8 = 126;
const NOT_FOUND: u8 = 127;

/// While it exists, signals do not end this process.
pub struct Supervisor(SignalsInfo<WithRawSiginfo>);

impl Supervisor {
    /// A signal that is ignored stays so, and the child inherits that.
    pub fn new() -> Result<Self, String> {
        let signals = process::not_ignored(&PASSED_ON).into_iter().chain([Signal::CHILD.as_raw()]);
        SignalsInfo::new(signals).map(Self).map_err(|error| format!("cannot handle signals: {error}"))
    }

    /// Returns the status that a shell would give.
    pub fn run(&mut self, command: &mut Command) -> Outcome {
        let program = command.get_program().display().to_string();
        let failure = |error: io::Error| {
            let status = if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { NOT_EXECUTABLE };
            Problem::from(format!("cannot run {program}: {error}")).with_status(status)
        };
        // What the command leaves running becomes ours, so that `has_offspring` can tell.
        let _ = set_child_subreaper(Some(getpid()));
        let child = Pid::from_child(&command.spawn().map_err(failure)?);
        loop {
            while let Some((pid, status)) =
                wait(WaitOptions::NOHANG).map_err(|error| failure(error.into()))?
            {
                if pid == child {
                    let code = status.exit_status().unwrap_or_default() as u8;
                    return Ok(status.terminating_signal().map_or(code, ended_by));
                }
            }
            for arrived in self.0.wait() {
                let signal = PASSED_ON.into_iter().find(|signal| signal.as_raw() == arrived.si_signo);
                // Ctrl-C and Ctrl-\ reach the whole process group by themselves.
                let is_key = arrived.si_code == SI_KERNEL && signal != Some(Signal::HUP);
                if let Some(signal) = signal.filter(|_| !is_key) {
                    let _ = kill_process(child, signal);
                }
            }
        }
    }
}

/// Whether any process that the command started is still running.
pub fn has_offspring() -> bool {
    loop {
        match wait(WaitOptions::NOHANG) {
            Ok(Some(_)) => {}
            running => return running.is_ok(),
        }
    }
}
