//! Checksums of the names along a path, without what differs from run to run.

use crate::heap::{ClassId, Heap, Link, LinkId, LinkKind, RootKind};

/// After these, a generated class's name goes on with a serial number, a hash or an address.
const GENERATED: [&str; 8] = [
    "/",
    "$$",
    "$ByteBuddy$",
    "$HibernateProxy$",
    "$MockitoMock$",
    "GeneratedConstructorAccessor",
    "GeneratedMethodAccessor",
    "GeneratedSerializationConstructorAccessor",
];

/// The checksums of a holder's name and a link's.
pub type StepName = (u32, u32);

/// The step out of any collection or array, whatever its class, so that a list of one is like a list of many.
pub const CONTENTS: StepName = (0, 1);
/// The same, out of an entry whose key is dead.
pub const STALE_CONTENTS: StepName = (0, 2);

/// Checksums of the heap's class and link names.
pub struct Names {
    classes: Vec<u32>,
    links: Vec<u32>,
}

impl Names {
    pub fn new(heap: &Heap) -> Self {
        let link = |link: &Link| {
            let owner = link.declared_by.map_or("", |owner| &heap.classes[owner].name);
            match (link.kind, link.name.as_deref().unwrap_or_default()) {
                // The walkers see this reference under either name.
                (_, "classLoader") if owner == "java.lang.Class" => {
                    chain(checksum(LinkKind::Loader.name()), 0)
                }
                (kind, name) => chain(checksum(kind.name()), checksum(name)),
            }
        };
        Self {
            classes: heap.classes.iter().map(|(_, class)| checksum(&class.name)).collect(),
            links: heap.links.iter().map(link).collect(),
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
        match kind {
            RootKind::Frame { link, .. } => (checksum(kind.name()), self.link(link)),
            _ => (checksum(kind.name()), 0),
        }
    }
}

fn checksum(name: &str) -> u32 {
    crc32fast::hash(stable(name).as_bytes())
}

fn stable(name: &str) -> &str {
    // A proxy's package is numbered as well.
    if name.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with("$Proxy") {
        return "$Proxy";
    }
    if !name.contains(['$', '/', 'G']) {
        return name;
    }
    let marks = GENERATED.iter().filter_map(|mark| Some(name.find(mark)? + mark.len()));
    marks.min().map_or(name, |end| &name[..end])
}

pub fn chain(checksum: u32, next: u32) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(checksum);
    hasher.update(&next.to_le_bytes());
    hasher.finalize()
}

#[cfg(test)]
mod tests {
    use super::stable;

    #[test]
    fn generated_names_lose_their_numbers_and_others_keep_them() {
        for [one, other] in [
            ["a.B$$Lambda$14/0x0000000800c03000", "a.B$$Lambda/0x00007f0001"],
            ["jdk.proxy2.$Proxy12", "com.sun.proxy.$Proxy3"],
            ["a.B$$EnhancerBySpringCGLIB$$1f0c", "a.B$$EnhancerBySpringCGLIB$$9e"],
            ["a.B$MockitoMock$Xk3", "a.B$MockitoMock$77a"],
        ] {
            assert_eq!(stable(one), stable(other));
        }
        assert_ne!(stable("a.B$1"), stable("a.B$2"));
        assert_ne!(stable("a.B$$Lambda/0x1"), stable("a.C$$Lambda/0x1"));
    }
}
