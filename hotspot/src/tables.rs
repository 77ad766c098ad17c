//! The tables that HotSpot exports for debuggers: where each field of its structures lies.

use std::ffi::{CStr, c_char};

use rustc_hash::FxHashMap as HashMap;

use crate::library::Library;

/// Reads a value of the JVM's. Outside a pause, that is only safe for what is settled at start-up.
///
/// # Safety
/// A `T` lies at `address`, and nothing is writing it.
#[inline(always)]
pub unsafe fn read<T: Copy>(address: usize) -> T {
    // SAFETY: the caller vouches for it.
    unsafe { std::ptr::with_exposed_provenance::<T>(address).read_unaligned() }
}

#[derive(Debug)]
pub struct Tables {
    fields: HashMap<(&'static str, &'static str), Field>,
    sizes: HashMap<&'static str, usize>,
    constants: HashMap<&'static str, u64>,
    int_constants: HashMap<&'static str, i32>,
}

#[derive(Debug, Clone, Copy)]
struct Field {
    type_name: &'static str,
    is_static: bool,
    /// The address of a static field, or the offset of another.
    location: usize,
}

impl Tables {
    pub fn read(library: &Library) -> Option<Self> {
        let word = |name: String| {
            // SAFETY: each of these symbols is a word: a table's address, or a size or offset within its rows.
            library.symbol(&name).map(|symbol| unsafe { read::<usize>(symbol.expose_provenance()) })
        };
        let column = |table: &str, column: &str| word(format!("gHotSpotVM{table}Entry{column}Offset"));
        let rows = |table: &str, key: &str| {
            let (first, stride) =
                (word(format!("gHotSpotVM{table}s"))?, word(format!("gHotSpotVM{table}EntryArrayStride"))?);
            let name = column(table, key)?;
            // SAFETY: every row has a name, but for the last, whose name is null.
            let named = (0..)
                .map(move |index| first + index * stride)
                .map(move |row| (row, unsafe { text(row + name) }));
            (first != 0).then(|| named.take_while(|(_, name)| !name.is_empty()))
        };
        let [name, type_name, is_static, offset, address] =
            ["FieldName", "TypeString", "IsStatic", "Offset", "Address"].map(|name| column("Struct", name));
        let (name, type_name, is_static, offset, address) =
            (name?, type_name?, is_static?, offset?, address?);
        // SAFETY: the columns are where the library says, and have these types.
        let fields = rows("Struct", "TypeName")?.map(|(row, owner)| unsafe {
            let is_static = read::<i32>(row + is_static) != 0;
            let location = read(row + if is_static { address } else { offset });
            ((owner, text(row + name)), Field { type_name: text(row + type_name), is_static, location })
        });
        let size = column("Type", "Size")?;
        // SAFETY: as above.
        let sizes = rows("Type", "TypeName")?.map(|(row, name)| (name, unsafe { read(row + size) }));
        let value = column("LongConstant", "Value")?;
        // SAFETY: as above.
        let constants = rows("LongConstant", "Name")?.map(|(row, name)| (name, unsafe { read(row + value) }));
        let int_value = column("IntConstant", "Value")?;
        // SAFETY: as above.
        let ints = rows("IntConstant", "Name")?.map(|(row, name)| (name, unsafe { read(row + int_value) }));
        Some(Self {
            fields: fields.collect(),
            sizes: sizes.collect(),
            constants: constants.collect(),
            int_constants: ints.collect(),
        })
    }

    /// The offset of a field, provided that it has one of the `types` that the caller is prepared for.
    pub fn offset(&self, owner: &str, name: &str, types: &[&str]) -> Option<usize> {
        self.locate(owner, name, types, false)
    }

    /// The address of a static field, on the same terms.
    pub fn address(&self, owner: &str, name: &str, types: &[&str]) -> Option<usize> {
        self.locate(owner, name, types, true)
    }

    /// The size of a structure.
    pub fn size(&self, name: &str) -> Option<usize> {
        self.sizes.get(name).copied()
    }

    /// A 64-bit constant.
    pub fn constant(&self, name: &str) -> Option<u64> {
        self.constants.get(name).copied()
    }

    /// A 32-bit constant.
    pub fn int_constant(&self, name: &str) -> Option<i32> {
        self.int_constants.get(name).copied()
    }

    /// Whether a structure has this field, of whatever type.
    pub fn has_field(&self, owner: &str, name: &str) -> bool {
        let fields: &HashMap<(&str, &str), Field> = &self.fields;
        fields.contains_key(&(owner, name))
    }

    /// The value of a static field that is settled once the JVM has started.
    ///
    /// # Safety
    /// `T` has the size of each of `types`.
    pub unsafe fn value<T: Copy>(&self, owner: &str, name: &str, types: &[&str]) -> Option<T> {
        // SAFETY: the table gives the address and the type, and the caller vouches for `T`.
        self.address(owner, name, types).map(|address| unsafe { read(address) })
    }

    fn locate(&self, owner: &str, name: &str, types: &[&str], is_static: bool) -> Option<usize> {
        let fields: &HashMap<(&str, &str), Field> = &self.fields;
        let field = fields.get(&(owner, name))?;
        (field.is_static == is_static && types.contains(&field.type_name)).then_some(field.location)
    }

    /// Whether a boolean `-XX` flag exists and is set.
    pub fn is_on(&self, flag: &str) -> bool {
        // SAFETY: every flag's value has at least one byte.
        self.flag(flag).is_some_and(|address| unsafe { read::<u8>(address) } != 0)
    }

    /// The address of a flag's value.
    pub fn flag(&self, flag: &str) -> Option<usize> {
        let (owner, &size) =
            ["JVMFlag", "Flag"].into_iter().find_map(|owner| Some((owner, self.sizes.get(owner)?)))?;
        let (name, address) =
            (self.offset(owner, "_name", &["const char*"])?, self.offset(owner, "_addr", &[""])?);
        // SAFETY: `flags` points to `numFlags` records, each with a name or null, and its value's address.
        unsafe {
            let first: usize = self.value(owner, "flags", &["JVMFlag*", "Flag*"])?;
            let mut rows =
                (0..self.value(owner, "numFlags", &["size_t"])?).map(|index: usize| first + index * size);
            rows.find(|row| text(row + name) == flag)
                .map(|row| read(row + address))
                .filter(|&address| address != 0)
        }
    }
}

/// Gives an empty string for null.
///
/// # Safety
/// At `address` lies null, or a pointer to a string that the JVM never frees.
pub unsafe fn text(address: usize) -> &'static str {
    // SAFETY: the caller vouches for it.
    unsafe {
        read::<*const c_char>(address).as_ref().map_or("", |text| CStr::from_ptr(text).to_str().unwrap_or(""))
    }
}
