//! The offsets within HotSpot's structures, and the small reads that need only those.

use std::ops::Range;

use super::classes::ClassLayout;
use crate::memory::Memory;

/// Where one JVM keeps things. A `Klass` is HotSpot's record of a class, and a *mirror* is its `java.lang.Class`.
#[derive(Debug, Clone)]
pub struct Layout {
    pub objects: ObjectLayout,
    pub mirrors: MirrorOffsets,
    pub klass: KlassOffsets,
    pub classes: ClassLayout,
    pub loader_data: LoaderDataOffsets,
    pub method: MethodOffsets,
    /// JDK-8297499: before JDK 20, Parallel can unload the class of an array that is still alive.
    pub loses_array_classes: bool,
}

/// A compressed pointer is shifted and added to a base.
#[derive(Debug, Clone, Copy)]
pub struct Compression {
    pub(super) base: usize,
    pub(super) shift: u32,
}

/// The bounds of the heap, and the form of headers and references in it.
#[derive(Debug, Clone)]
pub struct ObjectLayout {
    pub heap: Range<usize>,
    pub alignment: usize,
    pub array_length: usize,
    pub(super) references: Option<Compression>,
    pub(super) klasses: Option<Compression>,
    /// With compact headers, the class is in the top bits of the first word.
    pub(super) header_shift: Option<u32>,
}

/// Offsets within a `java.lang.Class`.
#[derive(Debug, Clone)]
pub struct MirrorOffsets {
    pub klass: usize,
    pub size_in_words: usize,
    pub static_references: usize,
}

/// Offsets within HotSpot's record of a class, and within what that points to.
#[derive(Debug, Clone)]
pub struct KlassOffsets {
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
    /// From the constant pool to the handle of its call sites.
    pub call_sites: Vec<usize>,
    pub symbol_length: usize,
    pub symbol_body: usize,
}

/// The offsets that lead from a `Method` to its name and its class.
#[derive(Debug, Clone)]
pub struct MethodOffsets {
    /// Within the `Method`.
    pub const_method: usize,
    /// These two are within the `ConstMethod`.
    pub constants: usize,
    pub name_index: usize,
    /// Within the `ConstantPool`.
    pub pool_holder: usize,
}

/// Offsets within the record that holds a loader's, or a hidden class's, part of the JVM.
#[derive(Debug, Clone)]
pub struct LoaderDataOffsets {
    /// The address of the pointer to the newest.
    pub newest: usize,
    pub next: usize,
    pub loader: usize,
    pub references: LoaderReferences,
}

/// Where loader data keeps its references. Neither place is exported.
#[derive(Debug, Clone, Copy)]
pub enum LoaderReferences {
    /// JDK 8: a list of the loaders that it depends on, right after its own loader.
    Dependencies(usize),
    /// Later: chunks of handles, right before its list of classes.
    Handles(usize),
}

/// The word in a class's record that says how large its objects are.
#[derive(Debug, Clone, Copy)]
pub struct LayoutHelper(usize);

impl LayoutHelper {
    pub fn at(memory: &impl Memory, address: usize) -> Self {
        Self(memory.u32(address))
    }

    /// Whether the class is an ordinary one, and so has a constant pool.
    pub fn is_instance(self) -> bool {
        self.0 as i32 > 0
    }

    pub fn is_array(self) -> bool {
        self.0 >> 31 == 1
    }

    pub fn is_object_array(self) -> bool {
        self.0 >> 30 == 0b10
    }

    /// The size of an instance, or of an array's header.
    pub fn size(self) -> usize {
        if self.is_array() { self.0 >> 16 & 0xff } else { self.0 & !7 }
    }

    /// The size of an array's element, as a power of two.
    pub fn element_shift(self) -> u32 {
        self.0 as u32 & 0x3f
    }
}

impl Layout {
    pub fn helper(&self, memory: &impl Memory, klass: usize) -> LayoutHelper {
        LayoutHelper::at(memory, klass + self.klass.layout_helper)
    }

    /// The size of a `java.lang.Class`, with the static fields that it has.
    #[inline(always)]
    pub fn mirror_size(&self, memory: &impl Memory, mirror: usize) -> usize {
        8 * memory.u32(mirror + self.mirrors.size_in_words)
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

    /// The class object and the name of a method, given its `jmethodID`, which points to a pointer to it.
    pub fn method(&self, memory: &impl Memory, id: usize) -> Option<(usize, String)> {
        let const_method = memory.follow(memory.follow(id, 0), self.method.const_method);
        let pool = memory.follow(const_method, self.method.constants);
        let mirror = self.mirror(memory, memory.follow(pool, self.method.pool_holder));
        let name =
            || self.classes.pool_symbol(memory, pool, memory.u16(const_method + self.method.name_index));
        (mirror != 0).then(|| (mirror, self.symbol(memory, name())))
    }

    /// The direct interfaces of a class that is no array.
    pub fn interfaces(&self, memory: &impl Memory, klass: usize) -> impl Iterator<Item = usize> {
        let array = memory.word(klass + self.klass.interfaces);
        // The count is the low half of a 32-bit length, since a class file allows no more.
        (0..if array == 0 { 0 } else { memory.u16(array) })
            .map(move |index| memory.word(array + 8 + 8 * index))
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

impl ObjectLayout {
    /// Whether an object could start at this address.
    pub fn is_in_heap(&self, address: usize) -> bool {
        self.heap.contains(&address) && address.is_multiple_of(8)
    }

    /// The size of an array, given what the [`LayoutHelper`] of its class says.
    #[inline(always)]
    pub fn array_size(&self, memory: &impl Memory, array: usize, header: usize, element_shift: u32) -> usize {
        let bytes = header + (memory.u32(array + self.array_length) << element_shift);
        (bytes + self.alignment - 1) & !(self.alignment - 1)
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

    /// Whether the field at `address` is null. Unlike [`Self::reference`], it is right with any collector.
    #[inline(always)]
    pub fn is_null(&self, memory: &impl Memory, address: usize) -> bool {
        match self.references {
            Some(_) => memory.u32(address) == 0,
            // Generational ZGC keeps colours in the low bits, of null too.
            None => memory.word(address) >> 16 == 0,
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
