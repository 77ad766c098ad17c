//! What a walk reads in objects besides their references.

/// What a capture is asked for. By default that is nothing.
#[derive(Debug, Clone, Copy, Default)]
pub struct Wanted {
    /// What the tree of holders needs: the repeated elements of arrays, and the fields that show native resources.
    pub holders: bool,
}
