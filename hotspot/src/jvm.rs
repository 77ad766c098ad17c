//! The running JVM: its release, its tables and its flags.

use std::sync::OnceLock;

use heapsets_bindings::Env;

use crate::library::Library;
use crate::tables::{self, Tables};

/// The releases whose internals were checked against what this module assumes.
const KNOWN_VERSIONS: std::ops::RangeInclusive<u32> = 8..=25;

/// A running HotSpot JVM.
#[derive(Debug)]
pub struct HotSpot {
    pub(crate) tables: Tables,
    pub(crate) version: u32,
}

impl HotSpot {
    /// Returns `None` for another JVM.
    pub fn of(env: &Env) -> Option<&'static Self> {
        static HOTSPOT: OnceLock<Option<HotSpot>> = OnceLock::new();
        let find =
            || Some(Self { tables: Tables::read(&Library::of(env.vm())?)?, version: env.java_version() });
        HOTSPOT.get_or_init(find).as_ref()
    }

    /// Whether its collector can list unreachable objects. ZGC and Shenandoah list what they can trace.
    pub fn shows_garbage(&self) -> bool {
        !["UseZGC", "UseShenandoahGC"].into_iter().any(|flag| self.tables.is_on(flag))
    }

    /// Whether a flag has it do more on an `OutOfMemoryError` than throw it.
    pub fn acts_on_out_of_memory(&self) -> bool {
        // SAFETY: the value of this flag is a pointer to a string.
        let command = self.tables.flag("OnOutOfMemoryError").map(|flag| unsafe { tables::text(flag) });
        let flags = ["ExitOnOutOfMemoryError", "CrashOnOutOfMemoryError", "HeapDumpOnOutOfMemoryError"];
        command.is_some_and(|command| !command.is_empty())
            || flags.into_iter().any(|flag| self.tables.is_on(flag))
    }

    /// The offsets that lead from a constant pool to the handle of its call sites. JDK 8 has it in the pool
    /// itself, later ones in the pool's cache.
    pub(crate) fn offsets_to_call_sites(&self) -> Option<Vec<usize>> {
        let offset = |owner, name, type_name| self.tables.offset(owner, name, &[type_name]);
        offset("ConstantPool", "_resolved_references", "jobject").map(|handle| vec![handle]).or_else(|| {
            let cache = offset("ConstantPool", "_cache", "ConstantPoolCache*")?;
            Some(vec![cache, offset("ConstantPoolCache", "_resolved_references", "OopHandle")?])
        })
    }

    /// Whether this crate knows the internals of this release.
    pub(crate) fn is_known(&self) -> bool {
        KNOWN_VERSIONS.contains(&self.version) && cfg!(target_pointer_width = "64")
    }
}
