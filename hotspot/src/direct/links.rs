//! The links with which the walker's table starts. Those of fields follow, as their classes are met.

use heapsets_engine::heap::{Link, LinkId, LinkKind};

pub const CLASS: LinkId = 0;
pub const ELEMENT: LinkId = 1;
/// A field that the JVM has added to a class.
pub const INJECTED: LinkId = 2;
pub const SUPERTYPE: LinkId = 3;
pub const LOADER: LinkId = 4;
pub const LOADED_CLASS: LinkId = 5;
/// From a loader or a hidden class to anything else that the JVM keeps with it.
pub const LOADER_DATA: LinkId = 6;
pub const ARRAY_CLASS: LinkId = 7;
pub const CALL_SITES: LinkId = 8;

/// During the pause, the ids of links and classes share their word with a part of an address.
pub const ID_LIMIT: u32 = 1 << 24;

/// In the order of the constants above.
pub fn fixed() -> Vec<Link> {
    use LinkKind::*;
    let kinds = [Class, Element, ClassData, Supertype, Loader, LoadedClass, ClassData, ArrayClass, CallSites];
    kinds.map(Link::of_kind).into()
}
