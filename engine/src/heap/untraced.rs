//! The objects to which a source has recorded no path, although something may hold them.
//!
//! A heap dump lacks some references, such as those from a class to its `ClassValue` values. So an object without a
//! path is either held in a way that is not recorded, or it is garbage. Only the *tops* of such objects are listed:
//! the fewest from which all the others can be reached.
//!
//! ```text
//!   class App → a          a has a path
//!   map → entry → b        map is a top
//!   c ⇄ d → e              c is a top, and stands for the cycle
//! ```
//!
//! A top that is taken for held becomes a GC root of the kind [`RootKind::Unknown`](super::RootKind::Unknown). Such a
//! root holds only what no recorded root holds strongly, so it changes no other object's path or retained size.

use super::ids::ObjectId;
use super::object_set::ObjectSet;

/// Whether the JVM collected its garbage just before the heap was recorded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Collected {
    /// The objects without a path have to tell that.
    Unknown,
    /// Whole holders are missing from the source, so all objects without a path are taken for held.
    Assumed,
}

/// The objects of a heap that have no recorded path.
#[derive(Debug)]
pub struct Untraced {
    /// The objects that the recorded roots hold strongly.
    pub traced: ObjectSet,
    /// The objects for which the recorded references give no reason to be there.
    pub without_path: ObjectSet,
    /// The tops that are taken for held.
    pub held: Vec<ObjectId>,
    /// The tops that are taken for garbage.
    pub dropped: Vec<ObjectId>,
    /// Whether the heap seems to have been recorded with its garbage.
    pub has_garbage: bool,
    /// The size of all objects without a path, apart from those that look like the collector's fillers.
    pub bytes: u64,
}
