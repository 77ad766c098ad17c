//! Sorts members by the way in which they are held. Each member and each of their ancestors is visited once for
//! that, however long the paths are, and once more to find what the members of a group have in common.

use rustc_hash::FxHashMap;

use super::common::Survey;
use super::context::PathContext;
use super::merging::{self, Alike, Example, Group, MAX_SAMPLES};
use super::shape_cache::{self, MARKS, ShapeCache};
use super::shapes::{Shape, ShapeTree};
use crate::evaluate::Tally;
use crate::evaluate::path_tree::Parent;
use crate::heap::{ObjectId, ObjectSet, RootKind};
use crate::memory;
use crate::parallel::run_in_parallel;

/// What grouping takes for each object of the heap. Each of the two threads has its own cache.
pub const BYTES_PER_OBJECT: usize = 2 * shape_cache::BYTES_PER_OBJECT;
/// A set with more members than this is grouped on two cores.
pub const LARGE_SET: u64 = 100_000;

/// The groups of some members, the most numerous first.
pub struct Groups {
    /// The first few, each with what lies on the paths to its members.
    pub shown: Vec<(Group, Survey)>,
    pub omitted: usize,
}

/// Finds the groups, of which at most `limit` are shown. `sampled` has the objects whose allocation is known.
pub fn groups(
    context: &PathContext<'_>,
    members: &ObjectSet,
    sampled: impl Iterator<Item = ObjectId>,
    limit: usize,
) -> Groups {
    let count = members.count();
    let split = if count as u64 > LARGE_SET { count / 2 } else { count };
    let (first_members, last_members) = (|| members.iter().take(split), || members.iter().skip(split));
    let (mut first, mut last) = if split < count {
        let of_last = || Some(ShapeTable::of(context, last_members()));
        run_in_parallel(|| ShapeTable::of(context, first_members()), of_last)
    } else {
        (ShapeTable::of(context, first_members()), None)
    };
    let alike = memory::collect(first.alike.iter().chain(last.iter().flat_map(|last| &last.alike)));
    let (mut groups, group_of) = merging::merge(&alike);
    let omitted = groups.len().saturating_sub(limit);
    groups.truncate(limit);

    let (group_of_first, group_of_last) = group_of.split_at(first.alike.len());
    let first_of_last = last.as_ref().and_then(|_| last_members().next());
    for (number, member) in sampled.enumerate().filter(|&(_, object)| members.contains(object)) {
        let group = match &mut last {
            Some(last) if Some(member) >= first_of_last => last.group_of(member, group_of_last),
            _ => first.group_of(member, group_of_first),
        };
        if let Some(group) = group.and_then(|group| groups.get_mut(group)) {
            memory::push(&mut group.allocations, number);
        }
    }
    let mut survey_first = || first.survey(first_members, group_of_first, groups.len());
    let surveys = match &mut last {
        None => survey_first(),
        Some(last) => {
            let survey_last = || last.survey(last_members, group_of_last, groups.len());
            let (mut surveys, others) = run_in_parallel(survey_first, survey_last);
            surveys.iter_mut().zip(others).for_each(|(survey, other)| survey.merge(context, other));
            surveys
        }
    };
    Groups { shown: memory::collect(groups.into_iter().zip(surveys)), omitted }
}

/// A shape, and the checksum of the name of the member's class.
type Key = (Shape, u32);

/// Members by their class and the shape of their path.
struct ShapeTable<'a> {
    shapes: ShapeTree<'a>,
    cache: ShapeCache,
    alike: Vec<Alike>,
    indices: FxHashMap<Key, usize>,
    /// The latest entry of `indices` that was used. The next member is likely to belong there too.
    latest: Option<(Key, usize)>,
}

impl<'a> ShapeTable<'a> {
    fn of(context: &'a PathContext<'a>, members: impl Iterator<Item = ObjectId>) -> Self {
        let heap = context.graph.heap;
        let mut table = Self {
            shapes: ShapeTree::new(context),
            cache: ShapeCache::new(heap.graph.object_count()),
            alike: Vec::new(),
            indices: FxHashMap::default(),
            latest: None,
        };
        for member in members {
            let path = table.cache.path_of(&mut table.shapes, &context.paths.tree, member);
            table.cache.remember(member, path);
            let has_one_holder = !context.paths.shared.contains(member);
            let example = Example { has_one_holder, path_length: path.length(), member };
            let index =
                table.index_of(path.shape(), member).unwrap_or_else(|| table.add(path.shape(), example));
            let alike = &mut table.alike[index];
            if let Some(sample) = alike.samples.get_mut(alike.tally.objects as usize) {
                *sample = member;
            }
            alike.tally += Tally::of_one(heap, member);
            alike.example = alike.example.min(example);
        }
        table
    }

    #[inline(always)]
    fn index_of(&mut self, shape: Shape, member: ObjectId) -> Option<usize> {
        let context = self.shapes.context;
        let key = (shape, context.checksums.class(context.graph.heap.graph.class(member)));
        if self.latest.is_none_or(|(latest, _)| latest != key) {
            self.latest = Some((key, *self.indices.get(&key)?));
        }
        self.latest.map(|(_, index)| index)
    }

    /// `groups` has the group of each of `alike`.
    #[inline(always)]
    fn group_of(&mut self, member: ObjectId, groups: &[usize]) -> Option<usize> {
        self.index_of(self.cache.shape(member), member).map(|index| groups[index])
    }

    #[cold]
    fn add(&mut self, shape: Shape, example: Example) -> usize {
        let context = self.shapes.context;
        let class = context.graph.heap.graph.class(example.member);
        let structure = self.shapes.structure(shape);
        let alike = Alike {
            shape: self.shapes.checksum(shape),
            steps: self.shapes.step_count(shape),
            place: structure.place_of(context, class),
            is_at_root: self.shapes.step_count(shape) <= 2 && structure.chain == 0,
            is_by_chance: structure.is_by_chance,
            class: context.checksums.class(class),
            tally: Tally::default(),
            example,
            samples: [example.member; MAX_SAMPLES],
        };
        memory::insert(&mut self.indices, (shape, alike.class), self.alike.len());
        memory::push(&mut self.alike, alike);
        self.alike.len() - 1
    }

    /// Looks at all objects on the paths of the first `count` groups. `group_of` has the group of each of `alike`.
    fn survey<I: Iterator<Item = ObjectId>>(
        &mut self,
        members: impl Fn() -> I,
        group_of: &[usize],
        count: usize,
    ) -> Vec<Survey> {
        let mut surveys = memory::collect((0..count).map(|_| Survey::default()));
        for (round, surveys) in surveys.chunks_mut(MARKS).enumerate() {
            self.cache.clear_marks();
            for member in members() {
                let mark = self.group_of(member, group_of).and_then(|group| group.checked_sub(round * MARKS));
                if let Some(mark) = mark.filter(|&mark| mark < surveys.len()) {
                    surveys[mark].add_member(self.shapes.context, member);
                    self.climb(member, mark, &mut surveys[mark]);
                }
            }
        }
        surveys
    }

    /// Surveys the objects from a member up to the first that has its group's mark.
    #[inline]
    fn climb(&mut self, mut object: ObjectId, mark: usize, survey: &mut Survey) {
        let context = self.shapes.context;
        while self.cache.mark(object, mark) {
            let parent = context.paths.tree.parent(object);
            if context.varying.contains(context.graph.heap.graph.class(object)) {
                let place = |object| self.shapes.structure(self.cache.shape(object)).place.checksum;
                // The tables of a collection have its place.
                let is_table = matches!(parent, Parent::Object(parent) if place(parent) == place(object));
                survey.add(context, place(object), object, is_table);
            }
            match parent {
                Parent::Object(parent) => object = parent,
                Parent::Root(RootKind::Frame { thread, .. }) => return survey.add_stack(context, thread),
                Parent::Root(_) => return,
            }
        }
    }
}
