//! Looks at other processes, which has no effect on them.

use std::ffi::OsString;
use std::io;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::PathBuf;
use std::ptr::{null, null_mut};
use std::time::SystemTime;

use windows_sys::Win32::Foundation::{ERROR_INVALID_PARAMETER, HANDLE, WAIT_OBJECT_0};
use windows_sys::Win32::Security::{
    GetLengthSid, GetTokenInformation, LookupAccountSidW, TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::System::ProcessStatus::{K32EnumProcesses, K32GetModuleFileNameExW};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, OpenProcess, OpenProcessToken, PROCESS_QUERY_INFORMATION,
    PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SYNCHRONIZE, PROCESS_VM_READ, QueryFullProcessImageNameW,
    WaitForSingleObject,
};

use super::loader::modules_of;
use super::process::start_time;
use super::results::{owned, succeeded};

/// The most UTF-16 units that a path can have.
const LONGEST_PATH: usize = 1 << 15;

/// One process. As long as this exists, Windows gives its id to no other.
#[derive(Debug)]
pub struct Process {
    pid: u32,
    handle: OwnedHandle,
}

/// The ids of all processes.
pub fn ids() -> io::Result<Vec<u32>> {
    let (mut ids, mut bytes) = (vec![0_u32; 1 << 16], 0);
    // SAFETY: the call writes at most so many bytes, and one number.
    succeeded(unsafe { K32EnumProcesses(ids.as_mut_ptr(), size_of_val(&ids[..]) as u32, &mut bytes) })?;
    ids.truncate(bytes as usize / size_of::<u32>());
    Ok(ids)
}

/// The temporary folder of this user, `%TEMP%`.
pub fn temporary_folder() -> io::Result<PathBuf> {
    Ok(std::env::temp_dir())
}

impl Process {
    /// Fails with `NotFound` if there is no such process.
    pub fn open(pid: u32) -> io::Result<Self> {
        match open(pid, PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_SYNCHRONIZE) {
            Err(error) if error.raw_os_error() == Some(ERROR_INVALID_PARAMETER as i32) => {
                Err(io::ErrorKind::NotFound.into())
            }
            handle => Ok(Self { pid, handle: handle? }),
        }
    }

    /// Its id.
    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// Whether it has ended.
    pub fn has_ended(&self) -> bool {
        // SAFETY: the handle is open.
        unsafe { WaitForSingleObject(self.handle.as_raw_handle(), 0) == WAIT_OBJECT_0 }
    }

    /// When it started.
    pub fn start_time(&self) -> SystemTime {
        start_time(self.handle.as_raw_handle())
    }

    /// The file name of its program, without `.exe`.
    pub fn name(&self) -> String {
        let path = path_from(|buffer, mut length| {
            // SAFETY: the handle is open, and the call writes at most so many units, and their number.
            let found =
                unsafe { QueryFullProcessImageNameW(self.handle.as_raw_handle(), 0, buffer, &mut length) };
            if found == 0 { 0 } else { length }
        });
        path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The name of its user.
    pub fn user_name(&self) -> Option<String> {
        let mut user = user_of(self.handle.as_raw_handle())?;
        let ([mut name, mut domain], [mut length, mut domain_length], mut kind) =
            ([[0; 512]; 2], [512; 2], 0);
        // SAFETY: the id is whole, and the call writes at most so many units, and three numbers.
        let found = unsafe {
            let (user, name, domain) = (user.as_mut_ptr().cast(), name.as_mut_ptr(), domain.as_mut_ptr());
            LookupAccountSidW(null(), user, name, &mut length, domain, &mut domain_length, &mut kind)
        };
        (found != 0).then(|| String::from_utf16_lossy(&name[..length as usize]))
    }

    /// Whether it belongs to the user of this process.
    pub fn has_same_user(&self) -> bool {
        // SAFETY: the call has no conditions.
        let own = user_of(unsafe { GetCurrentProcess() });
        own.is_some() && own == user_of(self.handle.as_raw_handle())
    }

    /// The files of its program and its libraries.
    pub fn libraries(&self) -> io::Result<Vec<PathBuf>> {
        Ok(self.modules()?.into_iter().map(|(_, path)| path).collect())
    }

    /// Like [`Self::libraries`], with the address at which each starts.
    pub(super) fn modules(&self) -> io::Result<Vec<(usize, PathBuf)>> {
        let handle = self.with_rights(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ)?;
        let process = handle.as_raw_handle();
        // SAFETY: the handle is open, and the call writes at most so many units.
        let path = |start| path_from(|to, room| unsafe { K32GetModuleFileNameExW(process, start, to, room) });
        Ok(modules_of(process)?.into_iter().map(|start| (start.addr(), path(start))).collect())
    }

    pub(super) fn with_rights(&self, rights: u32) -> io::Result<OwnedHandle> {
        open(self.pid, rights)
    }
}

fn open(pid: u32, rights: u32) -> io::Result<OwnedHandle> {
    // SAFETY: the call opens a handle.
    unsafe { owned(OpenProcess(rights, 0, pid)) }
}

/// `fill` gets a buffer with its length, and returns how much it has written.
fn path_from(fill: impl FnOnce(*mut u16, u32) -> u32) -> PathBuf {
    let mut buffer = vec![0; LONGEST_PATH];
    let length = fill(buffer.as_mut_ptr(), LONGEST_PATH as u32);
    OsString::from_wide(&buffer[..length as usize]).into()
}

/// The security id of the user of a process.
fn user_of(process: HANDLE) -> Option<Vec<u32>> {
    // The record is followed by the id that it points to, which has at most 68 bytes.
    let (mut token, mut record, mut length) = (null_mut(), [0_usize; 16], 0);
    // SAFETY: the calls write one handle, and at most so many bytes. An id is made of words of four bytes.
    unsafe {
        succeeded(OpenProcessToken(process, TOKEN_QUERY, &mut token)).ok()?;
        let (token, to, room) = (owned(token).ok()?, record.as_mut_ptr().cast(), size_of_val(&record) as u32);
        succeeded(GetTokenInformation(token.as_raw_handle(), TokenUser, to, room, &mut length)).ok()?;
        let id = (*to.cast::<TOKEN_USER>()).User.Sid;
        Some(std::slice::from_raw_parts(id.cast::<u32>(), GetLengthSid(id) as usize / 4).to_vec())
    }
}
