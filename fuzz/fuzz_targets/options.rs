//! An option string never panics, and its messages have no control characters but their own line breaks.

#![no_main]

use heapsets_formats::options::Options;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (options, problems) = Options::parse(text);
    assert!(!problems.concat().contains(|c: char| c.is_control() && c != '\n'));
    options.outputs.iter().for_each(|output| drop(output.file.path(1)));
});
