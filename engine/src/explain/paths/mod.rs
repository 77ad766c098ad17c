//! Who holds a set: the shortest path from a GC root to each member, in groups, and each group's other holders.
//!
//! The evaluator's search has given every live object its parent. From there:
//!
//! 1. `shapes` and `structure` say which paths are alike, and `groups` and `merging` sort the members by that.
//! 2. `other_holders` finds what else holds one member of each group, with the searches of `alternates`.
//! 3. `folded_path` and `shortening` shorten each path for the reader, and `common` says what of it is true of the
//!    whole group.

mod alternates;
mod checksums;
mod common;
mod context;
mod destination;
mod finder;
mod folded_path;
mod groups;
mod merging;
mod other_holders;
mod shape_cache;
mod shapes;
mod shortening;
mod step;
mod structure;
mod varying;

pub use common::{Classes, Common};
pub use finder::{BYTES_PER_OBJECT, IGNORING_BYTES_PER_OBJECT, PathFinder, PathGroup, PathGroups, Sample};
pub use folded_path::FoldedPath;
pub use step::{Contents, Step};
