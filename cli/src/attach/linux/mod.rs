//! Attaching on Linux. Processes are read through /proc, and HotSpot listens on a Unix socket.

mod attachment;
mod connection;
mod descriptors;
mod identity;
mod jvm;
mod listener;
mod listing;
mod mappings;
mod pinned_process;
mod private_folder;
mod process;
mod root;
mod stall;
mod statistics;
mod status;

pub use attachment::{Attachment, LibraryPlace, default_tmpdir};
pub use connection::Connection;
pub use listing::{has_agent, list_jvms};
pub use pinned_process::PinnedProcess;
pub use private_folder::PrivateFolder;
