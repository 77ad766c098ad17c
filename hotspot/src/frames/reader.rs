//! The frames as a walker sees them that cannot follow an address.

use std::sync::{Arc, OnceLock};

use heapsets_bindings::{Env, Safepoint};
use rustc_hash::FxHashMap;

use super::contents::Role;
use super::offsets::FrameLayout;
use super::reading::push;
use super::sites::Sites;
use super::stacks::for_each_stack;
use crate::jvm::HotSpot;
use crate::layout::Layout;
use crate::memory::{Guarded, Raw};

/// Reads the frames of this JVM's platform threads, and of the virtual threads that are mounted on them.
#[derive(Debug)]
pub struct FrameReader {
    pub(super) layout: Layout,
    pub(super) frames: FrameLayout,
}

/// The frames that the optimising compiler has made. Only they can have objects that were optimised away.
#[derive(Debug, Default)]
pub struct OptimisedFrames {
    /// How many there are.
    pub count: usize,
    /// All that their oop maps list, whether the JVM reports it or not. Those of one thread are together, and its
    /// newest frame comes first.
    pub references: Vec<FrameReference>,
    /// The methods of all frames, optimised or not, each with the class object of its class.
    pub running: Vec<FrameReference>,
}

/// A reference from a frame. The addresses are like those of [`Addresses`](crate::heap_walk::Addresses).
#[derive(Debug, Clone)]
pub struct FrameReference {
    /// The thread's object. It can be a thread that the JVM does not report, such as one that is exiting.
    pub thread: usize,
    /// The object held.
    pub object: usize,
    /// Such as `java.lang.Thread.run`.
    pub method: Arc<str>,
}

impl FrameReader {
    /// Gives `None` if the frames of this JVM can never be read.
    pub fn of(env: &Env) -> Option<&'static Self> {
        static READER: OnceLock<Option<FrameReader>> = OnceLock::new();
        let hotspot = HotSpot::of(env).filter(|hotspot| hotspot.confirmed().addresses)?;
        let new = || {
            Some(Self {
                frames: FrameLayout::from_tables(&hotspot.tables)?,
                layout: Layout::from_tables(hotspot)?,
            })
        };
        READER.get_or_init(new).as_ref()
    }

    /// Gives `None` if the frames are unread. It reads no object, so it works with every collector.
    ///
    /// Call it after the JVM has reported its roots, as at the first callback that has a holder. ZGC and
    /// Shenandoah bring the references in a frame up to date only when the JVM looks at that frame.
    pub fn optimised_frames(&self, safepoint: Safepoint<'_>) -> Option<OptimisedFrames> {
        // SAFETY: `for_each_stack` reads only the threads, by their exported fields, and within their stacks.
        let memory = unsafe { Raw::new(safepoint) };
        let mut sites = Sites::new(&self.layout, &self.frames, Guarded::open()?)?;
        let (mut found, mut names) = (OptimisedFrames::default(), FxHashMap::<_, Arc<str>>::default());
        for_each_stack(&memory, &mut sites, |sites, stack| {
            found.count += stack.contents.optimised_frames;
            for (thread, item) in stack.items() {
                let list = match item.role {
                    Role::Class | Role::ClassOfOpenFrame => &mut found.running,
                    _ if item.is_in_optimised_frame => &mut found.references,
                    _ => continue,
                };
                let name =
                    names.entry(item.method).or_insert_with(|| sites.method(item.method).full_name().into());
                push(list, FrameReference { thread, object: item.object, method: name.clone() })?;
            }
            Some(())
        })?;
        Some(found)
    }
}
