//! Text in the encoding that a C program has for its arguments and file names. Here that is UTF-8.

/// Gives `None` if the bytes are not valid.
pub fn decode(bytes: &[u8]) -> Option<String> {
    String::from_utf8(bytes.to_vec()).ok()
}

/// Gives `None` if the encoding lacks one of the characters.
pub fn encode(text: &str) -> Option<Vec<u8>> {
    Some(text.into())
}
