//! Where the control groups are mounted, and where in a mount a group is.
//!
//! The `procfs` crates do not help here. They leave the escapes in the paths of `mountinfo`, and give up on the whole
//! file if one path is not UTF-8.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Component, Path, PathBuf};

/// The two versions of control groups. A machine can have both, and either can have the memory controller.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Version {
    One,
    Two,
}

/// A mount of a hierarchy that can limit memory.
#[derive(Debug)]
pub struct Mount {
    /// The group that is at the top of the mount. In a container that is often the container's own.
    root: PathBuf,
    pub point: PathBuf,
}

impl Mount {
    /// The mounts of one version in a `mountinfo` file. If there is none, it is the usual place.
    pub fn all(mountinfo: &[u8], version: Version) -> Vec<Self> {
        let mut mounts: Vec<_> =
            mountinfo.split(|&byte| byte == b'\n').filter_map(|line| Self::parse(line, version)).collect();
        if mounts.is_empty() {
            let point = if version == Version::One { "/sys/fs/cgroup/memory" } else { "/sys/fs/cgroup" };
            mounts.push(Self { root: "/".into(), point: point.into() });
        }
        mounts
    }

    /// `ID PARENT DEVICE ROOT POINT OPTIONS [TAG…] - TYPE SOURCE OPTIONS`
    fn parse(line: &[u8], version: Version) -> Option<Self> {
        let mut fields = line.split(|&byte| byte == b' ');
        let (root, point) = (fields.nth(3)?, fields.next()?);
        let mut fields = fields.skip_while(|&field| field != b"-");
        let (kind, options) = (fields.nth(1)?, fields.nth(1)?);
        let is_wanted = match version {
            Version::One => kind == b"cgroup" && has_memory(options),
            Version::Two => kind == b"cgroup2",
        };
        is_wanted.then(|| Self { root: unescape(root), point: unescape(point) })
    }

    /// The folder of this process's `group`, if the mount has it.
    ///
    /// The kernel gives both the group and the mount's root from the top of the process's cgroup namespace:
    ///
    /// | Root | Group | Folder |
    /// |---|---|---|
    /// | `/` | `/a/b` | `POINT/a/b` |
    /// | `/a` | `/a/b` | `POINT/b` |
    /// | `/a` | `/c` | none |
    /// | `/../..` | `/b` | `POINT/?/?/b`, as the mount starts above the namespace, which hides two names |
    pub fn folder_of(&self, group: &Path) -> Option<PathBuf> {
        let shared = self.root.components().zip(group.components()).take_while(|(a, b)| a == b).count();
        let above: Vec<_> = self.root.components().skip(shared).collect();
        let below: PathBuf = group.components().skip(shared).collect();
        if below.starts_with("..") || above.iter().any(|&step| step != Component::ParentDir) {
            return None;
        }
        if above.is_empty() { Some(self.point.join(below)) } else { search(&self.point, above.len(), &below) }
    }
}

/// Whether a list of controllers or options has the memory controller.
pub fn has_memory(list: &[u8]) -> bool {
    list.split(|&byte| byte == b',').any(|name| name == b"memory")
}

/// Finds the group that has this process, `hidden` levels down from `folder` and then along `rest`.
fn search(folder: &Path, hidden: usize, rest: &Path) -> Option<PathBuf> {
    if hidden == 0 {
        let (group, own) = (folder.join(rest), std::process::id().to_string());
        let processes = std::fs::read_to_string(group.join("cgroup.procs")).ok()?;
        return processes.lines().any(|process| process == own).then_some(group);
    }
    let entries = std::fs::read_dir(folder).ok()?.flatten();
    let mut groups = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    groups.find_map(|group| search(&group.path(), hidden - 1, rest))
}

/// The kernel writes a space, a tab, a line break or a backslash as a backslash and three octal digits.
fn unescape(mut text: &[u8]) -> PathBuf {
    let mut path = Vec::new();
    while let [first, rest @ ..] = text {
        let digits = rest.get(..3).filter(|_| *first == b'\\').and_then(|digits| str::from_utf8(digits).ok());
        let escaped = digits.and_then(|digits| u8::from_str_radix(digits, 8).ok());
        path.push(escaped.unwrap_or(*first));
        text = if escaped.is_some() { &rest[3..] } else { rest };
    }
    OsString::from_vec(path).into()
}
