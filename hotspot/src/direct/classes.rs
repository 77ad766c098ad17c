//! The classes met during one pause. Nothing is kept for the next, since addresses are reused.

use heapsets_engine::heap::{ClassId, Link, LinkId, LinkKind, Strength, jdk};
use rustc_hash::FxHashMap;

use super::links::{self, ID_LIMIT};
use super::loaders::LiveClassCheck;
use super::probes::{ProbedField, Probes};
use super::stop::{Stop, Unsupported, try_push};
use crate::contents::{Plan, Wanted};
use crate::layout::Layout;
use crate::layout::fields::{self, Declared};
use crate::memory::{Guarded, Memory};

/// Far above any real hierarchy; a wrong layout could make one endless.
const MAX_DEPTH: usize = 1 << 16;
pub const CACHE_SIZE: usize = 1024;
/// JDK-8319548: from JDK 20 to 22.0.1, the array with which the collector fills gaps has a name like an instance's.
const MISNAMED_ARRAY: &str = "Ljdk/internal/vm/FillerArray;";

/// What must be done for an instance, besides following the references in its fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
// The hot loop tests it for every object, and this form needs no decoding.
#[repr(u8)]
pub enum InstanceKind {
    Plain,
    ObjectArray,
    PrimitiveArray,
    Mirror,
    Loader,
    Thread,
    VirtualThread,
    /// One that is no virtual thread's.
    Continuation,
    StackChunk,
    /// With the strength of its referent.
    Reference(Strength),
}

/// A field that holds references.
#[derive(Debug, Clone, Copy)]
pub struct ReferenceField {
    pub offset: u32,
    pub link: LinkId,
}

/// Where the instances of one class have their references.
pub struct ClassLayout {
    pub kind: InstanceKind,
    /// The size of an instance, or of an array's header.
    pub size: usize,
    pub element_shift: u32,
    /// For a stack chunk, the offset of the field that has the size of its stack.
    stack_size: usize,
    /// Of an instance, inherited ones included.
    pub fields: Vec<ReferenceField>,
    /// In the order of their offsets.
    pub statics: Vec<ReferenceField>,
    /// The instance fields whose names are on a path, inherited ones first.
    pub probed: Vec<ProbedField>,
    /// What else is read in an instance.
    pub plan: Option<Box<Plan>>,
    /// Whether it has a plan, or a path starts at one of its fields.
    pub has_readings: bool,
    /// Its own primitive instance fields, if there are paths.
    pub primitive_fields: Vec<String>,
    /// The address of HotSpot's record.
    pub klass: usize,
    /// As HotSpot has it, with slashes.
    pub name: String,
    pub superclass: Option<ClassId>,
}

/// Offsets of the JDK's fields that the walker reads for itself.
#[derive(Default)]
pub struct WellKnownOffsets {
    pub referent: usize,
    pub discovered: Option<ReferenceField>,
    pub class_loader: usize,
    pub thread_name: usize,
    pub continuation: usize,
    pub newest_chunk: Option<usize>,
    pub string_value: usize,
    /// JDK 8 has none: its strings are arrays of chars.
    pub string_coder: Option<usize>,
}

pub struct Classes<'a> {
    pub layout: &'a Layout,
    pub list: Vec<ClassLayout>,
    /// The table of links, which grows by the fields of each class.
    pub links: Vec<Link>,
    pub offsets: WellKnownOffsets,
    pub probes: Probes,
    pub wanted: Wanted,
    /// By the address of HotSpot's record.
    ids: FxHashMap<usize, ClassId>,
    live_classes: Option<LiveClassCheck>,
    recent: Box<[(usize, ClassId); CACHE_SIZE]>,
}

impl<'a> Classes<'a> {
    pub fn new(layout: &'a Layout, paths: &[Vec<String>], live_classes: Option<LiveClassCheck>) -> Self {
        Self {
            layout,
            list: Vec::new(),
            links: links::fixed(),
            offsets: WellKnownOffsets::default(),
            probes: Probes::new(paths),
            wanted: Wanted::default(),
            ids: FxHashMap::default(),
            live_classes,
            recent: Box::new([(usize::MAX, 0); CACHE_SIZE]),
        }
    }

    /// Like [`Self::new`], with the check for unloaded classes on a JVM that needs it.
    pub fn checked(
        layout: &'a Layout,
        paths: &[Vec<String>],
        open: impl FnOnce() -> Option<Guarded>,
    ) -> Self {
        let memory = layout.loses_array_classes.then(open).flatten();
        Self::new(layout, paths, memory.map(|memory| LiveClassCheck::new(memory, layout)))
    }

    /// Has each class get a plan for what is `wanted`. It comes before the first class is read.
    pub fn reading(self, wanted: Wanted) -> Self {
        Self { wanted, ..self }
    }

    /// The id of a class, which is read when it is first met.
    #[inline(always)]
    pub fn id(&mut self, memory: &impl Memory, klass: usize) -> Result<ClassId, Stop> {
        let line = cache_line(klass);
        if self.recent[line].0 != klass {
            self.recent[line] = (klass, self.look_up(memory, self.layout, klass)?);
        }
        Ok(self.recent[line].1)
    }

    /// Checks that an address is within the heap, and gives the class of the object there.
    pub fn of_unchecked_address(
        &mut self,
        memory: &impl Memory,
        object: usize,
    ) -> Result<&ClassLayout, Stop> {
        self.id_of_unchecked_address(memory, object).map(|id| &self.list[id as usize])
    }

    /// The same, and gives the id of the class.
    #[inline(always)]
    pub fn id_of_unchecked_address(&mut self, memory: &impl Memory, object: usize) -> Result<ClassId, Stop> {
        if !self.layout.objects.is_in_heap(object) {
            return Err(Unsupported::OutsideHeap.into());
        }
        self.id(memory, self.layout.objects.klass(memory, object))
    }

    pub fn add_link(&mut self, link: Link) -> Result<LinkId, Stop> {
        try_push(&mut self.links, link)?;
        Some(self.links.len() as LinkId - 1)
            .filter(|&id| id < ID_LIMIT)
            .ok_or(Unsupported::TooManyFields.into())
    }

    #[inline(never)]
    fn look_up(&mut self, memory: &impl Memory, layout: &Layout, klass: usize) -> Result<u32, Stop> {
        let is_unloaded =
            |check: &LiveClassCheck| !self.ids.contains_key(&klass) && !check.is_loaded(layout, klass);
        if self.live_classes.as_ref().is_some_and(is_unloaded) {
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
            self.ids.try_reserve(1)?;
            self.ids.insert(klass, self.list.len() as u32);
            try_push(&mut self.list, class)?;
        }
        superclass.filter(|&id| id < ID_LIMIT).ok_or(Unsupported::NoClass.into())
    }

    fn read(
        &mut self,
        memory: &impl Memory,
        layout: &Layout,
        klass: usize,
        superclass: Option<ClassId>,
    ) -> Result<ClassLayout, Stop> {
        let name = layout.symbol(memory, memory.word(klass + layout.klass.name));
        let helper = layout.helper(memory, klass);
        let mirror = layout.mirror(memory, klass);
        let is_array = helper.is_array();
        if memory.has_failed() || name.is_empty() || is_array != is_array_name(&name) {
            return Err(Unsupported::BadClass.into());
        }
        if mirror != 0
            && (!layout.objects.heap.contains(&mirror) || memory.word(mirror + layout.mirrors.klass) != klass)
        {
            return Err(Unsupported::WrongMirror.into());
        }
        let mut class = ClassLayout {
            kind: InstanceKind::Plain,
            size: helper.size(),
            element_shift: 0,
            stack_size: 0,
            fields: Vec::new(),
            statics: Vec::new(),
            probed: Vec::new(),
            plan: None,
            has_readings: false,
            primitive_fields: Vec::new(),
            klass,
            name,
            superclass,
        };
        if is_array {
            class.kind = if helper.is_object_array() {
                InstanceKind::ObjectArray
            } else {
                InstanceKind::PrimitiveArray
            };
            class.element_shift = helper.element_shift();
        } else {
            self.read_fields(memory, layout, &mut class)?;
        }
        Ok(class)
    }

    fn read_fields(
        &mut self,
        memory: &impl Memory,
        layout: &Layout,
        class: &mut ClassLayout,
    ) -> Result<(), Stop> {
        if let Some(superclass) = class.superclass.map(|id| &self.list[id as usize]) {
            (class.kind, class.fields) = (superclass.kind, superclass.fields.clone());
            class.probed.clone_from(&superclass.probed);
        }
        let mapped = fields::mapped(memory, layout, class.klass);
        let owner = self.list.len() as u32;
        let dotted_name = class.name.replace('/', ".");
        let is_reference_class = dotted_name == jdk::REFERENCE;
        let is_string = class.name == "java/lang/String";
        let is_chunk = class.name == "jdk/internal/vm/StackChunk";
        for Declared { name, offset, is_static, is_final, letter } in
            fields::declared(memory, layout, class.klass)
        {
            let (is_reference, is_probed) =
                (matches!(letter, b'L' | b'['), !is_static && !self.probes.is_empty());
            if !is_reference && !is_string && !is_chunk && !is_probed {
                continue;
            }
            let name = layout.symbol(memory, name);
            if is_probed {
                class.probed.extend(self.probes.number(&name).map(|name| ProbedField {
                    name,
                    owner,
                    offset,
                    letter,
                }));
                class.primitive_fields.extend((!is_reference).then(|| name.clone()));
            }
            if is_chunk && name == "size" {
                class.stack_size = offset;
            }
            let is_discovered = is_reference_class && name == jdk::DISCOVERED;
            self.offsets.note(&class.name, &name, offset);
            if !is_reference {
                continue;
            }
            let kind = if is_static { LinkKind::StaticField } else { LinkKind::Field };
            let field = ReferenceField {
                offset: offset as u32,
                link: self.add_link(Link { is_final, ..Link::field(kind, &name, owner) })?,
            };
            if is_static {
                class.statics.push(field);
            } else if is_discovered {
                self.offsets.discovered = Some(field);
            } else if mapped.binary_search(&offset).is_ok() || is_reference_class {
                class.fields.push(field);
            } else {
                return Err(Unsupported::UnmappedField.into());
            }
        }
        let inherits_plan = class.superclass.is_some_and(|id| self.list[id as usize].plan.is_some());
        if inherits_plan || self.wanted.reads(&dotted_name) {
            class.plan = Plan::of(memory, &layout.classes, class.klass, self.wanted).map(Box::new);
        }
        class.has_readings = class.plan.is_some() || self.probes.start_in(&class.probed);
        class.statics.sort_unstable_by_key(|field| field.offset);
        let mut named: Vec<_> = class
            .fields
            .iter()
            .chain(&self.offsets.discovered.filter(|_| matches!(class.kind, InstanceKind::Reference(_))))
            .map(|field| field.offset as usize)
            .collect();
        named.sort_unstable();
        let injected = mapped.iter().filter(|offset| named.binary_search(offset).is_err());
        class
            .fields
            .extend(injected.map(|&offset| ReferenceField { offset: offset as u32, link: links::INJECTED }));
        if class.fields.iter().any(|field| field.offset as usize + layout.objects.width() > class.size)
            || class.probed.iter().any(|field| field.offset >= class.size)
            || class.plan.as_ref().is_some_and(|plan| plan.min_size > class.size)
        {
            return Err(Unsupported::FieldOutsideObject.into());
        }
        self.specialise(class)
    }

    /// Picks out the classes that the collector, too, treats specially.
    fn specialise(&mut self, class: &mut ClassLayout) -> Result<(), Stop> {
        let name = class.name.replace('/', ".");
        let Some(strength) = jdk::referent_strength(&name) else {
            class.kind = match name.as_str() {
                "java.lang.Class" => InstanceKind::Mirror,
                "java.lang.ClassLoader" => InstanceKind::Loader,
                "java.lang.Thread" => InstanceKind::Thread,
                "java.lang.VirtualThread" => InstanceKind::VirtualThread,
                "jdk.internal.vm.Continuation" => InstanceKind::Continuation,
                // Its frames go to its thread.
                "java.lang.VirtualThread$VThreadContinuation" => InstanceKind::Plain,
                "jdk.internal.vm.StackChunk" if class.stack_size != 0 => InstanceKind::StackChunk,
                _ => class.kind,
            };
            return Ok(());
        };
        class.kind = InstanceKind::Reference(strength);
        let referent = class.fields.iter_mut().find(|field| field.offset as usize == self.offsets.referent);
        let (Some(referent), Some(owner)) = (referent, class.superclass) else {
            return Err(Unsupported::NoReferent.into());
        };
        referent.link =
            self.add_link(Link { strength, ..Link::field(LinkKind::Field, jdk::REFERENT, owner) })?;
        Ok(())
    }
}

impl ClassLayout {
    /// The name as JVMTI would give it, which for a hidden class has a slash before a suffix.
    pub fn binary_name(&self, has_own_loader_data: bool) -> String {
        jdk::from_internal_name(&self.name, has_own_loader_data.then_some(self.klass as u64))
    }

    #[inline(always)]
    pub fn size_of(&self, memory: &impl Memory, layout: &Layout, object: usize) -> usize {
        match self.kind {
            InstanceKind::ObjectArray | InstanceKind::PrimitiveArray => {
                layout.objects.array_size(memory, object, self.size, self.element_shift)
            }
            InstanceKind::Mirror => layout.mirror_size(memory, object),
            InstanceKind::StackChunk => {
                let stack =
                    jdk::stack_chunk_bytes(memory.u32(object + self.stack_size), layout.objects.width());
                (self.size + stack).next_multiple_of(layout.objects.alignment)
            }
            _ => self.size,
        }
    }
}

/// The place of a class in a cache of [`CACHE_SIZE`] entries.
#[inline(always)]
pub fn cache_line(klass: usize) -> usize {
    (klass >> 9 ^ klass >> 19) % CACHE_SIZE
}

/// The name of an array class is its signature.
fn is_array_name(name: &str) -> bool {
    name.starts_with('[') || name == MISNAMED_ARRAY
}

impl WellKnownOffsets {
    fn note(&mut self, class: &str, field: &str, offset: usize) {
        match (class, field) {
            ("java/lang/ref/Reference", jdk::REFERENT) => self.referent = offset,
            ("java/lang/Class", "classLoader") => self.class_loader = offset,
            ("java/lang/Thread", "name") => self.thread_name = offset,
            ("java/lang/VirtualThread", "cont") => self.continuation = offset,
            ("jdk/internal/vm/Continuation", "tail") => self.newest_chunk = Some(offset),
            ("java/lang/String", "value") => self.string_value = offset,
            ("java/lang/String", "coder") => self.string_coder = Some(offset),
            _ => {}
        }
    }
}
