//! How the collector treats `java.lang.ref.Reference`.

use crate::heap::links::Strength;

/// The class whose two fields below are not ordinary references.
pub const REFERENCE: &str = "java.lang.ref.Reference";
/// The field that refers to the object.
pub const REFERENT: &str = "referent";
/// The field by which the collector makes lists of references.
pub const DISCOVERED: &str = "discovered";

/// How firmly the instances of a class, and of its subclasses, hold their referent. It is `None` for all but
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
