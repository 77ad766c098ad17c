//! Reads a class trace, and analyses it for `heapsets classes`.

mod cds;
mod class_files;
mod definition;
mod diff;
mod duplicates;
mod groups;
mod hierarchy;
mod table;
mod timeline;
mod trace;
mod view;

pub use cds::ClassList;
pub use diff::Difference;
pub use duplicates::Duplicates;
pub use groups::{Grouping, Summary};
pub use hierarchy::Hierarchies;
pub use timeline::{Timeline, parse_step};
pub use trace::Trace;
pub use view::View;
