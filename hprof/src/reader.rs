//! Runs the passes, and puts their results together.

use std::collections::HashMap;
use std::path::Path;

use heapsets_analysis::{LoaderDetails, memory};
use heapsets_engine::heap::{
    BlindSpot, Classes, Collected, Generations, Graph, ObjectId, Root, RootKind, Snapshot, SnapshotBuilder,
    Values,
};
use heapsets_formats::report::{HeapDump, Layout};

use crate::classes::{self, ClassTable, Field};
use crate::contents::{CodeSources, FieldReader, Properties, read_texts};
use crate::error::Result;
use crate::input::Input;
use crate::objects::{self, Objects, Plans};
use crate::request::Request;
use crate::roots::Roots;
use crate::scan::{Scan, scan};

const THREAD: &str = "java.lang.Thread";
/// What every dump lacks, besides the implementers of interfaces, which each class states for itself.
const BLIND_SPOTS: [BlindSpot; 5] = [
    BlindSpot::ClassFields,
    BlindSpot::JvmHandles,
    BlindSpot::UnusedLocks,
    BlindSpot::OptimisedAwayObjects,
    BlindSpot::Generations,
];

/// A heap dump that has been read.
#[derive(Debug)]
pub struct Dump {
    /// Its heap.
    pub snapshot: Snapshot,
    /// What a report says of the file.
    pub file: HeapDump,
    /// The JVM's name and version. It is empty if the dump does not have them.
    pub jvm: String,
    /// The JVM's main class or jar.
    pub program: Option<String>,
    /// The code sources of its class loaders.
    pub loaders: HashMap<ObjectId, LoaderDetails>,
}

/// Reads a heap dump, which may be gzipped. One that is cut short gives a partial snapshot.
pub fn read(path: &Path, request: &Request<'_>) -> Result<Dump> {
    let (input, query) = (Input::open(path)?, request.query);
    let Scan { mut index, names, number, count } = scan(&input, request)?;
    let ranks = index.addresses.count();
    let mut table = ClassTable::new(std::mem::take(&mut index.classes), &names)?;
    let sizing = classes::infer(&index, &table, &names, request.layout);
    let fields = FieldReader::new(query);
    let plans = Plans::new(&index, &mut table, &sizing, |table, class| fields.wanted(table, class));
    let (mut objects, numbers) =
        objects::parse((&input, request), (&index, ranks), (&table, &sizing, &plans))?;
    FieldReader::add_stack_sizes(&table, &sizing, &mut objects);
    let object = |id| index.addresses.rank(id).map(|rank| numbers[rank as usize]);

    let threads = field_of_threads(&table, &objects, "name");
    let code_sources = CodeSources::find(&table, &objects, object);
    let properties = table.static_value(&names, "java.lang.System", "props").and_then(object);
    let properties = Properties::find(&table, &objects, properties);
    let mut values = Values::new(query.memory_limit.bytes());
    let strings =
        threads.iter().map(|&(_, name)| name).chain(properties.strings()).chain(code_sources.strings());
    let texts =
        read_texts((&input, &index), (&table, &objects), strings, query.values.then_some(&mut values))?;
    fields.add_boxes(&table, &objects, &mut values)?;
    let (readings, native_readings) =
        (fields.readings(&table, &objects)?, fields.native_readings(&table, &objects)?);

    let mut roots = Roots::new(&index.roots, (&mut table, &names), &objects, object)?;
    let with_class = |id| object(id).map(|object| (object, objects.class(object)));
    let (mut classes, class_edges) = classes::describe(&mut table, (&index, &names), with_class);
    let handlers =
        field_of_threads(&table, &objects, "uncaughtExceptionHandler").into_iter().map(|(_, it)| it);
    let default = table.static_value(&names, THREAD, "defaultUncaughtExceptionHandler").and_then(object);
    let handlers = handlers.chain(default).map(|it| objects.class(it)).collect();
    classes::add_exception_handlers(&mut classes, handlers, query.sets);
    // A partial dump can lack the roots, and the loader through which a class would be reached.
    let unheld = classes.iter().filter(|class| class.permanent && class.loader.is_none());
    roots.list.extend(unheld.filter_map(|class| Some(Root { object: class.mirror?, kind: RootKind::Class })));
    roots.thread_edges.extend(class_edges);

    let (partial, written_ms, layout) = (!index.is_whole, index.written_ms, sizing.layout);
    drop((index, names, numbers));
    let Objects { classes: of_objects, sizes, starts, edges, repeated_elements, .. } = objects;
    let graph = Graph::new(of_objects, sizes, starts, edges, roots.thread_edges)?;
    query.memory_limit.check(memory::without_details(&graph))?;
    let gaps = [
        (partial, BlindSpot::RestOfDump),
        (!partial && roots.lacks_parked_frames, BlindSpot::ParkedThreadFrames),
    ];
    let gaps = gaps.into_iter().filter_map(|(applies, blind_spot)| applies.then_some(blind_spot));
    let classes = Classes::new(classes);
    let snapshot = SnapshotBuilder {
        generations: Generations { untracked: classes.select(|_, _| true), ..Generations::default() },
        thread_names: threads
            .iter()
            .filter_map(|(thread, name)| Some((*thread, texts.get(name)?.clone())))
            .collect(),
        blind_spots: gaps.chain(BLIND_SPOTS).collect(),
        collected: Some(if partial || roots.lacks_parked_frames {
            Collected::Assumed
        } else {
            Collected::Unknown
        }),
        readings,
        native_readings,
        repeated_elements,
        values,
        ..SnapshotBuilder::new(graph, classes, table.links, roots.list)
    }
    .build()?;
    let file = HeapDump {
        file: path.to_string_lossy().into_owned(),
        number,
        count,
        written_ms,
        partial,
        has_garbage: snapshot.heap().untraced.as_ref().is_some_and(|untraced| untraced.has_garbage),
        layout: Layout {
            header: layout.header as u32,
            reference: layout.reference as u32,
            alignment: layout.alignment as u32,
            confirmed: sizing.is_confirmed,
        },
    };
    Ok(Dump {
        snapshot,
        file,
        jvm: properties.jvm(&texts),
        program: properties.program(&texts),
        loaders: code_sources.by_loader(&texts),
    })
}

/// Each thread object, running or not, with the value of one of its fields if that is not null.
fn field_of_threads(table: &ClassTable, objects: &Objects, name: &str) -> Vec<(ObjectId, ObjectId)> {
    let Some(thread) = table.find(THREAD) else { return Vec::new() };
    let field = table.field(thread, name);
    let fields: Vec<_> =
        table.list.iter().map(|class| field.filter(|_| class.lineage.contains(&thread))).collect();
    let value =
        |(thread, field): (ObjectId, &&Field)| Some((thread, objects.reference(table, thread, field)?));
    objects.select(&fields).filter_map(value).collect()
}
