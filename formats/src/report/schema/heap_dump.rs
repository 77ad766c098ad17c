//! The heap dump from which a report was made.

use serde::{Deserialize, Serialize};

/// What was read, and what had to be assumed about it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct HeapDump {
    /// The file, as the user has named it.
    pub file: String,
    /// Which of the file's dumps was read, from one.
    pub number: u32,
    /// How many dumps the file has.
    pub count: u32,
    /// When the dump was written, in milliseconds since 1970.
    pub written_ms: u64,
    /// Whether it is cut short.
    pub partial: bool,
    /// Whether it seems to have been written without a collection before it.
    pub has_garbage: bool,
    /// The layout from which the sizes of objects were worked out.
    pub layout: Layout,
}

/// How a JVM lays out its objects. All figures are bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    /// The header of an object.
    pub header: u32,
    /// A reference.
    pub reference: u32,
    /// Each object's size is a multiple of this.
    pub alignment: u32,
    /// Whether the addresses in the dump agree with this layout.
    pub confirmed: bool,
}
