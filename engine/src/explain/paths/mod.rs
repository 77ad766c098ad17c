//! Who holds a set: the shortest path from a GC root to each member, in groups, and each group's other holders.
//!
//! The evaluator's search has given every live object its parent. From there:
//!
//! 1. `shapes` says which paths are alike, and `groups` sorts the members by that.
//! 2. `other_holders` finds what else holds one member of each group, with the searches of `alternates`.
//! 3. `folded_path` shortens each path for the reader.

mod alternates;
mod checksums;
mod context;
mod destination;
mod finder;
mod folded_path;
mod groups;
mod other_holders;
mod shape_cache;
mod shapes;

pub use finder::{BYTES_PER_OBJECT, IGNORING_BYTES_PER_OBJECT, PathFinder, PathGroup, PathGroups};
pub use folded_path::{Contents, FoldedPath, Step};
