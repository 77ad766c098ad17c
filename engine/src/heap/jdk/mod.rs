//! What the JDK's classes mean. Every source of snapshots takes these rules from here.
//!
//! Class names are binary names, such as `java.util.Map$Entry` and `int[]`.

mod fillers;
mod loaders;
mod names;
mod references;

pub use fillers::Fillers;
pub use loaders::{Metadata, implied_references, is_built_in_loader, is_permanent};
pub use names::{binary_name, is_hidden};
pub use references::{DISCOVERED, REFERENCE, REFERENT, discovered_holds, referent_strength};
