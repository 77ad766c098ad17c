//! Follows one process over several requests.

use super::process::Process;
use crate::attach::refusals::no_such_process;

/// It stays with its process, even if that ends and another gets the same pid.
pub struct PinnedProcess(Process);

impl PinnedProcess {
    pub fn open(pid: u32) -> Result<Self, String> {
        Process::open(pid).map(Self).map_err(|_| no_such_process(pid))
    }

    pub fn has_ended(&self) -> bool {
        !self.0.status().is_ok_and(|status| !status.has_ended())
    }
}
