//! What HotSpot exports beyond JVMTI: the layout of its own structures, and its flags. It is only ever read.

mod class_data;
mod library;
mod tables;

use std::sync::OnceLock;

use crate::{Class, Env, Jni, Vm};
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
