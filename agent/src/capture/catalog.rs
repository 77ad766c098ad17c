//! The loaded classes with their names, loaders and supertypes.

use heapsets_bindings::{Capability, Class, Env, Jni, Object, Result, Vm};
use heapsets_engine::heap::jdk::{Fillers, is_permanent};
use heapsets_engine::heap::{self, ClassId, Classes};
use rustc_hash::FxHashMap;

/// Classes, numbered as in `classes`. It holds them all alive, so it must be gone before a walk from the roots.
pub struct Catalog<'f> {
    pub entries: Vec<Entry<'f>>,
    /// Every loader but the boot loader.
    pub loaders: Vec<Object<'f>>,
    pub classes: Vec<heap::Class>,
    java_version: u32,
}

pub struct Entry<'f> {
    pub class: Class<'f>,
    /// An index into `loaders`.
    pub loader: Option<usize>,
    pub is_interface: bool,
}

impl<'f> Catalog<'f> {
    pub fn read(vm: Vm, jni: &Jni<'f>) -> Result<Self> {
        // Its tags give the number of a class or loader, counted from one.
        let numbers = Env::new(vm, &[Capability::TagObjects])?;
        let mut catalog = Self {
            entries: Vec::new(),
            loaders: Vec::new(),
            classes: Vec::new(),
            java_version: numbers.java_version(),
        };
        for class in numbers.loaded_classes(jni)? {
            // JDK 8 lists a class once for each loader that has asked for it.
            if numbers.tag(*class)? != 0 {
                continue;
            }
            let mut loader = None;
            if let Some(object) = numbers.class_loader(jni, class)? {
                if numbers.tag(object)? == 0 {
                    catalog.loaders.push(object);
                    numbers.set_tag(object, catalog.loaders.len() as i64)?;
                }
                loader = Some(numbers.tag(object)? as usize - 1);
            }
            catalog.entries.push(Entry { class, loader, is_interface: numbers.is_interface(class)? });
            catalog.classes.push(heap::Class { name: numbers.class_name(class)?, ..heap::Class::default() });
            numbers.set_tag(*class, catalog.entries.len() as i64)?;
        }
        let class_of = |&loader| Ok((numbers.tag(*jni.class_of(loader))? as ClassId).checked_sub(1));
        let loader_classes = catalog.loaders.iter().map(class_of).collect::<Result<Vec<_>>>()?;
        let loader_names = catalog
            .loaders
            .iter()
            .map(|&loader| numbers.class_name(jni.class_of(loader)))
            .collect::<Result<Vec<_>>>()?;
        for (entry, class) in catalog.entries.iter().zip(&mut catalog.classes) {
            class.loader_class = entry.loader.and_then(|loader| loader_classes[loader]);
            let interfaces = numbers.interfaces(jni, entry.class)?;
            class.fields_unknown = interfaces.is_none();
            class.permanent =
                is_permanent(&class.name, entry.loader.map(|loader| loader_names[loader].as_str()));
            for supertype in jni.superclass(entry.class).into_iter().chain(interfaces.unwrap_or_default()) {
                class.supertypes.extend((numbers.tag(*supertype)? as ClassId).checked_sub(1));
            }
        }
        catalog.find_elements();
        catalog.find_interfaces_of_unlinked(jni);
        Ok(catalog)
    }

    /// The classes for matching patterns against.
    pub fn table(&self) -> Classes {
        Classes::new(self.classes.clone())
    }

    /// A class of the boot loader.
    pub fn boot_class(&self, name: &str) -> Option<ClassId> {
        let mut classes = self.entries.iter().zip(&self.classes);
        classes
            .position(|(entry, class)| entry.loader.is_none() && class.name == name)
            .map(|id| id as ClassId)
    }

    /// The JDK's `Unsafe`.
    pub fn unsafe_class(&self) -> Option<Class<'f>> {
        let id = self.boot_class("jdk.internal.misc.Unsafe").or_else(|| self.boot_class("sun.misc.Unsafe"));
        id.map(|id| self.entries[id as usize].class)
    }

    /// The classes with which the collector fills gaps.
    pub fn fillers(&self) -> Fillers {
        Fillers::of(self.java_version, |name| self.boot_class(name))
    }

    fn find_elements(&mut self) {
        let keys = || {
            self.entries.iter().zip(&self.classes).map(|(entry, class)| (entry.loader, class.name.as_str()))
        };
        let by_name: FxHashMap<_, ClassId> = keys().zip(0..).collect();
        let innermost = |(loader, name): (_, &str)| {
            by_name.get(&(loader, name.strip_suffix("[]")?.trim_end_matches("[]"))).copied()
        };
        let innermost: Vec<_> = keys().map(innermost).collect();
        self.classes.iter_mut().zip(innermost).for_each(|(class, innermost)| class.innermost = innermost);
    }

    /// JVMTI withholds an unlinked class's interfaces, so each one has to be tried. That is done only where
    /// it can matter: for the elements of arrays, and for the JDK's classes, since the CDS archive has
    /// instances of classes that are not linked.
    fn find_interfaces_of_unlinked(&mut self, jni: &Jni<'_>) {
        let mut matters: Vec<_> = self.entries.iter().map(|entry| entry.loader.is_none()).collect();
        self.classes
            .iter()
            .filter_map(|class| class.innermost)
            .for_each(|element| matters[element as usize] = true);
        let interfaces: Vec<_> = (0..).zip(&self.entries).filter(|(_, entry)| entry.is_interface).collect();
        for ((entry, class), _) in self
            .entries
            .iter()
            .zip(&mut self.classes)
            .zip(matters)
            .filter(|((_, class), matters)| class.fields_unknown && *matters)
        {
            let visible = interfaces
                .iter()
                .filter(|(_, interface)| entry.loader.is_some() || interface.loader.is_none());
            class.supertypes.extend(
                visible
                    .filter(|(_, interface)| jni.is_subtype(entry.class, interface.class))
                    .map(|&(id, _)| id),
            );
        }
    }
}
