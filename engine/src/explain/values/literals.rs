//! Writes values as Java source code would, so that no character in them can break a line or mislead a reader.

use crate::heap::jdk::ValueClass;
use crate::heap::{Encoding, Value};

/// The most characters of a class's or a field's name.
const MAX_NAME: usize = 100;

/// A character, or half of a surrogate pair that lacks the other half.
type Character = Result<char, u16>;

/// The literal for the value of an instance of `class`. A text is cut after `width` characters.
pub fn of(class: ValueClass, value: Value<'_>, width: usize) -> Option<String> {
    let mut numbers = value.bytes.as_chunks().0.iter().map(|&bytes| i64::from_ne_bytes(bytes));
    let text = || escaped(characters(value), '"', width, value.is_cut);
    Some(match class {
        ValueClass::String => format!("\"{}\"", text()),
        ValueClass::Path => format!("Path \"{}\"", text()),
        ValueClass::Boxed(letter) => primitive(letter, numbers.next()?),
        ValueClass::Uuid => {
            let hex = format!("{:016x}{:016x}", numbers.next()?, numbers.next()?);
            [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &hex[part]).join("-")
        }
    })
}

/// A text in quotes.
pub fn quoted(text: &str, width: usize) -> String {
    format!("\"{}\"", escaped(text.chars().map(Ok), '"', width, false))
}

/// The name of a class or a field. A class file allows almost any character there.
pub fn name(name: &str) -> String {
    escaped(name.chars().map(Ok), '"', MAX_NAME, false)
}

fn primitive(letter: u8, bits: i64) -> String {
    match letter {
        b'Z' => (bits != 0).to_string(),
        b'C' => format!("'{}'", escaped([char::from_u32(bits as u32).ok_or(bits as u16)], '\'', 1, false)),
        b'F' => format!("{:?}", f32::from_bits(bits as u32)).replace("inf", "Infinity"),
        b'D' => format!("{:?}", f64::from_bits(bits as u64)).replace("inf", "Infinity"),
        _ => bits.to_string(),
    }
}

fn characters(Value { encoding, bytes, is_cut }: Value<'_>) -> Vec<Character> {
    let mut characters: Vec<_> = match encoding {
        Encoding::Latin1 | Encoding::Primitives => bytes.iter().map(|&byte| Ok(byte.into())).collect(),
        Encoding::Utf8 => String::from_utf8_lossy(bytes).chars().map(Ok).collect(),
        Encoding::Utf16 => {
            let units = bytes.as_chunks().0.iter().map(|&bytes| u16::from_ne_bytes(bytes));
            char::decode_utf16(units).map(|it| it.map_err(|error| error.unpaired_surrogate())).collect()
        }
    };
    // The cut may have gone through the last character.
    characters.pop_if(|last| is_cut && matches!(last, Err(_) | Ok(char::REPLACEMENT_CHARACTER)));
    characters
}

/// An escape counts with its whole length against `width`, but for the first character.
fn escaped(
    characters: impl IntoIterator<Item = Character>,
    quote: char,
    width: usize,
    is_cut: bool,
) -> String {
    let (mut text, mut used) = (String::new(), 0);
    for character in characters {
        let written = match character {
            Ok('\n') => "\\n".to_owned(),
            Ok('\r') => "\\r".to_owned(),
            Ok('\t') => "\\t".to_owned(),
            Ok(it) if it == quote || it == '\\' => format!("\\{it}"),
            Ok(it) if is_visible(it) => it.to_string(),
            Ok(it) => it.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
            Err(unit) => format!("\\u{unit:04x}"),
        };
        used += written.chars().count();
        if used > width && !text.is_empty() {
            return text + "…";
        }
        text += &written;
    }
    if is_cut { text + "…" } else { text }
}

/// Rust escapes what Unicode calls control, format, separator, private or unassigned, and so all marks of direction.
/// It leaves an accent alone only if that follows a letter.
fn is_visible(character: char) -> bool {
    character.is_ascii_graphic() || format!("a{character}").escape_debug().count() == 2
}
