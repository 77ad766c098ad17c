//! Large blocks straight from the kernel.
//!
//! `malloc` keeps freed blocks of up to 32 MB for later use. After it has seen one such block from us, it keeps
//! the JVM's large blocks too. A memory mapping has neither problem. It also grows without a copy, and can use
//! huge pages, which avoid most page faults in the pause.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;

/// Smaller blocks are the system allocator's.
const LARGE: usize = 1 << 20;
/// Blocks of this size get huge pages. The unused end of the last page is then a small part of the block.
const HUGE: usize = 8 << 20;
/// Mappings are made in multiples of this, for which the kernel aligns them to huge pages.
const GRAIN: usize = 2 << 20;
/// Every mapping is aligned at least this well.
const PAGE: usize = 4096;

/// The global allocator of a library that handles gigabytes for a moment.
#[derive(Debug)]
pub struct Allocator;

fn is_mapped(size: usize, layout: Layout) -> bool {
    size >= LARGE && layout.align() <= PAGE
}

fn length(size: usize) -> usize {
    size.next_multiple_of(GRAIN)
}

/// # Safety
/// `block` is the result of making a mapping for `size` bytes.
unsafe fn advised(block: *mut libc::c_void, size: usize) -> *mut u8 {
    if block == libc::MAP_FAILED {
        return null_mut();
    }
    if size >= HUGE {
        // SAFETY: the range is that mapping, and the advice changes no content. It may be refused.
        unsafe { libc::madvise(block, length(size), libc::MADV_HUGEPAGE) };
    }
    block.cast()
}

// SAFETY: a block's size and alignment decide, the same way each time, whether it is a mapping or the system
// allocator's. A mapping is at least as long as asked, is aligned to a page, and starts as zeros.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the same for these.
        unsafe {
            if is_mapped(layout.size(), layout) { self.alloc_zeroed(layout) } else { System.alloc(layout) }
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let (size, access) = (layout.size(), libc::PROT_READ | libc::PROT_WRITE);
        // SAFETY: a new anonymous mapping touches no other memory.
        unsafe {
            if !is_mapped(size, layout) {
                return System.alloc_zeroed(layout);
            }
            advised(
                libc::mmap(null_mut(), length(size), access, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1, 0),
                size,
            )
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller gives back a block of ours, with its layout.
        unsafe {
            if is_mapped(layout.size(), layout) {
                libc::munmap(block.cast(), length(layout.size()));
            } else {
                System.dealloc(block, layout);
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let old = layout.size();
        // SAFETY: the caller passes a block of ours with its layout, and a size that is valid for that alignment.
        unsafe {
            match (is_mapped(old, layout), is_mapped(size, layout)) {
                (false, false) => System.realloc(block, layout, size),
                (true, true) => {
                    advised(libc::mremap(block.cast(), length(old), length(size), libc::MREMAP_MAYMOVE), size)
                }
                _ => {
                    let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, old.min(size));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        }
    }
}

/// Gives freed memory back to the system, where the allocator does not do so by itself.
pub fn release_free_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: the call takes no pointers.
    unsafe {
        libc::malloc_trim(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[global_allocator]
    static ALLOCATOR: Allocator = Allocator;

    #[test]
    fn content_survives_growing_and_shrinking_across_each_threshold() {
        let mut numbers = Vec::new();
        for number in 0..HUGE as u32 {
            numbers.push(number);
        }
        for length in [HUGE, LARGE, 1000] {
            numbers.truncate(length);
            numbers.shrink_to_fit();
            assert!(numbers.iter().copied().eq(0..length as u32));
        }
        assert!(vec![0_u8; HUGE].iter().all(|&byte| byte == 0));
        assert!(Vec::<u8>::new().try_reserve(1 << 60).is_err());
    }
}
