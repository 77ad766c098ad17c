//! Makes up for the interfaces, which a dump does not have.
//!
//! `interfaces.txt` has those that the engine and the predefined sets depend on. Each line is an interface and a type
//! of the boot loader that implements or extends it, in any JDK from 8 on. Subclasses and the types that get it through
//! another listed interface are left out. The test `interfaces` of java-tests/tests/analyze prints the missing lines.

use heapsets_engine::heap::{Class, ClassId, Implementers};
use rustc_hash::FxHashMap;

const TABLE: &str = include_str!("interfaces.txt");

/// Adds the known interfaces to the supertypes of the boot loader's classes.
pub fn add_known(classes: &mut [Class]) {
    let of_boot_loader = (0..).zip(&*classes).filter(|(_, class)| class.loader_class.is_none());
    let ids: FxHashMap<&str, ClassId> = of_boot_loader.map(|(id, class)| (&*class.name, id)).collect();
    let lines = TABLE.lines().filter_map(|line| line.split_once(' '));
    let loaded: Vec<_> = lines.filter_map(|(interface, class)| Some((*ids.get(interface)?, ids.get(class).copied()))).collect();
    for (interface, class) in loaded {
        classes[interface as usize].implementers = Implementers::OutsideBootLoader;
        if let Some(class) = class {
            classes[class as usize].supertypes.push(interface);
        }
    }
}
