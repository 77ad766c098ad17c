//! How the collector treats `java.lang.ref.Reference`.

use crate::heap::links::Strength;

/// The class whose two fields below are not ordinary references.
pub const REFERENCE: &str = "java.lang.ref.Reference";
/// The field that refers to the object.
pub const REFERENT: &str = "referent";
/// The field by which the collector makes lists of references.
pub const DISCOVERED: &str = "discovered";

/// The strength of the referent in the instances of a class and of its subclasses. It is `None` except for
/// the four direct subclasses of `Reference`.
pub fn referent_strength(class: &str) -> Option<Strength> {
    match class {
        "java.lang.ref.SoftReference" => Some(Strength::Soft),
        "java.lang.ref.WeakReference" => Some(Strength::Weak),
        "java.lang.ref.FinalReference" => Some(Strength::Final),
        "java.lang.ref.PhantomReference" => Some(Strength::None),
        _ => None,
    }
}

/// Whether the `discovered` field of a reference keeps its target alive.
///
/// It does so only on the list of pending references, whose referents are cleared or wait for finalization.
/// In any other reference it links whatever a marking cycle has met so far, dead or alive.
#[inline]
pub fn discovered_holds(referent: Strength, referent_is_null: bool) -> bool {
    referent == Strength::Final || referent_is_null
}

/// Whether a field links references in a queue or in the collector's lists. A reference is there only for a
/// while, so such a field rarely explains a leak.
pub fn is_reference_queue_field(class: &str, field: &str) -> bool {
    matches!((class, field), (REFERENCE, "next" | DISCOVERED) | ("java.lang.ref.ReferenceQueue", "head"))
}
