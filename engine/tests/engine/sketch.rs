//! Heaps written as lines of `object link object link …`, and their paths written the same way.
//!
//! `name:Class` makes an object and `name` means it again; `@Class` is a class that is never unloaded. A link is a
//! field's name, `[]` or `~` for a weak referent. A line that starts with `local` or `jni` starts at such a root.

use std::collections::HashMap;

use heapsets_engine::Evaluator;
use heapsets_engine::heap::*;
use heapsets_engine::language::parse;
use heapsets_engine::paths::{PathFinder, PathGroup, Route};
use heapsets_engine::summary::Summary;

#[derive(Default)]
struct Sketch {
    graph: GraphBuilder,
    classes: Vec<Class>,
    links: Vec<Link>,
    objects: HashMap<String, ObjectId>,
}

impl Sketch {
    /// `Sub<Base` has a superclass, and the JDK's collections are known by the end of their names.
    fn class(&mut self, text: &str) -> ClassId {
        let text = if text.starts_with('$') { text.replacen('$', "java.util.", 1) } else { text.to_owned() };
        let (name, base) =
            text.split_once('<').map_or((text.as_str(), None), |(name, base)| (name, Some(base)));
        if let Some(known) = self.classes.iter().position(|class| class.name == name) {
            return known as ClassId;
        }
        let kinds = [("List", "$Collection"), ("List12", "$Collection"), ("HashMap", "$Map")];
        let base = base.or(kinds.into_iter().find(|(end, _)| name.ends_with(end)).map(|(_, kind)| kind));
        let supertypes = Vec::from_iter(base.map(|base| self.class(base)));
        self.classes.push(Class { name: name.to_owned(), supertypes, ..Class::default() });
        self.classes.len() as ClassId - 1
    }

    fn object(&mut self, text: &str) -> ObjectId {
        let (name, class) = text.split_once(':').unwrap_or((text, "java.lang.Class"));
        if let Some(&known) = self.objects.get(name) {
            return known;
        }
        let class = self.class(class);
        let object = self.graph.add_object(class, 16).unwrap();
        if let Some(mirrored) = name.strip_prefix('@').map(|name| self.class(name) as usize) {
            (self.classes[mirrored].mirror, self.classes[mirrored].permanent) = (Some(object), true);
        }
        self.objects.insert(name.to_owned(), object);
        object
    }

    /// `Base.field` names the class that declares it.
    fn link(&mut self, holder: ObjectId, text: &str) -> LinkId {
        let mirrored = self.classes.iter().position(|class| class.mirror == Some(holder));
        let own = self.graph.classes()[holder as usize];
        let link = match (text, mirrored, text.rsplit_once('.')) {
            ("[]", ..) => Link::of_kind(LinkKind::Element),
            ("local", ..) => Link::of_kind(LinkKind::Local),
            ("~", ..) => Link {
                strength: Strength::Weak,
                ..Link::field(LinkKind::Field, "referent", self.class("Ref"))
            },
            (_, Some(class), _) => Link::field(LinkKind::StaticField, text, class as ClassId),
            (_, _, Some((owner, field))) => Link::field(LinkKind::Field, field, self.class(owner)),
            _ => Link::field(LinkKind::Field, text, own),
        };
        let known = self.links.iter().position(|known| *known == link);
        known.unwrap_or_else(|| {
            self.links.push(link);
            self.links.len() - 1
        }) as LinkId
    }
}

/// `$` at the start of a class name stands for `java.util.`. Every object has 16 bytes.
pub fn sketch(text: &str) -> Snapshot {
    let mut sketch = Sketch { links: vec![Link::of_kind(LinkKind::Class)], ..Sketch::default() };
    let mut roots = Vec::new();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let mut words = line.split_whitespace().peekable();
        let root = words.next_if(|word| ["local", "jni"].contains(word));
        let mut holder = sketch.object(words.next().unwrap());
        if root == Some("local") {
            let thread = sketch.object("main:java.lang.Thread");
            let kind = RootKind::Frame { thread, link: sketch.link(thread, "local") };
            roots.extend([Root { object: thread, kind: RootKind::Thread }, Root { object: holder, kind }]);
        } else if root.is_some() {
            roots.push(Root { object: holder, kind: RootKind::JniGlobal });
        }
        while let (Some(link), Some(target)) = (words.next(), words.next()) {
            let edge = Edge { link: sketch.link(holder, link), to: sketch.object(target) };
            sketch.graph.add_edge(holder, edge).unwrap();
            holder = edge.to;
        }
    }
    let statics = sketch.classes.iter().filter_map(|class| class.mirror);
    roots.extend(statics.map(|object| Root { object, kind: RootKind::Class }));
    let Sketch { graph, classes, links, .. } = sketch;
    SnapshotBuilder::new(graph.finish().unwrap(), Classes::new(classes), links, roots).build().unwrap()
}

pub fn groups(heap: &Snapshot, xml: &str) -> Vec<PathGroup> {
    let (evaluator, set) = (Evaluator::new(heap, true), parse(xml, "set").unwrap().remove(0));
    PathFinder::new(&evaluator).unwrap().groups(&Summary::of(&evaluator, &set), &set.ignored, 8).0
}

/// Each step's field or kind, with its slot in brackets and a `!` if it is stale.
pub fn steps(heap: &Snapshot, route: &Route) -> String {
    let steps = route.steps.iter().map(|step| {
        let link = step.link.map(|link| &heap.heap().links[link as usize]);
        let name = link.map_or("", |link| link.name.as_deref().unwrap_or(link.kind.name()));
        let slot = step.contents.map(|(_, slot)| format!("[{}]", slot.name())).unwrap_or_default();
        format!("{name}{slot}{}", if step.is_stale { "!" } else { "" })
    });
    steps.collect::<Vec<_>>().join(" ")
}

/// For each group of the instances of `Leak`, its size and all its holders.
pub fn explain(text: &str) -> Vec<String> {
    explain_set(&sketch(text), "<objects class='Leak'/>")
}

pub fn explain_set(heap: &Snapshot, xml: &str) -> Vec<String> {
    let describe = |group: &PathGroup| {
        let routes: Vec<_> =
            [&group.route].into_iter().chain(&group.other_holders).map(|route| steps(heap, route)).collect();
        format!(
            "{} {}{}",
            group.tally.objects,
            routes.join(" | "),
            if group.holders_cut { " | cut" } else { "" }
        )
    };
    groups(heap, xml).iter().map(describe).collect()
}
