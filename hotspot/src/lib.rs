//! What HotSpot offers beyond JNI and JVMTI: the layout of its own structures, its flags, and the functions that
//! it exports to the class library. This crate only ever reads.
//!
//! Its largest part is the [`direct`] walker, which reads the heap from the JVM's memory.

#![allow(unsafe_code)]

pub mod direct;
pub mod exports;
pub mod heap_walk;

mod callback_record;
mod class_data;
mod faults;
mod half_built;
mod image;
mod jvm;
mod layout;
mod library;
mod memory;
mod self_check;
mod tables;

pub use class_data::ClassData;
pub use image::RuntimeImage;
pub use jvm::HotSpot;
