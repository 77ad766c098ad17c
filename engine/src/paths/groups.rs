//! Sorts members by the shape of their paths. Each member and each of their holders is visited once,
//! however long the paths are.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::Terrain;
use super::shapes::{Places, Shapes};
use crate::heap::ObjectId;
use crate::summary::Tally;

/// Members of one class whose paths have one shape.
pub struct Group {
    pub tally: Tally,
    /// The member with the shortest path.
    pub nearest: ObjectId,
    /// The first few members, if they are class loaders.
    pub loaders: Vec<ObjectId>,
    length: u32,
}

/// How many of a group's class loaders are told apart.
const MAX_LOADERS: usize = 5;

/// The most numerous first.
pub fn groups(terrain: &Terrain<'_>, members: &FixedBitSet) -> Vec<Group> {
    let graph = &terrain.searcher.heap.graph;
    let (mut shapes, mut places) = (Shapes::new(terrain), Places::new(graph.object_count()));
    let mut groups = FxHashMap::default();
    for member in members.ones().map(|member| member as ObjectId) {
        let (place, class) = (places.of(&mut shapes, &terrain.survey.forest, member), graph.class(member));
        let group = groups.entry((place.shape(), terrain.names.class(class))).or_insert_with(|| Group {
            tally: Tally::default(),
            nearest: member,
            loaders: Vec::new(),
            length: u32::MAX,
        });
        group.tally.add(1, graph.size(member));
        if place.length() < group.length {
            (group.nearest, group.length) = (member, place.length());
        }
        if terrain.loader_classes.contains(class as usize) && group.loaders.len() < MAX_LOADERS {
            group.loaders.push(member);
        }
    }
    let mut groups: Vec<_> =
        groups.into_iter().map(|((shape, class), group)| (shapes.signature(shape, class), group)).collect();
    groups.sort_unstable_by_key(|(signature, group)| {
        (Reverse((group.tally.objects, group.tally.bytes)), *signature)
    });
    groups.into_iter().map(|(_, group)| group).collect()
}
