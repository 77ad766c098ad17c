//! Recognises the Unicode encodings in which editors and shells save text.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

/// Returns the encoding that the start of a file shows, and the file's content without a byte order mark.
///
/// UTF-16 without that mark is recognised too, because XML and JSON start with an ASCII character.
pub fn from_first_bytes(bytes: &[u8]) -> Option<(&'static Encoding, &[u8])> {
    match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, mark_length)), _) => Some((encoding, &bytes[mark_length..])),
        (None, [1..=255, 0, ..]) => Some((UTF_16LE, bytes)),
        (None, [0, 1..=255, ..]) => Some((UTF_16BE, bytes)),
        (None, _) => None,
    }
}
