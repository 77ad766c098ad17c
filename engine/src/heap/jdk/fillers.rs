//! The objects with which the collector fills the gaps in its heap.

use crate::heap::ids::ClassId;

const FILLER_CLASSES: [&str; 3] =
    ["jdk.internal.vm.FillerObject", "jdk.internal.vm.FillerElement[]", "jdk.internal.vm.FillerArray"];
/// Before JDK 21, fillers can be instances of these.
const ORDINARY_CLASSES: [&str; 2] = ["int[]", "java.lang.Object"];

/// The classes that fillers have on one JDK.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fillers {
    /// Those that are loaded.
    pub classes: Vec<ClassId>,
    /// Whether the program's objects have these classes too, so that garbage cannot be told from a filler.
    pub look_like_objects: bool,
}

impl Fillers {
    /// Whether the program has no objects of the class with this name, since it is there for fillers.
    pub fn is_only_for_fillers(class: &str) -> bool {
        FILLER_CLASSES.contains(&class)
    }

    /// Whether an object of this class in a heap dump may be a filler. There, every filler array is an `int[]`.
    pub fn can_be_in_dump(class: &str) -> bool {
        Self::is_only_for_fillers(class) || class == "int[]"
    }

    /// Whether fillers have the classes of ordinary objects on this release.
    pub fn look_like_objects_on(java_version: u32) -> bool {
        java_version < 21
    }

    /// `boot_class` finds a class of the boot loader by its name.
    pub fn of(java_version: u32, boot_class: impl Fn(&str) -> Option<ClassId>) -> Self {
        let look_like_objects = Self::look_like_objects_on(java_version);
        let ordinary = ORDINARY_CLASSES.into_iter().filter(|_| look_like_objects);
        Self {
            classes: FILLER_CLASSES.into_iter().chain(ordinary).filter_map(boot_class).collect(),
            look_like_objects,
        }
    }
}
