//! How much more memory this process can take before the system has to compress or swap that of others.

use super::sysctl;

/// Free pages, the file cache, and the caches that programs have marked as dispensable.
///
/// macOS does not enforce `ulimit -v` or `-d` for mapped memory. A figure that a sandbox hides counts as zero.
pub fn bytes() -> u64 {
    let pages = [c"vm.page_free_count", c"vm.page_pageable_external_count", c"vm.page_purgeable_count"];
    pages.into_iter().filter_map(sysctl::number).sum::<u64>() * rustix::param::page_size() as u64
}
