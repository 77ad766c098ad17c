//! The thread behind the `every` option.

use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, Sender};
use heapsets_bindings::{Jni, Vm};

use crate::log::Log;

/// Dropping it ends the thread.
pub struct Schedule {
    _running: Sender<()>,
}

impl Schedule {
    /// Calls `report` until it returns false. The period runs from the end of one report to the start of
    /// the next, so the program gets to run however slow they are.
    pub fn start(
        vm: Vm,
        period: Duration,
        log: Log,
        report: impl Fn(&mut Jni<'_>) -> bool + Send + 'static,
    ) -> Self {
        let (running, stop) = crossbeam_channel::bounded(0);
        let complain = move |error: &dyn std::fmt::Display| {
            log.say(&format!("there will be no periodic reports: {error}"))
        };
        let complain_there = complain.clone();
        let started = vm.spawn_daemon(c"heapsets-periodic", move |jni| match jni {
            Ok(jni) => while stop.recv_timeout(period) == Err(RecvTimeoutError::Timeout) && report(jni) {},
            Err(error) => complain_there(&error),
        });
        started.unwrap_or_else(|error| complain(&error));
        Self { _running: running }
    }
}
