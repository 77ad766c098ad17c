//! Who holds a set: each member's shortest path from a root, grouped by shape.
//!
//! One breadth-first search gives every live object its holder, and all sets share that forest. Grouping
//! then visits each member and each of their holders once, however long the paths are.

mod shapes;

use std::cmp::Reverse;
use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::evaluation::ids;
use crate::heap::{ClassId, Heap, LinkId, LinkKind, ObjectId, Root};
use crate::search::{Forest, NOBODY};
use crate::{Evaluator, Scope};
use shapes::{Names, Shape, Shapes};

/// How many steps are kept at each end of a long path.
const STEPS_AT_EACH_END: usize = 24;

/// Members that are held the same way, and the path of the one nearest to a root.
#[derive(Debug)]
pub struct PathGroup {
    /// How many members.
    pub objects: u64,
    /// Their shallow size.
    pub bytes: u64,
    /// Their scope. A path is strong whenever its member is.
    pub scope: Scope,
    /// A checksum of the names along the path, the same from run to run.
    pub signature: u32,
    /// Where the path starts.
    pub root: Root,
    /// From the root down.
    pub steps: Vec<Step>,
    /// The member that it ends at.
    pub member: ObjectId,
}

/// One reference of a path.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    /// The object that refers.
    pub holder: ObjectId,
    /// Through what.
    pub link: LinkId,
    /// The object referred to.
    pub target: ObjectId,
    /// How many times in a row this link is taken, as along a linked list.
    pub repeats: u64,
    /// How many references before this one were left out to shorten the path.
    pub omitted_before: u64,
}

/// The shortest paths to all live objects of a heap.
pub struct PathFinder<'a> {
    evaluator: &'a Evaluator<'a>,
    forest: &'a Forest,
    mirrors: FxHashMap<ObjectId, ClassId>,
    names: Names,
}

impl<'a> PathFinder<'a> {
    /// Returns `None` for an evaluator without paths.
    pub fn new(evaluator: &'a Evaluator<'a>) -> Option<Self> {
        let (heap, forest) = (evaluator.heap(), evaluator.forest.as_ref()?);
        let mirrors = heap.classes.iter().filter_map(|(id, class)| Some((class.mirror?, id))).collect();
        Some(Self { evaluator, forest, mirrors, names: Names::new(heap) })
    }

    /// The class that an object stands for, if it is a `java.lang.Class`.
    pub fn mirrored(&self, object: ObjectId) -> Option<ClassId> {
        self.mirrors.get(&object).copied()
    }

    /// The first `limit` groups of `members`, and the number of all groups. Strong groups come first, and
    /// among those of one scope the most numerous.
    pub fn groups(&self, members: &FixedBitSet, limit: usize) -> (Vec<PathGroup>, usize) {
        let heap = self.evaluator.heap();
        let mut shapes = Shapes::default();
        let mut known = vec![Shape::UNKNOWN; heap.graph.object_count()];
        let mut groups = FxHashMap::default();
        let mut unknown = Vec::new();
        for scope in [Scope::Strong, Scope::WeakOrSoft, Scope::PendingFinalization] {
            for member in ids(&(members & self.evaluator.scope(scope))) {
                let shape = self.shape(member, &mut known, &mut unknown, &mut shapes);
                let class = self.names.class(heap.graph.class(member));
                let (nearest, objects, bytes) =
                    groups.entry((scope, shape, class)).or_insert((member, 0_u64, 0_u64));
                if self.forest.depths[member as usize] < self.forest.depths[*nearest as usize] {
                    *nearest = member;
                }
                *objects += 1;
                *bytes += heap.graph.size(member);
            }
        }
        let mut groups: Vec<_> = (groups.into_iter())
            .map(|((scope, shape, class), (member, objects, bytes))| {
                (scope, Reverse((objects, bytes)), shapes.signature(shape, class), member)
            })
            .collect();
        groups.sort_unstable();
        let described =
            groups.iter().take(limit).map(|&(scope, Reverse((objects, bytes)), signature, member)| {
                let (root, steps) = self.path(member);
                PathGroup { objects, bytes, scope, signature, root, steps, member }
            });
        (described.collect(), groups.len())
    }

    /// `unknown` is working space.
    fn shape(
        &self,
        member: ObjectId,
        known: &mut [Shape],
        unknown: &mut Vec<ObjectId>,
        shapes: &mut Shapes,
    ) -> Shape {
        let heap = self.evaluator.heap();
        let mut object = member;
        while object != NOBODY && known[object as usize] == Shape::UNKNOWN {
            unknown.push(object);
            object = self.forest.holders[object as usize];
        }
        while let Some(object) = unknown.pop() {
            known[object as usize] = match self.forest.holders[object as usize] {
                NOBODY => shapes.extend(Shape::EMPTY, self.names.root(self.forest.roots[&object])),
                holder => {
                    let link = self.forest.link(heap, object);
                    let class = self.mirrored(holder).unwrap_or(heap.graph.class(holder));
                    let before = known[holder as usize];
                    self.names
                        .step(heap, class, link, heap.graph.class(object))
                        .map_or(before, |step| shapes.extend(before, step))
                }
            };
        }
        known[member as usize]
    }

    fn path(&self, member: ObjectId) -> (Root, Vec<Step>) {
        let heap = self.evaluator.heap();
        // Filled from the member upwards; once full, the steps in the middle drop out.
        let mut steps = VecDeque::<Step>::new();
        let mut omitted = 0;
        let mut target = member;
        while self.forest.holders[target as usize] != NOBODY {
            let (holder, link) = (self.forest.holders[target as usize], self.forest.link(heap, target));
            match steps.front_mut() {
                Some(below) if below.link == link && continues(heap, holder, below) => {
                    below.holder = holder;
                    below.repeats += 1;
                }
                _ => steps.push_front(Step { holder, link, target, repeats: 1, omitted_before: 0 }),
            }
            if steps.len() > 2 * STEPS_AT_EACH_END {
                omitted += steps.remove(STEPS_AT_EACH_END).map_or(0, |step| step.repeats);
            }
            target = holder;
        }
        if let Some(step) = steps.get_mut(STEPS_AT_EACH_END) {
            step.omitted_before = omitted;
        }
        (Root { object: target, kind: self.forest.roots[&target] }, steps.into())
    }
}

fn continues(heap: &Heap, holder: ObjectId, below: &Step) -> bool {
    matches!(heap.links[below.link as usize].kind, LinkKind::Field | LinkKind::Element)
        && heap.graph.class(holder) == heap.graph.class(below.holder)
}
