//! The entry points of libheapsets.so. docs/architecture.md has the map.

mod agent;
mod capture;
mod catalog;
mod free_memory;
mod generations;
mod hidden;
mod limits;
mod log;
mod outputs;
mod periodic;
mod reporting;
mod settings;
mod trace;

use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use heapsets_bindings::Vm;

use agent::{Agent, Status};

/// Called for `-agentpath`. Any result but zero stops the JVM.
///
/// # Safety
/// Only a JVM calls this, as JVMTI specifies.
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn Agent_OnLoad(vm: *mut c_void, options: *const c_char, _: *mut c_void) -> i32 {
    // SAFETY: these are the JVM's arguments.
    let status = unsafe { enter(vm, options, |agent, _, options| agent.start(options)) };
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
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn Agent_OnAttach(vm: *mut c_void, options: *const c_char, _: *mut c_void) -> i32 {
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
#[allow(unsafe_code)]
unsafe fn enter(
    vm: *mut c_void,
    options: *const c_char,
    body: impl FnOnce(&'static Agent, Vm, &[u8]) -> Status,
) -> Status {
    // SAFETY: the caller vouches for both. The options are null, or end in a zero.
    let (vm, options) =
        unsafe { (Vm::from_raw(vm), options.as_ref().map_or(c"", |_| CStr::from_ptr(options))) };
    let run = || Agent::of(vm).map_or(Status::Failed, |agent| body(agent, vm, options.to_bytes()));
    catch_unwind(AssertUnwindSafe(run)).unwrap_or(Status::Failed)
}
