//! Reads of the process's own memory that cannot crash it.

use std::io;

use mach2::kern_return::KERN_SUCCESS;
use mach2::traps::mach_task_self;
use mach2::vm::mach_vm_read_overwrite;

/// Reads through the kernel, so that a wrong address is an error and not a crash.
#[derive(Debug)]
pub struct GuardedReader(());

impl GuardedReader {
    /// Fails if a sandbox forbids such reads.
    pub fn open() -> io::Result<Self> {
        Self(()).read("?".as_ptr().expose_provenance(), &mut [0]).map(|()| Self(()))
    }

    /// Fills `bytes` from the memory at `address`.
    pub fn read(&self, address: usize, bytes: &mut [u8]) -> io::Result<()> {
        let (to, length, mut count) = (bytes.as_mut_ptr().expose_provenance() as u64, bytes.len() as u64, 0);
        // SAFETY: the kernel writes only to `bytes` and `count`, and checks the other address.
        match unsafe { mach_vm_read_overwrite(mach_task_self(), address as u64, length, to, &mut count) } {
            KERN_SUCCESS if count == length => Ok(()),
            _ => Err(io::ErrorKind::InvalidInput.into()),
        }
    }
}
