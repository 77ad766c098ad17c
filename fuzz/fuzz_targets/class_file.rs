//! The hook gets bytes that the JVM has not checked yet.

#![no_main]

// The agent is a shared library, on which no crate can depend.
#[allow(dead_code, reason = "only the parser is fuzzed")]
#[path = "../../agent/src/trace/class_file/mod.rs"]
mod class_file;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(header) = class_file::Header::parse(bytes) {
        assert!(header.name.count_bytes() < bytes.len());
    }
});
