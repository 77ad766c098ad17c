//! What is read in objects besides their references.

mod fields;
mod properties;
mod texts;

pub use fields::FieldReader;
pub use properties::Properties;
pub use texts::read_texts;
