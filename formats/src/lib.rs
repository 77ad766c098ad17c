//! What users write and read: agent options, set files, reports and class traces. This crate never calls a JVM.

#![forbid(unsafe_code)]

pub mod file_kind;
pub mod file_pattern;
pub mod options;
pub mod protocol;
pub mod report;
pub mod report_file;
pub mod series;
pub mod set_files;
pub mod text;
pub mod trace;

mod encoding;
