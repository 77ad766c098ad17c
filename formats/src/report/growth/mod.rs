//! How growth is shown. The text and the HTML form share the sections and the words.

mod figures;
mod outline;
mod short_paths;
mod text;

pub use figures::{Curve, Figures, period};
pub use outline::{Outline, Section};
pub use text::{capture_lines, lines};
