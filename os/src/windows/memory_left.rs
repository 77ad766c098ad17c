//! How much more memory this process can take before Windows refuses it an allocation, or has to page others out.

use std::ptr::null_mut;

use windows_sys::Win32::System::JobObjects::{
    JOB_OBJECT_LIMIT_JOB_MEMORY, JOB_OBJECT_LIMIT_PROCESS_MEMORY, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JOBOBJECTINFOCLASS, JobObjectExtendedLimitInformation, QueryInformationJobObject,
};
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

use crate::reserving::usable_part;

/// The question for the memory that a job has now, and has had at most. The headers of the SDK have no name for it.
const JOB_MEMORY_USAGE: JOBOBJECTINFOCLASS = 28;

/// The least of the free physical memory, and of what the commit limits of the machine and of the job leave.
pub fn bytes() -> u64 {
    let mut machine = MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..Default::default() };
    // SAFETY: the call fills the record. If it fails, the zeros say that nothing is left.
    unsafe { GlobalMemoryStatusEx(&mut machine) };
    let left_to_commit = machine.ullAvailPageFile.min(left_in_job().unwrap_or(u64::MAX));
    machine.ullAvailPhys.min(usable_part(left_to_commit))
}

/// A *job* is a group of processes with common limits. A Windows container is one.
fn left_in_job() -> Option<u64> {
    // SAFETY: the answer has this type.
    let (job, usage) = (limits_of_job()?, unsafe { ask_job::<[usize; 2]>(JOB_MEMORY_USAGE) });
    let limits = [
        (JOB_OBJECT_LIMIT_PROCESS_MEMORY, job.ProcessMemoryLimit, committed()),
        (
            JOB_OBJECT_LIMIT_JOB_MEMORY,
            job.JobMemoryLimit,
            usage.map_or(job.PeakJobMemoryUsed, |[now, _]| now),
        ),
    ];
    let in_force = limits.into_iter().filter(|(flag, ..)| job.BasicLimitInformation.LimitFlags & flag != 0);
    in_force.map(|(_, limit, used)| limit.saturating_sub(used) as u64).min()
}

/// Gives `None` if the process is in no job. Of jobs within jobs, Windows tells only of the innermost.
pub(super) fn limits_of_job() -> Option<JOBOBJECT_EXTENDED_LIMIT_INFORMATION> {
    // SAFETY: the answer has this type.
    unsafe { ask_job(JobObjectExtendedLimitInformation) }
}

/// # Safety
/// The answer to `question` is a `T`.
unsafe fn ask_job<T: Default>(question: JOBOBJECTINFOCLASS) -> Option<T> {
    let mut answer = T::default();
    let (to, size) = ((&raw mut answer).cast(), size_of::<T>() as u32);
    // SAFETY: the call writes at most so many bytes. Null means the job of this process.
    (unsafe { QueryInformationJobObject(null_mut(), question, to, size, null_mut()) } != 0).then_some(answer)
}

fn committed() -> usize {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    // SAFETY: the call fills the record.
    unsafe { K32GetProcessMemoryInfo(GetCurrentProcess(), &mut counters, size_of_val(&counters) as u32) };
    counters.PagefileUsage
}
