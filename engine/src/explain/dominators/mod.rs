//! The dominator tree of the strongly reachable objects.
//!
//! The dominator of an object is the nearest object through which every strong path to it passes. If the dominator
//! were freed, the object would be freed too. So the retained size of an object is the size of its subtree.
//!
//! ```text
//!   references               dominator tree        objects retained
//!
//!   root → a → c → d         root                  5
//!    │         ↑             ├ a                   1
//!    └───→ b ──┘             ├ b                   1
//!                            └ c                   2
//!                              └ d                 1
//! ```
//!
//! Neither `a` nor `b` retains `c`, because the other would still hold it. The test `examples::dominators` has
//! this heap.
//!
//! Most objects have only one holder, which is then their dominator. So the general algorithm, which jumps around
//! in memory, runs only on a small part of the heap:
//!
//! 1. `spanning_tree` finds one holder for each object, and the objects that have more.
//! 2. `skeleton` keeps only those, and the objects at which the ways to them part. Above, that is `c` and `root`.
//! 3. `depth_first` and `semi_nca` find the dominators in the skeleton.
//! 4. `order` puts each object after its dominator, and `retained_sizes` adds up the sizes in the reverse order.
//!
//! Steps 1 and 4 read memory forwards if holders have lower ids than what they hold, as they do after a walk. With
//! other ids they are slower, and give the same result.

mod depth_first;
mod order;
mod retained_sizes;
mod semi_nca;
mod skeleton;
mod spanning_tree;
mod tree;

pub use tree::{BYTES_PER_EXTRA_EDGE, BYTES_PER_OBJECT, Dominators, PARALLEL_BYTES_PER_OBJECT};
