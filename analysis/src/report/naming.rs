//! Turns the engine's results, which have ids, into the report's, which have names.

use heapsets_engine::Scope;
use heapsets_engine::evaluate::{self, Evaluator};
use heapsets_engine::explain::paths::{self, Classes, Common, FoldedPath, PathGroup, Sample};
use heapsets_engine::explain::retainers::{self, HeldBy};
use heapsets_engine::explain::threads::ThreadSummary;
use heapsets_engine::explain::values;
use heapsets_engine::heap::{Heap, LinkId, LinkKind, ObjectId, jdk};
use heapsets_formats::report::{
    Allocation, Loader, Part, Path, Retainer, Root, Step, Tally, ThreadKind, Threads,
};

use crate::allocation_sites::{self, Samples};

/// How many members of a group are described by their data.
const MAX_VALUES: usize = 3;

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
    /// For the path of a group, what of it is true of all members.
    common: Option<&'a Common>,
}

/// A link as a report has it. At most one of the two names is there.
struct NamedLink {
    kind: String,
    field: Option<String>,
    method: Option<String>,
}

impl<'a> Namer<'a> {
    pub fn new(evaluator: &'a Evaluator<'a>) -> Self {
        Self { heap: evaluator.heap(), evaluator, common: None }
    }

    pub fn group(&self, group: &PathGroup, with_values: bool) -> Path {
        let other = |path| self.path(path, group.member, group.scope);
        let for_all = Namer { common: Some(&group.common), ..*self };
        // One thread that holds the members is named on the path already.
        let threads =
            group.common.threads.last().filter(|(thread, it)| it.count > 1 || *thread == group.member);
        let samples = group.samples.iter().filter(|_| with_values);
        Path {
            tally: tally(group.tally),
            other_holders: group.other_holders.iter().map(other).collect(),
            holders_cut: group.holders_cut,
            loaders: group.loaders.iter().map(|&loader| self.loader(loader)).collect(),
            threads: threads.and_then(|(_, threads)| self.threads(threads)),
            folded: group.is_folded,
            values: samples.filter_map(|&sample| self.value(sample)).take(MAX_VALUES).collect(),
            allocations: self.allocations(group),
            ..for_all.path(&group.path, group.member, group.scope)
        }
    }

    /// The estimates never add up to more members than the group has.
    fn allocations(&self, group: &PathGroup) -> Option<Vec<Allocation>> {
        let all = self.evaluator.snapshot().allocations()?;
        let origins = || group.allocations.iter().map(|&number| &all[number].1);
        let share = (group.tally.objects as f64 / origins().map(|it| it.weight).sum::<f64>()).min(1.0);
        let samples = origins().map(|it| Samples { frames: &it.stack, count: 1, objects: it.weight * share });
        Some(allocation_sites::allocations(samples))
    }

    /// `path` leads to the retainer's largest object.
    pub fn retainer(&self, retainer: &retainers::Retainer, path: Option<&FoldedPath>) -> Retainer {
        let link = self.link(if let HeldBy::Link(link) = retainer.held_by { Some(link) } else { None });
        let class = self.class_name(retainer.largest);
        let threads = retainer.threads.as_deref();
        Retainer {
            class: if retainer.has_several_classes { jdk::class_pattern(&class).into_owned() } else { class },
            is_class: self.is_class(retainer.largest),
            kind: (retainer.held_by != HeldBy::Several).then_some(link.kind),
            field: link.field,
            method: link.method,
            thread: threads.and_then(|threads| threads.name.clone()),
            threads: threads.and_then(|threads| self.threads(threads)),
            objects: retainer.objects,
            retained_bytes: retainer.retained_bytes,
            path: path.map(|path| self.path(path, retainer.largest, Scope::Strong)),
            children: retainer.children.iter().map(|child| self.retainer(child, None)).collect(),
        }
    }

    /// Gives `None` if there is nothing to say beyond the name of one thread.
    fn threads(&self, ThreadSummary { count, kinds, .. }: &ThreadSummary) -> Option<Threads> {
        let kinds = kinds.iter().map(|kind| ThreadKind {
            name: kind.name.clone(),
            frame: self.link(kind.waits_in).method,
            is_virtual: kind.is_virtual,
            count: kind.count,
        });
        let threads = Threads { count: *count, kinds: kinds.collect() };
        (*count > 1 || threads.kinds.iter().any(|kind| kind.frame.is_some())).then_some(threads)
    }

    fn value(&self, Sample { member, key }: Sample) -> Option<String> {
        let describe = |object| values::describe(self.evaluator.snapshot(), object);
        match (key.and_then(describe), describe(member)) {
            (Some(key), value) => {
                Some(format!("{key} → {}", value.unwrap_or_else(|| self.class_name(member))))
            }
            (None, value) => value,
        }
    }

    fn path(&self, path: &FoldedPath, member: ObjectId, scope: Scope) -> Path {
        Path {
            tally: Tally { objects: 1, bytes: self.heap.graph.size(member) },
            class: match self.evaluator.mirrored(member) {
                Some(_) => self.heap.class_of(member).name.clone(),
                None => self.class_name(member),
            },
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
        let is_mixed = self.common.is_some_and(|common| common.mixed_parts.contains(&step.target));
        // The method of a generated class has that class in its name.
        let has_several = self.common.is_some_and(|common| common.threads.iter().any(|(_, it)| it.count > 1));
        let method =
            method.map(|name| if has_several { jdk::class_pattern(&name).into_owned() } else { name });
        Step {
            class: self.class_name(step.holder),
            kind,
            field,
            method,
            thread: self.thread_name(step.holder),
            collection: step.contents.map(|contents| self.class_name(contents.collection)),
            slot: step
                .contents
                .map(|contents| if is_mixed { "any" } else { contents.part.name() }.to_owned()),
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
        let Some(common) = self.common else {
            return self.evaluator.snapshot().thread_name(object).map(str::to_owned);
        };
        common.threads.iter().find(|(thread, _)| *thread == object)?.1.name.clone()
    }

    /// The name of an object's class. For a `java.lang.Class`, it is the name of the class that it stands for.
    fn class_name(&self, object: ObjectId) -> String {
        let mirrored = self.evaluator.mirrored(object);
        let name = &self.heap.classes[mirrored.unwrap_or(self.heap.graph.class(object))].name;
        match self.difference(object) {
            None => name.clone(),
            Some(Classes::Pattern) => jdk::class_pattern(name).into_owned(),
            Some(Classes::Supertype(supertype)) => supertype.to_owned(),
            Some(Classes::Unrelated) if mirrored.is_some() => "java.lang.Class".to_owned(),
            Some(Classes::Unrelated) => "java.lang.Object".to_owned(),
        }
    }

    fn is_class(&self, object: ObjectId) -> bool {
        self.evaluator.mirrored(object).is_some() && self.difference(object) != Some(Classes::Unrelated)
    }

    fn difference(&self, object: ObjectId) -> Option<Classes> {
        self.common?.classes.get(&object).copied()
    }
}
