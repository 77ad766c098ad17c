//! Limits that count memory from when it is reserved, whether it is used or not.

/// The JVM aborts when it is refused memory, and even its walk of a tiny heap takes a few megabytes that no
/// caller counts.
const KEPT_FOR_THE_JVM: u64 = 8 << 20;

/// How much a caller may use when so many bytes can still be reserved. Growing arrays reserve up to twice what they use.
pub fn usable_part(left_to_reserve: u64) -> u64 {
    left_to_reserve.saturating_sub(KEPT_FOR_THE_JVM) / 2
}
