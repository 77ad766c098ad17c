//! After the pause: turns what the walk has written down into the parts of a snapshot. It reads nothing of the
//! JVM's.

use heapsets_engine::heap::{
    Class, Classes, Edge, Link, LinkId, LinkKind, ObjectId, Root, RootKind, SnapshotBuilder, jdk,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::callbacks::{RootEntry, Started};
use super::field_values::FieldValue;
use super::frame_roots::FrameRoot;
use super::methods::{FrameMethod, FrameMethods};
use super::named_objects::NamedIds;
use super::record::Ids;
use super::stop::{Stop, try_collect, try_push};
use super::traversal::{DescribedClass, Traversal};

/// What a direct walk gives.
#[derive(Debug)]
pub struct Recording {
    /// All but its generations and blind spots, which the walker does not know.
    pub snapshot: SnapshotBuilder,
    /// The ids of [`Named::included`](super::Named::included).
    pub included: NamedIds,
    /// The ids of [`Named::sought`](super::Named::sought).
    pub sought: NamedIds,
    /// By object, the number of its closed generation. Zero or no entry means that it is in none.
    pub ages: Vec<u32>,
    /// By class, the address of HotSpot's record.
    pub class_addresses: Vec<usize>,
    /// Whether the stacks of platform threads were read as the collector reads them. If not, the graph lacks what
    /// only an optimised-away object holds, and has only the running methods that the request has named.
    pub frames_read: bool,
    /// The same for the stack chunks of virtual threads and of other continuations.
    pub continuations_read: bool,
}

/// A method on a thread's stack. The JVM reports only the frames that refer to something, but every frame keeps
/// the class of its method.
#[derive(Debug, Clone)]
pub struct RunningMethod {
    /// The position of the method's class in [`Named::running`](super::Named::running).
    pub class: usize,
    /// Its name, without the class.
    pub name: String,
    /// The positions there of the threads that run it, each with the number of frames above its innermost one.
    pub threads: Vec<(usize, usize)>,
}

pub fn assemble(
    walk: Started<'_>,
    paths: &[Vec<String>],
    running: &[RunningMethod],
) -> Result<Recording, Stop> {
    let Started { traversal, roots, frame_roots, running: of_running, included, sought, generations, .. } =
        walk;
    let Traversal {
        mut record,
        classes,
        described,
        field_values,
        thread_names,
        contents,
        methods,
        continuations,
        ..
    } = traversal;
    let (frames_read, frame_roots) = (frame_roots.is_some(), frame_roots.unwrap_or_default());
    let targets = (roots.iter().flat_map(|root| [Some(root.object), root.thread]))
        .chain(described.iter().flat_map(|class| [class.mirror, class.loader]))
        .chain(frame_roots.iter().flat_map(|root| [Some(root.thread), root.object]))
        .flatten()
        .chain(methods.list.iter().map(|method| method.mirror))
        .chain(continuations.late_edges.iter().map(|&(_, object, _)| object))
        .chain([&of_running, &included, &sought].into_iter().flat_map(|list| list.iter()));
    let (table, sorted, included, sought) = record.resolve(targets, |ids| {
        let table = class_table(&described, ids)?;
        let mut sorted = SortedRoots::new(classes.links, &table);
        sorted.name_links(&methods, ids)?;
        roots.iter().try_for_each(|root| sorted.add(root, &methods.list, ids))?;
        frame_roots.iter().try_for_each(|root| sorted.add_unreported(root, &methods.list, ids))?;
        // A thread's methods are to be in the order of its frames. So the lists that have every frame come first.
        sorted.add_running(running, &of_running.ids(ids)?)?;
        for &(owner, object, link) in &continuations.late_edges {
            sorted.add_thread_edge(owner, Edge { to: ids.of(object), link })?;
        }
        for root in &roots {
            if let (Some(thread), Some(method)) = (root.thread, root.method) {
                let FrameMethod { mirror, name } = &methods.list[method as usize];
                sorted.keep_class(ids.of(thread), (ids.of(*mirror), name))?;
            }
        }
        Ok((table, sorted, included.ids(ids)?, sought.ids(ids)?))
    })?;
    let continuations_read = !continuations.has_gaps;
    drop((roots, frame_roots, continuations));
    let ages = generations.by_object(&record)?;
    let graph = record.into_graph(sorted.thread_edges)?;
    let mut snapshot =
        contents.add_to(SnapshotBuilder::new(graph, Classes::new(table), sorted.links, sorted.roots));
    snapshot.thread_names = thread_names;
    for FieldValue { object, path, owner, value } in field_values {
        snapshot.readings.add(&paths[path as usize], &snapshot.classes[owner].name, object, value)?;
    }
    let class_addresses = try_collect(classes.list.iter().map(|class| class.klass))?;
    Ok(Recording { snapshot, included, sought, ages, class_addresses, frames_read, continuations_read })
}

fn class_table(described: &[DescribedClass], ids: &Ids<'_>) -> Result<Vec<Class>, Stop> {
    try_collect(described.iter().map(|DescribedClass { class, mirror, loader }| {
        let loader_class = class.loader_class.map(|id| described[id as usize].class.name.as_str());
        Class {
            mirror: mirror.map(|mirror| ids.of(mirror)),
            loader: loader.map(|loader| ids.of(loader)),
            permanent: jdk::is_permanent(&class.name, loader_class),
            ..class.clone()
        }
    }))
}

/// A method, as the id of its class object and its name.
type Method<'a> = (ObjectId, &'a str);

/// Sorts what the JVM reported as roots into the program's roots and the references of threads.
struct SortedRoots<'a> {
    roots: Vec<Root>,
    /// From a thread to what its frames keep without being roots.
    thread_edges: Vec<(ObjectId, Edge)>,
    links: Vec<Link>,
    /// By class object.
    class_names: FxHashMap<ObjectId, String>,
    frame_links: FxHashMap<(LinkKind, Option<Method<'a>>), LinkId>,
    /// The threads and methods that have their edge already.
    running: FxHashSet<(ObjectId, LinkId)>,
}

impl<'a> SortedRoots<'a> {
    fn new(links: Vec<Link>, classes: &[Class]) -> Self {
        Self {
            roots: Vec::new(),
            thread_edges: Vec::new(),
            links,
            class_names: classes
                .iter()
                .filter_map(|class| Some((class.mirror?, class.name.clone())))
                .collect(),
            frame_links: FxHashMap::default(),
            running: FxHashSet::default(),
        }
    }

    fn add(&mut self, root: &RootEntry, methods: &'a [FrameMethod], ids: &Ids<'_>) -> Result<(), Stop> {
        let object = ids.of(root.object);
        let (Some(thread), Some((_, kind))) = (root.thread.map(|it| ids.of(it)), root.source.frame()) else {
            return try_push(&mut self.roots, Root { object, kind: root.source.root_kind() });
        };
        let method = root.method.map(|index| &methods[index as usize]);
        let method = method.map(|method| (ids.of(method.mirror), method.name.as_str()));
        let link = self.frame_link(kind, method)?;
        if root.is_root {
            try_push(&mut self.roots, Root { object, kind: RootKind::Frame { thread, link } })
        } else {
            try_push(&mut self.thread_edges, (thread, Edge { to: object, link }))
        }
    }

    fn add_unreported(
        &mut self,
        root: &FrameRoot,
        methods: &'a [FrameMethod],
        ids: &Ids<'_>,
    ) -> Result<(), Stop> {
        let (thread, FrameMethod { mirror, name }) = (ids.of(root.thread), &methods[root.method as usize]);
        let method = (ids.of(*mirror), name.as_str());
        let Some(object) = root.object.map(|it| ids.of(it)) else { return self.keep_class(thread, method) };
        let link = self.frame_link(LinkKind::Local, Some(method))?;
        try_push(&mut self.roots, Root { object, kind: RootKind::Frame { thread, link } })
    }

    /// Names the links that were made during the pause, and uses them for the frames that follow.
    fn name_links(&mut self, methods: &'a FrameMethods, ids: &Ids<'_>) -> Result<(), Stop> {
        self.frame_links.try_reserve(methods.links.len())?;
        for (&(kind, index), &link) in &methods.links {
            let FrameMethod { mirror, name } = &methods.list[index as usize];
            let method = (ids.of(*mirror), name.as_str());
            self.links[link as usize].name = self.name_of(method);
            self.frame_links.insert((kind, Some(method)), link);
        }
        Ok(())
    }

    fn name_of(&self, (mirror, name): Method<'_>) -> Option<String> {
        Some(format!("{}.{name}", self.class_names.get(&mirror)?))
    }

    fn add_running(&mut self, methods: &'a [RunningMethod], ids: &NamedIds) -> Result<(), Stop> {
        let mut frames = Vec::new();
        for method in methods {
            method.threads.iter().try_for_each(|&frame| try_push(&mut frames, (frame, method)))?;
        }
        frames.sort_unstable_by_key(|&(frame, _)| frame);
        for ((thread, _), method) in frames {
            if let (Some(thread), Some(mirror)) = (ids.get(thread), ids.get(method.class)) {
                self.keep_class(thread, (mirror, &method.name))?;
            }
        }
        Ok(())
    }

    /// Adds the edge from a thread to the class of a method that it runs.
    fn keep_class(&mut self, thread: ObjectId, method: Method<'a>) -> Result<(), Stop> {
        let link = self.frame_link(LinkKind::RunningMethod, Some(method))?;
        self.add_thread_edge(thread, Edge { to: method.0, link })
    }

    /// Each method of a thread gets only one edge.
    fn add_thread_edge(&mut self, thread: ObjectId, edge: Edge) -> Result<(), Stop> {
        self.running.try_reserve(1)?;
        let is_method = self.links[edge.link as usize].kind == LinkKind::RunningMethod;
        if !is_method || self.running.insert((thread, edge.link)) {
            try_push(&mut self.thread_edges, (thread, edge))?;
        }
        Ok(())
    }

    fn frame_link(&mut self, kind: LinkKind, method: Option<Method<'a>>) -> Result<LinkId, Stop> {
        if let Some(&link) = self.frame_links.get(&(kind, method)) {
            return Ok(link);
        }
        let name = method.and_then(|method| self.name_of(method));
        let link = self.links.len() as LinkId;
        try_push(&mut self.links, Link { name, ..Link::of_kind(kind) })?;
        self.frame_links.try_reserve(1)?;
        self.frame_links.insert((kind, method), link);
        Ok(link)
    }
}
