//! What has been released keeps working. Today's build is compared with the files that release 9b24b03 wrote.
//!
//! These tests use only the built library, the built command and untyped JSON, as users' scripts do. So a change
//! to a Rust type cannot change them too.

mod agent_options;
mod command_line;
mod json;
mod merging;
mod new_reports;
mod new_traces;
mod recording;
mod stored_files;
