//! The classes met during one pause. Nothing is kept for the next, since addresses are reused.

use rustc_hash::FxHashMap;

use super::Stop;
use super::fields::{self, Declared};
use super::layout::Layout;
use super::loaders::Survivors;
use super::memory::Memory;
use super::probes::{Paths, Probed};
use super::snapshot::{Holding, Slot, slots};
use heapsets_engine::heap::jdk::binary_name;

/// Far above any real hierarchy; a wrong layout could make one endless.
const MAX_DEPTH: usize = 1 << 16;
const CACHE_SIZE: usize = 1024;

/// What must be done for an instance, besides following the references in its fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Plain,
    ObjectArray,
    PrimitiveArray,
    Mirror,
    Loader,
    Thread,
    VirtualThread,
    StackChunk,
    Reference { is_final: bool },
}

/// A field that holds references.
#[derive(Debug, Clone, Copy)]
pub struct Place {
    pub offset: u32,
    pub slot: u32,
}

pub struct Class {
    pub kind: Kind,
    /// The size of an instance, or of an array's header.
    pub size: usize,
    pub element_shift: u32,
    /// Of an instance, inherited ones included.
    pub fields: Vec<Place>,
    /// By offset.
    pub statics: Vec<Place>,
    /// The instance fields whose names are on a path, inherited ones first.
    pub probed: Vec<Probed>,
    /// Whether a path starts at one of them.
    pub starts_path: bool,
    /// Its own primitive instance fields, if there are paths.
    pub primitive_fields: Vec<String>,
    pub klass: usize,
    pub name: String,
    pub superclass: Option<u32>,
}

/// Offsets of the JDK's fields that the walker reads for itself.
#[derive(Default)]
pub struct Landmarks {
    pub referent: usize,
    pub discovered: Option<Place>,
    pub class_loader: usize,
    pub thread_name: usize,
    pub continuation: usize,
    pub string_value: usize,
    /// JDK 8 has none: its strings are arrays of chars.
    pub string_coder: Option<usize>,
}

pub struct Classes {
    pub list: Vec<Class>,
    pub slots: Vec<Slot>,
    pub landmarks: Landmarks,
    pub paths: Paths,
    ids: FxHashMap<usize, u32>,
    survivors: Option<Survivors>,
    recent: Box<[(usize, u32); CACHE_SIZE]>,
}

impl Classes {
    pub fn new(layout: &Layout, paths: &[Vec<String>]) -> Self {
        let survivors = layout.loses_array_classes.then(|| Survivors::read(layout)).flatten();
        let (list, ids, landmarks) = Default::default();
        Self {
            list,
            slots: slots::FIXED.to_vec(),
            landmarks,
            paths: Paths::new(paths),
            ids,
            survivors,
            recent: Box::new([(usize::MAX, 0); CACHE_SIZE]),
        }
    }

    /// The number of a class, which is read when first met.
    #[inline(always)]
    pub fn id(&mut self, memory: &impl Memory, layout: &Layout, klass: usize) -> Result<u32, Stop> {
        let line = (klass >> 9 ^ klass >> 19) % CACHE_SIZE;
        if self.recent[line].0 != klass {
            self.recent[line] = (klass, self.look_up(memory, layout, klass)?);
        }
        Ok(self.recent[line].1)
    }

    pub fn add_slot(&mut self, slot: Slot) -> Result<u32, Stop> {
        self.slots.push(slot);
        Some(self.slots.len() as u32 - 1)
            .filter(|&slot| slot < slots::LIMIT)
            .ok_or(Stop::Doubt("there are too many fields"))
    }

    #[inline(never)]
    fn look_up(&mut self, memory: &impl Memory, layout: &Layout, klass: usize) -> Result<u32, Stop> {
        if self
            .survivors
            .as_ref()
            .is_some_and(|survivors| !self.ids.contains_key(&klass) && !survivors.include(layout, klass))
        {
            return Err(Stop::Corrupt);
        }
        let mut unknown = Vec::new();
        let mut next = klass;
        while next != 0 && !self.ids.contains_key(&next) && unknown.len() < MAX_DEPTH {
            unknown.push(next);
            next = memory.word(next + layout.klass.superclass);
        }
        let mut superclass = self.ids.get(&next).copied();
        for klass in unknown.into_iter().rev() {
            let class = self.read(memory, layout, klass, superclass)?;
            superclass = Some(self.list.len() as u32);
            self.ids.insert(klass, self.list.len() as u32);
            self.list.push(class);
        }
        superclass.filter(|&id| id < slots::LIMIT).ok_or(Stop::Doubt("an object has no class"))
    }

    fn read(
        &mut self,
        memory: &impl Memory,
        layout: &Layout,
        klass: usize,
        superclass: Option<u32>,
    ) -> Result<Class, Stop> {
        let name = layout.symbol(memory, memory.word(klass + layout.klass.name));
        let helper = memory.u32(klass + layout.klass.layout_helper);
        let mirror = layout.mirror(memory, klass);
        let is_array = helper >> 31 == 1;
        if memory.has_failed() || name.is_empty() || is_array != name.starts_with('[') {
            return Err(Stop::Doubt("a class does not look like one"));
        }
        if mirror != 0
            && (!layout.objects.heap.contains(&mirror) || memory.word(mirror + layout.mirrors.klass) != klass)
        {
            return Err(Stop::Doubt("a class and its class object do not point to each other"));
        }
        let (fields, statics, probed, primitive_fields) = Default::default();
        let mut class = Class {
            kind: Kind::Plain,
            size: helper & !7,
            element_shift: 0,
            fields,
            statics,
            probed,
            starts_path: false,
            primitive_fields,
            klass,
            name,
            superclass,
        };
        if is_array {
            class.kind = if helper >> 30 == 0b10 { Kind::ObjectArray } else { Kind::PrimitiveArray };
            (class.size, class.element_shift) = (helper >> 16 & 0xff, helper as u32 & 0x3f);
        } else {
            self.read_fields(memory, layout, &mut class)?;
        }
        Ok(class)
    }

    fn read_fields(&mut self, memory: &impl Memory, layout: &Layout, class: &mut Class) -> Result<(), Stop> {
        if let Some(superclass) = class.superclass.map(|id| &self.list[id as usize]) {
            (class.kind, class.fields) = (superclass.kind, superclass.fields.clone());
            class.probed.clone_from(&superclass.probed);
        }
        let mapped = fields::mapped(memory, layout, class.klass);
        let owner = self.list.len() as u32;
        let is_string = class.name == "java/lang/String";
        for Declared { name, offset, is_static, letter } in fields::declared(memory, layout, class.klass) {
            let (is_reference, is_probed) =
                (matches!(letter, b'L' | b'['), !is_static && !self.paths.is_empty());
            if !is_reference && !is_string && !is_probed {
                continue;
            }
            let name = layout.symbol(memory, name);
            if is_probed {
                class.probed.extend(self.paths.number(&name).map(|name| Probed {
                    name,
                    owner,
                    offset,
                    letter,
                }));
                class.primitive_fields.extend((!is_reference).then(|| name.clone()));
            }
            let is_discovered = class.name == "java/lang/ref/Reference" && name == "discovered";
            self.landmarks.note(&class.name, &name, offset);
            if !is_reference {
                continue;
            }
            let place = Place {
                offset: offset as u32,
                slot: self.add_slot(Slot::Field { owner, name, is_static, holding: Holding::Strong })?,
            };
            if is_static {
                class.statics.push(place);
            } else if is_discovered {
                self.landmarks.discovered = Some(place);
            } else if mapped.binary_search(&offset).is_ok() || class.name == "java/lang/ref/Reference" {
                class.fields.push(place);
            } else {
                return Err(Stop::Doubt("a field is missing from the collector's map of its class"));
            }
        }
        class.starts_path = self.paths.start_in(&class.probed);
        class.statics.sort_unstable_by_key(|place| place.offset);
        let mut named: Vec<_> = class
            .fields
            .iter()
            .chain(&self.landmarks.discovered.filter(|_| matches!(class.kind, Kind::Reference { .. })))
            .map(|place| place.offset as usize)
            .collect();
        named.sort_unstable();
        let injected = mapped.iter().filter(|offset| named.binary_search(offset).is_err());
        class.fields.extend(injected.map(|&offset| Place { offset: offset as u32, slot: slots::INJECTED }));
        if class.fields.iter().any(|place| place.offset as usize + layout.objects.width() > class.size)
            || class.probed.iter().any(|field| field.offset >= class.size)
        {
            return Err(Stop::Doubt("a field lies outside its object"));
        }
        self.specialise(class)
    }

    /// Picks out the classes that the collector, too, treats specially.
    fn specialise(&mut self, class: &mut Class) -> Result<(), Stop> {
        let holding = match class.name.as_str() {
            "java/lang/ref/SoftReference" => Holding::Soft,
            "java/lang/ref/WeakReference" => Holding::Weak,
            "java/lang/ref/FinalReference" => Holding::Final,
            "java/lang/ref/PhantomReference" => Holding::Phantom,
            name => {
                class.kind = match name {
                    "java/lang/Class" => Kind::Mirror,
                    "java/lang/ClassLoader" => Kind::Loader,
                    "java/lang/Thread" => Kind::Thread,
                    "java/lang/VirtualThread" => Kind::VirtualThread,
                    "jdk/internal/vm/StackChunk" => Kind::StackChunk,
                    _ => class.kind,
                };
                return Ok(());
            }
        };
        class.kind = Kind::Reference { is_final: holding == Holding::Final };
        let referent = class.fields.iter_mut().find(|place| place.offset as usize == self.landmarks.referent);
        let (Some(referent), Some(owner)) = (referent, class.superclass) else {
            return Err(Stop::Doubt("a reference has no referent"));
        };
        referent.slot =
            self.add_slot(Slot::Field { owner, name: "referent".to_owned(), is_static: false, holding })?;
        Ok(())
    }
}

impl Class {
    /// The name as JVMTI would give it, which for a hidden class has a slash before a suffix.
    pub fn binary_name(&self, has_own_loader_data: bool) -> String {
        let signature =
            if self.name.starts_with('[') { self.name.clone() } else { format!("L{};", self.name) };
        match signature.rsplit_once("+0x") {
            Some((name, suffix)) => binary_name(&format!("{name}.0x{suffix}")),
            None if has_own_loader_data => {
                binary_name(&signature.replace(';', &format!(".{:#018x};", self.klass)))
            }
            None => binary_name(&signature),
        }
    }

    /// For a stack chunk this is only its header: the JVM has to tell the rest.
    #[inline(always)]
    pub fn size_of(&self, memory: &impl Memory, layout: &Layout, object: usize) -> usize {
        match self.kind {
            Kind::ObjectArray | Kind::PrimitiveArray => {
                let bytes =
                    self.size + (memory.u32(object + layout.objects.array_length) << self.element_shift);
                (bytes + layout.objects.alignment - 1) & !(layout.objects.alignment - 1)
            }
            Kind::Mirror => 8 * memory.u32(object + layout.mirrors.size_in_words),
            _ => self.size,
        }
    }
}

impl Landmarks {
    fn note(&mut self, class: &str, field: &str, offset: usize) {
        match (class, field) {
            ("java/lang/ref/Reference", "referent") => self.referent = offset,
            ("java/lang/Class", "classLoader") => self.class_loader = offset,
            ("java/lang/Thread", "name") => self.thread_name = offset,
            ("java/lang/VirtualThread", "cont") => self.continuation = offset,
            ("java/lang/String", "value") => self.string_value = offset,
            ("java/lang/String", "coder") => self.string_coder = Some(offset),
            _ => {}
        }
    }
}
