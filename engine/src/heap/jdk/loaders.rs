//! How classes and their loaders keep each other alive.

use fixedbitset::FixedBitSet;

use super::names::is_hidden;
use crate::heap::classes::{Class, Classes};
use crate::heap::ids::ClassId;
use crate::heap::links::LinkKind;
use crate::pattern::Pattern;

const BUILT_IN_LOADERS: [&str; 4] = [
    "jdk.internal.loader.ClassLoaders$AppClassLoader",
    "jdk.internal.loader.ClassLoaders$PlatformClassLoader",
    "sun.misc.Launcher$AppClassLoader",
    "sun.misc.Launcher$ExtClassLoader",
];

/// Whether this is the class of one of the JDK's own loaders, which live as long as the JVM does.
pub fn is_built_in_loader(loader_class: &str) -> bool {
    BUILT_IN_LOADERS.contains(&loader_class)
}

/// Whether this is the class of the loader that defines the JDK's classes which the boot loader does not.
pub fn is_platform_loader(loader_class: &str) -> bool {
    is_built_in_loader(loader_class) && !loader_class.ends_with("$AppClassLoader")
}

/// Whether a class is never unloaded. `loader_class` is `None` for the boot loader.
pub fn is_permanent(name: &str, loader_class: Option<&str>) -> bool {
    loader_class.is_none_or(is_built_in_loader) && !is_hidden(name)
}

/// `java.lang.ClassLoader` and its subclasses.
pub fn loader_classes(classes: &Classes) -> FixedBitSet {
    classes.matching(&Pattern::new("java.lang.ClassLoader"), true)
}

/// Whether this is the field in which a class object keeps its loader. A source may give that reference as this
/// field or as [`LinkKind::Loader`].
pub fn is_loader_field(class: &str, field: &str) -> bool {
    class == "java.lang.Class" && field == "classLoader"
}

/// One end of a reference that the JVM keeps outside the Java heap.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Metadata {
    /// The `java.lang.Class` object of this class.
    Class(ClassId),
    /// The loader that defined this class. The boot loader is no object, so a source skips its references.
    LoaderOf(ClassId),
}

/// The references that follow from the table of classes alone, each as holder, kind and target. A source
/// that cannot read the JVM's own records adds these.
///
/// A loader does not keep a hidden class, unless that was defined with the option `STRONG`. Only the JVM's
/// records tell that.
pub fn implied_references(id: ClassId, class: &Class) -> Vec<(Metadata, LinkKind, Metadata)> {
    let (own, loader) = (Metadata::Class(id), Metadata::LoaderOf(id));
    let mut references = Vec::new();
    if let Some(element) = class.innermost.map(Metadata::Class) {
        references.extend([(own, LinkKind::ArrayClass, element), (element, LinkKind::ArrayClass, own)]);
    } else {
        references.push((own, LinkKind::Loader, loader));
        references.extend((!is_hidden(&class.name)).then_some((loader, LinkKind::LoadedClass, own)));
    }
    references
        .extend(class.supertypes.iter().map(|&above| (own, LinkKind::Supertype, Metadata::Class(above))));
    references
}
