//! The GC roots, and what the frames of threads hold.
//!
//! A dump lists a parked virtual thread and its frames as roots. They are not real roots: the collector frees such a
//! thread when nothing refers to it. So its frames become references of the thread, as they do in a walk.

use heapsets_engine::heap::jdk::VIRTUAL_THREAD;
use heapsets_engine::heap::{Class, Edge, Link, LinkId, LinkKind, ObjectId, Root, RootKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::classes::ClassTable;
use crate::error::Result;
use crate::objects::Objects;
use crate::records::{RootRecord, RootSource};
use crate::scan::{MethodId, Names};

#[derive(Debug, Default)]
pub struct Roots {
    pub list: Vec<Root>,
    /// The references that are in no record of an object: those of class objects, and of frames that are no roots.
    pub late_edges: Vec<(ObjectId, Edge)>,
    /// Whether a virtual thread is parked, and the dump does not have its frames.
    pub lacks_parked_frames: bool,
}

#[derive(Clone, Copy)]
struct Thread<'a> {
    object: ObjectId,
    is_parked: bool,
    stack: &'a [MethodId],
}

impl Roots {
    /// `object` gives the object that has an id in the dump. It adds the links of frames to the `table`.
    pub fn new(
        records: &[RootRecord],
        (table, names): (&mut ClassTable, &Names),
        objects: &Objects,
        object: impl Fn(u64) -> Option<ObjectId>,
    ) -> Result<Self> {
        let virtual_thread = table.find(VIRTUAL_THREAD);
        let is_parked = |thread: ObjectId| {
            Some(objects.class(thread)) == virtual_thread
                && objects.follow(table, thread, "carrierThread").is_none()
        };
        let thread = |record: &RootRecord| {
            let RootSource::Thread { thread, trace } = record.source else { return None };
            let object = object(record.id)?;
            Some((thread, Thread { object, is_parked: is_parked(object), stack: names.trace(trace) }))
        };
        let threads: FxHashMap<_, _> = records.iter().filter_map(thread).collect();
        let listed: FxHashSet<_> = threads.values().map(|thread| thread.object).collect();
        let has_frames = |thread| objects.follow(table, objects.follow(table, thread, "cont")?, "tail");
        let by_class = table.by_class(|class| virtual_thread.filter(|&it| it == class));
        let lacks_parked_frames = (objects.select(&by_class)).any(|(thread, _)| {
            !listed.contains(&thread) && is_parked(thread) && has_frames(thread).is_some()
        });

        let mut roots = Self { lacks_parked_frames, ..Self::default() };
        roots.list.try_reserve(records.len())?;
        let mut links = FrameLinks { table, names, known: FxHashMap::default() };
        for record in records {
            let Some(held) = object(record.id) else { continue };
            let kind = match record.source {
                RootSource::Jvm => RootKind::Jvm,
                RootSource::JniGlobal => RootKind::JniGlobal,
                RootSource::Class => RootKind::Class,
                RootSource::Monitor => RootKind::Monitor,
                RootSource::Thread { thread, .. } => {
                    let thread = threads[&thread];
                    roots.keep_classes(thread, &mut links, &object)?;
                    if thread.is_parked {
                        continue;
                    }
                    RootKind::Thread
                }
                RootSource::Frame { thread, depth, is_jni } => match threads.get(&thread) {
                    None => RootKind::Jvm,
                    Some(thread) => {
                        let kind = if is_jni { LinkKind::JniLocal } else { LinkKind::Local };
                        let link = links.of(kind, thread.stack.get(depth as usize).copied());
                        if thread.is_parked {
                            roots.late_edges.try_reserve(1)?;
                            roots.late_edges.push((thread.object, Edge { to: held, link }));
                            continue;
                        }
                        RootKind::Frame { thread: thread.object, link }
                    }
                },
            };
            roots.list.push(Root { object: held, kind });
        }
        Ok(roots)
    }

    /// Takes the classes, and the references of their class objects.
    pub fn add_classes(&mut self, classes: &[Class], edges: Vec<(ObjectId, Edge)>) {
        // A partial dump can lack the roots, and the loader through which a class would be reached.
        let unheld = classes.iter().filter(|class| class.permanent && class.loader.is_none());
        self.list
            .extend(unheld.filter_map(|class| Some(Root { object: class.mirror?, kind: RootKind::Class })));
        self.late_edges.extend(edges);
    }

    /// Adds an edge from a thread to the class of each method that it runs, the innermost first.
    fn keep_classes(
        &mut self,
        thread: Thread<'_>,
        links: &mut FrameLinks<'_>,
        object: impl Fn(u64) -> Option<ObjectId>,
    ) -> Result<()> {
        self.late_edges.try_reserve(thread.stack.len())?;
        let mut seen = FxHashSet::default();
        for &method in thread.stack.iter().filter(|&&method| seen.insert(method)) {
            if let Some(to) = object(links.names.class_of(method)) {
                self.late_edges.push((
                    thread.object,
                    Edge { to, link: links.of(LinkKind::RunningMethod, Some(method)) },
                ));
            }
        }
        Ok(())
    }
}

/// Makes one link for each kind of reference in each method.
struct FrameLinks<'a> {
    table: &'a mut ClassTable,
    names: &'a Names,
    known: FxHashMap<(LinkKind, Option<MethodId>), LinkId>,
}

impl FrameLinks<'_> {
    fn of(&mut self, kind: LinkKind, method: Option<MethodId>) -> LinkId {
        *self.known.entry((kind, method)).or_insert_with(|| {
            self.table.add_link(Link {
                name: method.map(|method| self.names.method(method)),
                ..Link::of_kind(kind)
            })
        })
    }
}
