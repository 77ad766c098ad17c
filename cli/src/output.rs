//! Results on standard output, and messages on standard error.

use std::io::{ErrorKind, Write};

use heapsets_formats::text::printable;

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

/// Prints a message of one line.
pub fn say(message: &str) {
    let _ = writeln!(std::io::stderr(), "heapsets: {}", printable(message));
}
