//! Writes and reads the lines of a class trace. docs/class-trace.md has their grammar.

mod escape;
mod line;
mod parser;
mod source;
#[cfg(test)]
mod tests;
mod writer;

pub use escape::Word;
pub use line::{Class, Decorations, Id, Line, Loader, NO_ID, Record};
pub use parser::Mistake;
pub use source::{decoded_path, local_path};
