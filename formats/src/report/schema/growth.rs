//! What has grown over a series of captures.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::allocations::Allocation;
use super::paths::Path;
use super::tally::Tally;

/// One capture of a series.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CaptureInfo {
    /// The JVM's process id.
    pub pid: u32,
    /// When the capture was made, in RFC 3339.
    pub time: String,
    /// The JVM's main class or jar.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
    /// The live objects of the whole heap.
    pub live: Option<Tally>,
    /// The file from which the capture was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

/// A place where things accumulate.
///
/// Each series has one figure for each capture, the oldest first. A series that may be left out is empty if it does
/// not grow.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Growth {
    /// The place's name. Most often it is a class and one of its fields.
    pub holder: String,
    /// Whether it keeps growing in a way that no collection takes back. Only this counts as a failure.
    pub steady: bool,
    /// The shape of its series.
    pub trend: Trend,
    /// How firmly the things are held.
    pub held: Held,
    /// All objects that it holds.
    pub objects: Vec<u64>,
    /// Their size on the heap.
    pub bytes: Vec<u64>,
    /// The native memory behind the direct and mapped buffers among them.
    pub native_bytes: Vec<u64>,
    /// The number of things that accumulate, such as the entries of a map.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub entries: Vec<u64>,
    /// The inflaters, open files and other native handles among the objects.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub native_handles: Vec<u64>,
    /// The class loaders among the objects.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub loaders: Vec<u64>,
    /// The classes among the objects.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<u64>,
    /// The running threads that accumulate here, the fastest growing group first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub threads: Vec<ThreadGrowth>,
    /// From a GC root down to what accumulates. Its `other_holders` grow with the same objects.
    pub path: Path,
    /// The index of the step of `path` whose targets `entries` counts. Without it, they are GC roots.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entries_step: Option<usize>,
    /// Where its objects were made, the most frequent site first, if allocations were sampled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allocations: Option<Vec<Allocation>>,
}

/// The shapes of a series.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trend {
    /// It keeps growing, evenly or in bursts.
    Rising,
    /// It has grown, and then stopped or slowed down, as a pool or a warm-up does.
    Levelling,
    /// It is higher at the end, but has also fallen, or has risen only once.
    Irregular,
    /// There are too few captures to tell.
    #[default]
    #[serde(other)]
    Unknown,
}

/// How firmly things are held.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Held {
    /// They are the records of cleaners or finalizers whose owners are dead. The next collection lets them go.
    Garbage,
    /// Most of their bytes are behind soft references, which the collector clears when memory is short.
    Soft,
    /// A heap dump has no path to them, so they may be garbage.
    Unknown,
    /// No collection frees them.
    #[default]
    #[serde(other)]
    Strong,
}

/// Threads that have one pattern of name, and wait in one method.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ThreadGrowth {
    /// The pattern of their names. It is empty for threads without a name.
    pub name: String,
    /// The innermost method of the program on their stacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
    /// Whether they are virtual threads.
    #[serde(rename = "virtual", skip_serializing_if = "Not::not")]
    pub is_virtual: bool,
    /// Their number in each capture.
    pub count: Vec<u64>,
}
