//! Puts the engine's paths and retainers, which are ids, into names.

use std::collections::HashMap;

use heapsets_engine::heap::{Heap, LinkId, LinkKind, ObjectId};
use heapsets_engine::paths::{self, PathGroup, Route};
use heapsets_engine::retainers::{self, Hold};
use heapsets_engine::{Evaluator, Pattern, Scope};

use super::{Loader, Path, Retainer, Root, Step, Tally};

/// What only the JVM knows of an object. Each method is asked at most once a report, and only for objects
/// that the report prints. An answer may leave any of them out.
pub trait Lookup {
    /// The names of threads.
    fn thread_names(&mut self, threads: &[ObjectId]) -> HashMap<ObjectId, String>;

    /// What tells class loaders apart.
    fn loaders(&mut self, loaders: &[ObjectId]) -> HashMap<ObjectId, LoaderFacts>;
}

/// What tells a class loader from the others of its class.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct LoaderFacts {
    /// Its id in the class trace, if there is one.
    pub trace_id: Option<u64>,
    /// Where its classes came from.
    pub code_sources: Vec<String>,
}

/// A retainer at the top of the tree, with the path to it if that tells anything.
pub type Top = (retainers::Retainer, Option<Route>);

pub struct Names<'a> {
    heap: &'a Heap,
    evaluator: &'a Evaluator<'a>,
    threads: HashMap<ObjectId, String>,
    loaders: HashMap<ObjectId, LoaderFacts>,
}

impl<'a> Names<'a> {
    /// Looks up all that it will need to name these.
    pub fn new(
        evaluator: &'a Evaluator<'a>,
        groups: &[Vec<PathGroup>],
        tops: &[Top],
        lookup: &mut impl Lookup,
    ) -> Self {
        let heap = evaluator.heap();
        let groups = || groups.iter().flatten();
        let routes = groups().flat_map(|group| group.other_holders.iter().chain([&group.route]));
        let routes = routes.chain(tops.iter().filter_map(|(_, route)| route.as_ref()));
        let mut threads: Vec<_> = routes
            .flat_map(|route| route.steps.iter().map(|step| step.holder).chain([route.start()]))
            .collect();
        threads.extend(groups().map(|group| group.member));
        let mut retainers: Vec<_> = tops.iter().map(|(retainer, _)| retainer).collect();
        while let Some(retainer) = retainers.pop() {
            threads.push(retainer.largest);
            retainers.extend(&retainer.children);
        }
        let thread_classes = heap.classes.matching(&Pattern::new("java.lang.Thread"), true);
        threads.retain(|&object| thread_classes.contains(heap.graph.class(object) as usize));
        let loaders = groups().flat_map(|group| group.loaders.iter().copied()).collect();
        Self {
            heap,
            evaluator,
            threads: ask(threads, |threads| lookup.thread_names(threads)),
            loaders: ask(loaders, |loaders| lookup.loaders(loaders)),
        }
    }

    pub fn group(&self, group: &PathGroup) -> Path {
        let path = |route| self.path(route, group.member, group.scope);
        Path {
            tally: group.tally.into(),
            other_holders: group.other_holders.iter().map(path).collect(),
            holders_cut: group.holders_cut,
            loaders: group.loaders.iter().map(|&loader| self.loader(loader)).collect(),
            ..path(&group.route)
        }
    }

    pub fn top(&self, (retainer, route): &Top) -> Retainer {
        let path = route.as_ref().map(|route| self.path(route, retainer.largest, Scope::Strong));
        Retainer { path, ..self.retainer(retainer) }
    }

    fn retainer(&self, retainer: &retainers::Retainer) -> Retainer {
        let (class, is_class) = self.object(retainer.largest);
        let (kind, field, _) = match retainer.hold {
            Hold::Link(link) => self.link(Some(link)),
            Hold::Contents | Hold::Jointly => self.link(None),
        };
        Retainer {
            class,
            is_class,
            kind: (retainer.hold != Hold::Jointly).then_some(kind),
            field,
            thread: self.threads.get(&retainer.largest).cloned(),
            objects: retainer.objects,
            retained_bytes: retainer.retained_bytes,
            path: None,
            children: retainer.children.iter().map(|child| self.retainer(child)).collect(),
        }
    }

    fn path(&self, route: &Route, member: ObjectId, scope: Scope) -> Path {
        let (class, is_class) = self.object(route.start());
        let thread = self.threads.get(&route.start()).cloned();
        Path {
            tally: Tally { objects: 1, bytes: self.heap.graph.size(member) },
            class: self.heap.class_of(member).name.clone(),
            scope: scope.name().to_owned(),
            signature: format!("{:08x}", route.signature),
            stale: route.is_stale,
            ignored_by: route.ignored_by.filter(|_| scope == Scope::Strong),
            thread: self.threads.get(&member).cloned(),
            root: Root { kind: route.root.kind.name().to_owned(), class, is_class, thread },
            steps: route.steps.iter().map(|step| self.step(step)).collect(),
            ..Path::default()
        }
    }

    fn step(&self, step: &paths::Step) -> Step {
        let (kind, field, method) = self.link(step.link);
        let (target, target_is_class) = self.object(step.target);
        Step {
            class: self.object(step.holder).0,
            kind,
            field,
            method,
            thread: self.threads.get(&step.holder).cloned(),
            collection: step.contents.map(|(collection, _)| self.object(collection).0),
            slot: step.contents.map(|(_, slot)| slot.name().to_owned()),
            stale: step.is_stale,
            target,
            target_is_class,
            repeats: step.repeats,
            omitted_before: step.omitted_before,
        }
    }

    /// The kind, field and method of a link, or else of a place in a collection.
    fn link(&self, link: Option<LinkId>) -> (String, Option<String>, Option<String>) {
        let link = link.map(|link| &self.heap.links[link as usize]);
        let (kind, name) = link.map_or((LinkKind::Element, None), |link| (link.kind, link.name.clone()));
        match kind {
            LinkKind::Field | LinkKind::StaticField => (kind.name().to_owned(), name, None),
            _ => (kind.name().to_owned(), None, name),
        }
    }

    fn loader(&self, loader: ObjectId) -> Loader {
        let heap = self.heap;
        let facts = self.loaders.get(&loader).cloned().unwrap_or_default();
        let own = heap.classes.iter().filter(|(_, class)| class.loader == Some(loader));
        Loader {
            trace_id: facts.trace_id.map(|id| format!("{id:#x}")),
            generation: heap.generation_of(loader).map(|index| heap.generations.names[index].clone()),
            classes: own.filter(|(_, class)| !class.name.ends_with("[]")).count() as u64,
            code_sources: facts.code_sources,
        }
    }

    fn object(&self, object: ObjectId) -> (String, bool) {
        let mirrored = self.evaluator.mirrored(object);
        (
            self.heap.classes[mirrored.unwrap_or(self.heap.graph.class(object))].name.clone(),
            mirrored.is_some(),
        )
    }
}

fn ask<T>(
    mut objects: Vec<ObjectId>,
    lookup: impl FnOnce(&[ObjectId]) -> HashMap<ObjectId, T>,
) -> HashMap<ObjectId, T> {
    objects.sort_unstable();
    objects.dedup();
    if objects.is_empty() { HashMap::new() } else { lookup(&objects) }
}
