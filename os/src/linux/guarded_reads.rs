//! Reads of the process's own memory that cannot crash it.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::ptr::without_provenance_mut;

const OWN_MEMORY: &str = "/proc/self/mem";

/// Reads through the kernel, so that a wrong address is an error and not a crash.
///
/// The kernel has a file and a system call for that, and either can be forbidden. A program with file capabilities
/// may not open the file, and some containers refuse the call.
#[derive(Debug)]
pub struct GuardedReader(Option<File>);

impl GuardedReader {
    /// The error names what could not be opened.
    pub fn open() -> io::Result<Self> {
        File::open(OWN_MEMORY).map(|file| Self(Some(file))).or_else(|error| {
            let explain = |_| io::Error::new(error.kind(), format!("{OWN_MEMORY}: {error}"));
            Self(None).read(OWN_MEMORY.as_ptr().addr(), &mut [0]).map(|()| Self(None)).map_err(explain)
        })
    }

    /// Fills `bytes` from the memory at `address`.
    pub fn read(&self, address: usize, bytes: &mut [u8]) -> io::Result<()> {
        if let Some(file) = &self.0 {
            return file.read_exact_at(bytes, address as u64);
        }
        let [to, from] = [bytes.as_mut_ptr().cast(), without_provenance_mut(address)]
            .map(|iov_base| libc::iovec { iov_base, iov_len: bytes.len() });
        // SAFETY: the kernel writes only to `bytes`, and checks the other address.
        match unsafe { libc::process_vm_readv(libc::getpid(), &to, 1, &from, 1, 0) } {
            -1 => Err(io::Error::last_os_error()),
            count if count as usize == bytes.len() => Ok(()),
            _ => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_read_the_same_and_refuse_a_wrong_address() {
        for reader in [GuardedReader::open().unwrap(), GuardedReader(None)] {
            let mut bytes = [0; 5];
            reader.read(OWN_MEMORY.as_ptr().expose_provenance(), &mut bytes).unwrap();
            assert_eq!((&bytes, reader.read(8, &mut [0]).is_err()), (b"/proc", true));
        }
    }
}
