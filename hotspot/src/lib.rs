//! What HotSpot offers beyond JNI and JVMTI: the layout of its own structures, its flags, and the functions that
//! it exports to the class library. It writes only to what belongs to its own calls: the filter of its heap walk,
//! the record of a callback, and the slots of its weak references.
//!
//! Its largest part is the [`direct`] walker, which reads the heap from the JVM's memory.

#![allow(unsafe_code)]

pub mod contents;
pub mod direct;
pub mod exports;
pub mod forked_walk;
pub mod frames;
pub mod heap_walk;

mod callback_record;
mod class_data;
mod deoptimisation;
mod faults;
mod half_built;
mod image;
mod jvm;
mod layout;
mod library;
mod memory;
mod regions;
mod self_check;
mod tables;
mod thread_list;
mod unnamed_locals;
mod walk_end;

pub use class_data::ClassData;
pub use deoptimisation::{Deoptimise, can_skip_deoptimisation};
pub use image::RuntimeImage;
pub use jvm::HotSpot;
