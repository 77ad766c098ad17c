//! What a walker cannot see in a live JVM. docs/walkers.md has the reasons.

use heapsets_bindings::Env;
use heapsets_engine::heap::BlindSpot;
use heapsets_engine::heap::jdk::Fillers;
use serde::{Deserialize, Serialize};

use super::garbage;

/// The first release that can put an optimised-away object on the heap for a walk.
const DEOPTIMISES_FOR_WALKS: u32 = 16;

/// How much a capture has seen of the references in compiled frames.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Frames {
    /// All that the collector sees.
    Whole,
    /// All that the JVM can report.
    Reported,
    /// Less than that.
    Unread,
    /// They refer to an object that is not in the graph. The optimising compiler has made this many of them.
    LeadOutside(usize),
}

/// The facts about a JVM that decide its blind spots. A forked copy cannot ask for them.
#[derive(Clone, Copy)]
pub struct JvmFacts {
    pub version: u32,
    hides_garbage: bool,
}

impl JvmFacts {
    pub fn of(env: &Env) -> Self {
        Self { version: env.java_version(), hides_garbage: garbage::is_hidden(env) }
    }

    pub fn can_deoptimise(self) -> bool {
        self.version >= DEOPTIMISES_FOR_WALKS
    }

    pub fn blind_spots(self, fillers: Fillers, frames: Frames) -> Vec<BlindSpot> {
        let (version, is_reported) = (self.version, frames == Frames::Reported);
        let garbage = fillers.look_like_objects.then_some(BlindSpot::GarbageOf(fillers.classes));
        let references = [
            (true, BlindSpot::JvmHandles),
            (true, BlindSpot::UnusedLocks),
            (is_reported && version <= 8, BlindSpot::CompiledOperands),
            (is_reported && (!self.can_deoptimise() || version >= 21), BlindSpot::OptimisedAwayObjects),
            (matches!(frames, Frames::Unread | Frames::LeadOutside(_)), BlindSpot::CompiledFrames),
            (version >= 19, BlindSpot::Continuations),
            (matches!(version, 19 | 20), BlindSpot::VirtualThreadFrames),
        ];
        let references =
            references.into_iter().filter_map(|(applies, blind_spot)| applies.then_some(blind_spot));
        references.chain(if self.hides_garbage { Some(BlindSpot::Garbage) } else { garbage }).collect()
    }
}
