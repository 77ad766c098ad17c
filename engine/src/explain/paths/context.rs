//! The tables in which the paths of one set are looked up, and what a reference means to a path.

use fixedbitset::FixedBitSet;

use super::checksums::{NameChecksums, StepName};
use crate::evaluate::path_tree::{RawPath, Reference};
use crate::evaluate::ranked_graph::RankedGraph;
use crate::evaluate::reachability::RootPaths;
use crate::heap::jdk::CollectionPart;
use crate::heap::{Edge, LinkKind, ObjectId, Strength};

/// What is needed to explain one set.
pub struct PathContext<'a> {
    pub graph: &'a RankedGraph<'a>,
    pub paths: &'a RootPaths,
    pub checksums: &'a NameChecksums,
    pub loader_classes: &'a FixedBitSet,
}

impl PathContext<'_> {
    /// The shortest path to a live object.
    pub fn path_to(&self, object: ObjectId) -> RawPath {
        self.paths.tree.path_to(self.graph, object)
    }

    #[inline]
    pub fn is_loader(&self, object: ObjectId) -> bool {
        self.loader_classes.contains(self.graph.heap.graph.class(object) as usize)
    }

    /// Which part of a collection or array a reference leads to, if any.
    #[inline]
    pub fn collection_part(&self, edge: Edge) -> Option<CollectionPart> {
        self.graph.collections.part(edge.link, self.graph.heap.graph.class(edge.to))
    }

    /// What a reference adds to the shape of a path.
    ///
    /// A reference inside one of the JDK's collections adds nothing, since a hash collision is not another way of
    /// being held. All fields between instances of one class, such as `left` and `right`, add the same.
    #[inline(always)]
    pub fn step_name(&self, reference: Reference) -> Option<StepName> {
        let (heap, Reference { holder, edge }) = (self.graph.heap, reference);
        match self.collection_part(edge) {
            Some(CollectionPart::Internal) => None,
            Some(_) if self.is_stale(reference) => Some(StepName::STALE_CONTENTS),
            Some(_) => Some(StepName::CONTENTS),
            None => {
                let class_of = |object| self.checksums.class(heap.graph.class(object));
                let link = self.checksums.link(edge.link);
                let is_field = heap.link(edge).kind == LinkKind::Field;
                Some(match self.graph.mirrored(holder) {
                    Some(class) => StepName { holder: self.checksums.class(class), link },
                    None if is_field && class_of(holder) == class_of(edge.to) => {
                        StepName { holder: class_of(holder), link: 0 }
                    }
                    None => StepName { holder: class_of(holder), link },
                })
            }
        }
    }

    /// Whether a reference is the value of a weak map's entry whose key is dead.
    ///
    /// A key that is only weakly reachable counts as dead, so the answer does not depend on when the collector
    /// last ran.
    #[inline]
    pub fn is_stale(&self, Reference { holder, edge }: Reference) -> bool {
        let heap = self.graph.heap;
        let is_living_key =
            |&key: &Edge| heap.link(key).strength == Strength::Weak && self.paths.surviving.contains(key.to);
        self.graph.collections.is_weak_entry_value(edge.link)
            && !heap.graph.edges(holder).iter().any(is_living_key)
    }

    /// Whether a reference leads to a key, value or element. The classes of a loader count as its elements.
    pub fn leads_to_contents(&self, edge: Edge) -> bool {
        self.collection_part(edge).is_some_and(|part| part != CollectionPart::Internal)
            || self.graph.heap.link(edge).kind == LinkKind::LoadedClass
    }

    /// Whether a reference is a *registration*: the program has put its target in a collection or a static field.
    pub fn is_registration(&self, edge: Edge) -> bool {
        match self.graph.heap.link(edge).kind {
            LinkKind::LoadedClass => false,
            kind => kind == LinkKind::StaticField || self.leads_to_contents(edge),
        }
    }
}
