//! `<abandoned-loaders/>`: the class loaders that the program has let go of, and that only the JDK or a cache still holds.
//!
//! ```text
//! class shop.Host ─ PLUGINS → ArrayList → plugin.A          in use: a class of the program holds it
//! thread "main" ─ (running) → class plugin.B                in use: its code is running
//! class Runtime ─ hooks → shop.Hook ─ plugin → plugin.C     in use: an object of the program is in between
//! class DriverManager ─ drivers → ArrayList → plugin.D      abandoned: only objects of the JDK lead to it
//! class json.Types ─ CACHE → HashMap ─ key → class plugin.E abandoned: a cache, looked up by that class
//! ```
//!
//! The first search, in `jdk_data`, marks the JDK's own data. The second marks what is in use. It starts at the program's
//! classes and at the thread stacks. It does not enter the JDK's data, even where the program refers to that too, as it
//! does to a `Logger`. It enters a map entry for a class only once that class is in use.

mod jdk_data;

use fixedbitset::FixedBitSet;

use super::queue::ObjectQueue;
use super::ranked_graph::RankedGraph;
use super::ranks::Rank;
use crate::heap::{ObjectId, ObjectSet, jdk};
use crate::memory;
use jdk_data::{JdkData, subclasses};

const STRONG_ENTRIES: [&str; 3] =
    ["java.util.HashMap$Node", "java.util.Hashtable$Entry", "java.util.concurrent.ConcurrentHashMap$Node"];
const WEAK_ENTRY: &str = "java.util.WeakHashMap$Entry";
/// The classes of the values of a map that serves as a set. A set of classes is no cache, but may list plugins.
const SET_MARKERS: [&str; 2] = ["java.lang.Object", "java.lang.Boolean"];

pub fn find(graph: &RankedGraph<'_>, strong: &ObjectSet) -> ObjectSet {
    let heap = graph.heap;
    let all = heap.instances_of(&jdk::loader_classes(&heap.classes)).and(strong);
    let others = all.iter().filter(|&loader| !jdk::is_built_in_loader(&heap.class_of(loader).name));
    let loaders = ObjectSet::of(graph.object_count(), others);
    if loaders.is_empty() {
        return loaders;
    }
    let JdkData { objects, in_use, registered, .. } = JdkData::of(graph, strong, &loaders);
    let with_class = |object: ObjectId| Some(Waiting { condition: heap.class_of(object).mirror?, object });
    let mut search = UseSearch {
        graph,
        loaders: &loaders,
        strong_entries: subclasses(graph, &STRONG_ENTRIES),
        weak_entries: subclasses(graph, &[WEAK_ENTRY]),
        marked: objects,
        waiting: memory::collect(registered.into_iter().filter_map(with_class)),
    };
    let mut starts = in_use;
    while !starts.is_empty() {
        search.mark_from(starts);
        let ready = search.waiting.extract_if(.., |it| search.marked.contains(it.condition));
        starts = memory::collect(ready.map(|it| it.object));
    }
    loaders.clone().without(&search.marked)
}

/// An object that is in use if another one is.
struct Waiting {
    condition: ObjectId,
    object: ObjectId,
}

struct UseSearch<'a> {
    graph: &'a RankedGraph<'a>,
    loaders: &'a ObjectSet,
    strong_entries: FixedBitSet,
    weak_entries: FixedBitSet,
    /// What is in use, and the JDK's data.
    marked: ObjectSet,
    waiting: Vec<Waiting>,
}

impl UseSearch<'_> {
    fn mark_from(&mut self, starts: Vec<ObjectId>) {
        let mut queue = ObjectQueue::new(self.graph.heap);
        starts
            .into_iter()
            .filter(|&start| self.marked.insert(start))
            .for_each(|start| queue.push_back(start));
        while let Some(holder) = queue.pop_front() {
            let cached = self.as_cache_entry(holder);
            self.graph.each_edge(holder, |edge, rank| {
                let is_cached =
                    cached.as_ref().is_some_and(|it| edge.to == it.condition || edge.to == it.object);
                if rank <= Rank::LAST_STRONG && !is_cached && self.marked.insert(edge.to) {
                    queue.push_back(edge.to);
                }
            });
            cached.into_iter().for_each(|entry| memory::push(&mut self.waiting, entry));
        }
    }

    /// The key and the value of an entry that only describes a class or a loader which can be unloaded.
    fn as_cache_entry(&self, entry: ObjectId) -> Option<Waiting> {
        let heap = self.graph.heap;
        let class = heap.graph.class(entry) as usize;
        let is_weak = self.weak_entries.contains(class);
        if !is_weak && !self.strong_entries.contains(class) {
            return None;
        }
        let field = |names: [&str; 2]| {
            let is_named = |name: &str| names.contains(&name);
            let mut edges = heap.graph.edges(entry).iter();
            edges.find(|&&edge| heap.link(edge).name.as_deref().is_some_and(is_named)).map(|edge| edge.to)
        };
        let key = field(["key", jdk::REFERENT])?;
        let can_be_unloaded = self.graph.mirrored(key).is_some_and(|class| !heap.classes[class].permanent);
        if !(can_be_unloaded || is_weak && self.loaders.contains(key)) {
            return None;
        }
        let value = field(["value", "val"])?;
        // A map from classes to their instances may be the program's only list of its plugins.
        let describes_key =
            heap.class_of(value).permanent && !SET_MARKERS.contains(&heap.class_of(value).name.as_str());
        (is_weak || describes_key).then_some(Waiting { condition: key, object: value })
    }
}
