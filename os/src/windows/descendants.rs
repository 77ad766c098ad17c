//! Keeps track of the processes that this one starts, and of those that they start.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK, JOB_OBJECT_LIMIT_JOB_MEMORY,
    JOB_OBJECT_LIMIT_PROCESS_MEMORY, JobObjectBasicProcessIdList, JobObjectExtendedLimitInformation,
    QueryInformationJobObject, SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

use super::memory_left::limits_of_job;
use super::other_processes::Process;
use super::results::{owned, succeeded};

/// A job that adds no limit, and that this process is in. A new process joins the job of its parent.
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
        // The new job hides the one around it from the agent. So it gets the same limits on memory.
        let mut limits = limits_of_job().unwrap_or_default();
        let flags = &mut limits.BasicLimitInformation.LimitFlags;
        *flags &= JOB_OBJECT_LIMIT_PROCESS_MEMORY | JOB_OBJECT_LIMIT_JOB_MEMORY;
        // Otherwise a program that wants to start a process outside any job would fail.
        *flags |= JOB_OBJECT_LIMIT_BREAKAWAY_OK;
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
