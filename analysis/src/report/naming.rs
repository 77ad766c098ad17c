//! Turns the engine's results, which have ids, into the report's, which have names.

use heapsets_engine::Scope;
use heapsets_engine::evaluate::{self, Evaluator};
use heapsets_engine::explain::paths::{self, FoldedPath, PathGroup};
use heapsets_engine::explain::retainers::{self, HeldBy};
use heapsets_engine::heap::{Heap, LinkId, LinkKind, ObjectId};
use heapsets_formats::report::{Loader, Part, Path, Retainer, Root, Step, Tally};

pub fn tally(evaluate::Tally { objects, bytes }: evaluate::Tally) -> Tally {
    Tally { objects, bytes }
}

pub fn part(name: &str, figures: evaluate::Tally) -> Part {
    Part { name: name.to_owned(), tally: tally(figures) }
}

/// Looks up the names of one heap.
pub struct Namer<'a> {
    heap: &'a Heap,
    evaluator: &'a Evaluator<'a>,
}

/// A link as a report has it. At most one of the two names is there.
struct NamedLink {
    kind: String,
    field: Option<String>,
    method: Option<String>,
}

impl<'a> Namer<'a> {
    pub fn new(evaluator: &'a Evaluator<'a>) -> Self {
        Self { heap: evaluator.heap(), evaluator }
    }

    pub fn group(&self, group: &PathGroup) -> Path {
        let path = |path| self.path(path, group.member, group.scope);
        Path {
            tally: tally(group.tally),
            other_holders: group.other_holders.iter().map(path).collect(),
            holders_cut: group.holders_cut,
            loaders: group.loaders.iter().map(|&loader| self.loader(loader)).collect(),
            ..path(&group.path)
        }
    }

    /// `path` leads to the retainer's largest object.
    pub fn retainer(&self, retainer: &retainers::Retainer, path: Option<&FoldedPath>) -> Retainer {
        let link = self.link(if let HeldBy::Link(link) = retainer.held_by { Some(link) } else { None });
        Retainer {
            class: self.class_name(retainer.largest),
            is_class: self.is_class(retainer.largest),
            kind: (retainer.held_by != HeldBy::Several).then_some(link.kind),
            field: link.field,
            thread: self.thread_name(retainer.largest),
            objects: retainer.objects,
            retained_bytes: retainer.retained_bytes,
            path: path.map(|path| self.path(path, retainer.largest, Scope::Strong)),
            children: retainer.children.iter().map(|child| self.retainer(child, None)).collect(),
        }
    }

    fn path(&self, path: &FoldedPath, member: ObjectId, scope: Scope) -> Path {
        Path {
            tally: Tally { objects: 1, bytes: self.heap.graph.size(member) },
            class: self.heap.class_of(member).name.clone(),
            scope: scope.name().to_owned(),
            signature: format!("{:08x}", path.signature),
            stale: path.is_stale,
            ignored_by: path.ignored_by.filter(|_| scope == Scope::Strong),
            thread: self.thread_name(member),
            root: Root {
                kind: path.root.kind.name().to_owned(),
                class: self.class_name(path.start()),
                is_class: self.is_class(path.start()),
                thread: self.thread_name(path.start()),
            },
            steps: path.steps.iter().map(|step| self.step(step)).collect(),
            ..Path::default()
        }
    }

    fn step(&self, step: &paths::Step) -> Step {
        let NamedLink { kind, field, method } = self.link(step.link);
        Step {
            class: self.class_name(step.holder),
            kind,
            field,
            method,
            thread: self.thread_name(step.holder),
            collection: step.contents.map(|contents| self.class_name(contents.collection)),
            slot: step.contents.map(|contents| contents.part.name().to_owned()),
            stale: step.is_stale,
            target: self.class_name(step.target),
            target_is_class: self.is_class(step.target),
            repeats: step.repeats,
            omitted_before: step.omitted_before,
        }
    }

    /// `None` stands for the way into a collection or array.
    fn link(&self, link: Option<LinkId>) -> NamedLink {
        let link = link.map(|link| &self.heap.links[link as usize]);
        let kind = link.map_or(LinkKind::Element, |link| link.kind);
        let name = link.and_then(|link| link.name.clone());
        let is_field = matches!(kind, LinkKind::Field | LinkKind::StaticField);
        let (field, method) = if is_field { (name, None) } else { (None, name) };
        NamedLink { kind: kind.name().to_owned(), field, method }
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

    fn thread_name(&self, object: ObjectId) -> Option<String> {
        self.evaluator.snapshot().thread_name(object).map(str::to_owned)
    }

    /// The name of an object's class. For a `java.lang.Class`, it is the name of the class that it stands for.
    fn class_name(&self, object: ObjectId) -> String {
        let class = self.evaluator.mirrored(object).unwrap_or(self.heap.graph.class(object));
        self.heap.classes[class].name.clone()
    }

    fn is_class(&self, object: ObjectId) -> bool {
        self.evaluator.mirrored(object).is_some()
    }
}
