//! What is read in objects besides their references.

pub mod threads;

mod code_sources;
mod fields;
mod properties;
mod texts;

pub use code_sources::CodeSources;
pub use fields::FieldReader;
pub use properties::Properties;
pub use texts::read_texts;
