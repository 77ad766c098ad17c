//! Set files: finding them, decoding them, and showing their mistakes.

mod loading;
mod mistakes;
mod predefined;
mod text_file;

pub use loading::{inline, known_leaks_of_file, load, sets_of_file, text};
pub use predefined::{predefined, predefined_names};
pub use text_file::read;
