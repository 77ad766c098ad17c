//! Makes up for the interfaces, which a dump does not have.
//!
//! `interfaces.txt` has those that the engine and the predefined sets depend on. Each line is an interface and a type
//! of the boot loader that implements or extends it, in any JDK from 8 on. Subclasses and the types that get it through
//! another listed interface are left out. The test `interfaces` of java-tests/tests/analyze prints the missing lines.

use std::collections::BTreeSet;

use heapsets_engine::heap::{Class, ClassId, Implementers};
use rustc_hash::FxHashMap;

const TABLE: &str = include_str!("interfaces.txt");
const EXCEPTION_HANDLER: &str = "java.lang.Thread$UncaughtExceptionHandler";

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

/// Takes the classes of the exception handlers that threads have, and takes them for all that there are.
///
/// The set `leaked-loaders` asks for this interface only because of those. If any class could implement it, no dump of
/// a program with its own loader would pass.
pub fn add_exception_handlers(classes: &mut [Class], handlers: BTreeSet<ClassId>) {
    let Some(interface) = classes.iter().position(|class| class.name == EXCEPTION_HANDLER) else { return };
    classes[interface].implementers = Implementers::Known;
    handlers.into_iter().for_each(|class| classes[class as usize].supertypes.push(interface as ClassId));
}
