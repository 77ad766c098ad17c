//! What the tree needs to know of a heap besides its paths. One core collects it while another finds the paths.

use fixedbitset::FixedBitSet;

use super::cleanup::{self, CleanupList};
use super::executors;
use super::names::Names;
use crate::Pattern;
use crate::evaluate::path_tree::Reference;
use crate::heap::{Snapshot, jdk};

pub struct Survey<'a> {
    pub names: Names<'a>,
    /// `java.lang.ref.Reference` and its subclasses.
    pub reference_classes: FixedBitSet,
    pub phantom_classes: FixedBitSet,
    pub loader_classes: FixedBitSet,
    /// The JDK's lists of cleaners and finalizers. Their owners may be dead.
    pub cleanup_lists: Vec<CleanupList>,
    /// The references to executors. Their holders may be dead.
    pub executor_owners: Vec<Reference>,
}

impl<'a> Survey<'a> {
    pub fn of(snapshot: &'a Snapshot) -> Self {
        let heap = snapshot.heap();
        let subclasses = |name: &str| heap.classes.matching(&Pattern::new(name), true);
        Self {
            names: Names::new(snapshot),
            reference_classes: subclasses(jdk::REFERENCE),
            phantom_classes: subclasses("java.lang.ref.PhantomReference"),
            loader_classes: jdk::loader_classes(&heap.classes),
            cleanup_lists: cleanup::lists(heap),
            executor_owners: executors::owners(heap),
        }
    }
}
