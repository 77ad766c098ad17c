//! Attaching on macOS and Windows, where the command reaches only the JVMs of its own user. Both then see the same
//! files, and can trust each other.

mod attachment;
mod jvm;
mod listing;
mod private_folder;

pub use attachment::{Attachment, Connection, LibraryPlace, default_tmpdir};
pub use jvm::PinnedProcess;
pub use listing::{has_agent, list_jvms};
pub use private_folder::PrivateFolder;

#[cfg(target_os = "macos")]
use super::macos as mechanism;
#[cfg(windows)]
use super::windows as mechanism;
