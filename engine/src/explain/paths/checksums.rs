//! Checksums of the names along a path, without the parts that differ from run to run.
//!
//! Path signatures are made of these, and users store signatures. So no checksum here may ever change.

use crate::heap::{ClassId, Heap, Link, LinkId, LinkKind, RootKind, jdk};

/// One step of a path, as the checksums of two names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct StepName {
    /// For the class of the holder, or for the kind of a root.
    pub holder: u32,
    pub link: u32,
}

impl StepName {
    /// The step out of any collection or array. It has no class, so that a list of one is like a list of many.
    pub const CONTENTS: Self = Self { holder: 0, link: 1 };
    /// The step out of an entry whose key is dead.
    pub const STALE_CONTENTS: Self = Self { holder: 0, link: 2 };
}

/// The checksums of a heap's class and link names.
pub struct NameChecksums {
    classes: Vec<u32>,
    links: Vec<u32>,
}

impl NameChecksums {
    pub fn new(heap: &Heap) -> Self {
        let of_link = |link: &Link| {
            let owner = link.declared_by.map_or("", |owner| &heap.classes[owner].name);
            let name = link.name.as_deref().unwrap_or_default();
            let (kind, name) =
                if jdk::is_loader_field(owner, name) { (LinkKind::Loader, "") } else { (link.kind, name) };
            append(checksum(kind.name()), checksum(name))
        };
        Self {
            classes: heap.classes.iter().map(|(_, class)| checksum(&class.name)).collect(),
            links: heap.links.iter().map(of_link).collect(),
        }
    }

    #[inline]
    pub fn class(&self, class: ClassId) -> u32 {
        self.classes[class as usize]
    }

    #[inline]
    pub fn link(&self, link: LinkId) -> u32 {
        self.links[link as usize]
    }

    pub fn root(&self, kind: RootKind) -> StepName {
        let link = if let RootKind::Frame { link, .. } = kind { self.link(link) } else { 0 };
        StepName { holder: checksum(kind.name()), link }
    }
}

/// Continues a checksum with one more value.
pub fn append(checksum: u32, next: u32) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(checksum);
    hasher.update(&next.to_le_bytes());
    hasher.finalize()
}

fn checksum(name: &str) -> u32 {
    crc32fast::hash(jdk::stable_name(name).as_bytes())
}
