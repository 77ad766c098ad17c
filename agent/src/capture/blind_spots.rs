//! What a walker cannot see in a live JVM. docs/walkers.md has the reasons.

use heapsets_bindings::Env;
use heapsets_engine::heap::BlindSpot;
use heapsets_engine::heap::jdk::Fillers;
use heapsets_hotspot::HotSpot;
use serde::{Deserialize, Serialize};

/// The first release that can put an optimised-away object on the heap for a walk.
const DEOPTIMISES_FOR_WALKS: u32 = 16;

/// What a capture has seen of stack frames, beyond what the JVM reports.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Frames {
    /// It has looked for what optimised-away objects hold on the stacks of platform threads.
    pub has_optimised_away: bool,
    /// The same in the stack chunks of virtual threads.
    pub has_that_of_chunks: bool,
    /// It has the frames of all continuations.
    pub has_continuations: bool,
    pub gap: Option<Gap>,
}

/// A lack of references from frames, because of which no set may pass.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Gap {
    /// The frames could not be read. An attempt that asks the JVM about them does better.
    Unread,
    /// They refer to an object that is not in the graph. The JVM can show it by deoptimising up to so many frames.
    InFrames(usize),
    /// The same, but the JVM cannot show it.
    Lasting,
}

/// The facts about a JVM that decide its blind spots. A forked copy cannot ask for them.
#[derive(Clone, Copy)]
pub struct JvmFacts {
    pub version: u32,
    /// Whether the collector lists no unreachable objects.
    pub hides_garbage: bool,
}

impl JvmFacts {
    pub fn of(env: &Env) -> Self {
        let hides_garbage = HotSpot::of(env).is_some_and(|hotspot| !hotspot.shows_garbage());
        Self { version: env.java_version(), hides_garbage }
    }

    pub fn can_deoptimise(self) -> bool {
        self.version >= DEOPTIMISES_FOR_WALKS
    }

    pub fn blind_spots(self, fillers: Fillers, frames: Frames) -> Vec<BlindSpot> {
        let version = self.version;
        let has_optimised_away = frames.has_optimised_away && (frames.has_that_of_chunks || version < 21);
        let garbage = fillers.look_like_objects.then_some(BlindSpot::GarbageOf(fillers.classes));
        let references = [
            (true, BlindSpot::JvmHandles),
            (true, BlindSpot::UnusedLocks),
            (version <= 8, BlindSpot::CompiledOperands),
            (!has_optimised_away, BlindSpot::OptimisedAwayObjects),
            (frames.gap.is_some(), BlindSpot::CompiledFrames),
            (!frames.has_continuations && version >= 19, BlindSpot::Continuations),
            (matches!(version, 19 | 20), BlindSpot::VirtualThreadFrames),
        ];
        let references =
            references.into_iter().filter_map(|(applies, blind_spot)| applies.then_some(blind_spot));
        references.chain(if self.hides_garbage { Some(BlindSpot::Garbage) } else { garbage }).collect()
    }
}
