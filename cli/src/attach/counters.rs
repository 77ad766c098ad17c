//! The performance counters that HotSpot publishes in the file `hsperfdata_USER/PID`, unless they are turned off.

use std::collections::HashMap;
use std::io::Read;

use heapsets_engine::heap::jdk::main_of;

const MAGIC: [u8; 4] = [0xca, 0xfe, 0xc0, 0xc0];
/// The largest size that `-XX:PerfDataMemorySize` allows.
const MAX_SIZE: u64 = 2 << 20;
/// The position in the file's header that holds the offset of the first entry.
const FIRST_ENTRY: usize = 24;
/// The positions in an entry that hold the offsets of its name and its value. Position 0 holds its length.
const NAME: usize = 4;
const VALUE: usize = 16;

/// Each counter's bytes, by name.
pub struct Counters(HashMap<String, Vec<u8>>);

impl Counters {
    /// Stops at the first entry that is not valid, because the unused rest of the file is zeros.
    pub fn read(file: impl Read) -> Option<Self> {
        let mut bytes = Vec::new();
        file.take(MAX_SIZE).read_to_end(&mut bytes).ok()?;
        if !bytes.starts_with(&MAGIC) {
            return None;
        }
        let mut counters = HashMap::new();
        let mut rest = offset(&bytes, FIRST_ENTRY).and_then(|first| bytes.get(first..)).unwrap_or_default();
        while let Some((name, value, next)) = entry(rest) {
            counters.insert(name, value.to_vec());
            rest = next;
        }
        Some(Self(counters))
    }

    pub fn java_version(&self) -> Option<String> {
        self.text("java.property.java.version")
    }

    /// The flags from all sources, argument files included.
    pub fn flags(&self) -> Option<String> {
        self.text("java.rt.vmArgs")
    }

    /// The main class, jar or module.
    pub fn main(&self) -> Option<String> {
        let class_path = self.text("java.property.java.class.path").unwrap_or_default();
        main_of(&self.text("sun.rt.javaCommand")?, &class_path).map(str::to_owned)
    }

    pub fn attach_is_allowed(&self) -> Option<bool> {
        self.text("sun.rt.jvmCapabilities")?.chars().next().map(|first| first == '1')
    }

    pub fn jvm_has_started(&self) -> bool {
        self.0.get("sun.rt.createVmEndTime").is_some_and(|time| time.iter().any(|&byte| byte != 0))
    }

    fn text(&self, name: &str) -> Option<String> {
        self.0.get(name).map(|bytes| text_before_zero(bytes))
    }
}

/// Returns the name and the value of the first entry, and the bytes after that entry.
fn entry(bytes: &[u8]) -> Option<(String, &[u8], &[u8])> {
    let (entry, rest) = bytes.split_at_checked(offset(bytes, 0)?)?;
    let part = |at| entry.get(offset(entry, at)?..);
    Some((text_before_zero(part(NAME)?), part(VALUE)?, rest))
}

fn offset(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_ne_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

fn text_before_zero(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}
