//! The walker that lets FollowReferences report every edge. It works on any JVM and collector.
//!
//! A capture has three parts, because JVMTI does not report all references (see `unreported`):
//!
//! 1. The objects behind those references are pinned, so that the walk reaches them.
//! 2. The walk records.
//! 3. The unreported references are read again, and now added as edges. That catches those made in between.
//!
//! A new reference may lead to an object that the walk has not seen. If every object has a tag, a second walk
//! records that object and passes over the rest. But knowing objects by their address is several times cheaper
//! than tagging them, and a second walk cannot know the addresses of the first. Then the capture starts again,
//! and after two tries it uses tags.
//!
//! In a forked copy the walk is always by address; see `in_copy`.

mod addresses;
mod assembly;
mod in_copy;
mod links;
mod marks;
mod optimised_away;
mod recorder;
mod running;
mod threads;
mod transfer;
mod walker;

pub use walker::capture;
