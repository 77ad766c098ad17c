//! The functions that HotSpot exports to its class library. They tell what JNI and JVMTI do not.

use std::ffi::c_char;
use std::sync::OnceLock;

use heapsets_bindings::{BootField, Class, Env, Jni, Object, Vm};
use jni_sys::{JNIEnv, jobject};

use crate::library::Library;

/// One exported function with one argument, whose result is null or a new local reference. It is looked up once.
struct Export<Argument> {
    name: &'static str,
    function: OnceLock<Option<unsafe extern "C" fn(*mut JNIEnv, Argument) -> jobject>>,
}

impl<Argument> Export<Argument> {
    const fn new(name: &'static str) -> Self {
        Self { name, function: OnceLock::new() }
    }

    /// Gives `None` if this JVM lacks the function, and `Some(None)` for null or an exception.
    ///
    /// # Safety
    /// The function has this signature, and accepts this argument.
    unsafe fn call<'f>(&self, jni: &Jni<'f>, argument: Argument) -> Option<Option<Object<'f>>> {
        let find = || {
            let symbol = Library::of(jni.vm())?.symbol(self.name)?;
            // SAFETY: the caller vouches for the signature.
            Some(unsafe { std::mem::transmute::<*const u8, unsafe extern "C" fn(_, Argument) -> _>(symbol) })
        };
        let function = (*self.function.get_or_init(find))?;
        // SAFETY: the caller vouches for the argument, and the result is null or a new local reference.
        let result = unsafe { jni.local(function(jni.raw(), argument)) };
        jni.clear_exception();
        Some(result)
    }
}

/// The class objects of the primitive types and `void`, which no JVMTI function lists.
pub fn primitive_classes<'f>(jni: &Jni<'f>) -> Vec<Class<'f>> {
    static FIND: Export<*const c_char> = Export::new("JVM_FindPrimitiveClass");
    let names = [c"boolean", c"byte", c"char", c"short", c"int", c"long", c"float", c"double", c"void"];
    // SAFETY: the function takes one of these names, and gives its class.
    names
        .into_iter()
        .filter_map(|name| unsafe { Some(Class::new(FIND.call(jni, name.as_ptr())??)) })
        .collect()
}

/// The direct interfaces of a class, linked or not. It runs no Java code, but allocates an array on the Java
/// heap. Gives `None` if that fails, or if the JVM cannot be asked.
pub fn declared_interfaces<'f>(jni: &Jni<'f>, class: Class<'_>) -> Option<Vec<Class<'f>>> {
    static GET: Export<jobject> = Export::new("JVM_GetClassInterfaces");
    // SAFETY: the function takes a class, and gives an array of classes.
    unsafe { Some(jni.elements(GET.call(jni, class.raw())??).into_iter().map(|it| Class::new(it)).collect()) }
}

/// The host of a class's nest. If the class file names one, the JVM may load it.
pub fn nest_host<'f>(jni: &Jni<'f>, class: Class<'_>) -> Option<Class<'f>> {
    static GET: Export<jobject> = Export::new("JVM_GetNestHost");
    // SAFETY: the function takes a class, and gives a class.
    unsafe { Some(Class::new(GET.call(jni, class.raw())??)) }
}

/// The protection domain that a class was defined with.
pub fn protection_domain<'f>(env: &Env, jni: &Jni<'f>, class: Class<'_>) -> Option<Object<'f>> {
    static GET: Export<jobject> = Export::new("JVM_GetProtectionDomain");
    // JDK 25 has this field in place of the function.
    static FIELD: BootField = BootField::new("java.lang.Class", "protectionDomain");
    // SAFETY: the function takes a class.
    unsafe { GET.call(jni, class.raw()) }.unwrap_or_else(|| FIELD.read(env, jni, *class))
}

/// The bytes of the Java heap that are in use, garbage included.
pub fn heap_in_use(vm: Vm) -> Option<u64> {
    const MAX_HEAP_READINGS: usize = 10;
    // A collection between two calls can resize the heap, and then their figures do not belong together.
    let mut total = heap_figure(vm, "JVM_TotalMemory")?;
    for _ in 0..MAX_HEAP_READINGS {
        let (free, later) = (heap_figure(vm, "JVM_FreeMemory")?, heap_figure(vm, "JVM_TotalMemory")?);
        if std::mem::replace(&mut total, later) == later {
            return (total - free).try_into().ok();
        }
    }
    None
}

/// The size to which the Java heap may grow.
pub fn heap_limit(vm: Vm) -> Option<u64> {
    heap_figure(vm, "JVM_MaxMemory")?.try_into().ok()
}

fn heap_figure(vm: Vm, name: &str) -> Option<i64> {
    let symbol = Library::of(vm)?.symbol(name)?;
    // SAFETY: the three functions take no arguments and give a long, on a thread that may call the JVM.
    Some(unsafe { std::mem::transmute::<*const u8, unsafe extern "C" fn() -> i64>(symbol)() })
}
