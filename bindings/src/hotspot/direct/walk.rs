//! The walker's side of its dialogue with FollowReferences.

use super::classes::Kind;
use super::marks::Marks;
use super::memory::{Guarded, Raw};
use super::record::Edge;
use super::snapshot::{Frame, Root, Snapshot, slots};
use super::traversal::{Traversal, Watch};
use super::{Direct, Stop};
use crate::{Flow, Reference, Source, Tag};

/// How many roots, and how many objects from them, the trial reads.
const TRIAL_ROOTS: usize = 100;
const TRIAL_OBJECTS: usize = 400;
/// Roots between two looks at the limits. With a pin on each tracked object there can be millions.
const BATCH: usize = 1024;

/// A root or a frame's reference, as the JVM gave it.
#[derive(Clone, Copy)]
struct Reported {
    source: Source,
    address: usize,
    method: usize,
    size: u64,
    tag: Tag,
}

/// A [`Root`] whose objects have no numbers yet.
struct Entry {
    reported: Reported,
    object: Edge,
    /// With whether it is running.
    thread: Option<(Edge, bool)>,
    method_holder: Option<Edge>,
}

pub struct Walk<'a> {
    direct: &'a Direct,
    paths: &'a [Vec<String>],
    /// Until the traversal starts.
    first_roots: Vec<Reported>,
    started: Option<Started<'a>>,
}

struct Started<'a> {
    traversal: Traversal<'a, Raw>,
    entries: Vec<Entry>,
    /// How many of the entries have their thread; the JVM names a virtual thread after its frames.
    attributed: usize,
    /// The objects that the JVM is to visit, and those that it has been told to.
    route: Marks,
    visited: Marks,
    /// The virtual threads found, and those that the JVM has visited.
    stacks: usize,
    seen_stacks: usize,
    chunk_sizes: Vec<(Edge, u64)>,
}

impl<'a> Walk<'a> {
    pub fn new(direct: &'a Direct, paths: &'a [Vec<String>]) -> Self {
        Self { direct, paths, first_roots: Vec::new(), started: None }
    }

    /// No callback announces the end of the roots or of the walk. So the traversal starts at the first
    /// callback that has a holder, and all reading is finished whenever a callback returns.
    pub fn step(&mut self, reference: &Reference<'_>, watch: &mut Watch<'_>) -> Result<Flow, Stop> {
        let addresses =
            reference.addresses.ok_or(Stop::Doubt("the JVM's callbacks do not give away addresses"))?;
        let reported = Reported {
            source: reference.source,
            address: addresses.object,
            method: addresses.method,
            size: reference.size,
            tag: *reference.tag,
        };
        let started = match &mut self.started {
            Some(started) => started,
            None if addresses.holder.is_none() => {
                self.first_roots.try_reserve(1).map_err(|_| Stop::Memory)?;
                self.first_roots.push(reported);
                if self.first_roots.len().is_multiple_of(BATCH)
                    && !watch(size_of_val(&self.first_roots[..]), 0)
                {
                    return Err(Stop::Limit);
                }
                return Ok(Flow::Follow);
            }
            none => {
                let roots = std::mem::take(&mut self.first_roots);
                if self.direct.trial.get().is_none() {
                    // Not a verdict to remember: the process may have run out of descriptors for a moment.
                    let memory =
                        Guarded::new().ok_or(Stop::Doubt("its self-check cannot read /proc/self/mem"))?;
                    (*self.direct.trial.get_or_init(|| trial(self.direct, memory, &roots)))?;
                }
                none.insert(Started::new(self.direct, self.paths, &roots, watch)?)
            }
        };
        if started.traversal.opaque.len() == started.seen_stacks + started.chunk_sizes.len() {
            return Ok(Flow::Stop);
        }
        started.lead(reported, addresses.holder, watch)
    }

    /// Runs after the pause, and reads nothing of the JVM's.
    pub fn finish(self) -> Result<Snapshot, Stop> {
        let Started { traversal, entries, stacks, seen_stacks, chunk_sizes, attributed, .. } =
            self.started.ok_or(Stop::Doubt("the JVM reported only roots"))?;
        if attributed < entries.len() {
            return Err(Stop::Doubt("some frames belong to no thread"));
        }
        let Traversal { mut record, classes, described, primitives, thread_names, .. } = traversal;
        let in_entries = entries.iter().flat_map(|entry| {
            [Some(entry.object), entry.thread.map(|(thread, _)| thread), entry.method_holder]
        });
        let outside: Vec<_> = in_entries
            .chain(described.iter().flat_map(|&(_, edges)| edges))
            .flatten()
            .chain(chunk_sizes.iter().map(|&(chunk, _)| chunk))
            .collect();
        let (object_classes, mut snapshot) = record.number(outside.into_iter(), |numbers| {
            let root = |Entry { reported: Reported { source, tag, .. }, object, thread, method_holder }| {
                let method = if let Source::Frame { method, .. } = source { method } else { None };
                let method = method.zip(method_holder.map(|holder| numbers.of(holder)));
                let frame = thread.map(|(thread, is_running)| Frame {
                    thread: numbers.of(thread),
                    is_running,
                    method,
                });
                Root { source, object: numbers.of(object), tag, frame }
            };
            let class = |(class, [mirror, loader]): (_, [Option<Edge>; 2])| super::ClassInfo {
                mirror: mirror.map(|mirror| numbers.of(mirror)),
                loader: loader.map(|loader| numbers.of(loader)),
                ..class
            };
            Snapshot {
                roots: entries.into_iter().map(root).collect(),
                classes: described.into_iter().map(class).collect(),
                other_sizes: chunk_sizes.into_iter().map(|(chunk, size)| (numbers.of(chunk), size)).collect(),
                ..Snapshot::default()
            }
        })?;
        snapshot.other_sizes.append(&mut record.large_sizes);
        let (sizes, starts, edges) = (record.sizes, record.starts, record.edges);
        Ok(Snapshot {
            object_classes,
            sizes,
            starts,
            edges,
            slots: classes.slots,
            primitives,
            thread_names,
            unseen_stacks: stacks - seen_stacks,
            ..snapshot
        })
    }
}

/// Reads a spread of the roots, and what they refer to, in a way that cannot crash.
fn trial(direct: &Direct, memory: Guarded, roots: &[Reported]) -> Result<(), Stop> {
    let mut traversal = Traversal::new(memory, &direct.layout, &[])?;
    for root in roots.iter().take(TRIAL_ROOTS / 4).chain(roots.iter().step_by(roots.len() / TRIAL_ROOTS + 1))
    {
        traversal.verify(root.address, root.size)?;
        traversal.record.find(root.address, slots::CLASS)?;
        if root.method != 0 {
            traversal.record.find(traversal.holder_of(root.method), slots::CLASS)?;
        }
    }
    traversal.try_out(TRIAL_OBJECTS)
}

impl<'a> Started<'a> {
    fn new(
        direct: &'a Direct,
        paths: &[Vec<String>],
        roots: &[Reported],
        watch: &mut Watch<'_>,
    ) -> Result<Self, Stop> {
        // SAFETY: this runs in a callback of FollowReferences, as does every later use, and the trial has passed.
        let traversal = Traversal::new(unsafe { Raw::new() }, &direct.layout, paths)?;
        let (route, visited) = (traversal.record.no_marks(), traversal.record.no_marks());
        let (entries, chunk_sizes) = Default::default();
        let mut started = Self {
            traversal,
            entries,
            attributed: roots.len(),
            route,
            visited,
            stacks: 0,
            seen_stacks: 0,
            chunk_sizes,
        };
        // Frames follow their thread, which comes as "other" if it is a mounted virtual one.
        let mut thread = None;
        for &root in roots {
            let mut entry = started.enter(root)?;
            match root.source {
                Source::Thread | Source::Other => thread = Some((entry.object, true)),
                Source::Frame { .. } => entry.thread = thread,
                _ => {}
            }
            started.entries.push(entry);
            if started.entries.len().is_multiple_of(BATCH) {
                started.check(watch)?;
            }
        }
        started.traverse(0, watch)?;
        Ok(started)
    }

    fn check(&self, watch: &mut Watch<'_>) -> Result<(), Stop> {
        let record = &self.traversal.record;
        watch(record.bytes() + size_of_val(&self.entries[..]), record.count())
            .then_some(())
            .ok_or(Stop::Limit)
    }

    fn enter(&mut self, reported: Reported) -> Result<Entry, Stop> {
        self.traversal.verify(reported.address, reported.size)?;
        self.entries.try_reserve(1).map_err(|_| Stop::Memory)?;
        self.traversal.record.reserve(1)?;
        let holder = self.traversal.holder_of(reported.method);
        let method_holder =
            (holder != 0).then(|| self.traversal.record.find_later(holder, slots::CLASS)).transpose()?;
        Ok(Entry {
            reported,
            object: self.traversal.record.find(reported.address, slots::CLASS)?,
            thread: None,
            method_holder,
        })
    }

    /// Expands the objects from number `first` on, and extends the route to the opaque ones among them.
    fn traverse(&mut self, first: usize, watch: &mut Watch<'_>) -> Result<(), Stop> {
        let known = self.traversal.opaque.len();
        self.traversal.run(watch)?;
        let Traversal { record, classes, opaque, .. } = &self.traversal;
        let Some(&last) = opaque[known..].last() else { return Ok(()) };
        let mut on_route = vec![false; last + 1 - first];
        for &object in &opaque[known..] {
            on_route[object - first] = true;
            self.stacks +=
                usize::from(classes.list[record.class(object) as usize].kind == Kind::VirtualThread);
        }
        // An object has a higher number than the one that found it.
        for object in (first..=last).rev() {
            on_route[object - first] |=
                record.found_by(object).any(|found| on_route.get(found - first) == Some(&true));
            if let Some(address) = record.address(object).filter(|_| on_route[object - first]) {
                self.route.insert(record.place(address)?)?;
            }
        }
        Ok(())
    }

    /// Only an object on the route is read, since the JVM's word on a holder's address cannot be checked.
    fn is_virtual_thread(&mut self, object: usize) -> Result<bool, Stop> {
        Ok(self.route.contains(self.traversal.record.place(object)?)
            && self.traversal.kind_of(object)? == Kind::VirtualThread)
    }

    /// Answers a callback of the JVM's walk along the route.
    fn lead(
        &mut self,
        reported: Reported,
        holder: Option<usize>,
        watch: &mut Watch<'_>,
    ) -> Result<Flow, Stop> {
        self.check(watch)?;
        match (reported.source, holder) {
            (Source::Frame { .. }, _) => {
                let first = self.traversal.record.count();
                let entry = self.enter(reported)?;
                self.entries.push(entry);
                self.traverse(first, watch)?;
            }
            (Source::Class, Some(holder)) if self.is_virtual_thread(holder)? => {
                let thread = self.traversal.record.find(holder, slots::CLASS)?;
                self.entries[self.attributed..]
                    .iter_mut()
                    .for_each(|entry| entry.thread = Some((thread, false)));
                self.attributed = self.entries.len();
                self.seen_stacks += 1;
            }
            _ => {}
        }
        let place = self.traversal.record.place(reported.address)?;
        if !self.route.contains(place) || !self.visited.insert(place)? {
            return Ok(Flow::Skip);
        }
        if self.traversal.verify(reported.address, reported.size)? == Kind::StackChunk {
            self.chunk_sizes
                .push((self.traversal.record.find(reported.address, slots::CLASS)?, reported.size));
        }
        Ok(Flow::Follow)
    }
}
