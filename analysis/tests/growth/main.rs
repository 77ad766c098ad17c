//! Growth over series of sketched heaps, with no JVM.

mod entries;
mod fixture;
mod history;
mod trends;
