//! A capture in a forked copy of the JVM: whether to make one, what the copy sends, and how it is watched.
//!
//! ```text
//!  the JVM     prepares ─ pause: fork ─ watches the copy's memory and progress ─────────── has the answer
//!  the copy                     └─ cuts itself off ─ walks ─ lets go of the heap ─ analyses ─ answers, ends
//! ```
//!
//! With the `jvmti` walker the copy sends the graph instead, since only the JVM can complete that.

mod choice;
mod messages;
mod sender;
mod watcher;

pub use choice::{Occasion, choose};
pub use sender::Sender;
pub use watcher::{Reserve, Watcher};
