//! Makes up for the interfaces, which a dump does not have.
//!
//! `interfaces.txt` has those that the engine and the predefined sets depend on. Each line is an interface and a type
//! of the boot loader that implements or extends it, in any JDK from 8 on. Subclasses and the types that get it through
//! another listed interface are left out. The test `interfaces` of java-tests/tests/analyze prints the missing lines.

use heapsets_engine::heap::{Class, ClassId, Implementers};
use rustc_hash::FxHashMap;

use super::table::ClassTable;

const TABLE: &str = include_str!("interfaces.txt");

/// Adds the known interfaces to the supertypes of the boot loader's classes.
pub fn add_known(classes: &mut [Class]) {
    let of_boot_loader = (0..).zip(&*classes).filter(|(_, class)| class.loader_class.is_none());
    let ids: FxHashMap<&str, ClassId> = of_boot_loader.map(|(id, class)| (&*class.name, id)).collect();
    let lines = TABLE.lines().filter_map(|line| line.split_once(' '));
    let loaded: Vec<_> = lines
        .filter_map(|(interface, class)| Some((*ids.get(interface)?, ids.get(class).copied())))
        .collect();
    for (interface, class) in loaded {
        classes[interface as usize].implementers = Implementers::OutsideBootLoader;
        if let Some(class) = class {
            classes[class as usize].supertypes.push(interface);
        }
    }
}

/// A library's map need not extend `AbstractMap`, but most keep their views in fields of the usual names.
pub fn add_maps(classes: &mut [Class], table: &ClassTable) {
    let Some(map) = table.find("java.util.Map") else { return };
    for (class, dumped) in
        classes.iter_mut().zip(&table.list).filter(|(class, _)| class.loader_class.is_some())
    {
        let has = |name| dumped.fields.iter().any(|field| field.name == name && field.link.is_some());
        class.supertypes.extend((has("keySet") && has("entrySet")).then_some(map));
    }
}
