//! Keeps a program's text within its field and its line. The one escape is Java's `\uXXXX`.

use std::fmt::{self, Display, Formatter};

/// A space after one of these would let a search for class lines find a loader's line.
const MARKERS: [&str; 5] = ["klass:", "source:", "[Loaded", "[Loader", "[Unloading"];

/// A name or a source, written without white space, quotes or brackets.
#[derive(Debug, Clone, Copy)]
pub struct Word<'a>(pub &'a str);

/// Text that ends a line, and keeps its spaces.
pub(super) struct Prose<'a>(pub &'a str);

impl Display for Word<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // Nearly all are like this, and the JVM may be waiting for the writer.
        if self.0.bytes().all(|byte| byte.is_ascii_graphic() && !matches!(byte, b'\\' | b'\'' | b'[' | b']'))
        {
            return f.write_str(self.0);
        }
        escape(f, self.0, |_, c| c.is_whitespace() || matches!(c, '\'' | '[' | ']'))
    }
}

impl Display for Prose<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        escape(f, self.0, |before, c| {
            c.is_whitespace() && MARKERS.iter().any(|marker| before.ends_with(marker))
        })
    }
}

/// Everything that is escaped lies in Unicode's first plane, so four digits do.
fn escape(f: &mut Formatter<'_>, text: &str, also: impl Fn(&str, char) -> bool) -> fmt::Result {
    let mut written = 0;
    for (at, c) in text.char_indices() {
        let misleads = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
        if c == '\\' || c.is_control() || misleads || also(&text[..at], c) {
            write!(f, "{}\\u{:04x}", &text[written..at], c as u32)?;
            written = at + c.len_utf8();
        }
    }
    f.write_str(&text[written..])
}

/// Returns `None` for a backslash that starts no escape.
pub(super) fn unescape(text: &str) -> Option<String> {
    let mut parts = text.split('\\');
    let mut plain = parts.next()?.to_owned();
    for part in parts {
        let (digits, rest) = part.strip_prefix('u')?.split_at_checked(4)?;
        plain.push(char::from_u32(u32::from_str_radix(digits, 16).ok()?)?);
        plain.push_str(rest);
    }
    Some(plain)
}
