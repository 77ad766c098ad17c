//! Tells what a file is from its first bytes, so that a wrong one is refused before it is read.

use std::fmt;
use std::io::{self, Read};

use encoding_rs::UTF_8;

use crate::encoding;

/// How many bytes [`read_start`] reads.
pub const START_BYTES: usize = 64 << 10;

/// The formats that no library knows, each by how it starts.
const SIGNATURES: [(&[u8], FileKind); 6] = [
    (b"JAVA PROFILE 1.0.1\0", FileKind::HeapDump),
    (b"JAVA PROFILE 1.0.2\0", FileKind::HeapDump),
    (
        b"JAVA PROFILE 1.0.3\0",
        FileKind::Foreign("an Android heap dump; open it with Android Studio or LeakCanary's Shark"),
    ),
    (
        b"\0\x12portable heap dump",
        FileKind::Foreign("an OpenJ9 heap dump (PHD); open it with Eclipse MAT and its DTFJ plugin"),
    ),
    (b"FLR\0", FileKind::Foreign("a Java Flight Recorder file; open it with JDK Mission Control")),
    (b"\x1f\x8b", FileKind::Gzip),
];
/// The same for texts, which can be in any encoding.
const TEXT_SIGNATURES: [(&str, &str); 4] = [
    ("JAVA PROFILE 1.0.1, created", "a text profile of the old hprof agent; write it with format=b"),
    ("JAVA PROFILE", "a heap dump of an unknown version, or one that was damaged by being copied as text"),
    ("// Version: ", "an OpenJ9 heap dump in the classic text format"),
    ("0SECTION", "an OpenJ9 javacore file"),
];

/// What a file seems to be. Its text is a noun phrase.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    /// It has no bytes.
    Empty,
    /// An HPROF file of HotSpot.
    HeapDump,
    /// Anything that is compressed with gzip.
    Gzip,
    /// A text that starts like a JSON object.
    Json,
    /// Any other text.
    Text,
    /// A file of another Java tool, with its description.
    Foreign(&'static str),
    /// An archive, or another kind of compression, with its usual extension.
    Archive(&'static str),
    /// Another well-known format, with its usual extension.
    Other(&'static str),
    /// None of these.
    Binary,
}

/// Reads the first [`START_BYTES`], or all of a shorter file.
pub fn read_start(file: impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    file.take(START_BYTES as u64).read_to_end(&mut start)?;
    Ok(start)
}

/// The text in the first bytes of a file. Its last character may be broken.
pub fn text_of_start(start: &[u8]) -> String {
    let (encoding, content) = encoding::from_first_bytes(start).unwrap_or((UTF_8, start));
    encoding.decode_without_bom_handling(content).0.into_owned()
}

impl FileKind {
    /// Takes the first bytes of a file.
    pub fn of(start: &[u8]) -> Self {
        if let Some(&(_, kind)) = SIGNATURES.iter().find(|(signature, _)| start.starts_with(signature)) {
            return kind;
        }
        let text = text_of_start(start);
        if let Some((_, description)) =
            TEXT_SIGNATURES.iter().find(|(signature, _)| text.starts_with(signature))
        {
            return Self::Foreign(description);
        }
        // A program that was killed can leave zeros at the end of a text.
        let is_text = !text.starts_with('\0') && !text.trim_end_matches('\0').contains('\0');
        match infer::get(start).filter(|kind| !is_text || kind.extension() == "pdf") {
            _ if start.is_empty() => Self::Empty,
            Some(kind) => match kind.extension() {
                "elf" => Self::Foreign(
                    "a program or a core dump; `jhsdb jmap --binaryheap` makes a heap dump from a core",
                ),
                "java" => Self::Foreign("a Java class file"),
                name @ ("zip" | "tar" | "xz" | "zst" | "bz2" | "7z" | "rar" | "lz4") => Self::Archive(name),
                name => Self::Other(name),
            },
            None if !is_text => Self::Binary,
            None if text.trim_start().starts_with('{') => Self::Json,
            None => Self::Text,
        }
    }

    /// Whether a parser of text can say more about it than its kind does.
    pub fn is_text(self) -> bool {
        matches!(self, Self::Empty | Self::Json | Self::Text)
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => write!(out, "empty"),
            Self::HeapDump => write!(out, "a heap dump; read it with `heapsets analyze`"),
            Self::Gzip => {
                write!(
                    out,
                    "compressed; unpack it with gunzip or, if it is a heap dump, read it with `heapsets analyze`"
                )
            }
            Self::Json => write!(out, "JSON; if it is a report, read it with `heapsets report`"),
            Self::Text => write!(out, "a text file"),
            Self::Foreign(description) => write!(out, "{description}"),
            Self::Archive(extension) => write!(out, "a .{extension} archive; unpack it first"),
            Self::Other(extension) => write!(out, "a .{extension} file"),
            Self::Binary => write!(out, "a binary file of an unknown format"),
        }
    }
}
