//! Turns a recording, which is in JVMTI's terms, into the parts of a snapshot.

use heapsets_bindings::{Env, Field, Jni};
use heapsets_engine::heap::jdk;
use heapsets_engine::heap::{
    BlindSpot, Class, ClassId, Classes, Edge, Link, LinkId, LinkKind, ObjectId, SnapshotBuilder, Strength,
};
use rustc_hash::FxHashMap;

use super::links::{self, FIELD, Links, STATIC_FIELD};
use super::recorder::{NO_CLASS, Recorder};
use crate::capture::blind_spots::JvmFacts;
use crate::capture::catalog::Catalog;
use crate::capture::failure::Failure;
use crate::capture::generations::Generations;

pub fn snapshot(
    env: &Env,
    jni: &mut Jni<'_>,
    recorder: Recorder,
    mut catalog: Catalog<'_>,
    mirrors: &[Option<ObjectId>],
    generations: &Generations,
    sees_call_sites: bool,
) -> Result<SnapshotBuilder, Failure> {
    let Recorder { graph, mut links, roots, ages, frames, contents, .. } = recorder;
    if sees_call_sites && env.java_version() > 11 {
        // The collector has no such references: the strings are with the call sites, and the classes with the
        // loader. Before JDK 15 they stand in for the dependencies of anonymous classes.
        links.table[links::nameless(LinkKind::ConstantPool) as usize].strength = Strength::None;
    }
    let mut blind_spots = JvmFacts::of(env).blind_spots(catalog.fillers(), frames);
    blind_spots.extend((!sees_call_sites).then_some(BlindSpot::CallSites));
    // For an object whose class came or went during the capture.
    let unknown = catalog.classes.len() as ClassId;
    let class_class = catalog.boot_class("java.lang.Class").unwrap_or(unknown);
    let supertypes = Vec::from_iter(catalog.boot_class("java.lang.Object"));
    catalog.classes.iter_mut().zip(mirrors).for_each(|(class, &mirror)| class.mirror = mirror);
    catalog.classes.push(Class {
        name: "(unknown class)".to_owned(),
        supertypes,
        fields_unknown: true,
        ..Class::default()
    });
    let mut declared = Vec::new();
    for (owner, (entry, class)) in (0..).zip(catalog.entries.iter().zip(&mut catalog.classes)) {
        let fields = env.fields(entry.class)?.unwrap_or_default();
        let primitives = fields.iter().filter(|field| !field.is_reference() && !field.is_static());
        class.primitive_fields = primitives.map(|field| field.name().to_owned()).collect();
        let link = |field: &Field<'_>| {
            let kind = if field.is_static() { LinkKind::StaticField } else { LinkKind::Field };
            let link = || Link { is_final: field.is_final(), ..Link::field(kind, field.name(), owner) };
            field.is_reference().then(|| links.add(link()))
        };
        declared.push(fields.iter().map(link).collect());
    }
    let classes = catalog.table();
    let mut fields = Fields::new(&catalog, &classes, declared, &mut links);

    let by_mirror: FxHashMap<ObjectId, ClassId> =
        mirrors.iter().zip(0..).filter_map(|(&mirror, class)| Some((mirror?, class))).collect();
    let mut graph = graph.finish()?;
    graph.translate(|object, class, edges| {
        let is_mirror = *class == NO_CLASS;
        let owner = by_mirror.get(if is_mirror { &object } else { class }).copied().unwrap_or(unknown);
        *class = if is_mirror { class_class } else { owner };
        fields.translate(owner, edges);
    });
    let generations = generations.of(&classes, ages);
    Ok(SnapshotBuilder {
        generations,
        blind_spots,
        ..contents.add_to(SnapshotBuilder::new(graph, classes, links.finish(env, jni)?, roots))
    })
}

/// Resolves JVMTI's field indices. A class's list is the fields of all its interfaces, and then those of
/// each class from `Object` down to itself, statics and primitives included.
struct Fields<'a> {
    catalog: &'a Catalog<'a>,
    classes: &'a Classes,
    /// By class, its own fields; those that hold references have a link.
    declared: Vec<Vec<Option<LinkId>>>,
    references: Option<ReferenceLinks>,
    layouts: Vec<Option<Layout>>,
}

#[derive(Default)]
struct Layout {
    links: Vec<Option<LinkId>>,
    /// How firmly it holds its referent, if it is a `Reference`.
    strength: Option<Strength>,
}

/// The links of the two fields of `Reference` that the collector treats specially, by strength.
struct ReferenceLinks {
    referent: [LinkId; 5],
    discovered: [LinkId; 5],
}

impl<'a> Fields<'a> {
    fn new(
        catalog: &'a Catalog<'a>,
        classes: &'a Classes,
        declared: Vec<Vec<Option<LinkId>>>,
        links: &mut Links,
    ) -> Self {
        let references = catalog.boot_class(jdk::REFERENCE).and_then(|reference| {
            let mut variants = |name| {
                let mut own = declared[reference as usize].iter().flatten().copied();
                let strong = own.find(|&link| links.table[link as usize].name.as_deref() == Some(name))?;
                let mut weaker =
                    |strength| links.add(Link { strength, ..links.table[strong as usize].clone() });
                Some([
                    strong,
                    weaker(Strength::Soft),
                    weaker(Strength::Weak),
                    weaker(Strength::Final),
                    weaker(Strength::None),
                ])
            };
            Some(ReferenceLinks {
                referent: variants(jdk::REFERENT)?,
                discovered: variants(jdk::DISCOVERED)?,
            })
        });
        Self { catalog, classes, declared, references, layouts: (0..classes.count()).map(|_| None).collect() }
    }

    /// `owner` is the holder's class, or the class that the holder stands for.
    fn translate(&mut self, owner: ClassId, edges: &mut [Edge]) {
        if self.layouts[owner as usize].is_none() {
            self.layouts[owner as usize] = Some(self.layout(owner));
        }
        let Some(layout) = &self.layouts[owner as usize] else { return };
        for edge in edges.iter_mut().filter(|edge| edge.link >= STATIC_FIELD) {
            let (kind, flag) = if edge.link >= FIELD {
                (LinkKind::Field, FIELD)
            } else {
                (LinkKind::StaticField, STATIC_FIELD)
            };
            edge.link = layout
                .links
                .get((edge.link - flag) as usize)
                .copied()
                .flatten()
                .unwrap_or_else(|| links::nameless(kind));
        }
        if let (Some(strength), Some(references)) = (layout.strength, &self.references) {
            references.weaken(edges, strength);
        }
    }

    fn layout(&self, class: ClassId) -> Layout {
        if class as usize >= self.declared.len() {
            return Layout::default();
        }
        let lineage = self.classes.lineage(class);
        let is_counted =
            |&&other: &&ClassId| other != class && self.catalog.entries[other as usize].is_interface;
        let mut links =
            vec![
                None;
                lineage.iter().filter(is_counted).map(|&other| self.declared[other as usize].len()).sum()
            ];
        links.extend(
            lineage
                .iter()
                .rev()
                .filter(|other| !is_counted(other))
                .flat_map(|&other| &self.declared[other as usize]),
        );
        if self.classes[class].fields_unknown {
            links.clear();
        }
        let strength = lineage.iter().find_map(|&other| jdk::referent_strength(&self.classes[other].name));
        Layout { links, strength }
    }
}

impl ReferenceLinks {
    /// Gives the edges of one `Reference` their real strengths.
    fn weaken(&self, edges: &mut [Edge], strength: Strength) {
        let referent_is_null = edges.iter().all(|edge| edge.link != self.referent[0]);
        let discovered_holds = jdk::discovered_holds(strength, referent_is_null);
        for edge in edges {
            if edge.link == self.referent[0] {
                edge.link = self.referent[strength as usize];
            } else if edge.link == self.discovered[0] && !discovered_holds {
                edge.link = self.discovered[Strength::None as usize];
            }
        }
    }
}
