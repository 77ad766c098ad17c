//! What the direct walker hands over. Objects, classes and slots are numbered from zero.

use crate::{Method, Source, Tag};

/// A heap at one moment, with no address left in it.
#[derive(Debug, Default)]
pub struct Snapshot {
    /// By object.
    pub object_classes: Vec<u32>,
    /// By object; `u16::MAX` or wrong for those in `other_sizes`.
    pub sizes: Vec<u16>,
    /// Large objects, and stack chunks.
    pub other_sizes: Vec<(u32, u64)>,
    /// Where each object's edges start, and then where the last one's end.
    pub starts: Vec<u32>,
    /// The object held, and the slot.
    pub edges: Vec<[u32; 2]>,
    /// The classes of the objects, and those that class objects stand for.
    pub classes: Vec<ClassInfo>,
    /// What edges stand for. The first is [`Slot::Class`].
    pub slots: Vec<Slot>,
    /// In the order in which the JVM reported them.
    pub roots: Vec<Root>,
    /// The name of every thread, running or not.
    pub thread_names: Vec<(u32, String)>,
    /// What the paths of fields lead to.
    pub primitives: Vec<Primitive>,
    /// Virtual threads that the JVM could not be led to, and whose frames are missing.
    pub unseen_stacks: usize,
}

/// The value at the end of a path of fields.
#[derive(Debug, Clone, Copy)]
pub struct Primitive {
    /// Where the path starts.
    pub object: u32,
    /// The path's position among those asked for.
    pub path: u32,
    /// The class that declares its first field.
    pub owner: u32,
    /// The letter of the last field's signature.
    pub letter: u8,
    /// That field's bits, with any sign extended.
    pub bits: i64,
}

/// A class.
#[derive(Debug)]
pub struct ClassInfo {
    /// Its binary name.
    pub name: String,
    /// Its superclass and direct interfaces.
    pub supertypes: Vec<u32>,
    /// For an array of objects, the class without any dimensions.
    pub innermost: Option<u32>,
    /// Its `java.lang.Class`.
    pub mirror: Option<u32>,
    /// Its loader, unless that is the boot loader.
    pub loader: Option<u32>,
    /// The class of that loader.
    pub loader_class: Option<u32>,
    /// The primitive instance fields that it declares, if any path was asked for.
    pub primitive_fields: Vec<String>,
    /// What [`crate::hotspot::HotSpot::class_identities`] gives for it, for as long as it stays loaded.
    pub identity: usize,
}

/// A root, or a reference from a frame.
#[derive(Debug, Clone, Copy)]
pub struct Root {
    /// What JVMTI calls it.
    pub source: Source,
    /// The object held.
    pub object: u32,
    /// That object's tag.
    pub tag: Tag,
    /// For a frame.
    pub frame: Option<Frame>,
}

/// Whose frame a reference is in.
#[derive(Debug, Clone, Copy)]
pub struct Frame {
    /// The thread's object.
    pub thread: u32,
    /// False for an unmounted virtual thread, whose frames are no roots.
    pub is_running: bool,
    /// The method, with the class object that it keeps alive.
    pub method: Option<(Method, u32)>,
}

/// A way in which one object holds another.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Slot {
    /// From an instance to its class; no edge is stored for it.
    Class,
    /// An array slot.
    Element,
    /// A field that the JVM has added to a class.
    Injected,
    /// From a class to its superclass or an interface.
    Supertype,
    /// From a class to its loader.
    Loader,
    /// From a loader to one of its classes.
    LoadedClass,
    /// From a loader or a hidden class to anything else that the JVM keeps with it.
    LoaderData,
    /// Between an array class and its element class.
    ArrayClass,
    /// From a class to the array of its call sites and constants.
    CallSites,
    /// A declared field.
    Field {
        /// The class that declares it.
        owner: u32,
        /// Its name.
        name: String,
        /// Whether it is static.
        is_static: bool,
        /// How firmly it holds.
        holding: Holding,
    },
}

/// How firmly a field holds: strongly, or as the referent of one of the four sorts of `Reference`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are the JDK's")]
pub enum Holding {
    Strong,
    Soft,
    Weak,
    Final,
    Phantom,
}

/// The slots with which every table starts, and their numbers.
pub(super) mod slots {
    use super::Slot::{self, *};

    pub const FIXED: [Slot; 9] =
        [Class, Element, Injected, Supertype, Loader, LoadedClass, LoaderData, ArrayClass, CallSites];
    pub const CLASS: u32 = 0;
    pub const ELEMENT: u32 = 1;
    pub const INJECTED: u32 = 2;
    pub const SUPERTYPE: u32 = 3;
    pub const LOADER: u32 = 4;
    pub const LOADED_CLASS: u32 = 5;
    pub const LOADER_DATA: u32 = 6;
    pub const ARRAY_CLASS: u32 = 7;
    pub const CALL_SITES: u32 = 8;
    /// Slots and classes share their 32 bits with part of an address.
    pub const LIMIT: u32 = 1 << 24;
}
