//! Makes a snapshot of the live heap. This is the only part of the agent that pauses the program.
//!
//! `walkers` picks one of the two walkers, `direct` and `jvmti`. The other files serve both.

mod blind_spots;
mod cancellation;
mod catalog;
mod direct;
mod failure;
mod faults;
mod garbage;
mod generations;
mod jvmti;
mod limits;
mod loader_index;
mod readings;
mod request;
mod scan;
mod tagging;
mod unreported;
mod walkers;

pub use cancellation::Cancellation;
pub use catalog::Catalog;
pub use failure::Failure;
pub use faults::inject_panic;
pub use generations::Generations;
pub use limits::Limits;
pub use loader_index::LoaderIndex;
pub use request::{Capture, Request};
pub use tagging::{Tracked, instances_of};
pub use walkers::capture;
