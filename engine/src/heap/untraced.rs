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
//! A top that is treated as held becomes a GC root of the kind [`RootKind::Unknown`](super::RootKind::Unknown). Such a
//! root holds only what no recorded root holds strongly, so it changes no other object's path or retained size.

use super::ids::ObjectId;
use super::object_set::ObjectSet;

/// Whether the JVM collected its garbage just before the heap was recorded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Collected {
    /// It is guessed from the classes of the objects without a path.
    Unknown,
    /// It is assumed to have done so. The source lacks objects or frames, and what they held would look like garbage.
    Assumed,
}

/// The objects of a heap that have no recorded path.
#[derive(Debug)]
pub struct Untraced {
    /// The objects that the recorded roots hold strongly.
    pub traced: ObjectSet,
    /// The objects to which no recorded path leads. After a collection, a weak or phantom reference is not a path.
    pub without_path: ObjectSet,
    /// The tops that are treated as held.
    pub held: Vec<ObjectId>,
    /// The tops that are treated as garbage.
    pub dropped: Vec<ObjectId>,
    /// Whether the heap seems to have been recorded with its garbage.
    pub has_garbage: bool,
    /// The size of all objects without a path, apart from those that look like the collector's fillers.
    pub bytes: u64,
}
