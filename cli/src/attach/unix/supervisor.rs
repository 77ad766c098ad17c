//! Runs a command for `heapsets run`, and passes signals on to it.

use std::ffi::{OsStr, OsString};
use std::process::Command;

use rustix::process::{Pid, Signal, WaitOptions, kill_process, wait};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::descendants::{Descendants, is_from_keyboard};
use crate::attach::signals::not_ignored;
use crate::outcome::{Outcome, Problem, status_for_signal};

const FORWARDED: [Signal; 6] =
    [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM, Signal::USR1, Signal::USR2];

/// While this exists, the forwarded signals do not end this process.
pub struct Supervisor {
    signals: SignalsInfo<WithRawSiginfo>,
    descendants: Descendants,
    command_was_signalled: bool,
}

impl Supervisor {
    /// A signal that this process ignores stays ignored, also in the command.
    pub fn new() -> Result<Self, String> {
        let signals = not_ignored(FORWARDED.map(Signal::as_raw)).chain([Signal::CHILD.as_raw()]);
        let signals = SignalsInfo::new(signals).map_err(|error| format!("cannot handle signals: {error}"))?;
        Ok(Self { signals, descendants: Descendants::default(), command_was_signalled: false })
    }

    /// Runs the command with one more environment variable, and returns its exit status as a shell would report it.
    pub fn run(&mut self, command: &[OsString], variable: &str, value: &OsStr) -> Outcome {
        let failure = |error| Problem::cannot_run(&command[0], &error);
        let mut program = Command::new(&command[0]);
        let child = self.descendants.spawn(program.args(&command[1..]).env(variable, value), value);
        let child = Pid::from_child(&child.map_err(failure)?);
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
                let is_from_keyboard =
                    matches!(signal, Some(Signal::INT | Signal::QUIT)) && is_from_keyboard(arrived.si_code);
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
        self.descendants.any_is_running()
    }
}
