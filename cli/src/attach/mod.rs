//! Gets the agent into other processes, and exchanges files with it.
//!
//! The files in this folder are the same on every system. The rest is in these folders:
//!
//! | Folder | Systems | What it has |
//! |---|---|---|
//! | `linux/` | Linux | JVMs of any user, also in containers |
//! | `same_user/` | macOS, Windows | JVMs of this user, which see the same files as the command |
//! | `macos/`, `windows/` | One each | How a request reaches such a JVM |
//! | `unix/` | Linux, macOS | HotSpot's socket, and signals |

mod command_line;
mod counters;
mod exchange;
mod interruption;
mod jvm_flags;
mod listing;
mod naming;
mod progress;
mod protocol;
mod refusals;
mod request;
mod signals;

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(not(target_os = "linux"))]
mod same_user;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use exchange::Exchange;
pub use interruption::Interruption;
pub use jvm_flags::{JvmFlags, split_flags};
#[cfg(target_os = "linux")]
use linux as system;
pub use listing::ListedJvm;
pub use naming::JvmName;
pub use progress::POLL_INTERVAL;
pub use request::{Request, Target, Wanted};
#[cfg(not(target_os = "linux"))]
use same_user as system;
pub use signals::watch_for_interruption;
pub use system::{PinnedProcess, PrivateFolder, default_tmpdir, has_agent, list_jvms};
#[cfg(unix)]
pub use unix::supervisor::Supervisor;
#[cfg(windows)]
pub use windows::Supervisor;
