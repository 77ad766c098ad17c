//! Any text is a set file with at least one set, or has mistakes that can be shown.

#![no_main]

libfuzzer_sys::fuzz_target!(|xml: &str| {
    match heapsets_formats::set_files::inline("fuzz", xml) {
        Ok(sets) => assert!(!sets.is_empty()),
        Err(message) => assert!(!message.contains('\u{1b}')),
    }
});
