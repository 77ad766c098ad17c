//! Tells the objects of a test runner from those of the program under test.

use fixedbitset::FixedBitSet;

use super::classes::Class;
use super::ids::{ClassId, ObjectId};
use super::links::Strength;
use super::mirrors::Mirrors;
use super::model::Heap;
use super::object_set::ObjectSet;
use super::roots::{Root, RootKind};
use crate::memory;

/// The test runner, as opposed to the program under test.
pub struct Runner {
    pub classes: FixedBitSet,
    /// The links that stand for the local variables of its methods.
    pub frames: FixedBitSet,
}

/// Whose an object is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    Program,
    Runner,
    /// Whoever holds it.
    Holder,
    /// For a class object, the owner of the class that it stands for.
    Mirrored,
}

/// The search for the objects of each side. An object that belongs to its holder can be on both.
struct Sides<'a> {
    heap: &'a Heap,
    mirrors: Mirrors,
    runner: &'a Runner,
    /// By class.
    owners: Vec<Owner>,
    of_program: ObjectSet,
    of_runner: ObjectSet,
    /// The search takes the objects in the order of their ids, which reads the graph from front to back. It has
    /// passed so many.
    passed: ObjectId,
    /// Those of them that were found later, and are yet to be followed. Each has whether it is the runner's.
    stack: Vec<(ObjectId, bool)>,
}

impl Runner {
    /// An instance of a class of the boot loader belongs to whoever holds it. Any other object belongs to the
    /// runner or to the program by its own class, and a class object by the class that it stands for.
    pub fn objects_of_program(&self, heap: &Heap) -> ObjectSet {
        let mirrors = Mirrors::new(heap);
        let owner = |(id, class): (ClassId, &Class)| match class.loader_class {
            _ if mirrors.is_class_class(id) => Owner::Mirrored,
            None => Owner::Holder,
            Some(_) if self.classes.contains(id as usize) => Owner::Runner,
            Some(_) => Owner::Program,
        };
        // By link: `None` if it is not followed, and otherwise whether it leads to the runner's side in any case.
        let links = Vec::from_iter(heap.links.iter().enumerate().map(|(id, link)| match link.strength {
            Strength::Strong => Some(self.frames.contains(id)),
            // A weak reference from the program does not make an object the program's.
            Strength::Soft | Strength::Weak | Strength::Final => Some(true),
            Strength::None => None,
        }));
        let mut sides = Sides {
            heap,
            owners: heap.classes.iter().map(owner).collect(),
            mirrors,
            runner: self,
            of_program: ObjectSet::new(heap.graph.object_count()),
            of_runner: ObjectSet::new(heap.graph.object_count()),
            passed: 0,
            stack: Vec::new(),
        };
        heap.roots.iter().for_each(|root| sides.add(root.object, is_in_frame(root, &self.frames)));
        let mut unseen_mirrors = Vec::from_iter(heap.classes.iter().map(|(_, class)| class.mirror));
        for next in 0..heap.graph.object_count() as ObjectId {
            sides.passed = next + 1;
            let is_programs = sides.of_program.contains(next);
            let mut visit = (is_programs || sides.of_runner.contains(next)).then_some((next, !is_programs));
            while let Some((object, is_runners)) = visit {
                for &edge in heap.graph.edges(object) {
                    if let Some(leads_to_runner) = links[edge.link as usize] {
                        sides.add(edge.to, is_runners || leads_to_runner);
                    }
                }
                if let Some(mirror) = unseen_mirrors[heap.graph.class(object) as usize].take() {
                    sides.add(mirror, false);
                }
                visit = sides.stack.pop();
            }
        }
        sides.of_program
    }
}

impl Sides<'_> {
    #[inline(always)]
    fn add(&mut self, object: ObjectId, is_held_by_runner: bool) {
        if self.of_program.contains(object) {
            return;
        }
        let graph = &self.heap.graph;
        let is_runners = match self.owners[graph.class(object) as usize] {
            Owner::Holder => is_held_by_runner,
            Owner::Mirrored => self
                .mirrors
                .mirrored(graph, object)
                .is_some_and(|class| self.runner.classes.contains(class as usize)),
            owner => owner == Owner::Runner,
        };
        if (if is_runners { &mut self.of_runner } else { &mut self.of_program }).insert(object)
            && object < self.passed
        {
            memory::push(&mut self.stack, (object, is_runners));
        }
    }
}

/// Whether a root is in a frame that has one of these links.
pub fn is_in_frame(root: &Root, frames: &FixedBitSet) -> bool {
    matches!(root.kind, RootKind::Frame { link, .. } if frames.contains(link as usize))
}
