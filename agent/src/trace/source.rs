//! The `source` of a trace line, before the writer has looked at the files.

/// The JVM's own words for the source of generated code.
pub const DEFINED: &str = "__JVM_DefineClass__";
pub const LOOKUP: &str = "__JVM_LookupDefineClass__";
pub const OLD_LOOKUP: &str = "__Lookup_defineClass__";
/// The release that brought hidden classes, and with them today's way of defining through a `Lookup`.
pub const HIDDEN_CLASSES: u32 = 15;

/// Where a class came from.
#[derive(Debug, Clone)]
pub enum Source {
    /// A URL, or the JVM's word for generated code.
    Text(String),
    /// The boot loader found it, in this module or on its path. Only the files can tell where.
    Boot(Option<String>),
}

/// The source of a class that the JDK generates in one of its own packages.
pub fn generated(version: u32) -> &'static str {
    if version >= HIDDEN_CLASSES { LOOKUP } else { DEFINED }
}
