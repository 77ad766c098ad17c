//! How much more memory this process can take before something kills it.

use std::fs::read_to_string;
use std::path::Path;

use rustix::process::{Resource, getrlimit};

/// The least of what the machine, the control groups and the address-space limit leave.
pub fn bytes() -> Option<u64> {
    let kilobytes = |file, key| Some(entry(Path::new(file), key)? * 1024);
    let address_space = getrlimit(Resource::As).current.zip(kilobytes("/proc/self/status", "VmSize:"));
    // Growing arrays reserve up to twice what they use.
    let address_space = address_space.map(|(limit, used)| limit.saturating_sub(used) / 2);
    let groups = in_control_groups(
        &read_to_string("/proc/self/cgroup").unwrap_or_default(),
        Path::new("/sys/fs/cgroup"),
    );
    [kilobytes("/proc/meminfo", "MemAvailable:"), address_space, groups].into_iter().flatten().min()
}

/// A limit anywhere above the process's group binds it too. In a container only the top may be mounted.
fn in_control_groups(membership: &str, mount: &Path) -> Option<u64> {
    let in_hierarchy = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (mount, files) = match controllers {
            "" => (mount.to_owned(), ["memory.max", "memory.current", "inactive_file"]),
            _ if controllers.split(',').any(|name| name == "memory") => (
                mount.join("memory"),
                ["memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"],
            ),
            _ => return None,
        };
        Path::new(group.trim_start_matches('/'))
            .ancestors()
            .filter_map(|group| headroom(&mount.join(group), files))
            .min()
    };
    membership.lines().filter_map(in_hierarchy).min()
}

fn headroom(group: &Path, [limit, usage, cache]: [&str; 3]) -> Option<u64> {
    let number = |file| read_to_string(group.join(file)).ok()?.trim().parse::<u64>().ok();
    let reclaimable = entry(&group.join("memory.stat"), cache).unwrap_or(0);
    Some(number(limit)?.saturating_sub(number(usage)?.saturating_sub(reclaimable)))
}

fn entry(file: &Path, key: &str) -> Option<u64> {
    read_to_string(file).ok()?.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        (words.next()? == key).then(|| words.next()?.parse().ok())?
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headroom_with(membership: &str, files: &[(&str, &str)]) -> Option<u64> {
        let mount = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = mount.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, content).unwrap();
        }
        in_control_groups(membership, mount.path())
    }

    #[test]
    fn a_parents_limit_counts_and_file_cache_is_free() {
        let files = [
            ("a/b/memory.max", "max\n"),
            ("a/b/memory.current", "5\n"),
            ("a/memory.max", "1000\n"),
            ("a/memory.current", "900\n"),
            ("a/memory.stat", "anon 600\ninactive_file 300\n"),
        ];
        assert_eq!(headroom_with("0::/a/b\n", &files), Some(400));
    }

    #[test]
    fn a_version_1_container_sees_its_group_at_the_top() {
        let files = [("memory/memory.limit_in_bytes", "1000"), ("memory/memory.usage_in_bytes", "900")];
        assert_eq!(headroom_with("3:cpu:/x\n2:memory:/docker/1\n", &files), Some(100));
        assert_eq!(headroom_with("0::/\n", &[]), None);
    }
}
