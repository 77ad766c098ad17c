//! What threads have in common: the pattern of their names, and the method in which they wait.

use crate::heap::{Heap, LinkId, ObjectId, RootKind};

/// A thread that has started and not ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RunningThread {
    /// Its object.
    pub object: ObjectId,
    /// Whether it is a virtual thread.
    pub is_virtual: bool,
    /// The link that names the innermost method of the program on its stack.
    pub waits_in: Option<LinkId>,
}

/// The platform and virtual threads of a heap, in the order of their ids.
pub fn running_threads(heap: &Heap) -> Vec<RunningThread> {
    let roots = heap.roots.iter().filter(|root| root.kind == RootKind::Thread);
    let mut threads = crate::memory::collect(roots.map(|root| RunningThread {
        object: root.object,
        is_virtual: false,
        waits_in: None,
    }));
    threads.sort_unstable_by_key(|thread| thread.object);
    threads.dedup();
    threads
}

/// A thread's name without the parts that differ among the threads of a pool: `pool-*-thread-*`.
pub fn name_pattern(name: &str) -> String {
    let mut pattern = String::new();
    for character in name.chars().map(|it| if it.is_ascii_digit() { '*' } else { it }) {
        if character != '*' || !pattern.ends_with('*') {
            pattern.push(character);
        }
    }
    pattern
}
