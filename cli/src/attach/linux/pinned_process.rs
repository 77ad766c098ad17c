//! Follows one process over several requests.

use super::process::Process;

/// It stays with its process, even if that ends and another gets the same pid.
pub struct PinnedProcess(Process);

impl PinnedProcess {
    pub fn open(pid: u32) -> Result<Self, String> {
        Process::open(pid)
            .map(Self)
            .map_err(|_| format!("there is no process {pid}; `heapsets ps` lists the JVMs"))
    }

    pub fn has_ended(&self) -> bool {
        !self.0.status().is_ok_and(|status| !status.has_ended())
    }
}
