//! Takes the references of a caller in the JVM, and of its test runner, out of a heap before it is evaluated.
//!
//! A test that asks whether an object has leaked must itself refer to that object, and so may its runner.
//! Suppose that JUnit has finished with `test`, and asks whether anything else holds it:
//!
//! ```text
//! class Api ─ PENDING → test                                  cut: a static field of the Java API
//! class junit.Runner ─ RUNNING → ArrayList ─ [] → test        cut: only the runner holds this list
//! class shop.Bus ─ LISTENERS → ArrayList ─ [] → test          kept: this is the leak
//! ```
//!
//! The two lists have the same class, so only their holders tell whose they are. If the program held the first
//! list too, its reference would be kept. The test `caller::the_documented_example` has this heap.
//!
//! A cut edge stays in the graph, under a copy of its link that is never followed.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::graph::Edge;
use super::ids::{LinkId, ObjectId};
use super::links::{Link, LinkKind, Strength};
use super::mirrors::Mirrors;
use super::model::Heap;
use super::object_set::ObjectSet;
use super::roots::{Root, RootKind};
use crate::memory;
use crate::pattern::Pattern;

/// Java code that asks about the heap in which it runs, such as an assertion in a test.
#[derive(Debug, Clone, Default)]
pub struct Caller {
    /// The objects that it asks about.
    pub subjects: Vec<ObjectId>,
    /// The objects that carry the call. They are treated as garbage.
    pub arguments: Vec<ObjectId>,
    /// The top-level classes of the Java API. Their instances and static fields hold nothing.
    pub own_classes: Vec<String>,
    /// The method in which the caller waits, as `class.method`. Its frames hold nothing.
    pub method: String,
    /// Objects that the test runner still refers to, and will let go of.
    pub released: Vec<ObjectId>,
    /// The classes of the test runner.
    pub releasers: Vec<Pattern>,
}

impl Caller {
    pub(super) fn objects(&self) -> impl Iterator<Item = ObjectId> {
        self.subjects.iter().chain(&self.arguments).chain(&self.released).copied()
    }

    pub(super) fn apply(self, heap: &mut Heap) {
        self.cut_own_references(heap);
        if !self.released.is_empty() {
            self.cut_runner_references(heap);
        }
        heap.subjects = self.subjects;
    }

    /// Cuts every reference to the arguments and to the instances of the API's classes, except to subjects. Also
    /// cuts the static fields of those classes, and the frames of the waiting method.
    fn cut_own_references(&self, heap: &mut Heap) {
        let own_classes = heap.classes.select(|_, class| {
            let mut suffixes =
                self.own_classes.iter().filter_map(|own| class.name.strip_prefix(own.as_str()));
            suffixes.any(|suffix| suffix.is_empty() || suffix.starts_with(['$', '[']))
        });
        let mut own_objects = heap.instances_of(&own_classes);
        own_objects.extend(self.arguments.iter().copied());
        self.subjects.iter().for_each(|&subject| own_objects.remove(subject));
        let own_statics = select_links(heap, |link| {
            link.kind == LinkKind::StaticField
                && link.declared_by.is_some_and(|owner| own_classes.contains(owner as usize))
        });
        let waiting_frames = select_links(heap, |link| link.name.as_ref() == Some(&self.method));
        heap.roots.retain(|root| !own_objects.contains(root.object) && !is_in_frame(root, &waiting_frames));
        cut(heap, |_, edge| own_objects.contains(edge.to) || own_statics.contains(edge.link as usize));
    }

    /// Cuts the references to the released objects from the runner's instances, static fields and frames, and
    /// from the JDK's objects that only the runner holds.
    fn cut_runner_references(&self, heap: &mut Heap) {
        let released = ObjectSet::of(heap.graph.object_count(), self.released.iter().copied());
        let is_runner = |name: &str| self.releasers.iter().any(|pattern| pattern.matches_class(name));
        let runner = Runner {
            classes: heap.classes.select(|_, class| is_runner(&class.name)),
            frames: select_links(heap, |link| {
                let class_and_method = link.name.as_deref().and_then(|name| name.rsplit_once('.'));
                matches!(link.kind, LinkKind::Local | LinkKind::JniLocal)
                    && class_and_method.is_some_and(|(class, _)| is_runner(class))
            }),
        };
        heap.roots.retain(|root| !(released.contains(root.object) && is_in_frame(root, &runner.frames)));
        let of_program = runner.objects_of_program(heap);
        cut(heap, |holder, edge| {
            released.contains(edge.to)
                && (!of_program.contains(holder) || runner.frames.contains(edge.link as usize))
        });
    }
}

/// The test runner, as opposed to the program under test.
struct Runner {
    classes: FixedBitSet,
    /// The links that stand for the local variables of its methods.
    frames: FixedBitSet,
}

/// An object that the search has yet to visit.
struct Visit {
    object: ObjectId,
    is_held_by_runner: bool,
}

impl Runner {
    /// An instance of a class of the boot loader belongs to whoever holds it. Any other object belongs to the
    /// runner or to the program by its own class, and a class object by the class that it stands for.
    ///
    /// So the search may visit an object twice, once for each side.
    fn objects_of_program(&self, heap: &Heap) -> ObjectSet {
        let mirrors = Mirrors::new(heap);
        let mut of_program = ObjectSet::new(heap.graph.object_count());
        let mut of_runner = ObjectSet::new(heap.graph.object_count());
        let start =
            |root: &Root| Visit { object: root.object, is_held_by_runner: is_in_frame(root, &self.frames) };
        let mut stack = memory::collect(heap.roots.iter().map(start));
        while let Some(Visit { object, is_held_by_runner }) = stack.pop() {
            let class = heap.graph.class(object);
            let is_runners = if mirrors.is_class_class(class) {
                mirrors
                    .mirrored(&heap.graph, object)
                    .is_some_and(|class| self.classes.contains(class as usize))
            } else if heap.classes[class].loader_class.is_none() {
                is_held_by_runner
            } else {
                self.classes.contains(class as usize)
            };
            let side = if is_runners { &mut of_runner } else { &mut of_program };
            if !side.insert(object) {
                continue;
            }
            let mut visit = |object, is_held_by_runner| {
                if !of_program.contains(object) {
                    memory::push(&mut stack, Visit { object, is_held_by_runner });
                }
            };
            for &edge in heap.graph.edges(object) {
                match heap.link(edge).strength {
                    Strength::Strong => {
                        visit(edge.to, is_runners || self.frames.contains(edge.link as usize))
                    }
                    // A weak reference from the program does not make an object the program's.
                    Strength::Soft | Strength::Weak | Strength::Final => visit(edge.to, true),
                    Strength::None => {}
                }
            }
            if let Some(mirror) = heap.classes[class].mirror {
                visit(mirror, false);
            }
        }
        of_program
    }
}

fn select_links(heap: &Heap, test: impl Fn(&Link) -> bool) -> FixedBitSet {
    heap.links.iter().enumerate().filter(|(_, link)| test(link)).map(|(id, _)| id).collect()
}

fn is_in_frame(root: &Root, frames: &FixedBitSet) -> bool {
    matches!(root.kind, RootKind::Frame { link, .. } if frames.contains(link as usize))
}

/// Cuts the edges that pass a test, which is given each edge with its holder.
fn cut(heap: &mut Heap, is_cut: impl Fn(ObjectId, Edge) -> bool) {
    let Heap { graph, links, .. } = heap;
    let mut copies = FxHashMap::default();
    graph.translate(|holder, _, edges| {
        for edge in edges.iter_mut().filter(|edge| is_cut(holder, **edge)) {
            edge.link = *copies.entry(edge.link).or_insert_with(|| {
                let copy = Link { strength: Strength::None, ..links[edge.link as usize].clone() };
                memory::push(links, copy);
                links.len() as LinkId - 1
            });
        }
    });
}
