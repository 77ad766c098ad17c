//! The pause: a walker turns the JVM's heap into the engine's.

mod jvmti;

use heapsets_bindings::{Jni, Vm};
use heapsets_formats::options::Walker;

use crate::generations::Generations;
use crate::limits::{Failure, Limits};
use crate::settings::Settings;

pub fn capture(
    vm: Vm,
    jni: &mut Jni<'_>,
    settings: &Settings,
    generations: &Generations,
    limits: &Limits,
) -> Result<jvmti::Capture, Failure> {
    if settings.walker == Walker::Direct {
        return Err(Failure::Refused("this build has no direct walker; use walker=auto".to_owned()));
    }
    jvmti::capture(vm, jni, &settings.sets, generations, limits)
}
