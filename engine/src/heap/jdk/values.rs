//! Where the JDK's classes have the data that a person would call their value.

use crate::heap::values::Encoding;

/// A kind of class whose instances a source reads, if values are wanted. None of these classes has subclasses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ValueClass {
    /// The text is in an array.
    String,
    /// So is that of a `java.nio.file.Path`.
    Path,
    /// A box, with the letter of its type's signature.
    Boxed(u8),
    /// Two numbers, which are a common key.
    Uuid,
}

impl ValueClass {
    /// The kind of the class with this name.
    pub fn of(class: &str) -> Option<Self> {
        Some(match class {
            "java.lang.String" => Self::String,
            "sun.nio.fs.UnixPath" => Self::Path,
            "java.util.UUID" => Self::Uuid,
            "java.lang.Boolean" => Self::Boxed(b'Z'),
            "java.lang.Byte" => Self::Boxed(b'B'),
            "java.lang.Character" => Self::Boxed(b'C'),
            "java.lang.Short" => Self::Boxed(b'S'),
            "java.lang.Integer" => Self::Boxed(b'I'),
            "java.lang.Long" => Self::Boxed(b'J'),
            "java.lang.Float" => Self::Boxed(b'F'),
            "java.lang.Double" => Self::Boxed(b'D'),
            _ => return None,
        })
    }

    /// For a text, the field that has its array. No other field of the class has an array of that type.
    pub fn array_field(self) -> Option<&'static str> {
        match self {
            Self::String => Some("value"),
            Self::Path => Some("path"),
            Self::Boxed(_) | Self::Uuid => None,
        }
    }

    /// The primitive fields to read. For a text they tell its encoding, and otherwise they are the value.
    pub fn primitive_fields(self) -> &'static [&'static str] {
        match self {
            Self::String => &["coder"],
            Self::Path => &[],
            Self::Boxed(_) => &["value"],
            Self::Uuid => &["mostSigBits", "leastSigBits"],
        }
    }

    /// The encoding of the value. JDK 8 has no `coder`, and its strings are arrays of `char`.
    pub fn encoding(self, coder: Option<i64>) -> Encoding {
        match (self, coder) {
            (Self::String, Some(0)) => Encoding::Latin1,
            (Self::String, _) => Encoding::Utf16,
            (Self::Path, _) => Encoding::Utf8,
            (Self::Boxed(_) | Self::Uuid, _) => Encoding::Primitives,
        }
    }
}

/// For the instances of a class and of its subclasses, the field whose string says all about them.
pub fn naming_field(class: &str) -> Option<&'static str> {
    match class {
        "java.lang.Enum" => Some("name"),
        "java.io.File" => Some("path"),
        "java.net.URI" => Some("string"),
        _ => None,
    }
}
