//! Sorts members by the shape of their paths. Each member and each of their holders is visited once,
//! however long the paths are.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::shapes::{Places, Shapes};
use super::{BIG_SET, Terrain};
use crate::cores::both;
use crate::heap::ObjectId;
use crate::summary::Tally;

/// How many of a group's class loaders are told apart.
const MAX_LOADERS: usize = 5;

/// Members of one class whose paths have one shape.
pub struct Group {
    pub tally: Tally,
    /// The member with the shortest path, among those with several holders if there are any.
    pub nearest: ObjectId,
    /// The first few members, if they are class loaders.
    pub loaders: Vec<ObjectId>,
    /// Whether that one has a single holder, and the length of its path.
    rank: (bool, u32),
}

impl Group {
    #[inline]
    fn add(&mut self, tally: Tally, nearest: ObjectId, rank: (bool, u32), loaders: &[ObjectId]) {
        self.tally.add(tally.objects, tally.bytes);
        if rank < self.rank {
            (self.nearest, self.rank) = (nearest, rank);
        }
        if !loaders.is_empty() {
            self.loaders.extend(loaders.iter().take(MAX_LOADERS - self.loaders.len()));
        }
    }
}

/// The most numerous first.
pub fn groups(terrain: &Terrain<'_>, members: &FixedBitSet) -> Vec<Group> {
    let count = members.count_ones(..);
    let first_half = || by_signature(terrain, members.ones().take(count / 2));
    let (mut groups, others) = if count as u64 > BIG_SET {
        both(first_half, || by_signature(terrain, members.ones().skip(count / 2)))
    } else {
        (by_signature(terrain, members.ones()), FxHashMap::default())
    };
    for (key, other) in others {
        match groups.entry(key) {
            Entry::Occupied(group) => {
                group.into_mut().add(other.tally, other.nearest, other.rank, &other.loaders)
            }
            Entry::Vacant(place) => drop(place.insert(other)),
        }
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_unstable_by_key(|(key, group)| (Reverse((group.tally.objects, group.tally.bytes)), *key));
    groups.into_iter().map(|(_, group)| group).collect()
}

/// The keys are the checksums of the shape and of the class.
fn by_signature(terrain: &Terrain<'_>, members: impl Iterator<Item = usize>) -> FxHashMap<(u32, u32), Group> {
    let graph = &terrain.searcher.heap.graph;
    let (mut shapes, mut places) = (Shapes::new(terrain), Places::new(graph.object_count()));
    let (mut positions, mut groups) = (FxHashMap::default(), Vec::new());
    let mut last = None;
    for member in members.map(|member| member as ObjectId) {
        let (place, class) = (places.of(&mut shapes, &terrain.survey.forest, member), graph.class(member));
        let key = (shapes.checksum(place.shape()), terrain.names.class(class));
        let position = match last {
            Some((last, position)) if last == key => position,
            _ => *positions.entry(key).or_insert_with(|| {
                groups.push((
                    key,
                    Group {
                        tally: Tally::default(),
                        nearest: member,
                        loaders: Vec::new(),
                        rank: (true, u32::MAX),
                    },
                ));
                groups.len() - 1
            }),
        };
        last = Some((key, position));
        let loaders = if terrain.loader_classes.contains(class as usize) { &[member][..] } else { &[] };
        groups[position].1.add(
            Tally { objects: 1, bytes: graph.size(member) },
            member,
            (!terrain.survey.shared.contains(member as usize), place.length()),
            loaders,
        );
    }
    groups.into_iter().collect()
}
