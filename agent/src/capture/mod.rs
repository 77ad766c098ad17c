//! Makes a snapshot of the live heap. This is the only part of the agent that pauses the program.
//!
//! `attempts` picks one of the two walkers, `direct` and `jvmti`, and whether it runs in a `fork`. The other files serve both.

mod attempts;
mod blind_spots;
mod cancellation;
mod catalog;
mod deoptimisation;
mod direct;
mod failure;
mod faults;
mod fork;
mod garbage;
mod generations;
mod instances;
mod jvmti;
mod limits;
mod loader_index;
mod readings;
mod request;
mod scan;
mod slot_scan;
mod tagging;
mod tracked;
mod unreported;

pub use attempts::{Choices, capture};
pub use cancellation::Cancellation;
pub use failure::Failure;
pub use faults::inject_panic;
pub use fork::Occasion;
pub use generations::Generations;
pub use instances::instances_of;
pub use limits::Limits;
pub use loader_index::LoaderIndex;
pub use request::{Answer, Answered, Capture, Request, Sample};
pub use tracked::Tracked;
