//! Sorts members by the shape of their paths. Each member and each of their ancestors is visited once, however
//! long the paths are.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::context::PathContext;
use super::shape_cache::{self, ShapeCache};
use super::shapes::ShapeTree;
use crate::evaluate::Tally;
use crate::heap::{ObjectId, ObjectSet};
use crate::memory;
use crate::parallel::run_in_parallel;

/// What grouping takes for each object of the heap. Each of the two threads has its own cache.
pub const BYTES_PER_OBJECT: usize = 2 * shape_cache::BYTES_PER_OBJECT;
/// A set with more members than this is grouped on two cores.
pub const LARGE_SET: u64 = 100_000;
/// How many of a group's class loaders are listed.
const MAX_LOADERS: usize = 5;

/// Members of one class whose paths have one shape.
pub struct Group {
    key: GroupKey,
    pub tally: Tally,
    pub example: Example,
    /// The first few members, if they are class loaders.
    pub loaders: Vec<ObjectId>,
}

/// The checksums of the shape and of the class's name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct GroupKey {
    shape: u32,
    class: u32,
}

/// The member whose path is shown for its group. The least one is chosen, by the order of these fields.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Example {
    /// A member with several holders shows more.
    has_one_holder: bool,
    path_length: u32,
    pub member: ObjectId,
}

/// The groups of a set's members, the most numerous first.
pub fn groups(context: &PathContext<'_>, members: &ObjectSet) -> Vec<Group> {
    let count = members.count();
    let table = if count as u64 > LARGE_SET {
        let (mut first_half, second_half) = run_in_parallel(
            || GroupTable::of(context, members.iter().take(count / 2)),
            || GroupTable::of(context, members.iter().skip(count / 2)),
        );
        for group in second_half.groups {
            first_half.add(group.key, group.tally, group.example, &group.loaders);
        }
        first_half
    } else {
        GroupTable::of(context, members.iter())
    };
    let mut groups = table.groups;
    groups.sort_unstable_by_key(|group| (Reverse((group.tally.objects, group.tally.bytes)), group.key));
    groups
}

#[derive(Default)]
struct GroupTable {
    groups: Vec<Group>,
    indices: FxHashMap<GroupKey, usize>,
    /// The index of the group that was last added to. The next member is likely to belong there too.
    latest: usize,
}

impl GroupTable {
    fn of(context: &PathContext<'_>, members: impl Iterator<Item = ObjectId>) -> Self {
        let heap = context.graph.heap;
        let mut shapes = ShapeTree::new(context);
        let mut cache = ShapeCache::new(heap.graph.object_count());
        let mut table = Self::default();
        for member in members {
            let path = cache.path_of(&mut shapes, &context.paths.tree, member);
            let class = context.checksums.class(heap.graph.class(member));
            let has_one_holder = !context.paths.shared.contains(member);
            table.add(
                GroupKey { shape: shapes.checksum(path.shape()), class },
                Tally::of_one(heap, member),
                Example { has_one_holder, path_length: path.length(), member },
                if context.is_loader(member) { std::slice::from_ref(&member) } else { &[] },
            );
        }
        table
    }

    #[inline(always)]
    fn add(&mut self, key: GroupKey, tally: Tally, example: Example, loaders: &[ObjectId]) {
        if self.groups.get(self.latest).is_none_or(|group| group.key != key) {
            self.latest = self.indices.get(&key).copied().unwrap_or_else(|| self.add_group(key, example));
        }
        let group = &mut self.groups[self.latest];
        group.tally += tally;
        group.example = group.example.min(example);
        for &loader in loaders {
            if group.loaders.len() < MAX_LOADERS {
                memory::push(&mut group.loaders, loader);
            }
        }
    }

    #[cold]
    fn add_group(&mut self, key: GroupKey, example: Example) -> usize {
        memory::insert(&mut self.indices, key, self.groups.len());
        memory::push(&mut self.groups, Group { key, tally: Tally::default(), example, loaders: Vec::new() });
        self.groups.len() - 1
    }
}
