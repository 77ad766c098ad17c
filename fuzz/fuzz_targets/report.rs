//! A report that can be read can be shown in every format.

#![no_main]

use heapsets_formats::options::Format;
use heapsets_formats::report::Report;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(report) = Report::parse(bytes) {
        assert!(!report.render(Format::Text).contains('\u{1b}'));
        assert!(Report::parse(report.render(Format::Json).as_bytes()).is_ok());
        report.render(Format::Html);
    }
});
