//! What attaching has in common on Linux and macOS.

mod descendants;
pub mod listener;
pub mod socket;
pub mod supervisor;
pub mod users;
