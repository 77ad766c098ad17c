//! Results on standard output, and messages on standard error.

use std::io::{ErrorKind, Write};

use heapsets_formats::text::printable;
use serde::Serialize;

/// The version of the JSON results. New keys do not change it.
const FORMAT: u32 = 1;

/// A reader that leaves early, as `head` does, is no error.
pub fn print(text: &str) -> Result<(), String> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write the result: {error}"))
        }
        _ => Ok(()),
    }
}

/// Prints the keys of `result` after `format`.
pub fn print_json(result: &impl Serialize) -> Result<(), String> {
    #[derive(Serialize)]
    struct Versioned<R> {
        format: u32,
        #[serde(flatten)]
        result: R,
    }
    let json = serde_json::to_string_pretty(&Versioned { format: FORMAT, result });
    print(&(json.expect("all keys are strings") + "\n"))
}

/// Prints a message of one line.
pub fn say(message: &str) {
    let _ = writeln!(std::io::stderr(), "heapsets: {}", printable(message));
}

/// Prints lines that were laid out elsewhere, by the agent for one, on standard error.
pub fn relay(text: &str) {
    let lines: String = text.lines().map(|line| printable(line) + "\n").collect();
    let _ = std::io::stderr().write_all(lines.as_bytes());
}
