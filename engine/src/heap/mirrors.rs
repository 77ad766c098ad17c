//! Finds the class that a `java.lang.Class` object stands for. The JVM calls that object the mirror of the class.

use rustc_hash::FxHashMap;

use super::graph::Graph;
use super::ids::{ClassId, ObjectId};
use super::model::Heap;

/// The class that each `java.lang.Class` object stands for.
#[derive(Clone)]
pub struct Mirrors {
    classes: FxHashMap<ObjectId, ClassId>,
    /// The id of `java.lang.Class` itself. Comparing with it spares most objects the lookup.
    class_class: Option<ClassId>,
}

impl Mirrors {
    pub fn new(heap: &Heap) -> Self {
        let classes: FxHashMap<_, _> =
            heap.classes.iter().filter_map(|(id, class)| Some((class.mirror?, id))).collect();
        Self { class_class: classes.keys().next().map(|&mirror| heap.graph.class(mirror)), classes }
    }

    /// Whether this class is `java.lang.Class`.
    #[inline]
    pub fn is_class_class(&self, class: ClassId) -> bool {
        Some(class) == self.class_class
    }

    /// The class that an object stands for, if it is a `java.lang.Class`.
    #[inline]
    pub fn mirrored(&self, graph: &Graph, object: ObjectId) -> Option<ClassId> {
        self.is_class_class(graph.class(object)).then(|| self.classes.get(&object).copied()).flatten()
    }
}
