//! The classes as the engine wants them, and the references of their class objects.

use heapsets_engine::heap::jdk::{self, Metadata};
use heapsets_engine::heap::{Class, ClassId, Edge, Implementers, Link, LinkKind, ObjectId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::interfaces;
use super::table::{ClassTable, DumpedClass, links};
use crate::records::Type;
use crate::scan::{Index, Names};

/// The static fields that have the JDK's own loaders, by which they are known if a partial dump lacks their objects.
const BUILT_IN_LOADERS: [(&str, &str); 3] = [
    ("jdk.internal.loader.ClassLoaders", "APP_LOADER"),
    ("jdk.internal.loader.ClassLoaders", "PLATFORM_LOADER"),
    ("java.lang.ClassLoader", "scl"),
];

/// `object` gives the object that has an id in the dump, and its class. Returns the classes, and the references of
/// class objects and loaders, each with its holder.
pub fn describe(
    table: &mut ClassTable,
    (index, names): (&Index, &Names),
    object: impl Fn(u64) -> Option<(ObjectId, ClassId)>,
) -> (Vec<Class>, Vec<(ObjectId, Edge)>) {
    let by_name: FxHashMap<_, _> =
        table.iter().map(|(id, class)| ((&*class.name, class.record.loader), id)).collect();
    let extended: FxHashSet<_> = table.list.iter().map(|class| class.record.superclass).collect();
    let built_in = BUILT_IN_LOADERS.map(|(class, field)| table.static_value(names, class, field));
    let describe = |DumpedClass { record, name, lineage, fields }: &DumpedClass| {
        let (loader, element) = (object(record.loader), name.trim_end_matches("[]"));
        let is_array = element.len() < name.len();
        let loader_class = (record.loader != 0).then(|| loader.map_or(table.unknown, |(_, class)| class));
        let is_built_in = loader.is_none() && built_in.contains(&Some(record.loader));
        let loader_name = loader_class.filter(|_| !is_built_in).map(|class| &*table[class].name);
        // An interface looks like a class without fields, instances and subclasses. An anonymous class is never one.
        let may_be_interface = !is_array
            && !jdk::is_hidden(name)
            && name.rsplit('$').next().is_none_or(|last| last.parse::<u32>().is_err())
            && record.id != 0
            && lineage.len() <= 2
            && fields.is_empty()
            && !index.has_instances(record.id)
            && !extended.contains(&record.id);
        Class {
            name: name.clone(),
            supertypes: lineage.get(1).filter(|_| !is_array).into_iter().copied().collect(),
            innermost: by_name.get(&(element, record.loader)).copied().filter(|_| is_array),
            mirror: object(record.id).map(|(mirror, _)| mirror),
            loader: loader.map(|(loader, _)| loader),
            loader_class,
            primitive_fields: fields
                .iter()
                .filter(|it| it.link.is_none())
                .map(|it| it.name.clone())
                .collect(),
            permanent: jdk::is_permanent(name, loader_name),
            fields_unknown: false,
            implementers: match loader_class {
                _ if !may_be_interface => Implementers::Known,
                Some(_) => Implementers::OutsideBootLoader,
                None => Implementers::Unknown,
            },
        }
    };
    let mut classes: Vec<_> = table.list.iter().map(describe).collect();
    interfaces::add_known(&mut classes);
    interfaces::add_maps(&mut classes, table);
    let mut edges: Vec<_> = implied_references(&classes).collect();
    edges.extend(recorded_references(table, names, |id| object(id).map(|(object, _)| object)));
    (classes, edges)
}

/// It adds a link for each static field that holds references.
fn recorded_references(
    table: &mut ClassTable,
    names: &Names,
    object: impl Fn(u64) -> Option<ObjectId>,
) -> Vec<(ObjectId, Edge)> {
    let mut edges = Vec::new();
    for class in 0..table.list.len() as ClassId {
        let record = std::mem::take(&mut table.list[class as usize].record);
        let statics = record.statics.iter().filter(|(field, _)| field.kind == Type::REFERENCE);
        let statics = statics.map(|&(field, value)| {
            // HotSpot writes two of its own references as static fields.
            let link = match &*names.string(field.name) {
                "<resolved_references>" => links::of(LinkKind::CallSites),
                "<init_lock>" => links::of(LinkKind::ClassData),
                name => table.add_link(Link::field(LinkKind::StaticField, name, class)),
            };
            (value, link)
        });
        let data = [record.signers, record.protection_domain].map(|id| (id, links::of(LinkKind::ClassData)));
        let constants = record.constants.iter().map(|&id| (id, links::of(LinkKind::ConstantPool)));
        let edge = |(id, link)| Some((object(record.id)?, Edge { to: object(id)?, link }));
        edges.extend(statics.chain(data).chain(constants).filter_map(edge));
        table.list[class as usize].record = record;
    }
    edges
}

fn implied_references(classes: &[Class]) -> impl Iterator<Item = (ObjectId, Edge)> {
    let references = (0..).zip(classes).flat_map(|(id, class)| {
        // A loader keeps the classes of lambdas, although they are hidden.
        let is_lambda =
            jdk::is_hidden(&class.name) && class.name.contains("$$Lambda") && class.innermost.is_none();
        let lambda =
            is_lambda.then_some((Metadata::LoaderOf(id), LinkKind::LoadedClass, Metadata::Class(id)));
        let of_array =
            class.innermost.map(|_| (Metadata::Class(id), LinkKind::Loader, Metadata::LoaderOf(id)));
        of_array.into_iter().chain(jdk::implied_references(id, class)).chain(lambda)
    });
    let object = |end| match end {
        Metadata::Class(class) => classes[class as usize].mirror,
        Metadata::LoaderOf(class) => classes[class as usize].loader,
    };
    references.filter_map(move |(holder, kind, target)| {
        Some((object(holder)?, Edge { to: object(target)?, link: links::of(kind) }))
    })
}
