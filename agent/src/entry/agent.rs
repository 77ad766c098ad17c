//! The two entry points that JVMTI specifies.

use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use heapsets_bindings::Vm;

use super::copies::in_first_copy;
use crate::control::{Agent, Status};

type Raw = *mut c_void;
type AgentEntry = unsafe extern "C" fn(Raw, *const c_char, Raw) -> i32;

/// Called for `-agentpath`. Any result but zero stops the JVM.
///
/// # Safety
/// Only a JVM calls this, as JVMTI specifies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn Agent_OnLoad(vm: Raw, options: *const c_char, reserved: Raw) -> i32 {
    if let Some(entry) = in_first_copy(c"Agent_OnLoad") {
        // SAFETY: it is this function in another copy, and gets the JVM's arguments.
        return unsafe { std::mem::transmute::<Raw, AgentEntry>(entry)(vm, options, reserved) };
    }
    // SAFETY: these are the JVM's arguments.
    let status = unsafe { enter(vm, options, |agent, vm, options| agent.start(vm, options)) };
    if status != Status::Done {
        // Left to itself, the JVM would add a vague message of its own, on standard output.
        std::process::exit(1);
    }
    0
}

/// Called for each `jcmd PID JVMTI.agent_load`, which prints the result.
///
/// # Safety
/// Only a JVM calls this, as JVMTI specifies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn Agent_OnAttach(vm: Raw, options: *const c_char, reserved: Raw) -> i32 {
    if let Some(entry) = in_first_copy(c"Agent_OnAttach") {
        // SAFETY: it is this function in another copy, and gets the JVM's arguments.
        return unsafe { std::mem::transmute::<Raw, AgentEntry>(entry)(vm, options, reserved) };
    }
    // SAFETY: these are the JVM's arguments, and we come straight from it.
    unsafe {
        let attach = |agent: &'static Agent, vm: Vm, options: &[u8]| {
            vm.with_jni(|jni| agent.attach(jni, options)).unwrap_or(Status::Failed)
        };
        enter(vm, options, attach) as i32
    }
}

/// # Safety
/// `vm` and `options` are an entry point's arguments.
unsafe fn enter(
    vm: Raw,
    options: *const c_char,
    body: impl FnOnce(&'static Agent, Vm, &[u8]) -> Status,
) -> Status {
    // SAFETY: the caller vouches for both. The options are null, or end in a zero.
    let (vm, options) =
        unsafe { (Vm::from_raw(vm), options.as_ref().map_or(c"", |_| CStr::from_ptr(options))) };
    let run = || Agent::of(vm).map_or(Status::Failed, |agent| body(agent, vm, options.to_bytes()));
    catch_unwind(AssertUnwindSafe(run)).unwrap_or(Status::Failed)
}
