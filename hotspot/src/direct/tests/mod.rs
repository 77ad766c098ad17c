//! The walker on a real JVM, and on a recorded image of one. A test damages the image in each way that the walker
//! has to notice, which a live JVM would not survive.

#[cfg(target_arch = "x86_64")]
mod frames;
mod image;
mod process;
mod refusals;
