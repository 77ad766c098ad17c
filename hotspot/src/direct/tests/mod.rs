//! The walker on a recorded image of a real JVM. The test damages the image in each way that the walker has to
//! notice, which a live JVM would not survive.

mod image;
mod refusals;
