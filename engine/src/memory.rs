//! Allocations that grow with the heap, and may therefore fail.
//!
//! A failed allocation normally aborts the process, and with it the JVM. Here it unwinds instead, up to
//! [`catch_out_of_memory`]. So the algorithms need no error handling of their own. The unwinding is not a panic,
//! and prints nothing.
//!
//! Everything that grows with the number of objects, references or roots is allocated through this module.
//! That rules out `collect`, `clone` and the stable sorts on such data. Names, and tables of classes and fields,
//! are allocated in the ordinary way.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use bytemuck::Zeroable;

/// A large allocation counts as failed unless this many bytes are left after it. They are for the small
/// allocations that follow, which cannot fail safely.
const HEADROOM: usize = 64 << 10;
/// The size from which an allocation is large.
const LARGE: usize = 4 << 10;

/// The allocator refused a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the process ran out of native memory")]
pub struct OutOfMemory;

/// Runs code of this crate, and turns a failed allocation within it into an error. A panic is not caught.
pub fn catch_out_of_memory<T>(work: impl FnOnce() -> T) -> Result<T, OutOfMemory> {
    if headroom().is_none() {
        return Err(OutOfMemory);
    }
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| match payload.downcast() {
        Ok(error) => *error,
        Err(panic) => resume_unwind(panic),
    })
}

/// Collects items into a vector.
pub fn collect<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let items = items.into_iter();
    let mut list = with_capacity(items.size_hint().0);
    items.for_each(|item| push(&mut list, item));
    list
}

/// The same for code outside [`catch_out_of_memory`].
pub fn try_collect<T>(items: impl IntoIterator<Item = T>) -> Result<Vec<T>, OutOfMemory> {
    catch_out_of_memory(|| collect(items))
}

/// An empty vector that takes `capacity` items without growing.
pub(crate) fn with_capacity<T>(capacity: usize) -> Vec<T> {
    let mut list = Vec::new();
    reserve_exact(&mut list, capacity);
    list
}

/// A vector of `length` copies of `value`.
pub(crate) fn filled<T: Copy>(length: usize, value: T) -> Vec<T> {
    let mut list = with_capacity(length);
    list.resize(length, value);
    list
}

/// A vector of zeros. If it is large, the system gives it a page only when something is written there.
pub fn zeroed<T: Zeroable>(length: usize) -> Vec<T> {
    request::<T, _, _>(length, || bytemuck::try_zeroed_vec(length))
}

pub(crate) fn reserve_exact<T>(list: &mut Vec<T>, additional: usize) {
    request::<T, _, _>(list.len().saturating_add(additional), || list.try_reserve_exact(additional));
}

#[inline(always)]
pub(crate) fn push<T>(list: &mut Vec<T>, item: T) {
    #[cold]
    fn grow<T>(list: &mut Vec<T>) {
        request::<T, _, _>(2 * list.len(), || list.try_reserve(1));
    }
    if list.len() == list.capacity() {
        grow(list);
    }
    list.push(item);
}

#[inline]
pub(crate) fn insert<K: Eq + Hash, V, S: BuildHasher>(map: &mut HashMap<K, V, S>, key: K, value: V) {
    if map.len() == map.capacity() {
        request::<(K, V), _, _>(2 * map.len(), || map.try_reserve(1));
    }
    map.insert(key, value);
}

/// Asks for room for about `length` items, and unwinds if that is refused.
///
/// It holds the headroom during the request, and frees it before it unwinds. Unwinding itself allocates, and could
/// fail if the request had taken the last bytes.
pub(crate) fn request<Item, T, E>(length: usize, allocate: impl FnOnce() -> Result<T, E>) -> T {
    let is_large = length.saturating_mul(size_of::<Item>()) >= LARGE;
    let held = is_large.then(|| headroom().unwrap_or_else(|| give_up()));
    let outcome = allocate();
    drop(held);
    outcome.unwrap_or_else(|_| give_up())
}

fn headroom() -> Option<Vec<u8>> {
    let mut room = Vec::new();
    room.try_reserve_exact(HEADROOM).ok()?;
    // Without `black_box`, the compiler may leave out an allocation that nothing uses.
    Some(black_box(room))
}

/// Unwinds as if an allocation had failed.
#[cold]
pub(crate) fn give_up() -> ! {
    resume_unwind(Box::new(OutOfMemory))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_is_an_error() {
        assert_eq!(catch_out_of_memory(|| zeroed::<u32>(usize::MAX / 16)), Err(OutOfMemory));
        assert_eq!(catch_out_of_memory(|| filled(usize::MAX / 16, 1_u32)), Err(OutOfMemory));
        assert_eq!(catch_out_of_memory(|| collect(1..4)), Ok(vec![1, 2, 3]));
    }

    #[test]
    fn a_panic_is_not_taken_for_a_refusal() {
        let payload = catch_unwind(|| catch_out_of_memory(|| resume_unwind(Box::new("a bug")))).unwrap_err();
        assert_eq!(payload.downcast_ref(), Some(&"a bug"));
    }
}
