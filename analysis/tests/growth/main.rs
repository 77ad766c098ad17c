//! Growth over series of sketched heaps, with no JVM.

mod busy_server;
mod entries;
mod fixture;
mod history;
mod libraries;
mod sites;
mod trends;
