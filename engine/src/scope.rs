//! Reachability scopes.

/// How an object is reachable from the GC roots. Every object is in exactly one scope.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    /// A path without any referent leads to it.
    Strong,
    /// Not strong, but a path with weak or soft referents leads to it.
    WeakOrSoft,
    /// Every path to it takes a finalizer's referent.
    PendingFinalization,
    /// No path leads to it.
    Unreachable,
}

impl Scope {
    /// All scopes, the strongest first. A scope's value is its index here.
    pub const ALL: [Self; 4] = [Self::Strong, Self::WeakOrSoft, Self::PendingFinalization, Self::Unreachable];

    /// The name of its element, and its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Strong => "strong-reachable",
            Self::WeakOrSoft => "weak-soft-reachable",
            Self::PendingFinalization => "pending-finalization",
            Self::Unreachable => "unreachable",
        }
    }
}
