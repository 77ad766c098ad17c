//! What Linux and macOS share.

pub mod files;
pub mod library;
pub mod process;
pub mod text;
