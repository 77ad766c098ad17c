//! The choice between the two walkers.

use heapsets_bindings::{Jni, Vm};
use heapsets_formats::options::Walker;
use heapsets_hotspot::direct::Unsupported;

use super::failure::Failure;
use super::request::{Capture, Request};
use super::{direct, jvmti};

/// Calls `falling_back` with the reason if `auto` has to take the `jvmti` walker. After any other failure of the
/// direct walker, the other one would do no better.
pub fn capture(
    vm: Vm,
    jni: &mut Jni<'_>,
    walker: Walker,
    request: Request<'_>,
    falling_back: impl FnOnce(Unsupported),
) -> Result<Capture, Failure> {
    if walker != Walker::Jvmti {
        match direct::capture(vm, jni, request) {
            Err(Failure::Unsupported(reason)) if walker == Walker::Auto => falling_back(reason),
            outcome => return outcome,
        }
    }
    jvmti::capture(vm, jni, request)
}
