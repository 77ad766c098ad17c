//! The running JVM: its release, its tables and its flags.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use heapsets_bindings::Env;

use crate::faults;
use crate::library::Library;
use crate::tables::{self, Tables};

/// The releases that this crate is tested with, and those between them. Any other has to pass a self-check.
const KNOWN_VERSIONS: RangeInclusive<u32> = 8..=25;
/// Only here are all of them tested. On any other platform, every release has to pass the self-check.
const IS_KNOWN_PLATFORM: bool = cfg!(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"));
/// On those releases, with room to spare for any width of headers and references.
const VIRTUAL_THREAD_SIZES: RangeInclusive<u64> = 96..=512;
/// The low bits by which JNI tells its sorts of reference apart.
pub const REFERENCE_SORT: usize = 0b11;

/// The result of the self-check. A process has only one JVM.
static CHECKED: OnceLock<Confirmed> = OnceLock::new();

/// A running HotSpot JVM.
#[derive(Debug)]
pub struct HotSpot {
    pub(crate) tables: Tables,
    pub(crate) version: u32,
    /// Whether it needs no self-check.
    is_tested: bool,
}

/// Those assumptions about a JVM that its tables cannot confirm, and that are known to hold.
#[derive(Debug, Clone, Default)]
pub struct Confirmed {
    /// Heap callbacks give away addresses, and headers and class objects lead to classes.
    pub addresses: bool,
    /// The sizes that a virtual thread can have. It is there only if addresses and fields can be read.
    pub virtual_thread_sizes: Option<RangeInclusive<u64>>,
    /// A constant pool leads to a slot with its call sites, which can be used as a JNI global reference.
    pub call_sites: bool,
}

impl HotSpot {
    /// Like [`HotSpot::of`], without the self-check.
    pub(crate) fn unchecked(env: &Env) -> Option<&'static Self> {
        static HOTSPOT: OnceLock<Option<HotSpot>> = OnceLock::new();
        let find = || {
            let version = faults::version().unwrap_or_else(|| env.java_version());
            let is_tested =
                IS_KNOWN_PLATFORM && !faults::is_other_platform() && KNOWN_VERSIONS.contains(&version);
            Some(Self { tables: Tables::read(&Library::of(env.vm())?)?, version, is_tested })
        };
        HOTSPOT.get_or_init(find).as_ref()
    }

    /// Runs `check`, unless the release is known or an earlier check has given a result.
    pub(crate) fn settle(&self, check: impl FnOnce() -> Option<Confirmed>) {
        if self.settled().is_none()
            && let Some(confirmed) = check()
        {
            CHECKED.get_or_init(|| confirmed);
        }
    }

    /// Nothing is confirmed as long as a self-check is due.
    pub(crate) fn confirmed(&self) -> Confirmed {
        self.settled().unwrap_or_default()
    }

    fn settled(&self) -> Option<Confirmed> {
        if !cfg!(target_pointer_width = "64") {
            Some(Confirmed::default())
        } else if self.is_tested {
            Some(Confirmed {
                addresses: true,
                virtual_thread_sizes: Some(VIRTUAL_THREAD_SIZES),
                call_sites: true,
            })
        } else {
            CHECKED.get().cloned()
        }
    }

    /// Whether this is a known release, or one that has passed all of the self-check.
    pub(crate) fn is_known(&self) -> bool {
        let Confirmed { addresses, virtual_thread_sizes, call_sites } = self.confirmed();
        addresses && virtual_thread_sizes.is_some() && call_sites
    }

    /// Whether its collector can list unreachable objects. ZGC and Shenandoah list what they can trace.
    pub fn shows_garbage(&self) -> bool {
        !["UseZGC", "UseShenandoahGC"].into_iter().any(|flag| self.tables.is_on(flag))
    }

    /// The size of a region, if its collector is G1.
    pub fn g1_region_size(&self) -> Option<u64> {
        let flag = self.tables.flag("G1HeapRegionSize").filter(|_| self.tables.is_on("UseG1GC"))?;
        // SAFETY: the value of this flag is a `size_t`.
        Some(unsafe { tables::read::<usize>(flag) } as u64).filter(|&size| size > 0)
    }

    /// Whether a reference in its heap is the plain address of an object. ZGC adds bits of its own.
    pub fn has_plain_references(&self) -> bool {
        !self.tables.is_on("UseZGC")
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
        let offset = |owner, name, type_name| self.offset(owner, name, &[type_name]);
        offset("ConstantPool", "_resolved_references", "jobject").map(|handle| vec![handle]).or_else(|| {
            let cache = offset("ConstantPool", "_cache", "ConstantPoolCache*")?;
            Some(vec![cache, offset("ConstantPoolCache", "_resolved_references", "OopHandle")?])
        })
    }

    /// The offset of a field of HotSpot's, provided that it has one of the `types`.
    pub(crate) fn offset(&self, owner: &str, name: &str, types: &[&str]) -> Option<usize> {
        faults::offset(owner, name, self.tables.offset(owner, name, types)?)
    }

    /// The offset of a field that HotSpot adds to `java.lang.Class`.
    pub(crate) fn offset_in_mirror(&self, name: &str) -> Option<usize> {
        // SAFETY: an int has 32 bits.
        unsafe { self.tables.value::<i32>("java_lang_Class", name, &["int"]) }?.try_into().ok()
    }
}
