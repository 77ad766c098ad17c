//! Text in the encoding that a C program has for its arguments and file names. Here that is the *ANSI code page*,
//! such as Windows-1252.

use std::ptr::{null, null_mut};

use windows_sys::Win32::Globalization::{
    CP_ACP, MB_ERR_INVALID_CHARS, MultiByteToWideChar, WideCharToMultiByte,
};

/// Gives `None` if the bytes are not valid.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (mut wide, length) = (vec![0; bytes.len()], bytes.len().try_into().ok()?);
    // SAFETY: the call reads and writes at most so many elements.
    let count = unsafe {
        MultiByteToWideChar(CP_ACP, MB_ERR_INVALID_CHARS, bytes.as_ptr(), length, wide.as_mut_ptr(), length)
    };
    String::from_utf16(&wide[..count as usize]).ok().filter(|_| count > 0 || bytes.is_empty())
}

/// Gives `None` if the encoding lacks one of the characters.
pub fn encode(text: &str) -> Option<Vec<u8>> {
    let wide: Vec<u16> = text.encode_utf16().collect();
    let mut bytes = vec![0; 4 * wide.len()];
    let (length, room) = (wide.len().try_into().ok()?, bytes.len().try_into().ok()?);
    // SAFETY: the call reads and writes at most so many elements.
    let count = unsafe {
        WideCharToMultiByte(CP_ACP, 0, wide.as_ptr(), length, bytes.as_mut_ptr(), room, null(), null_mut())
    };
    bytes.truncate(count as usize);
    // Windows puts a similar character, or a question mark, in the place of one that it lacks.
    (decode(&bytes)? == text).then_some(bytes)
}
