//! Reads a small text file in any common encoding.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::encoding;
use crate::text::size;

/// Any real set file is much smaller than this, and a heap dump that is named by mistake is much larger.
pub const MAX_FILE_SIZE: u64 = 1 << 20;

/// Reads a small text file, in whatever encoding it was saved.
pub fn read(path: &Path) -> io::Result<String> {
    // Opening a pipe could wait for ever.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)?;
    decode(&bytes).map_err(io::Error::other)
}

/// The XML declaration is used only if the bytes do not show the encoding. An editor that saves a file in
/// another encoding does not update the declaration.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    if bytes.len() as u64 > MAX_FILE_SIZE {
        return Err(format!("it is larger than {}", size(MAX_FILE_SIZE)));
    }
    if matches!(bytes, [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..]) {
        return Err("it is in UTF-32; save it as UTF-8".to_owned());
    }
    let (encoding, content) = match encoding::from_first_bytes(bytes) {
        Some(recognised) => recognised,
        None if std::str::from_utf8(bytes).is_ok() => (UTF_8, bytes),
        None => (declared_encoding(bytes).unwrap_or(UTF_8), bytes),
    };
    let (text, malformed) = encoding.decode_without_bom_handling(content);
    if malformed {
        let line =
            1 + text.chars().take_while(|&c| c != char::REPLACEMENT_CHARACTER).filter(|&c| c == '\n').count();
        return Err(format!(
            "line {line} is not valid {}; save the file as UTF-8, or begin it with <?xml encoding=\"…\"?>",
            encoding.name()
        ));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let text = String::from_utf8_lossy(bytes);
    let (declaration, _) = text.trim_start().strip_prefix("<?xml")?.split_once("?>")?;
    let label = declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.is_ascii_compatible())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encodings_are_recognised() {
        let text = "<?xml encoding='ISO-8859-1'?>\n<é/>";
        let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for bytes in
            [text.chars().map(|c| c as u8).collect(), utf16(text), utf16(&marked), marked.into_bytes()]
        {
            assert_eq!(decode(&bytes).unwrap(), text);
        }
        assert!(decode(b"<a>\n\xe9</a>").unwrap_err().starts_with("line 2 is not valid UTF-8"));
        assert!(decode(b"\xff\xfe\0\0<\0\0\0").unwrap_err().contains("UTF-32"));
    }
}
