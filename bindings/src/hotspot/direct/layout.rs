//! Where this JVM keeps things. Nearly all of it comes from the exported tables, each entry with the type
//! that the walker is prepared for; the rest is marked, and is borne out by the trial.

use std::ops::Range;

use super::memory::Memory;
use crate::hotspot::HotSpot;
use crate::hotspot::tables::read;

#[derive(Debug)]
pub struct Layout {
    pub objects: Objects,
    pub mirrors: Mirrors,
    pub klass: Klass,
    pub field_table: FieldTable,
    pub loader_data: LoaderData,
    /// From a method to its class: `Method`, `ConstMethod`, `ConstantPool`.
    pub method_holder: [usize; 3],
    /// JDK-8297499: before JDK 20, Parallel can unload the class of an array that is still alive.
    pub loses_array_classes: bool,
}

/// A compressed pointer is shifted and added to a base.
#[derive(Debug, Clone, Copy)]
pub struct Compression {
    base: usize,
    shift: u32,
}

#[derive(Debug, Clone)]
pub struct Objects {
    pub heap: Range<usize>,
    pub alignment: usize,
    pub array_length: usize,
    references: Option<Compression>,
    klasses: Option<Compression>,
    /// With compact headers, the class is in the top bits of the first word.
    header_shift: Option<u32>,
}

/// Offsets within a `java.lang.Class`.
#[derive(Debug)]
pub struct Mirrors {
    pub klass: usize,
    pub size_in_words: usize,
    pub static_references: usize,
}

/// Offsets within HotSpot's record of a class, and within what that points to.
#[derive(Debug)]
pub struct Klass {
    pub layout_helper: usize,
    pub name: usize,
    pub superclass: usize,
    pub mirror: usize,
    /// JDK 8 has the class object itself where later ones have a handle.
    pub mirror_is_handle: bool,
    pub loader_data: usize,
    pub interfaces: usize,
    pub constants: usize,
    pub array_class: usize,
    pub higher_dimension: usize,
    pub bottom_class: usize,
    /// The map of references follows the record and its two method tables.
    pub instance_size: usize,
    pub table_lengths: [usize; 2],
    pub map_length: usize,
    pub pool_size: usize,
    /// From the constant pool to the handle of its call sites.
    pub call_sites: Vec<usize>,
    pub symbol_length: usize,
    pub symbol_body: usize,
}

/// How a class lists its fields.
#[derive(Debug, Clone, Copy)]
pub enum FieldTable {
    /// Up to JDK 20: six 16-bit numbers each.
    Shorts { table: usize, count: usize },
    /// Later: a stream of numbers of varying length.
    Stream { table: usize },
}

/// Offsets within the record that holds a loader's, or a hidden class's, part of the JVM.
#[derive(Debug)]
pub struct LoaderData {
    /// The address of the pointer to the newest.
    pub newest: usize,
    pub next: usize,
    pub loader: usize,
    pub holds: Holds,
}

/// Where loader data keeps its references. Neither place is exported.
#[derive(Debug, Clone, Copy)]
pub enum Holds {
    /// JDK 8: a list of the loaders that it depends on, right after its own loader.
    Dependencies(usize),
    /// Later: chunks of handles, right before its list of classes.
    Handles(usize),
}

impl Layout {
    /// The error says why this JVM cannot be read.
    pub fn of(hotspot: &HotSpot) -> Result<Self, String> {
        let on = |flag| hotspot.tables.is_on(flag);
        // JDK 8 sets no flag when it picks the serial collector by itself.
        let by_default = hotspot.version == 8 && !on("UseConcMarkSweepGC") && hotspot.shows_garbage();
        if !hotspot.is_known() || cfg!(target_endian = "big") {
            Err(format!(
                "it knows little-endian 64-bit builds of JDK 8 to 25, and this is JDK {}",
                hotspot.version
            ))
        } else if !(by_default || ["UseSerialGC", "UseParallelGC", "UseG1GC"].into_iter().any(on)) {
            Err("it needs the Serial, Parallel or G1 collector".to_owned())
        } else {
            Self::from_tables(hotspot)
                .ok_or_else(|| "this JVM's tables lack an entry that it needs".to_owned())
        }
    }

    pub(super) fn from_tables(hotspot: &HotSpot) -> Option<Self> {
        let tables = &hotspot.tables;
        let at = |owner, name, types: &[&str]| tables.offset(owner, name, types);
        let instance = |name, types: &[&str]| at("InstanceKlass", name, types);
        let either = |name, type_name| at("Klass", name, &[type_name]).or(instance(name, &[type_name]));
        // SAFETY: an int has 32 bits.
        let in_mirror =
            |name| unsafe { tables.value::<i32>("java_lang_Class", name, &["int"]) }?.try_into().ok();
        let loader = at("ClassLoaderData", "_class_loader", &["oop", "OopHandle"])?;
        let mirror_is_handle = at("Klass", "_java_mirror", &["OopHandle"]).is_some();
        let klass = Klass {
            layout_helper: at("Klass", "_layout_helper", &["jint"])?,
            name: at("Klass", "_name", &["Symbol*"])?,
            superclass: at("Klass", "_super", &["Klass*"])?,
            mirror: at("Klass", "_java_mirror", &["oop", "OopHandle"])?,
            mirror_is_handle,
            loader_data: either("_class_loader_data", "ClassLoaderData*")?,
            interfaces: instance("_local_interfaces", &["Array<Klass*>*", "Array<InstanceKlass*>*"])?,
            constants: instance("_constants", &["ConstantPool*"])?,
            array_class: instance("_array_klasses", &["Klass*", "ObjArrayKlass*"])?,
            higher_dimension: at("ArrayKlass", "_higher_dimension", &["Klass*", "ObjArrayKlass*"])?,
            bottom_class: at("ObjArrayKlass", "_bottom_klass", &["Klass*"])?,
            instance_size: tables.size("InstanceKlass")?,
            table_lengths: [either("_vtable_len", "int")?, instance("_itable_len", &["int"])?],
            map_length: instance("_nonstatic_oop_map_size", &["int"])?,
            pool_size: tables.size("ConstantPool")?,
            call_sites: hotspot.way_to_call_sites()?,
            symbol_length: at("Symbol", "_length", &["u2", "unsigned short"])?,
            symbol_body: at("Symbol", "_body", &[""])?,
        };
        Some(Self {
            objects: Objects::of(hotspot)?,
            mirrors: Mirrors {
                klass: in_mirror("_klass_offset")?,
                size_in_words: in_mirror("_oop_size_offset")?,
                static_references: in_mirror("_static_oop_field_count_offset")?,
            },
            klass,
            field_table: match instance("_fieldinfo_stream", &["Array<u1>*"]) {
                Some(table) => FieldTable::Stream { table },
                None => FieldTable::Shorts {
                    table: instance("_fields", &["Array<u2>*"])?,
                    count: instance("_java_fields_count", &["u2"])?,
                },
            },
            loader_data: LoaderData {
                newest: tables.address("ClassLoaderDataGraph", "_head", &["ClassLoaderData*"])?,
                next: at("ClassLoaderData", "_next", &["ClassLoaderData*"])?,
                loader,
                holds: if mirror_is_handle {
                    Holds::Handles(at("ClassLoaderData", "_klasses", &["Klass*"])?.checked_sub(8)?)
                } else {
                    Holds::Dependencies(loader + 8)
                },
            },
            loses_array_classes: (12..20).contains(&hotspot.version) && tables.is_on("UseParallelGC"),
            method_holder: [
                at("Method", "_constMethod", &["ConstMethod*"])?,
                at("ConstMethod", "_constants", &["ConstantPool*"])?,
                at("ConstantPool", "_pool_holder", &["InstanceKlass*"])?,
            ],
        })
    }

    /// The object in a field of HotSpot's that is an object on JDK 8 and a handle later.
    pub fn object_at(&self, memory: &impl Memory, base: usize, offset: usize) -> usize {
        let field = memory.follow(base, offset);
        if self.klass.mirror_is_handle { memory.follow(field, 0) } else { field }
    }

    /// A class's `java.lang.Class`. It is null while a class is being built, or lies unused in the CDS archive.
    pub fn mirror(&self, memory: &impl Memory, klass: usize) -> usize {
        self.object_at(memory, klass, self.klass.mirror)
    }

    /// The text of one of HotSpot's symbols.
    pub fn symbol(&self, memory: &impl Memory, symbol: usize) -> String {
        let body = symbol + self.klass.symbol_body;
        let bytes =
            (body..body + memory.u16(symbol + self.klass.symbol_length)).map(|at| memory.u8(at)).collect();
        String::from_utf8(bytes)
            .unwrap_or_else(|error| simd_cesu8::mutf8::decode_lossy(error.as_bytes()).into_owned())
    }
}

impl Objects {
    fn of(hotspot: &HotSpot) -> Option<Self> {
        let tables = &hotspot.tables;
        // The two statics have moved from release to release.
        let compression = |flag, owner, prefix: &str| {
            let places = [(owner, ""), (owner, prefix), ("Universe", prefix)].into_iter();
            // SAFETY: an address is a word, and an int has 32 bits.
            let mut found = places.filter_map(|(owner, prefix)| unsafe {
                let base = tables.value(owner, &format!("{prefix}_base"), &["address"])?;
                Some(Compression { base, shift: tables.value(owner, &format!("{prefix}_shift"), &["int"])? })
            });
            if tables.is_on(flag) { found.next().map(Some) } else { Some(None) }
        };
        let klasses = compression("UseCompressedClassPointers", "CompressedKlassPointers", "_narrow_klass.")?;
        let compact = tables.is_on("UseCompactObjectHeaders");
        let reserved = tables.offset("CollectedHeap", "_reserved", &["MemRegion"])?;
        let region = [
            tables.offset("MemRegion", "_start", &["HeapWord*"])?,
            tables.offset("MemRegion", "_word_size", &["size_t"])?,
        ];
        // SAFETY: the heap object and its region are settled at start-up, and have these types. The flag has
        // at least 32 bits, of which the low ones come first.
        let ([start, words], alignment) = unsafe {
            let heap: usize = tables.value("Universe", "_collectedHeap", &["CollectedHeap*"])?;
            (
                region.map(|offset| read::<usize>(heap + reserved + offset)),
                read::<u32>(tables.flag("ObjectAlignmentInBytes")?),
            )
        };
        Some(Self {
            heap: start..start + 8 * words,
            alignment: Some(alignment as usize).filter(|alignment| alignment.is_power_of_two())?,
            array_length: if compact {
                8
            } else if klasses.is_some() {
                12
            } else {
                16
            },
            references: compression("UseCompressedOops", "CompressedOops", "_narrow_oop.")?,
            klasses,
            header_shift: if compact { Some(tables.constant("markWord::klass_shift")? as u32) } else { None },
        })
    }

    /// The size of a reference.
    #[inline(always)]
    pub fn width(&self) -> usize {
        if self.references.is_some() { 4 } else { 8 }
    }

    /// The object that the field or array slot at `address` refers to, or null.
    #[inline(always)]
    pub fn reference(&self, memory: &impl Memory, address: usize) -> usize {
        match self.references {
            None => memory.word(address),
            Some(compression) => match memory.u32(address) {
                0 => 0,
                narrow => compression.expand(narrow),
            },
        }
    }

    /// The record of an object's class.
    #[inline(always)]
    pub fn klass(&self, memory: &impl Memory, object: usize) -> usize {
        match (self.klasses, self.header_shift) {
            (Some(compression), Some(shift)) => compression.expand(memory.word(object) >> shift),
            (Some(compression), None) => compression.expand(memory.u32(object + 8)),
            (None, _) => memory.word(object + 8),
        }
    }
}

impl Compression {
    #[inline(always)]
    fn expand(self, narrow: usize) -> usize {
        self.base + (narrow << self.shift)
    }
}
