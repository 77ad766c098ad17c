//! Safe Rust over JVMTI, JNI and HotSpot's exported tables. This crate knows nothing of sets.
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

pub mod hotspot;

mod boot_field;
mod class_events;
mod classes;
mod env;
mod error;
mod events;
mod heap;
mod image;
mod jni;
mod loaders;
mod natives;
mod pauses;
mod threads;
mod vm;

pub use boot_field::BootField;
pub use class_events::{ClassEvent, ClassListener};
pub use classes::Field;
pub use env::{Capability, Env, Tag};
pub use error::{Error, Result};
pub use events::{Event, Listener};
pub use heap::{Flow, Reference, Source};
pub use image::RuntimeImage;
pub use jni::{Class, Global, Jni, Object};
pub use loaders::Weak;
pub use natives::NativeCall;
pub use pauses::time_paused;
pub use threads::Method;
pub use vm::Vm;
