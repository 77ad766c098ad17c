//! What the JVM knows of class loaders, and of where their classes came from.

use std::ffi::{CStr, c_void};
use std::ptr::{null_mut, with_exposed_provenance_mut};
use std::sync::LazyLock;

use jni_sys::{JNIEnv, jobject};

use crate::{BootField, Class, Env, Jni, Method, Object, Result};

const SYNCHRONIZED: i32 = 0x20;

/// A reference that keeps nothing alive, and that any thread may use. Unless it is given to
/// [`Jni::redeem`], its slot in the JVM is never freed.
#[derive(Debug)]
pub struct Weak(usize);

impl Weak {
    pub(crate) fn raw(&self) -> jobject {
        with_exposed_provenance_mut(self.0)
    }
}

impl<'f> Jni<'f> {
    /// Fails only for want of native memory.
    pub fn weak(&self, object: Object<'_>) -> Option<Weak> {
        // SAFETY: the reference is valid.
        let weak = unsafe { call!(self.raw(), NewWeakGlobalRef, object.raw()) };
        (!self.clear_exception() && !weak.is_null()).then(|| Weak(weak.expose_provenance()))
    }

    /// The object, unless it has been collected.
    pub fn redeem(&self, weak: Weak) -> Option<Object<'f>> {
        // SAFETY: the weak reference is valid, and is not used again.
        unsafe {
            let object = self.local(call!(self.raw(), NewLocalRef, weak.raw()));
            call!(self.raw(), DeleteWeakGlobalRef, weak.raw());
            object
        }
    }

    /// The direct interfaces of a class, linked or not. It runs no Java code, but allocates an array on the
    /// Java heap. Gives `None` if that fails, or if the JVM cannot be asked.
    pub fn declared_interfaces(&self, class: Class<'_>) -> Option<Vec<Class<'f>>> {
        static GET: LazyLock<Option<Getter>> = LazyLock::new(|| getter(c"JVM_GetClassInterfaces"));
        // SAFETY: the function takes a class, and gives null or a new local reference to an array of
        // classes. Each index is within it.
        unsafe {
            let array = self.local((*GET)?(self.raw(), class.raw()));
            self.clear_exception();
            let array = array?.raw();
            let element = |index| {
                let element = self.local(call!(self.raw(), GetObjectArrayElement, array, index));
                self.clear_exception();
                element.map(Class)
            };
            (0..call!(self.raw(), GetArrayLength, array)).map(element).collect()
        }
    }

    /// The host of a class's nest. If the class file names one, the JVM may load it.
    pub fn nest_host(&self, class: Class<'_>) -> Option<Class<'f>> {
        static GET: LazyLock<Option<Getter>> = LazyLock::new(|| getter(c"JVM_GetNestHost"));
        // SAFETY: the function takes a class, and gives null or a new local reference to one.
        let host = unsafe { self.local((*GET)?(self.raw(), class.raw())) };
        self.clear_exception();
        host.map(Class)
    }
}

impl Env {
    /// The protection domain that a class was defined with.
    pub fn protection_domain<'f>(&self, jni: &Jni<'f>, class: Class<'_>) -> Option<Object<'f>> {
        static GET: LazyLock<Option<Getter>> = LazyLock::new(|| getter(c"JVM_GetProtectionDomain"));
        // The field has taken the function's place by JDK 25.
        static FIELD: BootField = BootField::new("java.lang.Class", "protectionDomain");
        match *GET {
            // SAFETY: the function takes a class, and gives null or a new local reference.
            Some(get) => unsafe { jni.local(get(jni.raw(), class.raw())) },
            None => FIELD.read(self, jni, *class),
        }
    }

    /// The names of the methods that a linked class declares, each with whether it is synchronized.
    pub fn methods(&self, class: Class<'_>) -> Result<Vec<(String, bool)>> {
        let (mut count, mut ids) = (0, null_mut());
        // SAFETY: the reference is to a class; on success the result is an array of `count` that JVMTI allocated.
        let ids = unsafe {
            jvmti!(self, GetClassMethods, class.raw(), &mut count, &mut ids)?;
            self.take_array(ids, count)
        };
        let describe = |id| {
            let mut modifiers = 0;
            // SAFETY: JVMTI checks the id, and the call writes one number.
            unsafe { jvmti!(self, GetMethodModifiers, id, &mut modifiers) }.ok()?;
            Some((self.method_name(Method::from_raw(id)?)?, modifiers & SYNCHRONIZED != 0))
        };
        Ok(ids.into_iter().filter_map(describe).collect())
    }

    /// The method that is `depth` calls below the one that the current thread is in.
    pub fn caller(&self, depth: u16) -> Option<Method> {
        let (mut method, mut location) = (null_mut(), 0);
        // SAFETY: null means the current thread, and the call writes one id and one number.
        unsafe { jvmti!(self, GetFrameLocation, null_mut(), depth.into(), &mut method, &mut location) }
            .ok()?;
        Method::from_raw(method)
    }

    /// What `System.identityHashCode` gives.
    pub fn identity_hash(&self, object: Object<'_>) -> Result<i32> {
        let mut hash = 0;
        // SAFETY: the reference is valid, and the call writes one number.
        unsafe { jvmti!(self, GetObjectHashCode, object.raw(), &mut hash) }.map(|()| hash)
    }

    /// Runs an object's `toString()`, which may do anything. The error is the class of what it threw.
    pub fn call_to_string<'f>(
        &self,
        jni: &Jni<'f>,
        object: Object<'_>,
    ) -> std::result::Result<Option<String>, Class<'f>> {
        // SAFETY: the result is null or a new local reference. Nothing else is called while it is pending.
        let check = || match unsafe { jni.local(call!(jni.raw(), ExceptionOccurred)) } {
            Some(thrown) if jni.clear_exception() => Err(jni.class_of(thrown)),
            _ => Ok(()),
        };
        let (class, signature) = (jni.class_of(object), c"()Ljava/lang/String;");
        // SAFETY: the strings end in a zero. The method is the receiver's and takes no arguments, and its
        // result is null or a new local reference.
        let string = unsafe {
            let method = call!(jni.raw(), GetMethodID, class.raw(), c"toString".as_ptr(), signature.as_ptr());
            check()?;
            jni.local(call!(jni.raw(), CallObjectMethodA, object.raw(), method, std::ptr::null()))
        };
        check()?;
        Ok(string.and_then(|string| self.text(jni, string)))
    }
}

type Getter = unsafe extern "C" fn(*mut JNIEnv, jobject) -> jobject;

/// Whoever calls the result vouches for its signature.
fn getter(name: &CStr) -> Option<Getter> {
    // SAFETY: the address is null or a function's.
    unsafe { std::mem::transmute(jvm_function(name)) }
}

/// One of the functions that the JVM exports to its class library, or null.
fn jvm_function(name: &CStr) -> *mut c_void {
    // SAFETY: the name ends in a zero.
    unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }
}
