//! When a fork could harm the original, and what a fork costs it.

use std::fmt;
use std::fs::read_to_string;
use std::mem::MaybeUninit;
use std::ops::Range;

use rustix::param::page_size;

use super::mappings::{self, Mapping};
use crate::linux::memory_left::left_to_commit;

/// Why this process must not fork.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    /// The copy would see the memory change, and its own writes would reach the original.
    SharedMemory,
    /// A write after the fork needs a free page in the pool, and there may be none.
    HugePagePool,
    /// The system would count the memory twice, and could then refuse the original more.
    StrictOvercommit,
    /// The C library remembers the ids of the process or its threads, so the copy could signal the original.
    CachedIds,
    /// The first three cannot be ruled out.
    UnknownMappings,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::SharedMemory => "the heap is shared memory, as with ZGC or -XX:AllocateHeapAt",
            Self::HugePagePool => "the JVM uses reserved huge pages, as with -XX:+UseLargePages",
            Self::StrictOvercommit => {
                "vm.overcommit_memory is 2, and the system has no room to count the JVM twice"
            }
            Self::CachedIds => "it needs glibc 2.25 or later",
            Self::UnknownMappings => "the system does not show the JVM's memory mappings",
        })
    }
}

/// What stands against a fork whose copy is to read `heap`.
pub fn obstacle(heap: &Range<usize>) -> Option<Obstacle> {
    system_obstacle().or_else(|| {
        mappings::all().map_or(Some(Obstacle::UnknownMappings), |all| among(&all, heap, left_to_commit()))
    })
}

/// What stands against any fork on this system.
pub fn system_obstacle() -> Option<Obstacle> {
    caches_ids().then_some(Obstacle::CachedIds)
}

#[cfg(target_env = "gnu")]
fn caches_ids() -> bool {
    // SAFETY: the function gives a constant string that ends in a zero.
    let version = unsafe { std::ffi::CStr::from_ptr(libc::gnu_get_libc_version()) }.to_string_lossy();
    let numbers: Vec<u32> = version.split('.').map_while(|number| number.parse().ok()).collect();
    numbers[..] < [2, 25][..]
}

#[cfg(not(target_env = "gnu"))]
fn caches_ids() -> bool {
    true
}

fn among(mappings: &[Mapping], heap: &Range<usize>, left_to_commit: Option<u64>) -> Option<Obstacle> {
    let is_in_heap = |it: &&Mapping| it.addresses.start < heap.end && heap.start < it.addresses.end;
    if mappings.iter().filter(is_in_heap).any(|it| it.is_shared) {
        Some(Obstacle::SharedMemory)
    } else if mappings.iter().any(|it| it.is_from_huge_page_pool) {
        Some(Obstacle::HugePagePool)
    } else {
        let writable = mappings.iter().filter(|it| it.is_writable).map(|it| it.addresses.len() as u64);
        // One share is for the copy, and the other leaves the original room to grow.
        left_to_commit.filter(|&left| left < 2 * writable.sum::<u64>()).map(|_| Obstacle::StrictOvercommit)
    }
}

/// The memory of this process that is in use now. It is the most that a fork can ever have to copy.
pub fn resident_bytes() -> Option<u64> {
    let pages: u64 = read_to_string("/proc/self/statm").ok()?.split(' ').nth(1)?.parse().ok()?;
    Some(pages * page_size() as u64)
}

/// The size of all pages on which this process has had a page fault so far.
///
/// After a fork, the first write to each page is a fault that copies it. So the growth of this figure is an upper
/// bound of what the process has copied.
pub fn touched_bytes() -> u64 {
    let mut usage = MaybeUninit::<libc::rusage>::zeroed();
    // SAFETY: the call fills the record, for which zeros are valid too.
    let usage = unsafe {
        libc::getrusage(libc::RUSAGE_SELF, usage.as_mut_ptr());
        usage.assume_init()
    };
    usage.ru_minflt as u64 * page_size() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A test cannot give the machine a pool of huge pages or another overcommit mode, so it takes the kernel's text.
    #[test]
    fn reserved_huge_pages_and_strict_overcommit_are_obstacles() {
        let plain = "1000-3000 rw-p 00000000 00:00 0\n8000-9000 rw-s 00000000 fe:00 7 /tmp/hsperfdata_me/1";
        let huge = "1000-3000 rw-p 00000000 00:0f 9 /anon_hugepage (deleted)";
        let obstacle = |text, left| among(&mappings::parse(text), &(0x1000..0x3000), left);
        assert_eq!([obstacle(plain, None), obstacle(plain, Some(0x6000))], [None; 2]);
        assert_eq!(obstacle(plain, Some(0x5fff)), Some(Obstacle::StrictOvercommit));
        assert_eq!(obstacle(huge, None), Some(Obstacle::HugePagePool));
    }
}
