//! The classes of a dump: their fields, their sizes, and what the engine is to know of them.

mod description;
mod hidden_bytes;
mod inference;
mod interfaces;
mod layout;
mod table;

pub use description::describe;
pub use inference::{Sizing, infer};
pub use table::{ClassTable, Field, FieldId, links};
