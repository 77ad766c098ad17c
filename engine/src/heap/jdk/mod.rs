//! What the JDK's classes mean. Every source of snapshots takes these rules from here.
//!
//! Class names are binary names, such as `java.util.Map$Entry` and `int[]`.

mod collections;
mod enums;
mod fillers;
mod frames;
mod garbage;
mod generated;
mod launcher;
mod loaders;
mod names;
mod native;
mod references;
mod threads;
mod values;
mod virtual_threads;

pub use collections::CollectionPart;
pub(crate) use collections::{Collections, is_iteration_order_field};
pub use enums::{EnumConstant, enum_constants, enum_of, is_wrapper};
pub use fillers::Fillers;
pub use frames::FrameKind;
pub use garbage::is_class_value_map;
pub(crate) use garbage::shows_garbage;
pub(crate) use generated::uuid_length;
pub use generated::{class_pattern, stable_name};
pub use launcher::main_of;
pub use loaders::{
    Metadata, implied_references, is_built_in_loader, is_loader_field, is_permanent, is_platform_loader,
    loader_classes,
};
pub use names::{binary_name, from_internal_name, is_hidden};
pub(crate) use native::native_resources;
pub use native::{NativeReading, NativeRule};
pub use references::{
    DISCOVERED, REFERENCE, REFERENT, discovered_holds, is_reference_queue_field, referent_strength,
};
pub(crate) use threads::thread_classes;
pub use values::{ValueClass, naming_field};
pub use virtual_threads::{VIRTUAL_THREAD, has_running_virtual_thread, stack_chunk_bytes};
pub(crate) use virtual_threads::{has_stack, parked_chunk, virtual_thread_classes};
