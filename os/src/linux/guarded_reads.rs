//! Reads of the process's own memory that cannot crash it.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

const OWN_MEMORY: &str = "/proc/self/mem";

/// Reads through the kernel, so that a wrong address is an error and not a crash.
#[derive(Debug)]
pub struct GuardedReader(File);

impl GuardedReader {
    /// The error names what could not be opened.
    pub fn open() -> io::Result<Self> {
        let explain = |error: io::Error| io::Error::new(error.kind(), format!("{OWN_MEMORY}: {error}"));
        File::open(OWN_MEMORY).map(Self).map_err(explain)
    }

    /// Fills `bytes` from the memory at `address`.
    pub fn read(&self, address: usize, bytes: &mut [u8]) -> io::Result<()> {
        self.0.read_exact_at(bytes, address as u64)
    }
}
