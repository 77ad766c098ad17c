//! Runs a command for `heapsets run`, and passes signals on to it.

use std::io::{self, ErrorKind};
use std::process::Command;

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, wait};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::signals::not_ignored;
use crate::outcome::{Outcome, Problem, status_for_signal};

const FORWARDED: [Signal; 6] =
    [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM, Signal::USR1, Signal::USR2];
/// The `si_code` of a signal that the kernel sends, as it does for a key pressed at a terminal.
const SI_KERNEL: i32 = 0x80;
/// The exit statuses that a shell gives for a command that it cannot run.
const NOT_EXECUTABLE: u8 = 126;
const NOT_FOUND: u8 = 127;

/// While this exists, the forwarded signals do not end this process.
pub struct Supervisor {
    signals: SignalsInfo<WithRawSiginfo>,
    command_was_signalled: bool,
}

impl Supervisor {
    /// A signal that this process ignores stays ignored, also in the command.
    pub fn new() -> Result<Self, String> {
        let signals = not_ignored(&FORWARDED).into_iter().chain([Signal::CHILD.as_raw()]);
        let signals = SignalsInfo::new(signals).map_err(|error| format!("cannot handle signals: {error}"))?;
        Ok(Self { signals, command_was_signalled: false })
    }

    /// Runs the command until it ends, and returns its exit status as a shell would report it.
    pub fn run(&mut self, command: &mut Command) -> Outcome {
        let program = command.get_program().display().to_string();
        let failure = |error: io::Error| {
            let status = if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { NOT_EXECUTABLE };
            Problem::from(format!("cannot run {program}: {error}")).with_status(status)
        };
        // Processes that the command leaves running become children of this one, for `has_descendants`.
        let _ = set_child_subreaper(Some(getpid()));
        let child = Pid::from_child(&command.spawn().map_err(failure)?);
        let mut group_was_signalled = false;
        loop {
            while let Some((pid, status)) =
                wait(WaitOptions::NOHANG).map_err(|error| failure(error.into()))?
            {
                if pid == child {
                    self.command_was_signalled |= status.signaled() && !group_was_signalled;
                    let code = status.exit_status().unwrap_or_default() as u8;
                    return Ok(status.terminating_signal().map_or(code, status_for_signal));
                }
            }
            for arrived in self.signals.wait() {
                let signal = FORWARDED.into_iter().find(|signal| signal.as_raw() == arrived.si_signo);
                // The terminal already sends Ctrl-C and Ctrl-\ to the whole process group.
                let is_from_keyboard = arrived.si_code == SI_KERNEL && signal != Some(Signal::HUP);
                group_was_signalled |= is_from_keyboard;
                if let Some(signal) = signal.filter(|_| !is_from_keyboard) {
                    self.command_was_signalled |= [Signal::HUP, Signal::INT, Signal::TERM].contains(&signal);
                    let _ = kill_process(child, signal);
                }
            }
        }
    }

    /// Whether the command was told to end by a signal that the processes it started did not get.
    pub fn command_was_signalled(&self) -> bool {
        self.command_was_signalled
    }

    /// Whether any process that the command started is still running.
    pub fn has_descendants(&self) -> bool {
        loop {
            match wait(WaitOptions::NOHANG) {
                Ok(Some(_ended)) => {}
                Ok(None) => return true,
                Err(_no_children) => return false,
            }
        }
    }
}
