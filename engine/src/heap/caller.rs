//! Takes the references of a caller in the JVM, and of its test runner, out of a heap before it is evaluated.
//!
//! A cut edge stays in the graph, under a copy of its link that is never followed.

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Edge;
use super::ids::{ClassId, ObjectId};
use super::links::{Link, LinkKind, Strength};
use super::model::Heap;
use super::roots::RootKind;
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
        heap.subjects = self.subjects;
        discount(heap, &self.own_classes, &self.arguments, &self.method);
        release(heap, &self.released, &self.releasers);
    }
}

/// Makes unreachable the `objects`, the instances of the top-level `classes` and of those within them, and
/// whatever only they, those classes' static fields or the frames of `method` hold. Subjects are spared.
fn discount(heap: &mut Heap, classes: &[String], objects: &[ObjectId], method: &str) {
    let own = heap.classes.select(|_, class| {
        let mut rests = classes.iter().filter_map(|own| class.name.strip_prefix(own.as_str()));
        rests.any(|rest| rest.is_empty() || rest.starts_with(['$', '[']))
    });
    let mut gone = heap.instances_of(&own);
    objects.iter().for_each(|&object| gone.insert(object as usize));
    heap.subjects.iter().for_each(|&subject| gone.remove(subject as usize));
    let is_own_static = |link: &Link| {
        link.kind == LinkKind::StaticField
            && link.declared_by.is_some_and(|owner| own.contains(owner as usize))
    };
    let statics: Vec<_> = heap.links.iter().map(is_own_static).collect();
    heap.roots.retain(|root| {
        let in_method = |link| heap.links[link as usize].name.as_deref() == Some(method);
        !gone.contains(root.object as usize)
            && !matches!(root.kind, RootKind::Frame { link, .. } if in_method(link))
    });
    cut(heap, |_, edge| gone.contains(edge.to as usize) || statics[edge.link as usize]);
}

/// Cuts the references to `released` from the instances, static fields and frames of the `releasers`, and from
/// the JDK's objects that only those keep. Any other holder still holds.
fn release(heap: &mut Heap, released: &[ObjectId], releasers: &[Pattern]) {
    if released.is_empty() {
        return;
    }
    let released: FxHashSet<_> = released.iter().copied().collect();
    let is_releaser = |name: &str| releasers.iter().any(|pattern| pattern.matches_class(name));
    let releasing = heap.classes.select(|_, class| is_releaser(&class.name));
    let is_runners: Vec<_> = (heap.links.iter())
        .map(|link| match link.kind {
            LinkKind::Local | LinkKind::JniLocal => link
                .name
                .as_deref()
                .and_then(|name| name.rsplit_once('.'))
                .is_some_and(|(class, _)| is_releaser(class)),
            _ => false,
        })
        .collect();
    let in_runners_frame = |kind| matches!(kind, RootKind::Frame { link, .. } if is_runners[link as usize]);
    heap.roots.retain(|root| !(released.contains(&root.object) && in_runners_frame(root.kind)));
    let roots = heap.roots.iter().map(|root| (root.object, in_runners_frame(root.kind)));
    let programs = programs_objects(heap, roots, &releasing, &is_runners);
    cut(heap, |holder, edge| {
        (!programs.contains(holder as usize) || is_runners[edge.link as usize]) && released.contains(&edge.to)
    });
}

/// A search in two states. An instance of the JDK's classes is the runner's if its holder is; any other
/// object, and any class object, is the runner's or the program's by its own class.
fn programs_objects(
    heap: &Heap,
    roots: impl Iterator<Item = (ObjectId, bool)>,
    releasing: &FixedBitSet,
    is_runners: &[bool],
) -> FixedBitSet {
    let mirrors: FxHashMap<ObjectId, ClassId> =
        heap.classes.iter().filter_map(|(id, class)| Some((class.mirror?, id))).collect();
    let class_class = mirrors.keys().next().map(|&mirror| heap.graph.class(mirror));
    let mut seen = [(); 2].map(|()| FixedBitSet::with_capacity(heap.graph.object_count()));
    let mut stack: Vec<_> = roots.collect();
    while let Some((object, by_runner)) = stack.pop() {
        let class = heap.graph.class(object);
        let by_runner = if Some(class) == class_class {
            mirrors.get(&object).is_some_and(|&class| releasing.contains(class as usize))
        } else if heap.classes[class].loader_class.is_none() {
            by_runner
        } else {
            releasing.contains(class as usize)
        };
        if seen[usize::from(by_runner)].put(object as usize) {
            continue;
        }
        let edges =
            heap.graph.edges(object).iter().filter(|&&edge| heap.link(edge).strength != Strength::None);
        // What a weak reference leads to is not held through it, and whoever holds it decides.
        let held =
            edges.map(|edge| (edge.to, by_runner || is_runners[edge.link as usize] || is_weak(heap, *edge)));
        let held = held.chain(heap.classes[class].mirror.map(|mirror| (mirror, false)));
        stack.extend(held.filter(|&(held, _)| !seen[0].contains(held as usize)));
    }
    let [programs, _] = seen;
    programs
}

fn is_weak(heap: &Heap, edge: Edge) -> bool {
    heap.link(edge).strength != Strength::Strong
}

fn cut(heap: &mut Heap, is_cut: impl Fn(ObjectId, Edge) -> bool) {
    let Heap { graph, links, .. } = heap;
    let mut copies = FxHashMap::default();
    graph.translate(|holder, _, edges| {
        for edge in edges.iter_mut().filter(|edge| is_cut(holder, **edge)) {
            edge.link = *copies.entry(edge.link).or_insert_with(|| {
                links.push(Link { strength: Strength::None, ..links[edge.link as usize].clone() });
                links.len() as u32 - 1
            });
        }
    });
}
