//! The part of JNI that captures and the class trace need.
//!
//! They do not use the `jni` crate, because that looks up classes and makes objects when a call fails.

mod calls;
mod context;
mod fields;
mod references;
mod threads;
mod vm;
mod weak;

pub use context::Jni;
pub use fields::Field;
pub use references::{Class, Global, Object};
pub use vm::Vm;
pub use weak::{Weak, WeakList, WeakRef};
