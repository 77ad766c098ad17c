//! What HotSpot exports beyond JVMTI: the layout of its own structures, and its flags. It is only ever read.

pub mod direct;

mod class_data;
mod library;
mod tables;

use std::sync::OnceLock;

use crate::{Class, Env, Flow, Jni, Reference, Vm};
use direct::{Direct, Layout};
use library::Library;
use tables::Tables;

pub use class_data::ClassData;

/// The releases whose internals were checked against what this module assumes.
const KNOWN_VERSIONS: std::ops::RangeInclusive<u32> = 8..=25;

/// A running HotSpot JVM.
#[derive(Debug)]
pub struct HotSpot {
    tables: Tables,
    version: u32,
    direct: OnceLock<Result<Direct, String>>,
    layout_of_threads: OnceLock<Option<Layout>>,
}

impl HotSpot {
    /// Returns `None` for another JVM.
    pub fn of(env: &Env) -> Option<&'static Self> {
        static HOTSPOT: OnceLock<Option<HotSpot>> = OnceLock::new();
        let find = || {
            Some(Self {
                tables: Tables::read(&Library::of(env.vm())?)?,
                version: env.java_version(),
                direct: OnceLock::new(),
                layout_of_threads: OnceLock::new(),
            })
        };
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

    /// The direct walker, or why it cannot run here.
    pub fn direct(&self) -> Result<&Direct, &str> {
        self.direct.get_or_init(|| Direct::new(self)).as_ref().map_err(String::as_str)
    }

    /// Like [`Env::follow_references`], with the objects' addresses if this release is known to give them away.
    pub fn follow_addresses(
        &self,
        env: &Env,
        visit: impl FnMut(Reference<'_>) -> Flow + Send,
    ) -> crate::Result<()> {
        if self.is_known() { env.follow_addresses(visit) } else { env.follow_references(visit) }
    }

    /// The offsets that lead from a constant pool to the handle of its call sites. JDK 8 has it in the pool
    /// itself, later ones in the pool's cache.
    fn way_to_call_sites(&self) -> Option<Vec<usize>> {
        let offset = |owner, name, type_name| self.tables.offset(owner, name, &[type_name]);
        offset("ConstantPool", "_resolved_references", "jobject").map(|handle| vec![handle]).or_else(|| {
            let cache = offset("ConstantPool", "_cache", "ConstantPoolCache*")?;
            Some(vec![cache, offset("ConstantPoolCache", "_resolved_references", "OopHandle")?])
        })
    }

    fn is_known(&self) -> bool {
        KNOWN_VERSIONS.contains(&self.version) && cfg!(target_pointer_width = "64")
    }
}

/// The class objects of the primitive types and `void`, which no JVMTI function lists.
pub fn primitive_classes<'f>(vm: Vm, jni: &Jni<'f>) -> Vec<Class<'f>> {
    type Find = unsafe extern "C" fn(*mut jni_sys::JNIEnv, *const std::ffi::c_char) -> jni_sys::jclass;
    let Some(symbol) = Library::of(vm).and_then(|library| library.symbol("JVM_FindPrimitiveClass")) else {
        return Vec::new();
    };
    let names = [c"boolean", c"byte", c"char", c"short", c"int", c"long", c"float", c"double", c"void"];
    // SAFETY: the JDK's class library calls this function with this signature. For these names it returns a
    // new local reference to a class.
    unsafe {
        let find = std::mem::transmute::<*const u8, Find>(symbol);
        names.into_iter().filter_map(|name| jni.local(find(jni.raw(), name.as_ptr())).map(Class)).collect()
    }
}
