//! The bytes of a dump, from a plain or a gzipped file.
//!
//! The file is read and not mapped. Mapped pages would count as the command's memory, and a file that shrinks would
//! end it with a signal.

mod cursor;
mod gzip;
mod read_ahead;
mod source;
mod stream;

pub use cursor::{Cursor, unsigned};
pub use source::Input;
