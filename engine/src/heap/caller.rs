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
use super::model::Heap;
use super::object_set::ObjectSet;
use super::runner::{Runner, is_in_frame};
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
    /// Objects that no frame holds but in variables which are out of scope, or which a compiler has added.
    pub in_unnamed_locals: Vec<ObjectId>,
}

impl Caller {
    pub(super) fn objects(&self) -> impl Iterator<Item = ObjectId> {
        self.subjects
            .iter()
            .chain(&self.arguments)
            .chain(&self.released)
            .chain(&self.in_unnamed_locals)
            .copied()
    }

    pub(super) fn apply(self, heap: &mut Heap) {
        self.cut_own_references(heap);
        if !self.released.is_empty() {
            self.cut_runner_references(heap);
        }
        if !self.in_unnamed_locals.is_empty() {
            self.cut_unnamed_locals(heap);
        }
        heap.subjects = self.subjects;
    }

    fn cut_unnamed_locals(&self, heap: &mut Heap) {
        let objects = ObjectSet::of(heap.graph.object_count(), self.in_unnamed_locals.iter().copied());
        let locals = select_links(heap, |link| link.kind == LinkKind::Local);
        heap.roots.retain(|root| !(objects.contains(root.object) && is_in_frame(root, &locals)));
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
        cut(
            heap,
            |edge| own_objects.contains(edge.to) || own_statics.contains(edge.link as usize),
            |_, _| true,
        );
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
        let is_of_runner =
            |holder, edge: Edge| !of_program.contains(holder) || runner.frames.contains(edge.link as usize);
        cut(heap, |edge| released.contains(edge.to), is_of_runner);
    }
}

fn select_links(heap: &Heap, test: impl Fn(&Link) -> bool) -> FixedBitSet {
    heap.links.iter().enumerate().filter(|(_, link)| test(link)).map(|(id, _)| id).collect()
}

/// Cuts the edges that pass both tests. Few pass the first, and only for those is the holder looked up.
fn cut(heap: &mut Heap, may_be_cut: impl Fn(Edge) -> bool, is_cut: impl Fn(ObjectId, Edge) -> bool) {
    let Heap { graph, links, .. } = heap;
    let mut copies = FxHashMap::default();
    for (index, edge) in graph.edges.iter_mut().enumerate().filter(|(_, edge)| may_be_cut(**edge)) {
        let holder = graph.starts.partition_point(|&start| start as usize <= index) - 1;
        if is_cut(holder as ObjectId, *edge) {
            edge.link = *copies.entry(edge.link).or_insert_with(|| {
                let copy = Link { strength: Strength::None, ..links[edge.link as usize].clone() };
                memory::push(links, copy);
                links.len() as LinkId - 1
            });
        }
    }
}
