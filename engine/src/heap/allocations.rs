//! Where objects were allocated.

use std::sync::Arc;

/// The frames of a thread, the innermost first, each as in `shop.Shop.logIn(Shop.java:41)`.
pub type StackTrace = Arc<[Arc<str>]>;

/// What is known of the allocation of a sampled object.
#[derive(Debug, Clone)]
pub struct AllocationOrigin {
    /// The stack that made it.
    pub stack: StackTrace,
    /// The number of allocations that this sample stands for. It is 1 if every object was sampled.
    pub weight: f64,
}
