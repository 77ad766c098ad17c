//! What reports say of who holds an object, in real JVMs and in a real browser.

mod groups;
mod holders;
mod html;
mod privacy;
