//! Finds the object that answers for a native resource.
//!
//! The JDK keeps the address or the number of a resource in a small object, its *state*. A *record* is a reference
//! by which a cleaner or a finalizer frees the resource once the referent has died:
//!
//! ```text
//!  the program ──→ Inflater ──→ ZStreamRef            the state
//!                     ↑ phantom     ↑ action
//!  the cleaner ──→ PhantomCleanableRef                the record
//! ```
//!
//! So a state is reachable whether or not the program still uses it. An object is *live* here if strong and soft
//! references lead to it without passing through an action. The owner of a state is the first of these:
//!
//! 1. The live referent or arena for which the state is registered.
//! 2. The state itself, if it is live.
//! 3. The live referent of any record whose action leads to the state.
//! 4. A record that is left over from a dead referent, and leads to the state.
//!
//! It takes one pass over the graph, and two bits for each object.

use rustc_hash::FxHashMap;

use super::arenas::{Arenas, SESSIONS};
use super::fields::{field, subclasses, with_targets};
use crate::heap::ids::ObjectId;
use crate::heap::jdk::references::REFERENT;
use crate::heap::links::{Link, Strength};
use crate::heap::liveness::live_objects;
use crate::heap::model::Heap;
use crate::heap::object_set::ObjectSet;
use crate::memory;

const RECORDS: [&str; 4] = [
    "sun.misc.Cleaner",
    "jdk.internal.ref.Cleaner",
    "jdk.internal.ref.PhantomCleanable",
    "java.lang.ref.Finalizer",
];
/// The fields in which a record has its action.
const ACTIONS: [(&str, &str); 3] = [
    ("sun.misc.Cleaner", "thunk"),
    ("jdk.internal.ref.Cleaner", "thunk"),
    ("jdk.internal.ref.CleanerImpl$PhantomCleanableRef", "action"),
];

/// The object that answers for a state. The variants are the cases at the top of this file, and sort in that order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    Registered(ObjectId),
    Itself(ObjectId),
    Referent(ObjectId),
    Record(ObjectId),
}

impl Owner {
    pub fn object(self) -> ObjectId {
        let (Self::Registered(object) | Self::Itself(object) | Self::Referent(object) | Self::Record(object)) =
            self;
        object
    }
}

/// The owner of each state that has one. The others are garbage, or have been freed.
pub struct Owners(FxHashMap<ObjectId, Owner>);

impl Owners {
    pub fn new(heap: &Heap, states: impl Iterator<Item = ObjectId>) -> Self {
        let holds: Vec<_> =
            heap.links.iter().map(|link| link.strength <= Strength::Soft && !is_action(heap, link)).collect();
        let live = live_objects(heap, &holds);
        let live_instances = |names| heap.instances_of(&subclasses(heap, names)).and(&live);
        let (records, sessions) = (live_instances(&RECORDS), live_instances(&SESSIONS));
        let records =
            memory::collect(records.iter().filter_map(|record| Record::pending(heap, &live, record)));
        let mut search = Search {
            heap,
            holds,
            unowned: ObjectSet::of(heap.graph.object_count(), states),
            owners: FxHashMap::default(),
            stack: Vec::new(),
        };
        for record in &records {
            let Some(referent) = record.live_referent else { continue };
            let parts = record.action.into_iter().flat_map(|action| with_targets(heap, action));
            parts.chain([record.object]).for_each(|state| search.assign(state, Owner::Registered(referent)));
        }
        let arenas = Arenas::new(heap);
        for session in sessions.iter() {
            let parts = arenas.actions(session).flat_map(|action| with_targets(heap, action));
            parts.for_each(|state| search.assign(state, Owner::Registered(session)));
        }
        // Some records are states too.
        for record in &records {
            search.assign(record.object, Owner::Record(record.object));
        }
        for state in memory::collect(search.unowned.iter().filter(|&state| live.contains(state))) {
            search.assign(state, Owner::Itself(state));
        }
        let mut seen = live;
        for record in &records {
            if let (Some(action), Some(referent)) = (record.action, record.live_referent) {
                search.assign_all_from(action, Owner::Referent(referent), &mut seen);
            }
        }
        for record in records.iter().filter(|record| record.live_referent.is_none()) {
            if let Some(start) = record.action.or(record.to_finalize) {
                search.assign_all_from(start, Owner::Record(record.object), &mut seen);
            }
        }
        Self(search.owners)
    }

    pub fn of(&self, state: ObjectId) -> Option<Owner> {
        self.0.get(&state).copied()
    }
}

struct Record {
    object: ObjectId,
    action: Option<ObjectId>,
    live_referent: Option<ObjectId>,
    /// A finalizer has no action. It calls a method of its referent.
    to_finalize: Option<ObjectId>,
}

impl Record {
    /// Gives `None` for a record that has done its work. The JDK then links it to itself.
    fn pending(heap: &Heap, live: &ObjectSet, object: ObjectId) -> Option<Self> {
        let edges = || heap.graph.edges(object).iter();
        (field(heap, object, "prev") != Some(object)).then(|| Self {
            object,
            action: edges().find(|&&edge| is_action(heap, heap.link(edge))).map(|edge| edge.to),
            live_referent: field(heap, object, REFERENT).filter(|&referent| live.contains(referent)),
            to_finalize: edges()
                .find(|&&edge| heap.link(edge).strength == Strength::Final)
                .map(|edge| edge.to),
        })
    }
}

struct Search<'a> {
    heap: &'a Heap,
    /// By link, whether it keeps its target live.
    holds: Vec<bool>,
    /// The states that have no owner yet.
    unowned: ObjectSet,
    owners: FxHashMap<ObjectId, Owner>,
    stack: Vec<ObjectId>,
}

impl Search<'_> {
    /// It does nothing unless the object is a state without an owner.
    fn assign(&mut self, object: ObjectId, owner: Owner) {
        if self.unowned.contains(object) {
            self.unowned.remove(object);
            memory::insert(&mut self.owners, object, owner);
        }
    }

    /// Does that for all that `start` leads to, without the objects that have been `seen`.
    fn assign_all_from(&mut self, start: ObjectId, owner: Owner, seen: &mut ObjectSet) {
        let mut next = seen.insert(start).then_some(start);
        while let Some(object) = next {
            self.assign(object, owner);
            for edge in self.heap.graph.edges(object) {
                if self.holds[edge.link as usize] && seen.insert(edge.to) {
                    memory::push(&mut self.stack, edge.to);
                }
            }
            next = self.stack.pop();
        }
    }
}

fn is_action(heap: &Heap, link: &Link) -> bool {
    let class = link.declared_by.map(|class| heap.classes[class].name.as_str());
    class.zip(link.name.as_deref()).is_some_and(|field| ACTIONS.contains(&field))
}
