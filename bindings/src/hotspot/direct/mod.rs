//! The direct walker: it takes the roots from FollowReferences, and reads the rest of the heap itself from
//! inside the callback, while the JVM stands still. It never writes.
//!
//! Before its first raw read it makes a trial on the roots through [`memory::Guarded`], where a wrong
//! assumption cannot crash. After that it still checks every reference against the heap's bounds, every class
//! against its class object and its map of references, and the size of whatever the JVM reports.
//!
//! The frames of an unmounted virtual thread are in a form that only the JVM can read, and it reports them
//! when it visits that thread. So it is led there, along the edges by which the thread was found.

mod classes;
mod fields;
mod half_built;
mod layout;
mod loaders;
mod marks;
mod memory;
mod probes;
mod record;
mod snapshot;
mod traversal;
mod walk;

use std::sync::OnceLock;

use super::HotSpot;
use crate::{Env, Flow, Result};
use walk::Walk;

pub(crate) use half_built::HalfBuiltThreads;
pub(super) use layout::Layout;
pub use snapshot::{ClassInfo, Frame, Holding, Primitive, Root, Slot, Snapshot};

/// Why a direct walk did not finish.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// The JVM is not as the walker expects, in this way.
    Doubt(&'static str),
    /// A live array has lost its class, and no walk of this heap is safe.
    Corrupt,
    /// The caller said to stop.
    Limit,
    /// The allocator refused.
    Memory,
    /// There are more objects or references than 32 bits can number.
    TooLarge,
}

/// The direct walker for this JVM.
#[derive(Debug)]
pub struct Direct {
    layout: Layout,
    /// The outcome of the trial.
    trial: OnceLock<std::result::Result<(), Stop>>,
}

impl Direct {
    pub(super) fn new(hotspot: &HotSpot) -> std::result::Result<Self, String> {
        Layout::of(hotspot).map(|layout| Self { layout, trial: OnceLock::new() })
    }

    /// Records all that the roots reach, and the primitives to which `paths` of fields lead. `watch` is told,
    /// every few thousand objects, the bytes in use and the objects found, and says whether to go on.
    pub fn walk(
        &self,
        env: &Env,
        paths: &[Vec<String>],
        mut watch: impl FnMut(usize, usize) -> bool + Send,
    ) -> Result<std::result::Result<Snapshot, Stop>> {
        if let Some(&Err(doubt)) = self.trial.get() {
            return Ok(Err(doubt));
        }
        let mut walk = Walk::new(self, paths);
        let mut stop = None;
        env.follow_addresses(|reference| {
            walk.step(&reference, &mut watch).unwrap_or_else(|reason| {
                stop = Some(reason);
                Flow::Stop
            })
        })?;
        Ok(stop.map_or_else(|| walk.finish(), Err))
    }
}
