//! Finds the layout of the running JVM.
//!
//! Nearly all of it comes from the exported tables, each entry with the type that the reader is prepared for.
//! The rest is marked, and the direct walker's self-check confirms it.

use super::classes::{ClassLayout, FieldTable};
use super::offsets::{
    Compression, KlassOffsets, Layout, LoaderDataOffsets, LoaderReferences, MethodOffsets, MirrorOffsets,
    ObjectLayout,
};
use crate::jvm::HotSpot;
use crate::tables::read;

impl Layout {
    /// Gives `None` if the tables lack an entry.
    pub fn from_tables(hotspot: &HotSpot) -> Option<Self> {
        let tables = &hotspot.tables;
        let at = |owner, name, types: &[&str]| hotspot.offset(owner, name, types);
        let instance = |name, types: &[&str]| at("InstanceKlass", name, types);
        let either = |name, type_name| at("Klass", name, &[type_name]).or(instance(name, &[type_name]));
        let in_mirror = |name| hotspot.offset_in_mirror(name);
        let classes = ClassLayout::of(hotspot)?;
        let loader = at("ClassLoaderData", "_class_loader", &["oop", "OopHandle"])?;
        let mirror_is_handle = at("Klass", "_java_mirror", &["OopHandle"]).is_some();
        let klass = KlassOffsets {
            layout_helper: at("Klass", "_layout_helper", &["jint"])?,
            name: classes.name,
            superclass: classes.superclass,
            mirror: at("Klass", "_java_mirror", &["oop", "OopHandle"])?,
            mirror_is_handle,
            loader_data: either("_class_loader_data", "ClassLoaderData*")?,
            interfaces: instance("_local_interfaces", &["Array<Klass*>*", "Array<InstanceKlass*>*"])?,
            constants: classes.constants,
            array_class: instance("_array_klasses", &["Klass*", "ObjArrayKlass*"])?,
            higher_dimension: at("ArrayKlass", "_higher_dimension", &["Klass*", "ObjArrayKlass*"])?,
            bottom_class: at("ObjArrayKlass", "_bottom_klass", &["Klass*"])?,
            instance_size: tables.size("InstanceKlass")?,
            table_lengths: [either("_vtable_len", "int")?, instance("_itable_len", &["int"])?],
            map_length: instance("_nonstatic_oop_map_size", &["int"])?,
            call_sites: hotspot.offsets_to_call_sites()?,
            symbol_length: classes.symbol_length,
            symbol_body: classes.symbol_body,
        };
        Some(Self {
            objects: ObjectLayout::of(hotspot)?,
            mirrors: MirrorOffsets {
                klass: in_mirror("_klass_offset")?,
                size_in_words: in_mirror("_oop_size_offset")?,
                static_references: in_mirror("_static_oop_field_count_offset")?,
            },
            klass,
            classes,
            loader_data: LoaderDataOffsets {
                newest: tables.address("ClassLoaderDataGraph", "_head", &["ClassLoaderData*"])?,
                next: at("ClassLoaderData", "_next", &["ClassLoaderData*"])?,
                loader,
                references: if mirror_is_handle {
                    LoaderReferences::Handles(at("ClassLoaderData", "_klasses", &["Klass*"])?.checked_sub(8)?)
                } else {
                    LoaderReferences::Dependencies(loader + 8)
                },
            },
            loses_array_classes: (12..20).contains(&hotspot.version) && tables.is_on("UseParallelGC"),
            method: MethodOffsets {
                const_method: at("Method", "_constMethod", &["ConstMethod*"])?,
                constants: at("ConstMethod", "_constants", &["ConstantPool*"])?,
                name_index: at("ConstMethod", "_name_index", &["u2"])?,
                pool_holder: at("ConstantPool", "_pool_holder", &["InstanceKlass*"])?,
            },
        })
    }
}

impl ClassLayout {
    /// Gives `None` if the tables lack an entry.
    pub fn of(hotspot: &HotSpot) -> Option<Self> {
        let at = |owner, name, types: &[&str]| hotspot.offset(owner, name, types);
        let instance = |name, types: &[&str]| at("InstanceKlass", name, types);
        Some(Self {
            name: at("Klass", "_name", &["Symbol*"])?,
            superclass: at("Klass", "_super", &["Klass*"])?,
            constants: instance("_constants", &["ConstantPool*"])?,
            pool_size: hotspot.tables.size("ConstantPool")?,
            symbol_length: at("Symbol", "_length", &["u2", "unsigned short"])?,
            symbol_body: at("Symbol", "_body", &[""])?,
            field_table: match instance("_fieldinfo_stream", &["Array<u1>*"]) {
                Some(table) => FieldTable::Stream { table },
                None => FieldTable::Shorts {
                    table: instance("_fields", &["Array<u2>*"])?,
                    count: instance("_java_fields_count", &["u2"])?,
                },
            },
        })
    }
}

impl ObjectLayout {
    /// Gives `None` if the tables lack an entry.
    pub fn of(hotspot: &HotSpot) -> Option<Self> {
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
}
