//! The JDK's lists of objects to clean up after.
//!
//! The records in such a list are linked both ways, and a live object refers to its own. So the shortest path to a
//! record may start at any open file. In the tree, they are all placed under their list.

use fixedbitset::FixedBitSet;

use crate::Pattern;
use crate::heap::{ClassId, Edge, Heap, LinkId, ObjectId};

/// The class of the records, the class that has the list, and the field.
const LISTS: [(&str, &str, &str); 5] = [
    ("jdk.internal.ref.PhantomCleanable", "jdk.internal.ref.CleanerImpl", "phantomCleanableList"),
    ("jdk.internal.ref.PhantomCleanable", "jdk.internal.ref.CleanerImpl", "activeList"),
    ("jdk.internal.ref.Cleaner", "jdk.internal.ref.Cleaner", "first"),
    ("sun.misc.Cleaner", "sun.misc.Cleaner", "first"),
    ("java.lang.ref.Finalizer", "java.lang.ref.Finalizer", "unfinalized"),
];

pub struct CleanupList {
    pub records: FixedBitSet,
    /// The object that has the list. Of several cleaners, it is the one with the lowest id.
    pub owner: ObjectId,
    pub field: LinkId,
}

pub fn lists(heap: &Heap) -> Vec<CleanupList> {
    let list = |(records, owner, field): (&str, &str, &str)| {
        let (class, _) =
            heap.classes.iter().find(|(_, class)| class.name == owner && class.loader.is_none())?;
        let field_of = |object: ObjectId| {
            let is_list = |edge: &&Edge| heap.link(**edge).name.as_deref() == Some(field);
            Some((object, heap.graph.edges(object).iter().find(is_list)?.link))
        };
        let instance =
            || heap.graph.classes().iter().position(|&it: &ClassId| it == class).map(|it| it as ObjectId);
        let (owner, field) =
            field_of(if records == owner { heap.classes[class].mirror? } else { instance()? })?;
        Some(CleanupList { records: heap.classes.matching(&Pattern::new(records), true), owner, field })
    };
    LISTS.into_iter().filter_map(list).collect()
}
