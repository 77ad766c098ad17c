//! How much more memory this process can take before something kills it, or refuses it an allocation.

mod control_groups;
mod figures;
mod mounts;
#[cfg(test)]
mod tests;

use std::path::Path;

use rustix::process::{Resource, getrlimit};

use crate::reserving::usable_part;
use control_groups::Group;
use figures::Figures;

/// The least of what the machine, the control groups and the limits of the process leave.
pub fn bytes() -> u64 {
    Physical::find().bytes().min(left_to_reserve().map_or(u64::MAX, usable_part))
}

/// The memory of the machine and of the control groups, which this process shares with its children.
#[derive(Debug)]
pub struct Physical {
    groups: Vec<Group>,
}

impl Physical {
    /// Looks up the groups that the process is in now.
    pub fn find() -> Self {
        let read = |file| std::fs::read(file).unwrap_or_default();
        Self { groups: control_groups::find(&read("/proc/self/cgroup"), &read("/proc/self/mountinfo")) }
    }

    /// What is left now. File cache counts as free. It reads only a few small files, and so can be called often.
    pub fn bytes(&self) -> u64 {
        let machine = Figures::read(Path::new("/proc/meminfo")).kilobytes("MemAvailable:");
        self.groups.iter().filter_map(Group::left).fold(machine.unwrap_or_else(unused_on_machine), u64::min)
    }
}

/// For a process that may not read /proc/meminfo, as with systemd's `ProcSubset=pid`. It leaves out the file cache.
fn unused_on_machine() -> u64 {
    let machine = rustix::system::sysinfo();
    (machine.freeram + machine.bufferram) * u64::from(machine.mem_unit)
}

/// These limits count memory from when it is reserved, whether it is used or not: `ulimit -v`, `ulimit -d`, and
/// that of a machine that does not overcommit.
fn left_to_reserve() -> Option<u64> {
    let status = Figures::read(Path::new("/proc/self/status"));
    let of_process = [(Resource::As, "VmSize:"), (Resource::Data, "VmData:")]
        .map(|(resource, used)| getrlimit(resource).current.zip(status.kilobytes(used)));
    let of_process = of_process.into_iter().flatten().map(|(limit, used)| limit.saturating_sub(used));
    of_process.chain(left_to_commit()).min()
}

/// How much more memory the machine will promise, if it promises only what it has.
pub(super) fn left_to_commit() -> Option<u64> {
    const NEVER_OVERCOMMIT: u64 = 2;
    figures::number(Path::new("/proc/sys/vm/overcommit_memory")).filter(|&mode| mode == NEVER_OVERCOMMIT)?;
    let machine = Figures::read(Path::new("/proc/meminfo"));
    Some(machine.kilobytes("CommitLimit:")?.saturating_sub(machine.kilobytes("Committed_AS:")?))
}
