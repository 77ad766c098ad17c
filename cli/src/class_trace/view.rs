//! What the results of all analyses have in common.

use serde::Serialize;

/// A result that can be printed as text, or as the keys of a JSON object.
pub trait View: Serialize {
    fn text(&self) -> String;
}
