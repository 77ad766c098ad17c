//! The control groups whose limits bind this process: its own, and those above it.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::figures::{Figures, number};
use super::mounts::{Mount, Version, has_memory};

/// Version 1 writes "no limit" as a number above this.
const UNLIMITED: u64 = 1 << 62;

/// One group that accounts for memory.
#[derive(Debug)]
pub struct Group {
    folder: PathBuf,
    version: Version,
    /// Whether the groups above it are out of sight.
    is_top: bool,
}

/// Takes the content of the process's files `cgroup` and `mountinfo`.
pub fn find(membership: &[u8], mountinfo: &[u8]) -> Vec<Group> {
    let hierarchies = membership.split(|&byte| byte == b'\n').filter_map(parse_membership);
    hierarchies
        .flat_map(|(version, group)| lineage(version, group, &Mount::all(mountinfo, version)))
        .collect()
}

/// `NUMBER:CONTROLLERS:GROUP`. Version 2 lists no controllers, and the group's name has no escapes.
fn parse_membership(line: &[u8]) -> Option<(Version, &Path)> {
    let mut fields = line.splitn(3, |&byte| byte == b':');
    let version = match fields.nth(1)? {
        [] => Version::Two,
        controllers => has_memory(controllers).then_some(Version::One)?,
    };
    Some((version, Path::new(OsStr::from_bytes(fields.next()?))))
}

/// A group and those above it, from the mount that shows the most of them.
fn lineage(version: Version, group: &Path, mounts: &[Mount]) -> Vec<Group> {
    let up_from = |own: &Path, mount: &Mount| {
        let folders = own.ancestors().take_while(|folder| folder.starts_with(&mount.point));
        // Old kernels let a group of version 1 leave its children out of its account.
        let binds =
            |folder: &&Path| *folder == own || number(&folder.join("memory.use_hierarchy")) != Some(0);
        let group =
            |folder: &Path| Group { folder: folder.to_owned(), version, is_top: folder == mount.point };
        folders.filter(binds).map(group).filter(|group| group.usage().is_some()).collect::<Vec<_>>()
    };
    let found = mounts.iter().filter_map(|mount| Some(up_from(&mount.folder_of(group)?, mount)));
    // Where the names do not fit together, what a container has mounted is still likely to be its own group.
    found
        .max_by_key(Vec::len)
        .unwrap_or_else(|| mounts.iter().flat_map(|it| up_from(&it.point, it)).collect())
}

impl Group {
    /// What its limits leave, if it has any.
    pub fn left(&self) -> Option<u64> {
        let limit = |file| self.number(file).filter(|&limit| limit < UNLIMITED);
        let statistics = || Figures::read(&self.folder.join("memory.stat"));
        // Each limit has the file with the figure that it applies to.
        let (limits, cache) = match self.version {
            // Beyond `memory.high` the kernel kills nothing, but it slows the whole group to a crawl.
            Version::Two => (
                vec![(limit("memory.max"), "memory.current"), (limit("memory.high"), "memory.current")],
                ["active_file", "inactive_file"],
            ),
            Version::One => {
                // This is the least limit of the groups above. What their other members use cannot be seen.
                let inherited =
                    self.is_top.then(statistics).and_then(|it| it.get("hierarchical_memory_limit"));
                let limits = vec![
                    (limit("memory.limit_in_bytes"), "memory.usage_in_bytes"),
                    (inherited.filter(|&limit| limit < UNLIMITED), "memory.usage_in_bytes"),
                    (limit("memory.memsw.limit_in_bytes"), "memory.memsw.usage_in_bytes"),
                ];
                (limits, ["total_active_file", "total_inactive_file"])
            }
        };
        let limits: Vec<_> =
            limits.into_iter().filter_map(|(limit, used)| Some((limit?, self.number(used)?))).collect();
        let statistics = (!limits.is_empty()).then(statistics)?;
        // The kernel drops these pages before it kills anything. Shared memory and locked pages are on other
        // lists, though the figures `file` and `cache` include them.
        let cache: u64 = cache.into_iter().filter_map(|key| statistics.get(key)).sum();
        limits.into_iter().map(|(limit, used)| limit.saturating_sub(used.saturating_sub(cache))).min()
    }

    fn usage(&self) -> Option<u64> {
        self.number(if self.version == Version::One { "memory.usage_in_bytes" } else { "memory.current" })
    }

    fn number(&self, file: &str) -> Option<u64> {
        number(&self.folder.join(file))
    }
}
