//! Makes groups from the members that have one class and one shape, and gives each group its signature.
//!
//! 1. Shapes with the same names are one group. So are those of one structure, if they have many members.
//! 2. A group that has both the keys and the values of a map is divided.
//! 3. A group takes the signature of its plainest common shape. So a signature is that of a path, and a group that
//!    has only one shape has the signature of every member's path. Keys get another one beside their map's values.

use std::cmp::Reverse;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::checksums::append;
use super::structure::Place;
use crate::evaluate::Tally;
use crate::heap::ObjectId;
use crate::memory;

/// How many members of a group are kept, to describe them.
pub const MAX_SAMPLES: usize = 5;
/// Fewer members than this make few groups anyway, and their exact paths say more.
const MIN_FOLDED: u64 = 8;
/// A shape is common in its group if the most common one has at most this many times its members.
const COMMON_RATIO: u64 = 4;

/// Members of one class whose paths have one shape.
pub struct Alike {
    /// The checksum of the names in the shape, and their number.
    pub shape: u32,
    pub steps: u32,
    pub place: Place,
    /// Whether the members are GC roots, or are in a field of one. No chain holds those, even if one starts there.
    pub is_at_root: bool,
    /// Whether the shape changes as the structure grows.
    pub is_by_chance: bool,
    /// The checksum of the class's name.
    pub class: u32,
    pub tally: Tally,
    pub example: Example,
    /// The first members, as far as there are so many.
    pub samples: [ObjectId; MAX_SAMPLES],
}

/// The member whose path is shown for its group. The least one is chosen, by the order of these fields.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Example {
    /// A member with several holders shows more.
    pub has_one_holder: bool,
    pub path_length: u32,
    pub member: ObjectId,
}

/// Members of one class that are held in the same way.
pub struct Group {
    pub signature: u32,
    pub tally: Tally,
    pub example: Example,
    /// The first few members.
    pub samples: Vec<ObjectId>,
    /// The positions of its members among the snapshot's allocations.
    pub allocations: Vec<usize>,
    /// Whether their paths take different ways through a linked structure.
    pub is_folded: bool,
    /// The bits of the collections, as in [`Place::keys`], in which they are not all in the same part.
    pub mixed_parts: u32,
    /// It orders groups of equal size. Values come before their keys.
    key: (u32, u32, u32),
}

/// Returns the groups, the most numerous first, and for each of `all` the index of its group.
pub fn merge(all: &[&Alike]) -> (Vec<Group>, Vec<usize>) {
    let mut leaders = Leaders(memory::collect(0..all.len()));
    for same in sort_by(all.len(), |index| (all[index].shape, all[index].class)) {
        leaders.unite(&same);
    }
    let structure = |alike: &Alike| (alike.place.checksum, alike.class, alike.is_at_root);
    for same in sort_by(all.len(), |index| structure(all[index])) {
        if same.iter().map(|&index| all[index].tally.objects).sum::<u64>() >= MIN_FOLDED {
            leaders.unite(&same);
        }
    }
    let mut groups = Vec::new();
    for united in sort_by(all.len(), |index| leaders.of(index)) {
        let parts = || united.iter().map(|&index| all[index]);
        let any = |bits: fn(&Alike) -> u32| parts().fold(0, |union, alike| union | bits(alike));
        // The key and the value of a single entry are added and removed together.
        let is_one_entry = parts().map(|alike| alike.tally.objects).sum::<u64>() == 2;
        let contested = if is_one_entry { 0 } else { any(|it| it.place.keys) & any(|it| it.place.values) };
        let keys = |position: usize| all[united[position]].place.keys & contested;
        for positions in sort_by(united.len(), keys) {
            let indices = memory::collect(positions.iter().map(|&position| united[position]));
            let group =
                Group::of(&memory::collect(indices.iter().map(|&index| all[index])), keys(positions[0]));
            memory::push(&mut groups, (group, indices));
        }
    }
    groups
        .sort_unstable_by_key(|(it, _)| (Reverse((it.tally.objects, it.tally.bytes)), it.key, it.signature));
    let mut group_of = memory::filled(all.len(), 0);
    for (number, (_, indices)) in groups.iter().enumerate() {
        indices.iter().for_each(|&index| group_of[index] = number);
    }
    (memory::collect(groups.into_iter().map(|(group, _)| group)), group_of)
}

impl Group {
    /// `keys` has a bit for each map whose values are another group.
    fn of(parts: &[&Alike], keys: u32) -> Self {
        let mut counts = FxHashMap::<u32, u64>::default();
        let (mut tally, mut samples, mut mixed_parts) = (Tally::default(), Vec::new(), 0);
        for alike in parts {
            let count = counts.get(&alike.shape).unwrap_or(&0) + alike.tally.objects;
            memory::insert(&mut counts, alike.shape, count);
            tally += alike.tally;
            let own = alike.samples.iter().take(alike.tally.objects as usize);
            own.for_each(|&sample| memory::push(&mut samples, sample));
            samples.sort_unstable();
            samples.truncate(MAX_SAMPLES);
            mixed_parts |=
                alike.place.keys ^ parts[0].place.keys | alike.place.values ^ parts[0].place.values;
        }
        let most = counts.values().copied().max().unwrap_or(0);
        let common = || parts.iter().filter(|alike| counts[&alike.shape] * COMMON_RATIO >= most);
        let plainest = common().min_by_key(|it| (it.steps, it.shape, it.example)).unwrap_or(&parts[0]);
        let is_folded = counts.len() > 1;
        let is_by_chance = is_folded && common().any(|alike| alike.is_by_chance);
        let signature =
            append(if is_by_chance { plainest.place.checksum } else { plainest.shape }, plainest.class);
        Self {
            signature: if keys == 0 { signature } else { append(signature, keys) },
            tally,
            example: plainest.example,
            samples,
            allocations: Vec::new(),
            is_folded,
            mixed_parts,
            key: (plainest.shape, plainest.class, keys),
        }
    }
}

/// Sorts the numbers below `count` into lists that have one key each.
fn sort_by<K: Copy + Eq + Hash>(count: usize, mut key: impl FnMut(usize) -> K) -> Vec<Vec<usize>> {
    let (mut lists, mut by_key) = (Vec::new(), FxHashMap::default());
    for index in 0..count {
        let key = key(index);
        let list = by_key.get(&key).copied().unwrap_or_else(|| {
            memory::insert(&mut by_key, key, lists.len());
            memory::push(&mut lists, Vec::new());
            lists.len() - 1
        });
        memory::push(&mut lists[list], index);
    }
    lists
}

/// A union-find structure.
struct Leaders(Vec<usize>);

impl Leaders {
    fn of(&mut self, mut index: usize) -> usize {
        while self.0[index] != index {
            self.0[index] = self.0[self.0[index]];
            index = self.0[index];
        }
        index
    }

    fn unite(&mut self, indices: &[usize]) {
        for &index in &indices[1..] {
            let (leader, other) = (self.of(indices[0]), self.of(index));
            self.0[other] = leader;
        }
    }
}
