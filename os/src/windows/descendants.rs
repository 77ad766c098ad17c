//! Keeps track of the processes that this one starts, and of those that they start.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicProcessIdList, JobObjectExtendedLimitInformation,
    QueryInformationJobObject, SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

use super::other_processes::Process;
use super::results::{owned, succeeded};

/// A job with no limits, which this process is in. A new process joins the job of its parent.
#[derive(Debug)]
pub struct Descendants(OwnedHandle);

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for more ids.
#[repr(C)]
struct Members {
    _count: u32,
    listed: u32,
    ids: [usize; 64],
}

impl Descendants {
    /// Takes in the processes that are started from now on.
    pub fn track() -> io::Result<Self> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        // Otherwise a program that wants to start a process outside any job would fail.
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_BREAKAWAY_OK;
        let (from, size) = ((&raw const limits).cast(), size_of_val(&limits) as u32);
        // SAFETY: the first call opens a handle, and the second reads so many bytes.
        unsafe {
            let job = owned(CreateJobObjectW(null(), null()))?;
            succeeded(SetInformationJobObject(
                job.as_raw_handle(),
                JobObjectExtendedLimitInformation,
                from,
                size,
            ))?;
            succeeded(AssignProcessToJobObject(job.as_raw_handle(), GetCurrentProcess()))?;
            Ok(Self(job))
        }
    }

    /// Whether one of them is still running.
    pub fn any_is_running(&self) -> bool {
        let mut members = Members { _count: 0, listed: 0, ids: [0; 64] };
        let (to, size) = ((&raw mut members).cast(), size_of::<Members>() as u32);
        // SAFETY: the call writes at most so many bytes.
        let all_fit = unsafe {
            QueryInformationJobObject(
                self.0.as_raw_handle(),
                JobObjectBasicProcessIdList,
                to,
                size,
                null_mut(),
            ) != 0
        };
        let ids = members.ids.iter().take(members.listed as usize).map(|&id| id as u32);
        let mut others = ids.filter(|&id| id != std::process::id()).flat_map(Process::open);
        // Windows starts this helper for a program that has no console yet, and ends it a little after that program.
        !all_fit || others.any(|process| !process.has_ended() && process.name() != "conhost")
    }
}
