//! The loaded classes, and which of them a pattern means.

use std::ops::Index;

use fixedbitset::FixedBitSet;

use super::ids::{ClassId, ObjectId};
use crate::pattern::Pattern;

/// The supertypes of every array.
const ARRAY_SUPERTYPES: [&str; 3] = ["java.lang.Object", "java.lang.Cloneable", "java.io.Serializable"];

/// The name by which a set means the boot loader, which has no class.
pub const BOOT_LOADER: &str = "bootstrap";

/// A loaded class.
#[derive(Debug, Clone, Default)]
pub struct Class {
    /// The binary name, as in `a.B$C` and `int[]`.
    pub name: String,
    /// The superclass and the interfaces; indirect ones may be listed too.
    pub supertypes: Vec<ClassId>,
    /// For an array of objects, the class that remains when all dimensions are taken off.
    pub innermost: Option<ClassId>,
    /// The `java.lang.Class` instance.
    pub mirror: Option<ObjectId>,
    /// Its defining loader, unless that is the boot loader.
    pub loader: Option<ObjectId>,
    /// The class of that loader.
    pub loader_class: Option<ClassId>,
    /// The primitive instance fields that it declares. A walker may leave them out if no set has a condition.
    pub primitive_fields: Vec<String>,
    /// Whether it is never unloaded, so that its class object counts as a GC root.
    pub permanent: bool,
    /// Whether the JVM withheld its fields, as it does until a class is linked.
    pub fields_unknown: bool,
    /// A heap dump does not say which classes implement an interface, or even what is one.
    pub implementers: Implementers,
}

/// Which classes may implement a type without having it among their [`Class::supertypes`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Implementers {
    /// None do.
    #[default]
    Known,
    /// Any class that the boot loader has not defined.
    OutsideBootLoader,
    /// Any class.
    Unknown,
}

/// The classes of a heap, numbered from zero.
#[derive(Debug)]
pub struct Classes {
    classes: Vec<Class>,
    lineages: Vec<Vec<ClassId>>,
}

impl Classes {
    /// Works out every class's supertypes.
    pub fn new(classes: Vec<Class>) -> Self {
        let lineage = |class: ClassId| {
            let mut all = vec![class];
            let mut next = 0;
            while let Some(&class) = all.get(next) {
                // An id that is out of range is reported when the snapshot is built.
                for supertype in classes.get(class as usize).into_iter().flat_map(|class| &class.supertypes) {
                    if !all.contains(supertype) {
                        all.push(*supertype);
                    }
                }
                next += 1;
            }
            all
        };
        let lineages = (0..classes.len() as ClassId).map(lineage).collect();
        Self { classes, lineages }
    }

    /// The number of classes.
    pub fn count(&self) -> usize {
        self.classes.len()
    }

    /// The classes with their ids.
    pub fn iter(&self) -> impl Iterator<Item = (ClassId, &Class)> {
        (0..).zip(&self.classes)
    }

    /// The class itself and all its supertypes, each once.
    pub fn lineage(&self, class: ClassId) -> &[ClassId] {
        &self.lineages[class as usize]
    }

    /// A class of the boot loader.
    pub fn boot_class(&self, name: &str) -> Option<ClassId> {
        self.iter().find(|(_, class)| class.loader_class.is_none() && class.name == name).map(|(id, _)| id)
    }

    /// The classes for which `test` holds.
    pub fn select(&self, test: impl Fn(ClassId, &Class) -> bool) -> FixedBitSet {
        let mut selected = FixedBitSet::with_capacity(self.count());
        selected.extend(self.iter().filter(|&(id, class)| test(id, class)).map(|(id, _)| id as usize));
        selected
    }

    /// The classes whose name matches. With `subclasses`, also their subtypes, as `instanceof` sees them.
    pub fn matching(&self, pattern: &Pattern, subclasses: bool) -> FixedBitSet {
        let named = self.select(|_, class| pattern.matches_class(&class.name));
        if !subclasses {
            return named;
        }
        self.select(|id, class| {
            self.lineage(id).iter().any(|&supertype| named.contains(supertype as usize))
                || self.array_supertypes(class).any(|name| pattern.matches_class(&name))
        })
    }

    /// The classes whose defining loader is an instance of a class that matches.
    pub fn defined_by(&self, loader: &Pattern, subclasses: bool) -> FixedBitSet {
        let (loaders, boot) = (self.matching(loader, subclasses), loader.matches(BOOT_LOADER));
        self.select(|_, class| class.loader_class.map_or(boot, |loader| loaders.contains(loader as usize)))
    }

    /// The supertypes of an array class. They are names and not ids: a `Circle[]` is a `Shape[]` even if the
    /// class `Shape[]` is not loaded.
    fn array_supertypes(&self, class: &Class) -> impl Iterator<Item = String> {
        let dimensions = (class.name.len() - class.name.trim_end_matches("[]").len()) / 2;
        let shallower = (0..dimensions).flat_map(|depth| ARRAY_SUPERTYPES.map(|name| (name, depth)));
        let elements = class.innermost.into_iter().flat_map(|innermost| {
            let supertypes = self.lineage(innermost).iter().map(|&supertype| self[supertype].name.as_str());
            supertypes.chain([ARRAY_SUPERTYPES[0]])
        });
        shallower
            .chain(elements.map(move |name| (name, dimensions)))
            .map(|(name, depth)| name.to_owned() + &"[]".repeat(depth))
    }
}

impl Index<ClassId> for Classes {
    type Output = Class;

    fn index(&self, class: ClassId) -> &Class {
        &self.classes[class as usize]
    }
}
