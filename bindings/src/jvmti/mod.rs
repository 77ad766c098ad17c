//! The part of JVMTI that the agent needs. Each file adds the methods for one topic to [`Env`].

mod allocations;
mod boot_field;
mod class_events;
mod classes;
mod env;
mod events;
mod heap_walks;
mod methods;
mod objects;
mod pauses;
mod probe;
mod references;
mod threads;

pub use allocations::{AllocationListener, NoSampling};
pub use boot_field::BootField;
pub use class_events::{ClassEvent, ClassListener};
pub use env::{Capability, Env, OwnedEnv, SharedEnv};
pub use events::{Event, Listener};
pub use heap_walks::{Flow, ScannedObject};
pub use methods::Method;
pub use objects::Tag;
pub use pauses::time_paused;
pub use references::{Reference, Safepoint, Source, TagAddresses, Variable};
