//! Runs the passes, and puts their results together.

use std::collections::HashMap;
use std::path::Path;

use heapsets_analysis::{LoaderDetails, memory};
use heapsets_engine::heap::{
    BlindSpot, Classes, Collected, Generations, Graph, ObjectId, Snapshot, SnapshotBuilder, Values,
};
use heapsets_formats::report::{HeapDump, Layout};

use crate::classes::{self, ClassTable};
use crate::contents::{CodeSources, FieldReader, Properties, read_texts, threads};
use crate::error::Result;
use crate::input::Input;
use crate::objects::{self, Objects, Plans};
use crate::request::Request;
use crate::roots::Roots;
use crate::scan::{Scan, scan};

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

    let threads = threads::names(&table, &objects);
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
    let (classes, class_edges) = classes::describe(&mut table, (&index, &names), with_class);
    roots.add_classes(&classes, class_edges);

    let (partial, written_ms, layout) = (!index.is_whole, index.written_ms, sizing.layout);
    drop((index, names, numbers));
    let Objects { classes: of_objects, sizes, starts, edges, repeated_elements, .. } = objects;
    let graph = Graph::new(of_objects, sizes, starts, edges, roots.late_edges)?;
    query.memory_limit.check(memory::without_details(&graph))?;
    let (blind_spots, collected) = gaps(partial, roots.lacks_parked_frames);
    let classes = Classes::new(classes);
    let snapshot = SnapshotBuilder {
        generations: Generations { untracked: classes.select(|_, _| true), ..Generations::default() },
        thread_names: threads
            .iter()
            .filter_map(|(thread, name)| Some((*thread, texts.get(name)?.clone())))
            .collect(),
        blind_spots,
        collected: Some(collected),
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

/// What a dump lacks, and what follows from that for its objects without a path.
fn gaps(is_partial: bool, lacks_parked_frames: bool) -> (Vec<BlindSpot>, Collected) {
    let of_holders = match (is_partial, lacks_parked_frames) {
        (true, _) => Some(BlindSpot::RestOfDump),
        (false, true) => Some(BlindSpot::ParkedThreadFrames),
        (false, false) => None,
    };
    let collected = if of_holders.is_some() { Collected::Assumed } else { Collected::Unknown };
    (of_holders.into_iter().chain(BLIND_SPOTS).collect(), collected)
}
