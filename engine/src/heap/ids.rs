//! The numbers by which the parts of a heap refer to each other.

/// An object's index in its [`Graph`](super::Graph).
pub type ObjectId = u32;
/// A class's index in its [`Classes`](super::Classes).
pub type ClassId = u32;
/// An index into [`Heap::links`](super::Heap::links).
pub type LinkId = u32;
