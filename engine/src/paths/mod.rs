//! Who holds a set: each member's shortest path from a root, grouped by shape.
//!
//! One breadth-first search gives every live object its holder, and all sets share that forest. Grouping
//! then visits each member and each of their holders once, however long the paths are.

mod shapes;

use std::cmp::Reverse;
use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::heap::{ClassId, Heap, LinkId, LinkKind, ObjectId, Root, RootKind};
use crate::scope::search_by_strength;
use crate::{Evaluator, Scope};
use shapes::{Names, Shape, Shapes};

/// How many steps are kept at each end of a long path.
const STEPS_AT_EACH_END: usize = 24;
/// The holder of a root, and of garbage.
const NOBODY: ObjectId = ObjectId::MAX;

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
    /// The live objects, nearest first.
    order: Vec<ObjectId>,
    holders: Vec<(ObjectId, LinkId)>,
    roots: FxHashMap<ObjectId, RootKind>,
    mirrors: FxHashMap<ObjectId, ClassId>,
    names: Names,
}

impl<'a> PathFinder<'a> {
    /// Searches the heap. Classes that are never unloaded count as roots here, so that a path starts at a
    /// static field rather than inside the application's loader.
    pub fn new(evaluator: &'a Evaluator<'a>) -> Self {
        let heap = evaluator.heap();
        let permanent =
            heap.classes.iter().filter(|(_, class)| class.permanent).filter_map(|(_, class)| class.mirror);
        let permanent = permanent.filter(|&mirror| evaluator.scope(Scope::Strong).contains(mirror as usize));
        let mut seeds: Vec<_> = permanent.map(|object| Root { object, kind: RootKind::Class }).collect();
        seeds.extend(&heap.roots);
        seeds.sort_by_key(|root| root.kind);
        let mut holders = vec![(NOBODY, 0); heap.graph.object_count()];
        let order = search_by_strength(heap, seeds.iter().map(|root| root.object), |object, _, holder| {
            holders[object as usize] = holder.unwrap_or((NOBODY, 0));
        });
        Self {
            evaluator,
            order,
            holders,
            roots: seeds.iter().rev().map(|root| (root.object, root.kind)).collect(),
            mirrors: heap.classes.iter().filter_map(|(id, class)| Some((class.mirror?, id))).collect(),
            names: Names::new(heap),
        }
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
        for &member in self.order.iter().filter(|&&object| members.contains(object as usize)) {
            let shape = self.shape(member, &mut known, &mut shapes);
            let class = self.names.class(heap.graph.class(member));
            let in_scope = |&scope: &Scope| self.evaluator.scope(scope).contains(member as usize);
            let scope = Scope::ALL.into_iter().find(in_scope).unwrap_or(Scope::Unreachable);
            let (_, objects, bytes) = groups.entry((scope, shape, class)).or_insert((member, 0_u64, 0_u64));
            *objects += 1;
            *bytes += heap.graph.size(member);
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

    fn shape(&self, member: ObjectId, known: &mut [Shape], shapes: &mut Shapes) -> Shape {
        let heap = self.evaluator.heap();
        let mut unknown = Vec::new();
        let mut object = member;
        while object != NOBODY && known[object as usize] == Shape::UNKNOWN {
            unknown.push(object);
            object = self.holders[object as usize].0;
        }
        for object in unknown.into_iter().rev() {
            known[object as usize] = match self.holders[object as usize] {
                (NOBODY, _) => shapes.extend(Shape::EMPTY, self.names.root(self.roots[&object])),
                (holder, link) => {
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
        while self.holders[target as usize].0 != NOBODY {
            let (holder, link) = self.holders[target as usize];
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
        (Root { object: target, kind: self.roots[&target] }, steps.into())
    }
}

fn continues(heap: &Heap, holder: ObjectId, below: &Step) -> bool {
    matches!(heap.links[below.link as usize].kind, LinkKind::Field | LinkKind::Element)
        && heap.graph.class(holder) == heap.graph.class(below.holder)
}
