//! Puts the engine's paths and retainers, which are ids, into names.

use heapsets_engine::heap::{Heap, LinkId, LinkKind, ObjectId};
use heapsets_engine::paths::{self, PathGroup, Route};
use heapsets_engine::retainers::{self, Hold};
use heapsets_engine::{Evaluator, Scope};
use heapsets_formats::report::{Loader, Path, Retainer, Root, Step, Tally};

/// A retainer at the top of the tree, with the path to it if that tells anything.
pub type Top = (retainers::Retainer, Option<Route>);

pub struct Names<'a> {
    heap: &'a Heap,
    evaluator: &'a Evaluator<'a>,
}

impl<'a> Names<'a> {
    pub fn new(evaluator: &'a Evaluator<'a>) -> Self {
        Self { heap: evaluator.heap(), evaluator }
    }

    pub fn group(&self, group: &PathGroup) -> Path {
        let path = |route| self.path(route, group.member, group.scope);
        Path {
            tally: Tally { objects: group.tally.objects, bytes: group.tally.bytes },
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
            thread: self.thread(retainer.largest),
            objects: retainer.objects,
            retained_bytes: retainer.retained_bytes,
            path: None,
            children: retainer.children.iter().map(|child| self.retainer(child)).collect(),
        }
    }

    fn path(&self, route: &Route, member: ObjectId, scope: Scope) -> Path {
        let (class, is_class) = self.object(route.start());
        let thread = self.thread(route.start());
        Path {
            tally: Tally { objects: 1, bytes: self.heap.graph.size(member) },
            class: self.heap.class_of(member).name.clone(),
            scope: scope.name().to_owned(),
            signature: format!("{:08x}", route.signature),
            stale: route.is_stale,
            ignored_by: route.ignored_by.filter(|_| scope == Scope::Strong),
            thread: self.thread(member),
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
            thread: self.thread(step.holder),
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
        let own = heap.classes.iter().filter(|(_, class)| class.loader == Some(loader));
        Loader {
            generation: heap.generation_of(loader).map(|index| heap.generations.names[index].clone()),
            classes: own.filter(|(_, class)| !class.name.ends_with("[]")).count() as u64,
            ..Loader::default()
        }
    }

    fn thread(&self, object: ObjectId) -> Option<String> {
        self.evaluator.snapshot().thread_name(object).map(str::to_owned)
    }

    fn object(&self, object: ObjectId) -> (String, bool) {
        let mirrored = self.evaluator.mirrored(object);
        (
            self.heap.classes[mirrored.unwrap_or(self.heap.graph.class(object))].name.clone(),
            mirrored.is_some(),
        )
    }
}
