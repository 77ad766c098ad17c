//! Safe Rust over JNI and JVMTI. Whatever reads HotSpot's own memory is in the `hotspot` crate.
//!
//! Nothing here allocates on the Java heap unless it says so, because the agent also runs when that heap
//! is full and after the collector has stopped.

#![allow(unsafe_code)]

/// Calls a function of a JNI or JVMTI table. The caller's `unsafe` block vouches for the arguments.
macro_rules! call {
    ($env:expr, $function:ident $(, $argument:expr)*) => {{
        let env = $env;
        ((**env).$function.expect("the JVM fills its function tables"))(env $(, $argument)*)
    }};
}

/// Like `call!`, for a JVMTI function of an [`Env`], whose error code becomes a `Result`.
macro_rules! jvmti {
    ($env:expr, $function:ident $(, $argument:expr)*) => {
        $crate::error::check(call!($env.raw(), $function $(, $argument)*), stringify!($function))
    };
}

mod error;
mod jni;
mod jvmti;

pub use error::{Error, Result};
pub use jni::{Class, Field, Global, Jni, Object, Vm, Weak, WeakList, WeakRef};
pub use jvmti::{
    AllocationListener, BootField, Capability, ClassEvent, ClassListener, Env, Event, Flow, Listener, Method,
    NoSampling, OwnedEnv, Reference, Safepoint, ScannedObject, SharedEnv, Source, Tag, TagAddresses,
    Variable, time_paused,
};
