//! The JVM's life-cycle events.

use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use jni_sys::{JNIEnv, jobject};
use jvmti_sys::{jvmtiEnv, jvmtiError, jvmtiEvent, jvmtiEventCallbacks, jvmtiEventMode};

use super::env::Env;
use crate::error::{Result, check};
use crate::jni::{Jni, Vm};

/// Something that happens to the JVM.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// It has started, and is about to load the main class.
    Init,
    /// It ends. Shutdown hooks are over, and concurrent collectors have stopped.
    Death,
    /// `jcmd JVMTI.data_dump`, or SIGQUIT.
    DataDump,
    /// The current thread is about to throw an `OutOfMemoryError`.
    ResourceExhausted,
}

/// Receives events, on any Java thread and on several at once.
pub trait Listener: Sync + 'static {
    /// A panic here goes no further.
    fn on(&'static self, event: Event, jni: &mut Jni<'_>);

    /// A pause of the collector is about to end. It must neither call the JVM nor wait for a thread that does.
    fn after_collection(&'static self) {}
}

/// What an environment keeps for its callbacks.
struct Storage<L: 'static> {
    vm: Vm,
    listener: &'static L,
}

impl Env {
    /// Sends the events that are enabled, now or later, to `listener`.
    pub fn listen<L: Listener>(&'static self, listener: &'static L) -> Result<()> {
        // SAFETY: these callbacks expect a `Storage<L>`.
        unsafe { self.install(listener, &callbacks::<L>()) }
    }

    /// # Safety
    /// `T` is a table of callbacks. They take the environment's storage for a `Storage<L>`, and no event is enabled yet.
    pub(crate) unsafe fn install<L: 'static, T>(
        &'static self,
        listener: &'static L,
        callbacks: &T,
    ) -> Result<()> {
        let storage = Box::leak(Box::new(Storage { vm: self.vm(), listener }));
        // SAFETY: the storage lives for ever. JVMTI copies the table, whose size it is told.
        unsafe {
            jvmti!(self, SetEnvironmentLocalStorage, std::ptr::from_ref(storage).cast())?;
            jvmti!(self, SetEventCallbacks, std::ptr::from_ref(callbacks).cast(), size_of::<T>() as i32)
        }
    }

    /// Turns an event on or off.
    pub fn enable(&self, event: Event, on: bool) -> Result<()> {
        let event = match event {
            Event::Init => jvmtiEvent::JVMTI_EVENT_VM_INIT,
            Event::Death => jvmtiEvent::JVMTI_EVENT_VM_DEATH,
            Event::DataDump => jvmtiEvent::JVMTI_EVENT_DATA_DUMP_REQUEST,
            Event::ResourceExhausted => jvmtiEvent::JVMTI_EVENT_RESOURCE_EXHAUSTED,
        };
        self.set_mode(event, on)
    }

    /// Turns [`Listener::after_collection`] on or off.
    pub fn enable_collections(&self, on: bool) -> Result<()> {
        self.set_mode(jvmtiEvent::JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, on)
    }

    pub(crate) fn set_mode(&self, event: jvmtiEvent, on: bool) -> Result<()> {
        self.set_mode_by_number(event as u32, on)
    }

    pub(crate) fn set_mode_by_number(&self, event: u32, on: bool) -> Result<()> {
        type SetMode = unsafe extern "C" fn(*mut jvmtiEnv, jvmtiEventMode, u32, jobject, ...) -> jvmtiError;
        let mode = if on { jvmtiEventMode::JVMTI_ENABLE } else { jvmtiEventMode::JVMTI_DISABLE };
        // SAFETY: this is the function's signature, with an integer where jvmti-sys has an incomplete enum. Null means
        // all threads.
        let code = unsafe {
            let set_mode: Option<SetMode> = std::mem::transmute((**self.raw()).SetEventNotificationMode);
            set_mode.expect("the JVM fills its function tables")(self.raw(), mode, event, null_mut())
        };
        check(code, "SetEventNotificationMode")
    }
}

/// The callbacks of every [`Event`], which take the environment's storage for a `Storage<L>`.
pub(crate) fn callbacks<L: Listener>() -> jvmtiEventCallbacks {
    jvmtiEventCallbacks {
        VMInit: Some(on_init::<L>),
        VMDeath: Some(on_death::<L>),
        DataDumpRequest: Some(on_data_dump::<L>),
        ResourceExhausted: Some(on_resource_exhausted::<L>),
        GarbageCollectionFinish: Some(on_collection::<L>),
        ..Default::default()
    }
}

/// Runs `body` with the listener of `env`, and stops any panic.
///
/// # Safety
/// `env` is the argument of a callback that was installed with an `L`.
pub(crate) unsafe fn with_listener<L: 'static>(env: *mut jvmtiEnv, body: impl FnOnce(&'static L, Vm)) {
    let _ = catch_unwind(AssertUnwindSafe(|| {
        let mut storage = null_mut();
        // SAFETY: the storage is the one from `install`; it stays null if the call fails.
        let storage = unsafe {
            call!(env, GetEnvironmentLocalStorage, &mut storage);
            storage.cast::<Storage<L>>().as_ref()
        };
        storage.map(|storage| body(storage.listener, storage.vm))
    }));
}

/// # Safety
/// As for [`with_listener`].
unsafe fn deliver<L: Listener>(env: *mut jvmtiEnv, event: Event) {
    // SAFETY: the caller vouches for `env`, and has come straight from the JVM.
    unsafe {
        with_listener(env, |listener: &L, vm| {
            let _ = vm.with_jni(|jni| listener.on(event, jni));
        });
    }
}

unsafe extern "C" fn on_init<L: Listener>(env: *mut jvmtiEnv, _: *mut JNIEnv, _: jobject) {
    // SAFETY: `listen` installed this with an `L`.
    unsafe { deliver::<L>(env, Event::Init) }
}

unsafe extern "C" fn on_death<L: Listener>(env: *mut jvmtiEnv, _: *mut JNIEnv) {
    // SAFETY: `listen` installed this with an `L`.
    unsafe { deliver::<L>(env, Event::Death) }
}

unsafe extern "C" fn on_data_dump<L: Listener>(env: *mut jvmtiEnv) {
    // SAFETY: `listen` installed this with an `L`.
    unsafe { deliver::<L>(env, Event::DataDump) }
}

unsafe extern "C" fn on_collection<L: Listener>(env: *mut jvmtiEnv) {
    // SAFETY: `listen` installed this with an `L`. Reading the storage is one of the few calls that this event allows.
    unsafe { with_listener(env, |listener: &L, _| listener.after_collection()) }
}

unsafe extern "C" fn on_resource_exhausted<L: Listener>(
    env: *mut jvmtiEnv,
    _: *mut JNIEnv,
    _flags: i32,
    _: *const c_void,
    _description: *const c_char,
) {
    // SAFETY: `listen` installed this with an `L`.
    unsafe { deliver::<L>(env, Event::ResourceExhausted) }
}
