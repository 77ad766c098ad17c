//! The objects of a heap, with their classes, references and roots.

use fixedbitset::FixedBitSet;

use super::classes::{Class, Classes};
use super::generations::Generations;
use super::graph::{Edge, Graph};
use super::ids::{LinkId, ObjectId};
use super::links::Link;
use super::object_set::ObjectSet;
use super::readings::Reading;
use super::roots::Root;
use super::untraced::Untraced;

/// The object graph of a [`Snapshot`](super::Snapshot). It may have objects that no root reaches.
///
/// Only a [`SnapshotBuilder`](super::SnapshotBuilder) makes one, so every id in it is in range.
#[derive(Debug)]
#[non_exhaustive]
pub struct Heap {
    /// Objects and references.
    pub graph: Graph,
    /// The objects' classes.
    pub classes: Classes,
    /// What the edges stand for. The first is [`Heap::CLASS_LINK`].
    pub links: Vec<Link>,
    /// The GC roots; an object may be listed several times.
    pub roots: Vec<Root>,
    /// The objects' ages.
    pub generations: Generations,
    /// The primitive fields that the sets compare.
    pub readings: Vec<Reading>,
    /// The objects that a caller in the JVM asks about.
    pub subjects: Vec<ObjectId>,
    /// The objects without a path, if the source lacks references and so cannot tell that they are garbage.
    pub untraced: Option<Untraced>,
}

impl Heap {
    /// The link from an instance to its class object. Every object has that edge, so none stores it.
    pub const CLASS_LINK: LinkId = 0;

    /// The class of an object.
    pub fn class_of(&self, object: ObjectId) -> &Class {
        &self.classes[self.graph.class(object)]
    }

    /// The instances of these classes, live or not.
    pub fn instances_of(&self, classes: &FixedBitSet) -> ObjectSet {
        if classes.is_clear() {
            return ObjectSet::new(self.graph.object_count());
        }
        ObjectSet::select(self.graph.classes(), |&class| classes.contains(class as usize))
    }

    /// What an edge stands for.
    pub fn link(&self, edge: Edge) -> &Link {
        &self.links[edge.link as usize]
    }

    /// The index of an object's generation, unless its class is not tracked.
    pub fn generation_of(&self, object: ObjectId) -> Option<usize> {
        let Generations { names, closed, untracked } = &self.generations;
        if untracked.contains(self.graph.class(object) as usize) {
            return None;
        }
        let number = closed.get(object as usize).copied().filter(|&number| number != 0);
        Some(number.map_or(names.len(), |number| number as usize) - 1)
    }
}
