//! Rules for the layout of the workspace's Rust code. These tests read the source files, and start no JVM.

mod circles;
mod imports;
mod sources;
mod system_names;
