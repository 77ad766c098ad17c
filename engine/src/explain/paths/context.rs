//! The tables in which the paths of one set are looked up, and what a reference means to a path.

use fixedbitset::FixedBitSet;

use super::checksums::{NameChecksums, StepName};
use super::varying::VaryingClasses;
use crate::evaluate::path_tree::{Parent, RawPath, Reference};
use crate::evaluate::ranked_graph::RankedGraph;
use crate::evaluate::reachability::RootPaths;
use crate::heap::jdk::CollectionPart;
use crate::heap::{Edge, LinkKind, LinkedNodes, ObjectId, Strength};

/// What is needed to explain one set.
pub struct PathContext<'a> {
    pub graph: &'a RankedGraph<'a>,
    pub paths: &'a RootPaths,
    pub checksums: &'a NameChecksums,
    pub loader_classes: &'a FixedBitSet,
    pub nodes: &'a LinkedNodes<'a>,
    pub varying: &'a VaryingClasses,
}

/// One step of a shape.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ShapeStep {
    /// Only this counts for a signature.
    pub name: StepName,
    pub kind: StepKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum StepKind {
    Other,
    /// From one node of a linked structure to the next.
    Chain,
    /// Through a field to an array.
    ToArray,
    /// From an array to an array.
    InnerArray,
    Element,
    Key,
    Value,
    /// From a set to the map that has its elements as keys. It is no step of its own, and changes only the next.
    IntoSet,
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
    pub fn step(&self, reference: Reference) -> Option<ShapeStep> {
        let (heap, Reference { holder, edge }) = (self.graph.heap, reference);
        let (collections, class, target) =
            (&self.graph.collections, heap.graph.class(holder), heap.graph.class(edge.to));
        let contents = |kind| {
            let name = if self.is_stale(reference) { StepName::STALE_CONTENTS } else { StepName::CONTENTS };
            Some(ShapeStep { name, kind })
        };
        match collections.part(edge.link, target) {
            Some(CollectionPart::Internal) if collections.is_set(class) => contents(StepKind::IntoSet),
            Some(CollectionPart::Internal) => None,
            Some(CollectionPart::Key) => contents(StepKind::Key),
            Some(CollectionPart::Value) => contents(StepKind::Value),
            Some(_) if collections.is_array(class) && self.is_table(edge.to) => {
                contents(StepKind::InnerArray)
            }
            Some(_) => contents(StepKind::Element),
            None => {
                let name =
                    StepName { holder: self.checksums.class(class), link: self.checksums.link(edge.link) };
                let is_field = heap.link(edge).kind == LinkKind::Field;
                let (name, kind) = match self.graph.mirrored(holder) {
                    Some(class) => {
                        (StepName { holder: self.checksums.class(class), ..name }, StepKind::Other)
                    }
                    None if !is_field => (name, StepKind::Other),
                    None if name.holder == self.checksums.class(target) => {
                        (StepName { link: 0, ..name }, StepKind::Chain)
                    }
                    None if self.nodes.leads_to_kin(edge.link, target) => (name, StepKind::Chain),
                    None if self.is_table(edge.to) => (name, StepKind::ToArray),
                    None => (name, StepKind::Other),
                };
                Some(ShapeStep { name, kind })
            }
        }
    }

    /// Whether an object is an array that refers to something.
    #[inline(always)]
    fn is_table(&self, object: ObjectId) -> bool {
        let graph = &self.graph.heap.graph;
        self.graph.collections.is_array(graph.class(object)) && !graph.edges(object).is_empty()
    }

    /// If an object is held as the value of a map's entry, the key of that entry.
    pub fn key_of(&self, object: ObjectId) -> Option<ObjectId> {
        let Parent::Object(entry) = self.paths.tree.parent(object) else { return None };
        let (heap, edge) = (self.graph.heap, self.paths.tree.reference(self.graph, entry, object).edge);
        let is = |edge: Edge, part: CollectionPart| {
            let link = heap.link(edge);
            self.collection_part(edge) == Some(part)
                || (link.kind == LinkKind::Field && link.name.as_deref() == Some(part.name()))
        };
        let is_key =
            |&&key: &&Edge| is(key, CollectionPart::Key) || heap.link(key).strength == Strength::Weak;
        let edges = is(edge, CollectionPart::Value).then(|| heap.graph.edges(entry))?;
        edges.iter().find(is_key).map(|key| key.to)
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
