//! GC roots.

use serde::{Deserialize, Serialize};

use super::ids::{LinkId, ObjectId};

/// A reference from outside the heap.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Root {
    /// The object held.
    pub object: ObjectId,
    /// Why the collector keeps it.
    pub kind: RootKind,
}

/// The reasons for which the collector keeps an object. Those that explain a leak best come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum RootKind {
    /// A class that is never unloaded, or data of one.
    Class,
    /// A running thread.
    Thread,
    /// A global reference of native code.
    JniGlobal,
    /// A monitor in use.
    Monitor,
    /// The JVM's own data.
    Jvm,
    /// A frame on a running thread's stack.
    Frame {
        /// The thread's object.
        thread: ObjectId,
        /// A link that names the frame's method.
        link: LinkId,
    },
    /// The source has not recorded what holds the object; see [`Untraced`](super::Untraced).
    Unknown,
}

impl RootKind {
    /// The name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Class => "class",
            Self::Thread => "thread",
            Self::JniGlobal => "jni-global",
            Self::Monitor => "monitor",
            Self::Jvm => "jvm",
            Self::Frame { .. } => "frame",
            Self::Unknown => "unknown",
        }
    }
}
