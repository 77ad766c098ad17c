//! The entry points of the agent. docs/architecture.md has the map.
//!
//! A JVM has one agent: where several copies of the library are loaded, each passes its calls to the first.

mod agent;
mod api;
mod caller;
mod capture;
mod catalog;
mod commands;
mod generations;
mod hidden;
mod limits;
mod log;
mod lookup;
mod outputs;
mod periodic;
mod reporting;
mod requests;
mod settings;
mod trace;

use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use heapsets_bindings::{NativeCall, Vm};
use heapsets_os::allocator::Allocator;
use heapsets_os::libraries;

use agent::{Agent, Status};

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

type Raw = *mut c_void;
type AgentEntry = unsafe extern "C" fn(Raw, *const c_char, Raw) -> i32;
type NativeEntry = unsafe extern "C" fn(Raw, Raw, i32, Raw, Raw, Raw) -> Raw;

/// What no other library exports.
const NATIVE_METHOD: &CStr = c"Java_dev_heapsets_Native_call";

/// Called for `-agentpath`. Any result but zero stops the JVM.
///
/// # Safety
/// Only a JVM calls this, as JVMTI specifies.
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn Agent_OnLoad(vm: Raw, options: *const c_char, reserved: Raw) -> i32 {
    if let Some(entry) = in_first_copy(c"Agent_OnLoad") {
        // SAFETY: it is this function in another copy, and gets the JVM's arguments.
        return unsafe { std::mem::transmute::<Raw, AgentEntry>(entry)(vm, options, reserved) };
    }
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

/// `static native Object[] call(int version, byte[] request, Reference[] subjects, Reference[] released)`
/// of `dev.heapsets.Native`. It returns null where it cannot even answer, as on a full heap.
///
/// # Safety
/// Only a JVM calls this, for a method of that signature.
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn Java_dev_heapsets_Native_call(
    env: Raw,
    class: Raw,
    version: i32,
    request: Raw,
    subjects: Raw,
    released: Raw,
) -> Raw {
    if let Some(entry) = in_first_copy(NATIVE_METHOD) {
        // SAFETY: it is this function in another copy, and gets the JVM's arguments.
        return unsafe {
            std::mem::transmute::<Raw, NativeEntry>(entry)(env, class, version, request, subjects, released)
        };
    }
    // SAFETY: we come straight from the JVM, and in this version the arguments have these types.
    let run = || unsafe {
        let call = NativeCall::from_raw(env);
        let (vm, agent) = call.vm().and_then(|vm| Some((vm, Agent::of(vm)?)))?;
        let result = vm.with_jni(|jni| {
            let arguments = (version == api::VERSION).then(|| api::Arguments {
                request: jni.byte_argument(request),
                subjects: jni.array_argument(subjects),
                released: jni.array_argument(released),
            });
            api::call(agent, jni, arguments)
        });
        Some(call.result(&result.ok()?.ok()?))
    };
    catch_unwind(AssertUnwindSafe(run)).ok().flatten().unwrap_or(std::ptr::null_mut())
}

fn in_first_copy(function: &CStr) -> Option<Raw> {
    catch_unwind(|| libraries::in_first_copy(NATIVE_METHOD, function)).ok()?.map(|entry| entry.as_ptr())
}

/// # Safety
/// `vm` and `options` are an entry point's arguments.
#[allow(unsafe_code)]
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
