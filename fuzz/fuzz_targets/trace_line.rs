//! A line that can be read is written again as one line, which says the same.

#![no_main]

use heapsets_formats::trace::Line;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(line) = text.parse::<Line>() {
        let written = line.to_string();
        assert!(!written.contains(char::is_control));
        assert_eq!(written.parse::<Line>().map(|again| again.record), Ok(line.record));
    }
});
