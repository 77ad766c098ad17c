//! The objects that a search has reached and not yet visited.

use std::collections::VecDeque;

use crate::heap::{Heap, ObjectId};
use crate::memory;

/// The most that a queue takes for each object of the heap. It gets that long behind one huge array.
pub const BYTES_PER_OBJECT: usize = size_of::<ObjectId>();

const FIRST_CAPACITY: usize = 64;

/// A double-ended queue that can run out of memory safely.
///
/// A search queues each object at most once, so the capacity stops doubling at the number of objects.
pub struct ObjectQueue {
    objects: VecDeque<ObjectId>,
    heap_size: usize,
}

impl ObjectQueue {
    pub fn new(heap: &Heap) -> Self {
        Self { objects: VecDeque::new(), heap_size: heap.graph.object_count() }
    }

    #[inline(always)]
    pub fn push_back(&mut self, object: ObjectId) {
        self.make_room();
        self.objects.push_back(object);
    }

    #[inline(always)]
    pub fn push_front(&mut self, object: ObjectId) {
        self.make_room();
        self.objects.push_front(object);
    }

    #[inline(always)]
    pub fn pop_front(&mut self) -> Option<ObjectId> {
        self.objects.pop_front()
    }

    #[inline(always)]
    pub fn pop_back(&mut self) -> Option<ObjectId> {
        self.objects.pop_back()
    }

    #[inline(always)]
    fn make_room(&mut self) {
        if self.objects.len() == self.objects.capacity() {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let length = self.objects.len();
        let additional = length.min(self.heap_size.saturating_sub(length)).max(FIRST_CAPACITY);
        memory::request::<ObjectId, _, _>(length + additional, || self.objects.try_reserve_exact(additional));
    }
}
