//! What a source could not see.

use super::ids::ClassId;

/// A kind of reference or object that may be missing from a snapshot.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum BlindSpot {
    /// References from the JVM's own threads and handles.
    JvmHandles,
    /// The reference to an object that a method has locked, and does not use again.
    UnusedLocks,
    /// Operand stacks and constants of compiled code.
    CompiledOperands,
    /// The fields of objects that the JIT compiler has optimised away.
    OptimisedAwayObjects,
    /// Some references of the compiled frames that are on a stack now.
    CompiledFrames,
    /// The frames of continuations other than virtual threads.
    Continuations,
    /// The frames of virtual threads.
    VirtualThreadFrames,
    /// References from a class to its linked call sites.
    CallSites,
    /// All unreachable objects, because the collector does not list them.
    Garbage,
    /// The unreachable instances of these classes, which look like the collector's fillers. Such an instance
    /// is in the graph only if another object refers to it.
    GarbageOf(Vec<ClassId>),
    /// All unreachable objects, because the heap was dumped after a collection.
    CollectedGarbage,
    /// The fields of `java.lang.Class` objects, which a heap dump does not have.
    ClassFields,
    /// The frames of the parked virtual threads that the heap has.
    ParkedThreadFrames,
    /// The ages of all objects.
    Generations,
    /// All that was in the rest of a heap dump that is cut short.
    RestOfDump,
}
