//! The files that a process has mapped, from `/proc/PID/maps`.

use std::fs::File;
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;

use super::root::Root;
use crate::attach::counters::Counters;

pub struct Mappings(Vec<Mapping>);

#[derive(PartialEq)]
pub struct Mapping {
    /// The file's path as the process sees it.
    pub path: PathBuf,
    pub is_deleted: bool,
}

impl Mappings {
    pub fn parse(maps: &str) -> Self {
        let mapping = |line: &str| {
            let path = &line[line.find('/')?..];
            let deleted_path = path.strip_suffix(" (deleted)");
            Some(Mapping { path: deleted_path.unwrap_or(path).into(), is_deleted: deleted_path.is_some() })
        };
        let mut mappings: Vec<_> = maps.lines().filter_map(mapping).collect();
        mappings.dedup();
        Self(mappings)
    }

    pub fn contains(&self, file_name: &str) -> bool {
        self.0.iter().any(|mapping| mapping.path.ends_with(file_name))
    }

    pub fn contains_jvm(&self) -> bool {
        self.contains("libjvm.so")
    }

    /// Alpine has that C library as `ld-musl-PROCESSOR.so.1`, and other systems as `libc.so`. A JVM for glibc on Alpine
    /// can have both C libraries, if one of the system's own libraries has brought musl in.
    pub fn uses_musl(&self) -> bool {
        let has = |start: &str| {
            self.0.iter().filter_map(|it| file_name(&it.path)).any(|name| name.starts_with(start))
        };
        (has("ld-musl-") || self.contains("libc.so")) && !has("libc.so.6") && !has("libc-2.")
    }

    /// Up to JDK 8, a folder for the processor lies between `lib` and `server/libjvm.so`.
    pub fn contains_jdk_8(&self) -> bool {
        let is_of_jdk_8 = |path: &Path| {
            let mut folders = path.ancestors().skip(2).map(file_name);
            path.ends_with("libjvm.so")
                && folders.next() != Some(Some("lib"))
                && folders.next() == Some(Some("lib"))
        };
        self.0.iter().any(|mapping| is_of_jdk_8(&mapping.path))
    }

    /// Every copy of the agent, going by the file's name.
    pub fn agents(&self) -> impl Iterator<Item = &Mapping> {
        let is_agent = |name: &str| name.starts_with("libheapsets") && name.ends_with(".so");
        self.0.iter().filter(move |mapping| file_name(&mapping.path).is_some_and(is_agent))
    }

    /// Reads the JVM's own performance counters. The file is chosen by the pid, because a monitoring tool also
    /// maps the counters of other JVMs.
    pub fn counters(&self, namespace_pid: u32, root: &Root) -> Option<Counters> {
        let is_own_counters = |path: &Path| {
            path.ends_with(namespace_pid.to_string())
                && path.parent().and_then(file_name).is_some_and(|name| name.starts_with("hsperfdata_"))
        };
        let mapping = self.0.iter().find(|mapping| !mapping.is_deleted && is_own_counters(&mapping.path))?;
        let file = root.open(&mapping.path, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOFOLLOW).ok()?;
        Counters::read(File::from(file))
    }
}

fn file_name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn musl_is_told_from_glibc() {
        for (file, is_musl) in [
            ("/lib/ld-musl-aarch64.so.1", true),
            ("/usr/lib/x86_64-linux-musl/libc.so", true),
            ("/usr/lib/x86_64-linux-gnu/libc.so.6", false),
            ("/usr/lib64/libc-2.17.so", false),
            ("/usr/glibc-compat/lib/libc.so.6\n/lib/ld-musl-x86_64.so.1", false),
        ] {
            let maps = format!("7f00-7f10 r-xp 00000000 fe:00 12 {file}");
            assert_eq!(Mappings::parse(&maps).uses_musl(), is_musl, "{file}");
        }
    }
}
