//! Compares reports. [`Series`] and [`StoredReports`] find what grows over several, and [`Difference`] pairs two.
//!
//! Sets, classes and retainers are paired by name, and paths by signature, so the reports may come from
//! different runs. A figure that a report does not give is unknown, never zero. For example, a report that
//! lists only the five largest of eight paths says nothing about a sixth:
//!
//! ```text
//! earlier report            later report     change
//! lists all its paths       has 3 on path P  P: 0 → 3
//! leaves out some paths     has 3 on path P  P: ? → 3
//! ```
//!
//! The fields of these types are the keys of `heapsets diff --json`.

mod difference;
mod pair;
mod series;
mod stored;
mod tallies;
#[cfg(test)]
mod tests;

pub use difference::{Difference, PathChange, SetChange};
pub use pair::Pair;
pub use series::Series;
pub use stored::{Comparison, StoredReports};
pub use tallies::Change;
