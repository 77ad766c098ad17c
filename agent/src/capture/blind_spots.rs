//! What no walker can see in a live JVM. docs/walkers.md has the reasons.

use heapsets_bindings::Env;
use heapsets_engine::heap::BlindSpot;
use heapsets_engine::heap::jdk::Fillers;

use super::garbage;

pub fn of(env: &Env, fillers: Fillers) -> Vec<BlindSpot> {
    let version = env.java_version();
    let references = [
        (true, BlindSpot::JvmHandles),
        (true, BlindSpot::UnusedLocks),
        (version <= 8, BlindSpot::CompiledOperands),
        (version <= 11 || version >= 21, BlindSpot::OptimisedAwayObjects),
        (version >= 19, BlindSpot::Continuations),
        (matches!(version, 19 | 20), BlindSpot::VirtualThreadFrames),
    ];
    let references = references.into_iter().filter_map(|(applies, blind_spot)| applies.then_some(blind_spot));
    references.chain(garbage::blind_spot(env, fillers)).collect()
}
