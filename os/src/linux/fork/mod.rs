//! A forked copy of this process. It sees the memory as it was at one instant, while the original goes on.

#[cfg(feature = "testing")]
pub mod testing;

mod child;
mod isolation;
mod mappings;
mod obstacles;

pub use child::{Child, Ending, Forked, Parent, fork};
pub use isolation::release;
pub use obstacles::{Obstacle, obstacle, resident_bytes, system_obstacle, touched_bytes};

pub use super::memory_left::Physical;
