//! What a reference means to a path.

use fixedbitset::FixedBitSet;

use super::names::{self, Names, StepName};
use crate::collections::Slot;
use crate::heap::{ClassId, Edge, LinkKind, ObjectId, Strength};
use crate::search::{Searcher, Survey};

/// What the paths of one set are found in.
pub struct Terrain<'a> {
    pub searcher: &'a Searcher<'a>,
    pub survey: &'a Survey,
    pub names: &'a Names,
    pub loader_classes: &'a FixedBitSet,
}

impl Terrain<'_> {
    /// What a reference adds to a shape. Steps between instances of one class are all alike, whether left or
    /// right. Within the JDK's collections they are no steps at all: a hash collision is not another way of
    /// being held.
    #[inline]
    pub fn step_name(&self, holder: ObjectId, edge: Edge) -> Option<StepName> {
        let heap = self.searcher.heap;
        let target = heap.graph.class(edge.to);
        let name = |class: ClassId| self.names.class(class);
        match self.searcher.collections.slot(edge.link, target) {
            Some(Slot::Internal) => None,
            Some(_) if self.is_stale(holder, edge) => Some(names::STALE_CONTENTS),
            Some(_) => Some(names::CONTENTS),
            None => {
                let (class, link) = (heap.graph.class(holder), self.names.link(edge.link));
                let is_field = heap.link(edge).kind == LinkKind::Field;
                Some(match self.searcher.mirrored(holder) {
                    Some(mirrored) => (name(mirrored), link),
                    None if is_field && name(class) == name(target) => (name(class), 0),
                    None => (name(class), link),
                })
            }
        }
    }

    /// A key that is only weakly held is as dead as one that is cleared, so the answer does not depend on
    /// when the collector last ran.
    #[inline]
    pub fn is_stale(&self, holder: ObjectId, edge: Edge) -> bool {
        let heap = self.searcher.heap;
        let is_living_key = |&key: &Edge| {
            heap.link(key).strength == Strength::Weak && self.survey.lasting.contains(key.to as usize)
        };
        self.searcher.collections.is_weak_entry_value(edge.link)
            && !heap.graph.edges(holder).iter().any(is_living_key)
    }

    pub fn leaves_collection(&self, edge: Edge) -> bool {
        let (heap, collections) = (self.searcher.heap, &self.searcher.collections);
        collections.slot(edge.link, heap.graph.class(edge.to)).is_some_and(|slot| slot != Slot::Internal)
            || heap.link(edge).kind == LinkKind::LoadedClass
    }

    /// Whether the program has put the target in a collection or a static field.
    pub fn registers(&self, edge: Edge) -> bool {
        match self.searcher.heap.link(edge).kind {
            LinkKind::LoadedClass => false,
            kind => kind == LinkKind::StaticField || self.leaves_collection(edge),
        }
    }
}
