//! The events of class loading and unloading.

use std::ffi::{c_char, c_uchar};

use jni_sys::{JNIEnv, jclass, jobject};
use jvmti_sys::{jvmtiEnv, jvmtiEvent, jvmtiEventCallbacks};

use super::env::Env;
use super::events::{Listener, callbacks, with_listener};
use super::objects::Tag;
use crate::error::Result;
use crate::jni::{Class, Jni, Object};

/// Something that happens to a class.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClassEvent {
    /// See [`ClassListener::on_class_file`]. Enable it only once the JVM is live, since JNI is needed.
    File,
    /// See [`ClassListener::on_class_load`].
    Load,
    /// See [`ClassListener::on_free`].
    Free,
}

/// Receives class events, on several threads at once. A panic goes no further.
pub trait ClassListener: Listener {
    /// The JVM is about to parse `bytes`, which nothing has checked, for a new class or to redefine one.
    /// Hidden classes do not come here.
    fn on_class_file(
        &'static self,
        _jni: &Jni<'_>,
        _loader: Option<Object<'_>>,
        _redefined: Option<Class<'_>>,
        _bytes: &[u8],
    ) {
    }

    /// A class has been defined, or another loader has found it for the first time.
    fn on_class_load(&'static self, jni: &mut Jni<'_>, class: Class<'_>);

    /// A tagged object has been collected. This may run inside the collector's pause, so it must neither
    /// call the JVM nor wait for a thread that does.
    fn on_free(&'static self, _tag: Tag) {}
}

impl Env {
    /// Like [`Env::listen`], with class events as well.
    pub fn listen_to_classes<L: ClassListener>(&'static self, listener: &'static L) -> Result<()> {
        let callbacks = jvmtiEventCallbacks {
            ClassFileLoadHook: Some(on_class_file::<L>),
            ClassLoad: Some(on_class_load::<L>),
            ObjectFree: Some(on_free::<L>),
            ..callbacks::<L>()
        };
        // SAFETY: these callbacks expect an `L` as the listener.
        unsafe { self.install(listener, &callbacks) }
    }

    /// Turns a class event on or off.
    pub fn enable_class_event(&self, event: ClassEvent, on: bool) -> Result<()> {
        let event = match event {
            ClassEvent::File => jvmtiEvent::JVMTI_EVENT_CLASS_FILE_LOAD_HOOK,
            ClassEvent::Load => jvmtiEvent::JVMTI_EVENT_CLASS_LOAD,
            ClassEvent::Free => jvmtiEvent::JVMTI_EVENT_OBJECT_FREE,
        };
        self.set_mode(event, on)
    }
}

unsafe extern "C" fn on_class_file<L: ClassListener>(
    env: *mut jvmtiEnv,
    jni: *mut JNIEnv,
    redefined: jclass,
    loader: jobject,
    _name: *const c_char,
    _domain: jobject,
    length: i32,
    bytes: *const c_uchar,
    _new_length: *mut i32,
    _new_bytes: *mut *mut c_uchar,
) {
    if bytes.is_null() || length <= 0 {
        return;
    }
    // SAFETY: `listen_to_classes` installed this with an `L`. The references and the bytes are the JVM's
    // arguments, which last until we return.
    unsafe {
        with_listener(env, |listener: &L, vm| {
            let (jni, bytes) = (Jni::from_raw(vm, jni), std::slice::from_raw_parts(bytes, length as usize));
            listener.on_class_file(&jni, jni.local(loader), jni.local(redefined).map(Class), bytes);
        });
    }
}

unsafe extern "C" fn on_class_load<L: ClassListener>(
    env: *mut jvmtiEnv,
    jni: *mut JNIEnv,
    _thread: jobject,
    class: jclass,
) {
    // SAFETY: `listen_to_classes` installed this with an `L`. We come straight from the JVM, with this
    // thread's JNI and a reference that lasts until we return.
    unsafe {
        with_listener(env, |listener: &L, vm| {
            let mut jni = Jni::from_raw(vm, jni);
            if let Some(class) = jni.local(class).map(Class) {
                let _: Result<()> = jni.frame(|jni| {
                    listener.on_class_load(jni, class);
                    Ok(())
                });
            }
        });
    }
}

unsafe extern "C" fn on_free<L: ClassListener>(env: *mut jvmtiEnv, tag: Tag) {
    // SAFETY: `listen_to_classes` installed this with an `L`.
    unsafe { with_listener(env, |listener: &L, _| listener.on_free(tag)) }
}
