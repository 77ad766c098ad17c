//! Whether a capture forks.

use heapsets_bindings::Env;
use heapsets_formats::options::SnapshotMode;
use heapsets_formats::text::size;
use heapsets_hotspot::forked_walk::Forkable;
use heapsets_os::fork::{Physical, resident_bytes, system_obstacle};

/// A Java caller waits for the whole capture in any case, and a fork makes that a little longer. In a JVM that is
/// smaller than this, such as a test's, the shorter pause is not worth it.
const SMALL_JVM: u64 = 512 << 20;
/// The tables of a copy take a five-hundredth of the JVM's memory. This leaves room for its first steps too.
const LEAST_SHARE: u64 = 50;

/// Who is affected by the pause.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    /// The program has ended.
    Exit,
    /// The program has asked for the capture, and waits for it.
    JavaCall,
    /// The program is at work, and knows nothing of the capture.
    Running,
}

/// The error is the reason for reading in place.
pub fn choose(
    env: &Env,
    mode: SnapshotMode,
    occasion: Occasion,
    is_direct: bool,
) -> Result<Forkable, String> {
    if let Some(obstacle) = system_obstacle().filter(|_| mode != SnapshotMode::Off) {
        return Err(obstacle.to_string());
    }
    let resident = resident_bytes().unwrap_or(0);
    let needed = match (mode, occasion) {
        (SnapshotMode::Off, _) => return Err("`snapshot` is off".to_owned()),
        (SnapshotMode::On, _) => resident / LEAST_SHARE,
        (_, Occasion::Exit) => return Err("the program has ended, so a pause costs nothing".to_owned()),
        (_, Occasion::JavaCall) if resident < SMALL_JVM => {
            return Err("the JVM is small, and the caller waits in any case".to_owned());
        }
        // The copy costs what the program writes during the walk, which is mostly the young generation.
        _ if is_direct => resident / 4,
        _ if env.java_version() <= 8 => {
            return Err("on JDK 8 the jvmti walker has to scan the heap in other pauses too".to_owned());
        }
        // The JVM's own walk writes to the header of every object, so the whole heap is copied.
        _ => 2 * resident,
    };
    let jvm = Forkable::of(env).map_err(|reason| reason.to_string())?;
    match Physical::find().bytes() {
        left if left < needed => {
            Err(format!("a copy should have {} of free memory, and there is {}", size(needed), size(left)))
        }
        _ => Ok(jvm),
    }
}
