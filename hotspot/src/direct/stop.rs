//! Why a direct walk did not finish.

use std::collections::TryReserveError;

use heapsets_engine::heap::GraphFull;

/// Why a direct walk did not finish.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// The walker cannot be trusted on this JVM. Another walker may work.
    Unsupported(Unsupported),
    /// A live array has lost its class, and no walk of this heap is safe.
    Corrupt,
    /// The caller said to stop.
    Limit,
    /// The graph cannot grow.
    Full(GraphFull),
}

/// A way in which the JVM is not as the walker expects. In the texts, "it" is the walker.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each has its text")]
pub enum Unsupported {
    #[error("this JVM is not HotSpot")]
    NotHotSpot,
    #[error("this JDK {0} is not built like the little-endian 64-bit builds of JDK 8 to 25, which it knows")]
    Release(u32),
    #[error("it needs the Serial, Parallel or G1 collector")]
    Collector,
    #[error("this JVM's tables lack an entry that it needs")]
    MissingTableEntry,
    #[error("the heap is larger than 4 TB")]
    HeapTooLarge,
    #[error("the system does not let its self-check read the process's own memory")]
    NoGuardedReads,
    #[error("the JVM's callbacks do not give away addresses")]
    NoAddresses,
    #[error("there are no roots")]
    NoRoots,
    #[error("the JVM reported only roots")]
    OnlyRoots,
    #[error("some frames belong to no thread")]
    FramesWithoutThread,
    #[error("it could not lead the JVM to every virtual thread's stack")]
    UnseenStacks,
    #[error("a method does not look like one")]
    BadMethod,
    #[error("a reference leads out of the heap")]
    OutsideHeap,
    #[error("an object's size differs from what the JVM says")]
    WrongSize,
    #[error("an object has no class")]
    NoClass,
    #[error("a class does not look like one")]
    BadClass,
    #[error("a class and its class object do not point to each other")]
    WrongMirror,
    #[error("there are too many fields")]
    TooManyFields,
    #[error("a field is missing from the collector's map of its class")]
    UnmappedField,
    #[error("a field lies outside its object")]
    FieldOutsideObject,
    #[error("a class's static fields lie outside its class object")]
    StaticsOutsideMirror,
    #[error("a reference has no referent")]
    NoReferent,
    #[error("a loader's references are not where they should be")]
    BadLoaderData,
    #[error("a weak reference does not lead to the address of its object")]
    BadSlot,
}

impl From<Unsupported> for Stop {
    fn from(reason: Unsupported) -> Self {
        Self::Unsupported(reason)
    }
}

impl From<GraphFull> for Stop {
    fn from(full: GraphFull) -> Self {
        Self::Full(full)
    }
}

impl From<TryReserveError> for Stop {
    fn from(error: TryReserveError) -> Self {
        Self::Full(error.into())
    }
}

/// Adds to a list that grows with the heap. A plain `push` would abort the JVM if memory ran out.
#[inline(always)]
pub fn try_push<T>(list: &mut Vec<T>, item: T) -> Result<(), Stop> {
    list.try_reserve(1)?;
    list.push(item);
    Ok(())
}

/// The same for making such a list.
pub fn try_collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>, Stop> {
    let mut list = Vec::new();
    list.try_reserve_exact(items.len())?;
    list.extend(items);
    Ok(list)
}
