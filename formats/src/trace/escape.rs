//! Escapes text that comes from the program, so that it cannot break out of its field or its line. The only
//! escape is Java's `\uXXXX`.

use std::fmt::{self, Display, Formatter};

/// Users search a trace for these words and a space. Within a loader's `toString()` that space is escaped, so
/// that the search does not find the wrong line.
const MARKERS: [&str; 5] = ["klass:", "source:", "[Loaded", "[Loader", "[Unloading"];

/// A name or a source, written without white space, quotes or brackets.
#[derive(Debug, Clone, Copy)]
pub struct Word<'a>(pub &'a str);

/// The last field of a line. It may contain spaces.
pub(super) struct FreeText<'a>(pub &'a str);

impl Display for Word<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // This is the fast path. Nearly all names need no escape, and the JVM may be waiting for the writer.
        if self.0.bytes().all(|byte| byte.is_ascii_graphic() && !matches!(byte, b'\\' | b'\'' | b'[' | b']'))
        {
            return f.write_str(self.0);
        }
        escape(f, self.0, |_, c| c.is_whitespace() || matches!(c, '\'' | '[' | ']'))
    }
}

impl Display for FreeText<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        escape(f, self.0, |before, c| {
            c.is_whitespace() && MARKERS.iter().any(|marker| before.ends_with(marker))
        })
    }
}

/// `needs_escape` gets each character with the text before it. Four digits are enough, because all escaped
/// characters are in Unicode's first plane.
fn escape(f: &mut Formatter<'_>, text: &str, needs_escape: impl Fn(&str, char) -> bool) -> fmt::Result {
    let mut written = 0;
    for (at, c) in text.char_indices() {
        let is_misleading = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
        if c == '\\' || c.is_control() || is_misleading || needs_escape(&text[..at], c) {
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
