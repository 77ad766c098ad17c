//! What it costs to have the JVM deoptimise its compiled frames before a walk. No limit can stop that step once
//! it has begun, so it is judged beforehand.

use std::time::Duration;

use heapsets_bindings::{Env, Jni};
use heapsets_hotspot::can_skip_deoptimisation;

use super::failure::Failure;
use super::limits::Limits;

// These figures were measured on pools of 200 and 2,000 threads. Each frame takes a safepoint of its own, which is
// the longer the more threads there are.
const BYTES_PER_FRAME: u64 = 33 << 10;
const PAUSE_PER_FRAME: Duration = Duration::from_micros(100);
const PAUSE_PER_FRAME_AND_THREAD: Duration = Duration::from_nanos(100);
/// For a JVM whose frames cannot be counted.
const FRAMES_PER_THREAD: usize = 5;
const SHORT_PAUSE: Duration = Duration::from_millis(100);

/// Fails if the step would be over a limit. `frames` is the number that the optimising compiler has made. If the
/// pause `must_be_short`, it has a limit even without `max-pause`.
pub fn check_cost(
    env: &Env,
    jni: &mut Jni<'_>,
    frames: Option<usize>,
    limits: &Limits,
    must_be_short: bool,
) -> Result<(), Failure> {
    let threads = jni.frame(|jni| env.threads(jni).map(|threads| threads.len()))?;
    let frames = frames.unwrap_or(threads * FRAMES_PER_THREAD);
    let pause = (PAUSE_PER_FRAME + PAUSE_PER_FRAME_AND_THREAD * threads as u32) * frames as u32;
    if must_be_short && !limits.has_max_pause() && pause > SHORT_PAUSE {
        return Err(Failure::Pause(SHORT_PAUSE));
    }
    limits.check_pause(pause).and_then(|()| limits.check_memory(frames as u64 * BYTES_PER_FRAME))
}

/// The same before any walk from the roots, on a JVM where every such walk has the step.
pub fn check_if_unavoidable(
    env: &Env,
    jni: &mut Jni<'_>,
    limits: &Limits,
    must_be_short: bool,
) -> Result<(), Failure> {
    if can_skip_deoptimisation(env)? { Ok(()) } else { check_cost(env, jni, None, limits, must_be_short) }
}
