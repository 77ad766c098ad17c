//! The HTML form of a report. It is one file that loads nothing else, and it can be read without its script.
//!
//! The template escapes every value. Names also pass through [`printable`](crate::text::printable), as they do
//! in the text form.

mod chart;
mod growth;
mod name;
mod page;
mod trees;

pub use page::render;
