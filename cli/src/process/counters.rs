//! The counters that HotSpot publishes in `/tmp/hsperfdata_USER/PID`, unless it is told not to.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;

use rustix::fs::OFlags;

use super::{Mappings, Root, Status};

const MAGIC: [u8; 4] = [0xca, 0xfe, 0xc0, 0xc0];
/// The most that `-XX:PerfDataMemorySize` allows.
const MAX_SIZE: u64 = 2 << 20;
/// Where the header has the offset of the first entry.
const FIRST_ENTRY: usize = 24;
/// Where an entry has the offsets of its name and its value. It starts with its length.
const NAME: usize = 4;
const VALUE: usize = 16;

/// Each counter's bytes, by name.
pub struct Counters(HashMap<String, Vec<u8>>);

impl Counters {
    pub fn of(status: &Status, mappings: &Mappings, root: &Root) -> Option<Self> {
        let path = mappings.counter_files().find(|path| path.ends_with(status.inner_pid.to_string()))?;
        let file = File::from(root.open(path, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOFOLLOW).ok()?);
        let mut bytes = Vec::new();
        file.take(MAX_SIZE).read_to_end(&mut bytes).ok()?;
        bytes.starts_with(&MAGIC).then(|| Self::parse(&bytes))
    }

    pub fn java_version(&self) -> Option<String> {
        self.text("java.property.java.version")
    }

    /// The flags from all sources, argument files included.
    pub fn flags(&self) -> Option<String> {
        self.text("java.rt.vmArgs")
    }

    pub fn allow_attach(&self) -> Option<bool> {
        self.text("sun.rt.jvmCapabilities")?.chars().next().map(|first| first == '1')
    }

    pub fn say_started(&self) -> bool {
        self.0.get("sun.rt.createVmEndTime").is_some_and(|time| time.iter().any(|&byte| byte != 0))
    }

    /// Stops at the first entry that makes no sense; the rest of the file is zeros.
    fn parse(bytes: &[u8]) -> Self {
        let mut counters = HashMap::new();
        let mut rest = offset(bytes, FIRST_ENTRY).and_then(|first| bytes.get(first..)).unwrap_or_default();
        while let Some((name, value, next)) = entry(rest) {
            counters.insert(name, value.to_vec());
            rest = next;
        }
        Self(counters)
    }

    fn text(&self, name: &str) -> Option<String> {
        self.0.get(name).map(|bytes| terminated(bytes))
    }
}

fn entry(bytes: &[u8]) -> Option<(String, &[u8], &[u8])> {
    let (entry, rest) = bytes.split_at_checked(offset(bytes, 0)?)?;
    let part = |at| entry.get(offset(entry, at)?..);
    Some((terminated(part(NAME)?), part(VALUE)?, rest))
}

fn offset(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_ne_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

fn terminated(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}
