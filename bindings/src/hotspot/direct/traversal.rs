//! Follows references as the collector does.

use super::Stop;
use super::classes::{Classes, Kind};
use super::layout::{Holds, Layout};
use super::loaders::{self, Loaders};
use super::memory::Memory;
use super::record::{Edge, Record};
use super::snapshot::{ClassInfo, Primitive, slots};

/// How many objects ahead of the one being read to start fetching.
const PREFETCH_DISTANCE: usize = 16;
/// Objects, or array slots, between two looks at the limits.
const BATCH: usize = 4096;

/// Told the memory in use and the objects found; says whether to go on.
pub type Watch<'w> = dyn FnMut(usize, usize) -> bool + Send + 'w;

pub struct Traversal<'a, M> {
    pub(super) memory: M,
    pub(super) layout: &'a Layout,
    loaders: Loaders,
    pub classes: Classes,
    pub record: Record,
    /// For each class, with edges to its class object and its loader in place of their numbers.
    pub described: Vec<(ClassInfo, [Option<Edge>; 2])>,
    pub primitives: Vec<Primitive>,
    pub thread_names: Vec<(u32, String)>,
    /// Objects that only the JVM can tell everything about: virtual threads and their stack chunks.
    pub opaque: Vec<usize>,
}

impl<'a, M: Memory> Traversal<'a, M> {
    pub fn new(memory: M, layout: &'a Layout, paths: &[Vec<String>]) -> Result<Self, Stop> {
        let (loaders, record) = (Loaders::read(&memory, layout), Record::new(layout.objects.heap.clone())?);
        let (described, primitives, thread_names, opaque) = Default::default();
        Ok(Self {
            memory,
            layout,
            loaders,
            classes: Classes::new(layout, paths),
            record,
            described,
            primitives,
            thread_names,
            opaque,
        })
    }

    /// Checks an object's size as read here against the JVM's word, and returns its kind.
    pub fn verify(&mut self, object: usize, size: u64) -> Result<Kind, Stop> {
        self.record.place(object)?;
        let class = self.class_of(object)?;
        let class = &self.classes.list[class as usize];
        let agrees =
            class.kind == Kind::StackChunk || class.size_of(&self.memory, self.layout, object) as u64 == size;
        if agrees {
            Ok(class.kind)
        } else {
            Err(Stop::Doubt("an object's size differs from what the JVM says"))
        }
    }

    /// The kind of an object that has been found.
    pub fn kind_of(&mut self, object: usize) -> Result<Kind, Stop> {
        self.class_of(object).map(|class| self.classes.list[class as usize].kind)
    }

    /// The class object of a method that is running.
    pub fn holder_of(&self, method: usize) -> usize {
        let way = std::iter::once(0).chain(self.layout.method_holder);
        self.layout.mirror(&self.memory, way.fold(method, |base, offset| self.memory.follow(base, offset)))
    }

    /// Expands all that is queued, and all that it leads to.
    pub fn run(&mut self, watch: &mut Watch<'_>) -> Result<(), Stop> {
        loop {
            while self.record.expanded() < self.record.count() {
                if self.record.expanded().is_multiple_of(BATCH) {
                    self.check(watch)?;
                }
                self.expand_next(watch)?;
            }
            self.describe_classes()?;
            if !self.record.resume()? {
                return Ok(());
            }
        }
    }

    /// The trial: expands the first few objects, and checks the loader data of the classes that they lead to.
    pub fn try_out(&mut self, objects: usize) -> Result<(), Stop> {
        let mut slots_left = 8;
        while self.record.expanded() < objects
            && (self.record.expanded() < self.record.count() || self.record.resume()?)
        {
            // A large array says no more than its start does.
            match self.expand_next(&mut |_, _| {
                slots_left -= 1;
                slots_left > 0
            }) {
                Err(Stop::Limit) => break,
                result => result?,
            }
        }
        self.describe_classes()?;
        let (memory, layout) = (&self.memory, self.layout);
        let klass = self.classes.list.first().ok_or(Stop::Doubt("there are no roots"))?.klass;
        let is_right = match layout.loader_data.holds {
            Holds::Handles(_) => {
                let record = memory.word(klass + layout.klass.loader_data);
                loaders::held(memory, layout, record)?.contains(&layout.mirror(memory, klass))
            }
            Holds::Dependencies(_) => {
                let list = loaders::held(memory, layout, memory.word(klass + layout.klass.loader_data))?[0];
                list == 0 || self.record.place(list).and_then(|_| self.kind_of(list)) == Ok(Kind::ObjectArray)
            }
        };
        if is_right && !self.memory.has_failed() {
            Ok(())
        } else {
            Err(Stop::Doubt("a loader's references are not where they should be"))
        }
    }

    fn check(&self, watch: &mut Watch<'_>) -> Result<(), Stop> {
        self.record.check_counts()?;
        if watch(self.record.bytes() + 2 * size_of_val(&self.primitives[..]), self.record.count()) {
            Ok(())
        } else {
            Err(Stop::Limit)
        }
    }

    #[inline(always)]
    pub(super) fn class_of(&mut self, object: usize) -> Result<u32, Stop> {
        self.classes.id(&self.memory, self.layout, self.layout.objects.klass(&self.memory, object))
    }

    #[inline(always)]
    fn expand_next(&mut self, watch: &mut Watch<'_>) -> Result<(), Stop> {
        let number = self.record.expanded();
        if let Some(ahead) = self.record.address(number + PREFETCH_DISTANCE) {
            self.memory.prefetch(ahead);
            self.memory.prefetch(ahead + 24);
        }
        let Some(object) = self.record.address(number) else { return Ok(()) };
        let id = self.class_of(object)?;
        if self.classes.list[id as usize].starts_path {
            self.probe(number as u32, object, id)?;
        }
        let Self { memory, layout, record, .. } = self;
        let class = &self.classes.list[id as usize];
        record.begin(id, class.size_of(memory, layout, object))?;
        match class.kind {
            Kind::PrimitiveArray => return Ok(()),
            Kind::ObjectArray => return self.expand_array(object + class.size, object, watch),
            Kind::Mirror => return self.expand_mirror(object, id),
            _ => record.reserve(class.fields.len() + 1)?,
        }
        for field in &class.fields {
            let held = layout.objects.reference(memory, object + field.offset as usize);
            if field.slot == slots::INJECTED {
                record.add_hidden(held, field.slot)?
            } else {
                record.add(held, field.slot)?
            }
        }
        if class.kind == Kind::Plain { Ok(()) } else { self.expand_special(number, object, class.kind) }
    }

    #[inline(always)]
    fn expand_array(&mut self, first: usize, array: usize, watch: &mut Watch<'_>) -> Result<(), Stop> {
        let objects = &self.layout.objects;
        let length = self.memory.u32(array + objects.array_length);
        let (mut done, mut previous) = (0, 0);
        while done < length {
            let end = length.min(done + BATCH);
            self.record.reserve(end - done)?;
            for index in done..end {
                let held = objects.reference(&self.memory, first + index * objects.width());
                if held != previous {
                    self.record.add(held, slots::ELEMENT)?;
                    previous = held;
                }
            }
            done = end;
            if done < length {
                self.check(watch)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn expand_special(&mut self, number: usize, object: usize, kind: Kind) -> Result<(), Stop> {
        let field = |offset: usize| self.layout.objects.reference(&self.memory, object + offset);
        // The JVM must not be led to a thread that has no continuation yet.
        let has_stack = kind == Kind::VirtualThread && field(self.classes.landmarks.continuation) != 0;
        match (kind, self.classes.landmarks.discovered) {
            // `discovered` holds only on the list of pending references, whose referents are cleared or about
            // to be finalized. Elsewhere it strings together whatever a marking cycle has met.
            (Kind::Reference { is_final }, Some(discovered))
                if is_final || field(self.classes.landmarks.referent) == 0 =>
            {
                self.record.add(field(discovered.offset as usize), discovered.slot)?;
            }
            (Kind::Loader, _) => {
                self.loaders.record_of(object).map_or(Ok(()), |record| self.expand_loader_data(record))?
            }
            (Kind::Thread | Kind::VirtualThread, _) => {
                let name = self.string(field(self.classes.landmarks.thread_name))?;
                self.thread_names.extend(name.map(|name| (number as u32, name)));
            }
            _ => {}
        }
        if has_stack || kind == Kind::StackChunk {
            self.opaque.push(number);
        }
        Ok(())
    }

    fn expand_loader_data(&mut self, record: usize) -> Result<(), Stop> {
        for held in loaders::held(&self.memory, self.layout, record)?.into_iter().filter(|&held| held != 0) {
            self.record.place(held)?;
            let is_class = self.kind_of(held)? == Kind::Mirror;
            self.record.add_hidden(held, if is_class { slots::LOADED_CLASS } else { slots::LOADER_DATA })?;
        }
        Ok(())
    }

    #[inline(never)]
    fn expand_mirror(&mut self, mirror: usize, class_class: u32) -> Result<(), Stop> {
        let layout = self.layout;
        let klass = self.memory.word(mirror + layout.mirrors.klass);
        // Primitive types have no class, and the CDS archive has class objects for classes not yet loaded.
        let is_loaded = layout.mirror(&self.memory, klass) == mirror;
        let own = if is_loaded { Some(self.classes.id(&self.memory, layout, klass)?) } else { None };
        let Self { memory, record, classes, .. } = self;
        let field = |offset: usize| layout.objects.reference(memory, mirror + offset);
        let (class_class, own) =
            (&classes.list[class_class as usize], own.map(|own| &classes.list[own as usize]));
        if classes.landmarks.class_loader != 0 {
            record.add_hidden(field(classes.landmarks.class_loader), slots::LOADER)?;
        }
        let statics = memory.u32(mirror + layout.mirrors.static_references);
        if class_class.size + statics * layout.objects.width() > class_class.size_of(memory, layout, mirror) {
            return Err(Stop::Doubt("a class's static fields lie outside its class object"));
        }
        record.reserve(statics)?;
        let names = own.map_or(&[][..], |own| &own.statics);
        for offset in (0..statics).map(|index| class_class.size + index * layout.objects.width()) {
            let slot = names.binary_search_by_key(&(offset as u32), |place| place.offset);
            record.add(field(offset), slot.map_or(slots::INJECTED, |index| names[index].slot))?;
        }
        for place in &class_class.fields {
            record.add_hidden(field(place.offset as usize), place.slot)?;
        }
        own.map(|own| own.kind).map_or(Ok(()), |kind| self.expand_klass(klass, kind))
    }

    /// What a class holds outside the Java heap.
    fn expand_klass(&mut self, klass: usize, kind: Kind) -> Result<(), Stop> {
        let (memory, layout) = (&self.memory, self.layout);
        let mut add_class = |klass, slot| self.record.add_hidden(layout.mirror(memory, klass), slot);
        if kind == Kind::ObjectArray {
            add_class(memory.word(klass + layout.klass.bottom_class), slots::ARRAY_CLASS)?;
        }
        if matches!(kind, Kind::ObjectArray | Kind::PrimitiveArray) {
            return add_class(memory.word(klass + layout.klass.higher_dimension), slots::ARRAY_CLASS);
        }
        add_class(memory.word(klass + layout.klass.array_class), slots::ARRAY_CLASS)?;
        let superclass = memory.word(klass + layout.klass.superclass);
        // JVMTI leaves out the edge to Object, which is a root.
        let superclass = (memory.follow(superclass, layout.klass.superclass) != 0).then_some(superclass);
        for supertype in superclass.into_iter().chain(interfaces(memory, layout, klass)) {
            add_class(supertype, slots::SUPERTYPE)?;
        }
        let way =
            std::iter::once(layout.klass.constants).chain(layout.klass.call_sites.iter().copied()).chain([0]);
        self.record
            .add_hidden(way.fold(klass, |base, offset| memory.follow(base, offset)), slots::CALL_SITES)?;
        self.loaders
            .private_record(memory, layout, klass)
            .map_or(Ok(()), |record| self.expand_loader_data(record))
    }

    /// Copies out what is needed of each new class, which may lead to more classes and class objects.
    fn describe_classes(&mut self) -> Result<(), Stop> {
        let (memory, layout) = (&self.memory, self.layout);
        while let Some(class) = self.classes.list.get(self.described.len()) {
            let (klass, kind, superclass) = (class.klass, class.kind, class.superclass);
            let name = class.binary_name(self.loaders.private_record(memory, layout, klass).is_some());
            let mut id =
                |klass: usize| (klass != 0).then(|| self.classes.id(memory, layout, klass)).transpose();
            let (mut supertypes, mut innermost) = (Vec::new(), None);
            match kind {
                Kind::ObjectArray => innermost = id(memory.word(klass + layout.klass.bottom_class))?,
                Kind::PrimitiveArray => {}
                _ => {
                    supertypes.extend(superclass);
                    for interface in interfaces(memory, layout, klass) {
                        supertypes.extend(id(interface)?);
                    }
                }
            }
            let loader = layout.object_at(
                memory,
                memory.word(klass + layout.klass.loader_data),
                layout.loader_data.loader,
            );
            let loader_class = if loader == 0 {
                None
            } else {
                id(self.record.place(loader).map(|_| layout.objects.klass(memory, loader))?)?
            };
            let innermost =
                innermost.filter(|&id| self.classes.list[id as usize].kind != Kind::PrimitiveArray);
            let mut edge =
                |object| (object != 0).then(|| self.record.find_later(object, slots::CLASS)).transpose();
            let edges = [edge(layout.mirror(memory, klass))?, edge(loader)?];
            let primitive_fields =
                std::mem::take(&mut self.classes.list[self.described.len()].primitive_fields);
            let (mirror, loader, identity) = (None, None, klass);
            let class = ClassInfo {
                name,
                supertypes,
                innermost,
                mirror,
                loader,
                loader_class,
                primitive_fields,
                identity,
            };
            self.described.push((class, edges));
        }
        Ok(())
    }
}

fn interfaces(memory: &impl Memory, layout: &Layout, klass: usize) -> impl Iterator<Item = usize> {
    let array = memory.word(klass + layout.klass.interfaces);
    // The count is the low half of a 32-bit length, since a class file allows no more.
    (0..if array == 0 { 0 } else { memory.u16(array) }).map(move |index| memory.word(array + 8 + 8 * index))
}
