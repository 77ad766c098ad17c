//! What is true of the paths to all members of a group. Only one path is shown, and it must not lend the name of its
//! thread, or the class of its collection, to the others.

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::PathContext;
use super::folded_path::FoldedPath;
use super::shapes::ShapeTree;
use super::varying::SUPERTYPES;
use crate::evaluate::path_tree::RawPath;
use crate::explain::threads::ThreadSummary;
use crate::heap::{ClassId, ObjectId, RootKind};
use crate::memory;

/// The place of the thread whose stack a path starts at.
const STACK: u32 = 0;

/// For the objects on the path that is shown, how they differ from those in the same place on the other paths.
#[derive(Debug, Default)]
pub struct Common {
    /// The objects whose counterparts are not all of one class.
    pub classes: FxHashMap<ObjectId, Classes>,
    /// The threads with their counterparts, from the root down.
    pub threads: Vec<(ObjectId, ThreadSummary)>,
    /// The objects that are a key, a value or an element, while some of their counterparts are not the same.
    pub mixed_parts: FxHashSet<ObjectId>,
}

/// What different classes have in common. For class objects it is about the classes that they stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Classes {
    /// They are generated, and have one stable name.
    Pattern,
    /// They are collections or threads of this type.
    Supertype(&'static str),
    /// Nothing.
    Unrelated,
}

/// The objects of [varying classes](super::varying) on the paths of a group, by the checksum of their place.
#[derive(Default)]
pub struct Survey {
    classes: FxHashMap<u32, Seen>,
    threads: FxHashMap<u32, Vec<ObjectId>>,
    /// The members, if they are threads.
    pub member_threads: Vec<ObjectId>,
}

#[derive(Clone, Copy)]
struct Seen {
    first: ClassId,
    have_one_name: bool,
    have_one_stable_name: bool,
    supertypes: u8,
}

impl Survey {
    /// `is_table` says that the object is in the same place as its holder.
    pub fn add(&mut self, context: &PathContext<'_>, place: u32, object: ObjectId, is_table: bool) {
        let own_class = context.graph.heap.graph.class(object);
        if is_table && context.graph.collections.is_container(own_class) {
            return;
        }
        let first = context.graph.mirrored(object).unwrap_or(own_class);
        let supertypes = context.varying.supertypes[own_class as usize];
        self.add_class(
            context,
            place,
            Seen { first, have_one_name: true, have_one_stable_name: true, supertypes },
        );
        if context.varying.threads.contains(own_class as usize) {
            self.add_thread(place, object);
        }
    }

    #[inline]
    pub fn add_member(&mut self, context: &PathContext<'_>, member: ObjectId) {
        if context.varying.threads.contains(context.graph.heap.graph.class(member) as usize) {
            memory::push(&mut self.member_threads, member);
        }
    }

    /// Adds the thread on whose stack a path starts.
    pub fn add_stack(&mut self, context: &PathContext<'_>, thread: ObjectId) {
        self.add(context, STACK, thread, false);
    }

    pub fn merge(&mut self, context: &PathContext<'_>, other: Self) {
        other.classes.into_iter().for_each(|(place, seen)| self.add_class(context, place, seen));
        other.member_threads.into_iter().for_each(|thread| memory::push(&mut self.member_threads, thread));
        for (place, threads) in other.threads {
            threads.into_iter().for_each(|thread| self.add_thread(place, thread));
        }
    }

    /// Applies the survey to one of its paths. `mixed_parts` has the bits of [`Group`](super::merging::Group).
    pub fn into_common(
        mut self,
        context: &PathContext<'_>,
        (path, folded): (&RawPath, &FoldedPath),
        mixed_parts: u32,
        sum_up: impl Fn(&[ObjectId]) -> ThreadSummary,
    ) -> Common {
        let ends = folded.steps.iter().flat_map(|step| [step.holder, step.target]);
        let shown: FxHashSet<_> = ends.chain([path.root.object]).collect();
        let collections: FxHashSet<_> =
            folded.steps.iter().filter_map(|it| Some(it.contents?.collection)).collect();
        let mut common = Common::default();
        let mut visit = |common: &mut Common, object: ObjectId, place: u32| {
            let class = context.graph.heap.graph.class(object);
            let seen = self.classes.get(&place).filter(|_| context.varying.contains(class));
            common.classes.extend(seen.and_then(Seen::difference).map(|classes| (object, classes)));
            let is_thread = context.varying.threads.contains(class as usize);
            if let Some(threads) = self.threads.get_mut(&place).filter(|_| is_thread) {
                threads.sort_unstable();
                threads.dedup();
                common.threads.push((object, sum_up(threads)));
            }
        };
        if let RootKind::Frame { thread, .. } = path.root.kind {
            visit(&mut common, thread, STACK);
        }
        let mut shapes = ShapeTree::new(context);
        let mut shape = shapes.of_root(path.root.kind);
        visit(&mut common, path.root.object, shapes.structure(shape).place.checksum);
        for reference in path.references() {
            let holder_place = shapes.structure(shape).place;
            shape = shapes.after(shape, reference);
            let object = reference.edge.to;
            if shown.contains(&object) || collections.contains(&object) {
                let place = shapes.structure(shape).place;
                let is_container =
                    context.graph.collections.is_container(context.graph.heap.graph.class(object));
                if !is_container || place.checksum != holder_place.checksum {
                    visit(&mut common, object, place.checksum);
                }
                common.mixed_parts.extend((mixed_parts & place.last_bit() != 0).then_some(object));
            }
        }
        common
    }

    fn add_class(&mut self, context: &PathContext<'_>, place: u32, new: Seen) {
        let Some(seen) = self.classes.get_mut(&place) else {
            return memory::insert(&mut self.classes, place, new);
        };
        let (classes, checksums) = (&context.graph.heap.classes, context.checksums);
        seen.have_one_name = seen.have_one_name
            && new.have_one_name
            && (seen.first == new.first || classes[seen.first].name == classes[new.first].name);
        seen.have_one_stable_name &=
            new.have_one_stable_name && checksums.class(seen.first) == checksums.class(new.first);
        seen.supertypes &= new.supertypes;
    }

    fn add_thread(&mut self, place: u32, thread: ObjectId) {
        match self.threads.get_mut(&place) {
            Some(threads) if threads.last() == Some(&thread) => {}
            Some(threads) => memory::push(threads, thread),
            None => memory::insert(&mut self.threads, place, vec![thread]),
        }
    }
}

impl Seen {
    fn difference(&self) -> Option<Classes> {
        let supertype = SUPERTYPES.get(self.supertypes.trailing_zeros() as usize);
        (!self.have_one_name).then_some(match supertype {
            _ if self.have_one_stable_name => Classes::Pattern,
            Some(supertype) => Classes::Supertype(supertype),
            None => Classes::Unrelated,
        })
    }
}
