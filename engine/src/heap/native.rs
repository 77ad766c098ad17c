//! What objects own outside the Java heap.

use super::ids::ObjectId;

/// The native memory and handles for which one object answers. Each byte and each handle has one such object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct NativeResource {
    /// The object that the program uses, such as a buffer, or a part that only this object holds. If that is dead,
    /// it is the record that its cleaner or finalizer still has.
    pub owner: ObjectId,
    /// The size of a direct or mapped buffer, or of an arena's segments.
    pub bytes: u64,
    /// The number of inflaters, deflaters and file descriptors that are still open.
    pub handles: u32,
}
