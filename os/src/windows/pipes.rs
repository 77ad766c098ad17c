//! A named pipe through which one other process sends one message.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read};
use std::os::windows::io::AsRawHandle;
use std::ptr::{null, null_mut};

use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_FIRST_PIPE_INSTANCE, PIPE_ACCESS_INBOUND};
use windows_sys::Win32::System::Pipes::{ConnectNamedPipe, CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS};

use super::results::{owned, wide};

const BUFFER_BYTES: u32 = 1 << 12;

/// Only this user and administrators can write to it.
#[derive(Debug)]
pub struct Pipe {
    name: String,
    file: File,
}

impl Pipe {
    /// Creates a pipe with a random name.
    pub fn create() -> io::Result<Self> {
        let name = format!(r"\\.\pipe\heapsets-{:016x}", RandomState::new().hash_one(std::process::id()));
        let (access, mode) =
            (PIPE_ACCESS_INBOUND | FILE_FLAG_FIRST_PIPE_INSTANCE, PIPE_REJECT_REMOTE_CLIENTS);
        // SAFETY: the name ends in a zero, and the call opens a handle.
        let handle = unsafe {
            owned(CreateNamedPipeW(wide(&name).as_ptr(), access, mode, 1, 0, BUFFER_BYTES, 0, null()))
        }?;
        Ok(Self { name, file: handle.into() })
    }

    /// The path by which the other process opens it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Waits until the other process has opened the pipe and closed it again, and returns what it has written.
    pub fn receive(mut self) -> io::Result<Vec<u8>> {
        // SAFETY: the handle is open and synchronous. The call fails if the other process has come first.
        unsafe { ConnectNamedPipe(self.file.as_raw_handle(), null_mut()) };
        let mut message = Vec::new();
        self.file.read_to_end(&mut message).map(|_| message)
    }
}
