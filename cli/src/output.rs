//! Results on standard output, and messages on standard error.

use std::io::{ErrorKind, Write};

use heapsets_formats::protocol::LOG_PREFIX;
use heapsets_formats::text::printable;
use serde::Serialize;

/// The version of the JSON results. New keys do not change it.
const FORMAT: u32 = 1;

/// Prints a result. It is not an error if the reader closes the pipe early, as `head` does.
pub fn print(text: &str) -> Result<(), String> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write the result: {error}"))
        }
        _ => Ok(()),
    }
}

pub fn print_json(result: &impl Serialize) -> Result<(), String> {
    print(&json(result))
}

/// A JSON object that has the key `format`, and then the keys of `result`.
pub fn json(result: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Versioned<R> {
        format: u32,
        #[serde(flatten)]
        result: R,
    }
    let json = serde_json::to_string_pretty(&Versioned { format: FORMAT, result });
    json.expect("all keys are strings") + "\n"
}

/// Prints a message of one line on standard error.
pub fn say(message: &str) {
    let _ = writeln!(std::io::stderr(), "{LOG_PREFIX}{}", printable(message));
}

/// Prints several lines on standard error. It keeps the line breaks, and escapes other control characters.
pub fn print_to_stderr(text: &str) {
    let lines: String = text.lines().map(|line| printable(line) + "\n").collect();
    let _ = std::io::stderr().write_all(lines.as_bytes());
}
