//! The set language: its syntax tree and its parser.
//!
//! `xml` reads a file into elements. `parser` turns those into the types of `syntax`, with the help of `leaves`,
//! `conditions` and `checks`.

mod checks;
mod conditions;
mod leaves;
mod parser;
mod problem;
mod size;
mod syntax;
mod xml;

pub use parser::{parse, parse_known_leaks};
pub use problem::Problem;
pub use size::parse_size;
pub use syntax::{
    Budget, Comparison, Condition, Expression, FieldRule, Ignore, IgnoreSubject, SetDefinition, Value,
};
