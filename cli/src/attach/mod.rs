//! Gets the agent into other processes, and exchanges files with it.
//!
//! The files in this folder are the same on every system. Each system has a folder with the rest, and a port
//! provides the names in the `pub use linux` line below.

mod command_line;
mod counters;
mod exchange;
mod interruption;
mod jvm_flags;
mod listing;
mod naming;
mod progress;
mod protocol;
mod request;

#[cfg(target_os = "linux")]
mod linux;

pub use exchange::Exchange;
pub use interruption::Interruption;
pub use jvm_flags::{JvmFlags, split_flags};
pub use listing::ListedJvm;
pub use naming::JvmName;
pub use progress::POLL_INTERVAL;
pub use request::{Request, Target, Wanted};

#[cfg(target_os = "linux")]
pub use linux::{
    Attachment, Connection, DEFAULT_TMPDIR, LibraryPlace, PinnedProcess, PrivateFolder, Supervisor,
    has_agent, list_jvms, watch_for_interruption,
};
