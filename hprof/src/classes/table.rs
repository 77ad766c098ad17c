//! The classes with their names and fields, and the links for those fields.

use heapsets_engine::heap::{ClassId, Link, LinkId, LinkKind, jdk};
use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::records::{ClassRecord, FieldRecord, Type};
use crate::scan::Names;

/// A JVM's stack overflows long before it has loaded so many superclasses.
const MAX_SUPERCLASSES: usize = 1000;
const MAX_DIMENSIONS: usize = 255;

/// The links with which the table starts.
pub mod links {
    use heapsets_engine::heap::LinkId;
    use heapsets_engine::heap::LinkKind::{self, *};

    pub const KINDS: [LinkKind; 9] =
        [Class, Element, Supertype, Loader, LoadedClass, ArrayClass, ClassData, ConstantPool, CallSites];
    pub const ELEMENT: LinkId = 1;

    /// The link of one of the [`KINDS`].
    pub fn of(kind: LinkKind) -> LinkId {
        KINDS.iter().position(|&it| it == kind).expect("the kind needs no name") as LinkId
    }
}

/// It tells an instance field from all others of the dump.
pub type FieldId = u32;

#[derive(Debug)]
pub struct Field {
    pub id: FieldId,
    pub name: String,
    pub kind: Type,
    pub owner: ClassId,
    /// It is `None` for a primitive field.
    pub link: Option<LinkId>,
}

#[derive(Debug, Default)]
pub struct DumpedClass {
    /// A class that the dump lacks has the id zero.
    pub record: ClassRecord,
    pub name: String,
    /// The class itself, and then its superclasses.
    pub lineage: Vec<ClassId>,
    /// Its own instance fields, in the order of the dump.
    pub fields: Vec<Field>,
}

#[derive(Debug)]
pub struct ClassTable {
    pub list: Vec<DumpedClass>,
    pub links: Vec<Link>,
    /// `java.lang.Class`.
    pub class_class: ClassId,
    /// It stands for the classes that the dump has objects of, but no record for.
    pub unknown: ClassId,
    /// By the letter of their elements' type.
    primitive_arrays: [ClassId; 128],
    ids: FxHashMap<u64, ClassId>,
}

impl ClassTable {
    /// Takes the records, each with its position in the file.
    pub fn new(records: Vec<(u64, ClassRecord)>, names: &Names) -> Result<Self> {
        let links = links::KINDS.map(Link::of_kind).into();
        let (list, ids) = (Vec::new(), FxHashMap::default());
        let mut table = Self { list, links, class_class: 0, unknown: 0, primitive_arrays: [0; 128], ids };
        let (mut positions, mut field_count) = (Vec::new(), 0);
        for (position, record) in records {
            let owner = table.list.len() as ClassId;
            // If a class has several records, the first counts.
            if record.id == 0 || *table.ids.entry(record.id).or_insert(owner) != owner {
                continue;
            }
            let field = |&FieldRecord { name, kind }: &FieldRecord| {
                let name = names.string(name).into_owned();
                let link = (kind == Type::REFERENCE)
                    .then(|| table.add_link(Link::field(LinkKind::Field, &name, owner)));
                field_count += 1;
                Field { id: field_count, name, kind, owner, link }
            };
            let (fields, name) = (record.fields.iter().map(field).collect(), names.class(record.id));
            if name.matches("[]").count() > MAX_DIMENSIONS {
                return Err(Error::damaged(position, "an array class has too many dimensions"));
            }
            table.list.push(DumpedClass { record, name, lineage: Vec::new(), fields });
            positions.push(position);
        }
        for (class, position) in (0..).zip(positions) {
            let superclass = |&class: &ClassId| table.id(table[class].record.superclass);
            let lineage: Vec<_> =
                std::iter::successors(Some(class), superclass).take(MAX_SUPERCLASSES).collect();
            if lineage.len() == MAX_SUPERCLASSES {
                return Err(Error::damaged(position, "the superclasses of a class have no end"));
            }
            table.list[class as usize].lineage = lineage;
        }
        table.class_class = table.find_or_add("java.lang.Class");
        table.unknown = table.find_or_add("(class not in the dump)");
        for letter in Type::PRIMITIVES {
            let name = jdk::binary_name(&format!("[{}", char::from(letter)));
            table.primitive_arrays[usize::from(letter)] = table.find_or_add(&name);
        }
        Ok(table)
    }

    /// The class with this id in the dump.
    #[inline(always)]
    pub fn id(&self, id: u64) -> Option<ClassId> {
        self.ids.get(&id).copied()
    }

    #[inline(always)]
    pub fn array_of(&self, kind: Type) -> ClassId {
        self.primitive_arrays[usize::from(kind.0)]
    }

    pub fn iter(&self) -> impl Iterator<Item = (ClassId, &DumpedClass)> {
        (0..).zip(&self.list)
    }

    /// What `find` gives for each class, in the order of their ids.
    pub fn by_class<T>(&self, find: impl Fn(ClassId) -> Option<T>) -> Vec<Option<T>> {
        self.iter().map(|(class, _)| find(class)).collect()
    }

    /// A class of the boot loader.
    pub fn find(&self, name: &str) -> Option<ClassId> {
        self.iter().find(|(_, class)| class.record.loader == 0 && class.name == name).map(|(id, _)| id)
    }

    /// A class and then its superclasses.
    pub fn lineage(&self, class: ClassId) -> impl DoubleEndedIterator<Item = &DumpedClass> {
        self[class].lineage.iter().map(|&class| &self[class])
    }

    /// The fields of an instance in the order of its record, which has those of the superclass last.
    pub fn fields(&self, class: ClassId) -> impl Iterator<Item = &Field> {
        self.lineage(class).flat_map(|class| &class.fields)
    }

    /// The types of the fields of each superclass, from `Object` down, and then of the class itself.
    pub fn field_types(&self, class: ClassId) -> impl Iterator<Item = impl Iterator<Item = Type>> {
        self.lineage(class).rev().map(|class| class.fields.iter().map(|field| field.kind))
    }

    /// The field that a name means in the code of a class.
    pub fn field(&self, class: ClassId, name: &str) -> Option<&Field> {
        self.fields(class).find(|field| field.name == name)
    }

    /// The value of a static field of a class of the boot loader.
    pub fn static_value(&self, names: &Names, class: &str, field: &str) -> Option<u64> {
        let statics = &self[self.find(class)?].record.statics;
        statics.iter().find(|(it, _)| names.string(it.name) == field).map(|&(_, value)| value)
    }

    pub fn add_link(&mut self, link: Link) -> LinkId {
        self.links.push(link);
        self.links.len() as LinkId - 1
    }

    fn find_or_add(&mut self, name: &str) -> ClassId {
        self.find(name).unwrap_or_else(|| {
            let id = self.list.len() as ClassId;
            self.list.push(DumpedClass {
                name: name.to_owned(),
                lineage: vec![id],
                ..DumpedClass::default()
            });
            id
        })
    }
}

impl std::ops::Index<ClassId> for ClassTable {
    type Output = DumpedClass;

    fn index(&self, class: ClassId) -> &DumpedClass {
        &self.list[class as usize]
    }
}
