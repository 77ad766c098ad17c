//! A class loader with its classes and their instances. Whoever holds any of them holds the loader, by
//! references that no program can cut, so the ways among them explain nothing.

use fixedbitset::FixedBitSet;

use super::Terrain;
use crate::forest::Trail;
use crate::heap::{ClassId, Edge, LinkKind, ObjectId};
use crate::search::Searcher;

/// From an array of many dimensions, through its class and those of its elements, to the loader.
const LONGEST_WAY_IN: usize = 258;

/// A member, and all that cannot be held without it.
pub struct Island<'a> {
    searcher: &'a Searcher<'a>,
    member: ObjectId,
    /// The classes that the member has defined, and their class objects.
    classes: FixedBitSet,
    mirrors: FixedBitSet,
}

impl<'a> Island<'a> {
    pub fn new(terrain: &Terrain<'a>, member: ObjectId) -> Self {
        let (searcher, heap) = (terrain.searcher, terrain.searcher.heap);
        let (mut classes, mut mirrors) = (FixedBitSet::new(), FixedBitSet::new());
        if terrain.loader_classes.contains(heap.graph.class(member) as usize) {
            for (id, class) in heap.classes.iter().filter(|(_, class)| class.loader == Some(member)) {
                classes.grow_and_insert(id as usize);
                mirrors.extend(class.mirror.map(|mirror| mirror as usize));
            }
        }
        Self { searcher, member, classes, mirrors }
    }

    pub fn is_loader(&self) -> bool {
        !self.classes.is_empty()
    }

    /// Whether the member is one of the JDK's own loaders, which nothing that a program does can free.
    pub fn is_permanent(&self) -> bool {
        self.classes.ones().any(|class| self.searcher.heap.classes[class as ClassId].permanent)
    }

    #[inline]
    pub fn contains(&self, object: ObjectId) -> bool {
        object == self.member
            || self.is_loader()
                && (self.mirrors.contains(object as usize)
                    || self.classes.contains(self.searcher.heap.graph.class(object) as usize))
    }

    /// The position at which a trail to the member reaches the island.
    pub fn landing(&self, trail: &Trail) -> usize {
        (0..trail.edges.len())
            .find(|&position| self.contains(trail.object(position)))
            .unwrap_or(trail.edges.len())
    }

    /// The references from an object of the island to the member.
    pub fn way_in(&self, mut object: ObjectId) -> Option<Vec<Edge>> {
        let heap = self.searcher.heap;
        let mut edges = Vec::new();
        while object != self.member && edges.len() < LONGEST_WAY_IN {
            let edge = match self.searcher.mirrored(object) {
                None => self.searcher.class_edge(object)?,
                Some(class) => match self.searcher.link_between(object, self.member) {
                    Some(link) => Edge { to: self.member, link },
                    None => *heap.graph.edges(object).iter().find(|&&edge| {
                        let is_element =
                            |other| heap.classes[other].name.len() < heap.classes[class].name.len();
                        heap.link(edge).kind == LinkKind::ArrayClass
                            && self.searcher.mirrored(edge.to).is_some_and(is_element)
                    })?,
                },
            };
            edges.push(edge);
            object = edge.to;
        }
        (object == self.member).then_some(edges)
    }
}
