//! The functions that the JVM calls. Each stops any panic, and passes safe values on to `control`.

#![allow(unsafe_code)]

mod agent;
mod copies;
mod native_method;
