//! Follows references as the collector does. This is the hot loop of the pause.
//!
//! It keeps no access to the JVM's memory. Each method is lent one for the callback in which it runs.

use std::collections::HashMap;

use heapsets_engine::heap::{Class, ClassId, ObjectId, jdk};

use super::classes::{Classes, InstanceKind};
use super::continuations::{Continuations, Graph};
use super::description::{self, Description};
use super::field_values::{self, FieldValue};
use super::links;
use super::loaders::{self, Loaders};
use super::methods::FrameMethods;
use super::record::{Record, Target};
use super::stop::{Stop, Unsupported, try_push};
use crate::contents::Contents;
use crate::frames::Sites;
use crate::layout::Layout;
use crate::memory::Memory;

/// How many objects ahead of the one being read to start fetching.
const PREFETCH_DISTANCE: usize = 16;
/// Objects, or array slots, between two looks at the limits.
const BATCH: usize = 4096;

/// It is told the bytes in use and the objects found, and says whether to go on.
pub type MayGoOn<'w> = dyn FnMut(usize, usize) -> bool + Send + 'w;

/// A class of the snapshot, whose class object and loader have no ids yet.
pub struct DescribedClass {
    pub class: Class,
    pub mirror: Option<Target>,
    pub loader: Option<Target>,
}

pub struct Traversal<'a> {
    layout: &'a Layout,
    loaders: Loaders,
    pub classes: Classes<'a>,
    pub record: Record,
    /// In the order of `classes`.
    pub described: Vec<DescribedClass>,
    pub field_values: Vec<FieldValue>,
    pub thread_names: HashMap<ObjectId, String>,
    pub contents: Contents,
    pub methods: FrameMethods,
    /// Without it, no frame is read.
    pub sites: Option<Sites<'a>>,
    pub continuations: Continuations,
    /// The virtual threads whose frames only the JVM can read.
    pub needs_jvm_visit: Vec<usize>,
}

impl<'a> Traversal<'a> {
    pub fn new(memory: &impl Memory, classes: Classes<'a>) -> Result<Self, Stop> {
        let layout = classes.layout;
        Ok(Self {
            layout,
            loaders: Loaders::read(memory, layout),
            contents: Contents::new(classes.wanted),
            classes,
            record: Record::new(layout.objects.heap.clone())?,
            described: Vec::new(),
            field_values: Vec::new(),
            thread_names: HashMap::new(),
            methods: FrameMethods::default(),
            sites: None,
            continuations: Continuations::default(),
            needs_jvm_visit: Vec::new(),
        })
    }

    /// Checks an object's size as it is read here against the size that the JVM reports.
    pub fn verify(&mut self, memory: &impl Memory, object: usize, size: u64) -> Result<(), Stop> {
        let class = self.classes.of_unchecked_address(memory, object)?;
        let agrees = class.size_of(memory, self.layout, object) as u64 == size;
        if agrees { Ok(()) } else { Err(Unsupported::WrongSize.into()) }
    }

    /// Expands all that is queued, and all that it leads to.
    pub fn run(&mut self, memory: &impl Memory, may_go_on: &mut MayGoOn<'_>) -> Result<(), Stop> {
        loop {
            while self.record.expanded() < self.record.count() {
                if self.record.expanded().is_multiple_of(BATCH) {
                    self.check_limits(0, may_go_on)?;
                    self.record.reserve_expansions(BATCH)?;
                }
                self.expand_next(memory, may_go_on)?;
            }
            self.describe_classes(memory)?;
            if !self.record.resume()? {
                return Ok(());
            }
        }
    }

    /// `other_bytes` is what the caller has in use.
    pub fn check_limits(&self, other_bytes: usize, may_go_on: &mut MayGoOn<'_>) -> Result<(), Stop> {
        self.record.check_counts()?;
        // The values and the late edges are copied once, after the pause.
        let bytes = self.record.bytes()
            + 2 * size_of_val(&self.field_values[..])
            + 2 * size_of_val(&self.continuations.late_edges[..])
            + self.contents.bytes()
            + other_bytes;
        if may_go_on(bytes, self.record.count()) { Ok(()) } else { Err(Stop::Limit) }
    }

    /// Reads the references of the next object in the queue.
    #[inline(always)]
    pub fn expand_next(&mut self, memory: &impl Memory, may_go_on: &mut MayGoOn<'_>) -> Result<(), Stop> {
        let number = self.record.expanded();
        if let Some(ahead) = self.record.address(number + PREFETCH_DISTANCE) {
            memory.prefetch(ahead);
            memory.prefetch(ahead + 24);
        }
        let Some(object) = self.record.address(number) else { return Ok(()) };
        let id = self.classes.id(memory, self.layout.objects.klass(memory, object))?;
        if self.classes.list[id as usize].has_readings {
            let start = (number as ObjectId, object, id);
            field_values::read_paths(memory, &mut self.classes, start, &mut self.field_values)?;
            field_values::read_contents(memory, &mut self.classes, start, &mut self.contents)?;
        }
        let (layout, record) = (self.layout, &mut self.record);
        let class = &self.classes.list[id as usize];
        record.begin(id, class.size_of(memory, layout, object));
        match class.kind {
            InstanceKind::PrimitiveArray => return Ok(()),
            InstanceKind::ObjectArray => {
                return self.expand_array(memory, object + class.size, object, may_go_on);
            }
            InstanceKind::Mirror => return self.expand_mirror(memory, object, id),
            _ => record.reserve(class.fields.len() + 1)?,
        }
        for field in &class.fields {
            let held = layout.objects.reference(memory, object + field.offset as usize);
            if field.link == links::INJECTED {
                record.add_unreported(held, field.link)?
            } else {
                record.add(held, field.link)?
            }
        }
        if class.kind == InstanceKind::Plain {
            Ok(())
        } else {
            self.expand_special(memory, number, object, class.kind)
        }
    }

    #[inline(always)]
    fn expand_array(
        &mut self,
        memory: &impl Memory,
        first: usize,
        array: usize,
        may_go_on: &mut MayGoOn<'_>,
    ) -> Result<(), Stop> {
        let objects = &self.layout.objects;
        let length = memory.u32(array + objects.array_length);
        let (mut done, mut previous, mut repeats) = (0, 0, 0);
        while done < length {
            let end = length.min(done + BATCH);
            self.record.reserve(end - done)?;
            for index in done..end {
                let held = objects.reference(memory, first + index * objects.width());
                if held != previous {
                    self.record.add(held, links::ELEMENT)?;
                    previous = held;
                } else {
                    repeats += u32::from(held != 0);
                }
            }
            done = end;
            if done < length {
                self.check_limits(0, may_go_on)?;
            }
        }
        if repeats != 0 && self.classes.wanted.holders { self.note_repeats(repeats) } else { Ok(()) }
    }

    /// For the array that has just been expanded.
    #[inline(never)]
    fn note_repeats(&mut self, repeats: u32) -> Result<(), Stop> {
        self.contents.repeated_elements.try_reserve(1)?;
        self.contents.repeated_elements.insert(self.record.expanded() as ObjectId - 1, repeats);
        Ok(())
    }

    #[inline(never)]
    fn expand_special(
        &mut self,
        memory: &impl Memory,
        number: usize,
        object: usize,
        kind: InstanceKind,
    ) -> Result<(), Stop> {
        let field = |offset: usize| self.layout.objects.reference(memory, object + offset);
        let continuation = match kind {
            InstanceKind::VirtualThread => field(self.classes.offsets.continuation),
            InstanceKind::Continuation => object,
            _ => 0,
        };
        match (kind, self.classes.offsets.discovered) {
            (InstanceKind::Reference(strength), Some(discovered))
                if jdk::discovered_holds(strength, field(self.classes.offsets.referent) == 0) =>
            {
                self.record.add(field(discovered.offset as usize), discovered.link)?;
            }
            (InstanceKind::Loader, _) => self
                .loaders
                .record_of(object)
                .map_or(Ok(()), |record| self.expand_loader_data(memory, record))?,
            (InstanceKind::Thread | InstanceKind::VirtualThread, _) => {
                let name = field_values::thread_name(memory, &mut self.classes, object)?;
                self.thread_names.try_reserve(1)?;
                self.thread_names.extend(name.map(|name| (number as ObjectId, name)));
            }
            _ => {}
        }
        // A virtual thread that is being constructed has none, and the JVM must not be led to it.
        if continuation == 0 {
            return Ok(());
        }
        let graph =
            Graph { classes: &mut self.classes, record: &mut self.record, methods: &mut self.methods };
        match self.continuations.expand(
            memory,
            self.sites.as_mut(),
            graph,
            (number as ObjectId, object, continuation),
        )? {
            true => {}
            false if kind == InstanceKind::VirtualThread => try_push(&mut self.needs_jvm_visit, number)?,
            false => self.continuations.has_gaps = true,
        }
        Ok(())
    }

    fn expand_loader_data(&mut self, memory: &impl Memory, record: usize) -> Result<(), Stop> {
        for held in loaders::held(memory, self.layout, record)?.into_iter().filter(|&held| held != 0) {
            let is_class = self.classes.of_unchecked_address(memory, held)?.kind == InstanceKind::Mirror;
            self.record
                .add_unreported(held, if is_class { links::LOADED_CLASS } else { links::LOADER_DATA })?;
        }
        Ok(())
    }

    /// A class object has the fields of `java.lang.Class`, and after them the static fields of its own class.
    #[inline(never)]
    fn expand_mirror(
        &mut self,
        memory: &impl Memory,
        mirror: usize,
        class_class: ClassId,
    ) -> Result<(), Stop> {
        let layout = self.layout;
        let klass = memory.word(mirror + layout.mirrors.klass);
        // Primitive types have no class, and the CDS archive has class objects for classes not yet loaded.
        let is_loaded = layout.mirror(memory, klass) == mirror;
        let own = if is_loaded { Some(self.classes.id(memory, klass)?) } else { None };
        let Self { record, classes, .. } = self;
        let read = |offset: usize| layout.objects.reference(memory, mirror + offset);
        let (class_class, own) =
            (&classes.list[class_class as usize], own.map(|own| &classes.list[own as usize]));
        if classes.offsets.class_loader != 0 {
            record.add_unreported(read(classes.offsets.class_loader), links::LOADER)?;
        }
        let statics = memory.u32(mirror + layout.mirrors.static_references);
        if class_class.size + statics * layout.objects.width() > class_class.size_of(memory, layout, mirror) {
            return Err(Unsupported::StaticsOutsideMirror.into());
        }
        record.reserve(statics)?;
        let declared = own.map_or(&[][..], |own| &own.statics);
        for offset in (0..statics).map(|index| class_class.size + index * layout.objects.width()) {
            let index = declared.binary_search_by_key(&(offset as u32), |field| field.offset);
            record.add(read(offset), index.map_or(links::INJECTED, |index| declared[index].link))?;
        }
        for field in &class_class.fields {
            record.add_unreported(read(field.offset as usize), field.link)?;
        }
        own.map(|own| own.kind).map_or(Ok(()), |kind| self.expand_klass(memory, klass, kind))
    }

    /// What a class holds outside the Java heap.
    fn expand_klass(&mut self, memory: &impl Memory, klass: usize, kind: InstanceKind) -> Result<(), Stop> {
        let layout = self.layout;
        let mut add_class = |klass, link| self.record.add_unreported(layout.mirror(memory, klass), link);
        if kind == InstanceKind::ObjectArray {
            add_class(memory.word(klass + layout.klass.bottom_class), links::ARRAY_CLASS)?;
        }
        if matches!(kind, InstanceKind::ObjectArray | InstanceKind::PrimitiveArray) {
            return add_class(memory.word(klass + layout.klass.higher_dimension), links::ARRAY_CLASS);
        }
        add_class(memory.word(klass + layout.klass.array_class), links::ARRAY_CLASS)?;
        let superclass = memory.word(klass + layout.klass.superclass);
        // JVMTI leaves out the edge to Object, which is a root.
        let superclass = (memory.follow(superclass, layout.klass.superclass) != 0).then_some(superclass);
        for supertype in superclass.into_iter().chain(layout.interfaces(memory, klass)) {
            add_class(supertype, links::SUPERTYPE)?;
        }
        let offsets =
            std::iter::once(layout.klass.constants).chain(layout.klass.call_sites.iter().copied()).chain([0]);
        let call_sites = offsets.fold(klass, |base, offset| memory.follow(base, offset));
        self.record.add_unreported(call_sites, links::CALL_SITES)?;
        self.loaders
            .private_record(memory, layout, klass)
            .map_or(Ok(()), |record| self.expand_loader_data(memory, record))
    }

    /// Copies out what is needed of each new class, which may lead to more classes and class objects.
    pub fn describe_classes(&mut self, memory: &impl Memory) -> Result<(), Stop> {
        while self.described.len() < self.classes.list.len() {
            let id = self.described.len() as ClassId;
            let Description { class, mirror, loader } =
                description::of(memory, &mut self.classes, &self.loaders, id)?;
            let mut target = |object| (object != 0).then(|| self.record.find_later(object)).transpose();
            let (mirror, loader) = (target(mirror)?, target(loader)?);
            try_push(&mut self.described, DescribedClass { class, mirror, loader })?;
        }
        Ok(())
    }
}
