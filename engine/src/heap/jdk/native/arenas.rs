//! What an arena of the foreign function API will free when it is closed.

use std::iter::successors;

use super::fields::{field, static_field};
use crate::heap::ids::ObjectId;
use crate::heap::model::Heap;

/// The object that an arena and its segments share. The second name is that of JDK 17 and 18.
pub const SESSIONS: [&str; 2] =
    ["jdk.internal.foreign.MemorySessionImpl", "jdk.internal.foreign.ResourceScopeImpl"];
const ACTION: &str = "jdk.internal.foreign.MemorySessionImpl$ResourceList$ResourceCleanup";

pub struct Arenas<'a> {
    heap: &'a Heap,
    /// The only action of an arena that has been closed. It does nothing.
    closed: Option<ObjectId>,
}

impl<'a> Arenas<'a> {
    pub fn new(heap: &'a Heap) -> Self {
        Self { heap, closed: static_field(heap, ACTION, "CLOSED_LIST") }
    }

    /// The actions that an arena has yet to run.
    pub fn actions(&self, session: ObjectId) -> impl Iterator<Item = ObjectId> {
        let heap = self.heap;
        let list = field(heap, session, "resourceList");
        let first = list.and_then(|list| field(heap, list, "fst"));
        // On JDK 25 a confined arena has one action apart from the others, and keeps it after it has run.
        let is_closed = first.is_some() && first == self.closed;
        let apart = list.filter(|_| !is_closed).and_then(|list| field(heap, list, "cache"));
        // The limit ends a list that runs in a circle, as one in a damaged file could.
        successors(first, |&action| field(heap, action, "next")).take(heap.graph.object_count()).chain(apart)
    }
}
