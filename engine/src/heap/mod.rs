//! A heap at one moment, as plain data.
//!
//! A *source*, such as a heap walker, fills a [`SnapshotBuilder`], which checks the data and makes a
//! [`Snapshot`]. What the JDK's classes mean is in [`jdk`], so that all sources agree on it.

pub mod field_paths;
pub mod jdk;

mod allocations;
mod blind_spots;
mod caller;
mod classes;
mod generations;
mod graph;
mod graph_builder;
mod ids;
mod linked_nodes;
mod links;
mod liveness;
mod mirrors;
mod model;
mod native;
mod object_set;
mod readings;
mod roots;
mod runner;
mod snapshot;
mod untraced;
mod untraced_search;
mod validation;
mod values;

pub use allocations::{AllocationOrigin, StackTrace};
pub use blind_spots::BlindSpot;
pub use caller::Caller;
pub use classes::{BOOT_LOADER, Class, Classes, Implementers};
pub use generations::Generations;
pub use graph::{Edge, Graph, GraphFull, Sizes};
pub use graph_builder::GraphBuilder;
pub use ids::{ClassId, LinkId, ObjectId};
pub(crate) use linked_nodes::LinkedNodes;
pub use links::{Link, LinkKind, Strength};
pub(crate) use mirrors::Mirrors;
pub use model::Heap;
pub use native::NativeResource;
pub(crate) use object_set::Numbering;
pub use object_set::ObjectSet;
pub use readings::{Number, Reading, Readings};
pub use roots::{Root, RootKind};
pub use snapshot::{BuildError, Snapshot, SnapshotBuilder};
pub use untraced::{Collected, Untraced};
pub use validation::InvalidSnapshot;
pub use values::{Encoding, MAX_CHARACTERS, Value, Values};
