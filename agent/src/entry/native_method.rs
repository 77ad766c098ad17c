//! The Java API's one native method:
//!
//! ```java
//! static native Object[] call(int version, byte[] request, Reference<?>[] subjects, Reference<?>[] released)
//! ```
//!
//! Objects may be made here, so the `jni` crate reads the arguments and makes the result. The capture in between
//! uses the raw bindings.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

use heapsets_bindings::{Jni, Object, Vm, Weak};
use jni::errors::{Error, JniError, Result};
use jni::objects::{JByteArray, JClass, JObject, JObjectArray};
use jni::sys::jint;
use jni::{Env, EnvUnowned, Outcome};

use super::copies::{NATIVE_METHOD, in_first_copy};
use crate::control::Agent;
use crate::control::java_api::{self, Answer, Arguments, ArrayArgument};

type NativeMethod<'call> = unsafe extern "system" fn(
    EnvUnowned<'call>,
    JClass<'call>,
    jint,
    JByteArray<'call>,
    JObjectArray<'call>,
    JObjectArray<'call>,
) -> JObject<'call>;

/// Returns an array of the response and the members. It returns null if it cannot even answer, as on a full heap.
///
/// # Safety
/// Only a JVM calls this, for `dev.heapsets.Native.call`.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_dev_heapsets_Native_call<'call>(
    mut env: EnvUnowned<'call>,
    class: JClass<'call>,
    version: jint,
    request: JByteArray<'call>,
    subjects: JObjectArray<'call>,
    released: JObjectArray<'call>,
) -> JObject<'call> {
    if let Some(entry) = in_first_copy(NATIVE_METHOD) {
        // SAFETY: it is this function in another copy, and gets the JVM's arguments.
        return unsafe {
            let entry = std::mem::transmute::<*mut c_void, NativeMethod<'call>>(entry);
            entry(env, class, version, request, subjects, released)
        };
    }
    let run = |env: &mut Env<'call>| {
        // In another version the arguments may have other types, so they are not touched.
        let answer = if version == java_api::VERSION {
            call(env, &request, [&subjects, &released])
        } else {
            Ok(Answer::other_protocol())
        };
        let result = answer.and_then(|answer| to_java(env, &class, &answer));
        env.exception_clear();
        result
    };
    match catch_unwind(AssertUnwindSafe(|| env.with_env_no_catch(run).into_outcome())) {
        Ok(Outcome::Ok(result)) => result,
        _ => JObject::null(),
    }
}

fn call(env: &mut Env<'_>, request: &JByteArray<'_>, arrays: [&JObjectArray<'_>; 2]) -> Result<Answer> {
    let json = if request.is_null() { Vec::new() } else { env.convert_byte_array(request)? };
    let contents = [elements(env, arrays[0])?, elements(env, arrays[1])?];
    // SAFETY: the pointer is the JVM's own, and this is a Java thread.
    let vm = unsafe { Vm::from_raw(env.get_java_vm()?.get_raw().cast()) };
    let agent = Agent::of(vm).ok_or(Error::NullPtr("the agent"))?;
    let run = |jni: &mut Jni<'_>| {
        let [subjects, released] = [0, 1].map(|index| ArrayArgument {
            array: borrow(jni, arrays[index]),
            elements: contents[index].iter().filter_map(|element| borrow(jni, element)).collect(),
        });
        java_api::call(
            agent,
            jni,
            &Arguments { request: borrow(jni, request), json: &json, subjects, released },
        )
    };
    // SAFETY: we come straight from the JVM, and `env` is not used until this returns.
    unsafe { vm.with_jni(run) }.map_err(|_| Error::NullPtr("a local frame"))
}

/// The same reference, for the raw bindings.
fn borrow<'a>(jni: &Jni<'a>, object: &'a JObject<'_>) -> Option<Object<'a>> {
    // SAFETY: the reference is valid for as long as it is borrowed.
    unsafe { jni.local(object.as_raw().cast()) }
}

fn elements<'local>(env: &mut Env<'local>, array: &JObjectArray<'_>) -> Result<Vec<JObject<'local>>> {
    let length = if array.is_null() { 0 } else { array.len(env)? };
    make_room(env, length);
    (0..length).map(|index| array.get_element(env, index)).collect()
}

fn to_java<'local>(env: &mut Env<'local>, native: &JClass<'_>, answer: &Answer) -> Result<JObject<'local>> {
    // A look-up by name could run the code of the thread's context class loader.
    let object_class = env.get_superclass(native)?.ok_or(Error::NullPtr("java.lang.Object"))?;
    let response = new_bytes(env, &answer.response)?;
    let members = match &answer.members {
        Some(members) => {
            let members = still_alive(env, members)?;
            new_array(env, &object_class, &members)?
        }
        None => JObject::null(),
    };
    new_array(env, &object_class, &[response, members])
}

/// The crate's own function must not be used. When the heap is full, it looks up `OutOfMemoryError` to name the
/// exception. That allocates too, and it recurses until the stack overflows.
fn new_bytes<'local>(env: &mut Env<'local>, bytes: &[u8]) -> Result<JObject<'local>> {
    let length = bytes.len().try_into().map_err(|_| Error::IndexOutOfBounds)?;
    // SAFETY: the pointer is this thread's JNI, and the result is null or a new local reference to a byte array.
    let array =
        unsafe { JByteArray::from_raw(env, ((**env.get_raw()).v1_1.NewByteArray)(env.get_raw(), length)) };
    if array.is_null() {
        return Err(Error::JavaException);
    }
    array.set_region(env, 0, bytemuck::cast_slice(bytes))?;
    Ok(array.into())
}

fn still_alive<'local>(env: &mut Env<'local>, objects: &[Weak]) -> Result<Vec<JObject<'local>>> {
    make_room(env, objects.len());
    let upgrade = |weak: &Weak| {
        // SAFETY: a weak reference may be given to NewLocalRef, and the wrapper is used for nothing else.
        let weak = unsafe { JObject::from_raw(env, weak.raw().cast()) };
        env.new_local_ref(&weak)
    };
    let mut alive = Vec::new();
    alive.try_reserve_exact(objects.len()).map_err(|_| Error::JniCall(JniError::NoMemory))?;
    for object in objects.iter().map(upgrade).filter(|object| !matches!(object, Err(Error::ObjectFreed))) {
        alive.push(object?);
    }
    Ok(alive)
}

fn new_array<'local>(
    env: &mut Env<'local>,
    class: &JClass<'_>,
    elements: &[JObject<'_>],
) -> Result<JObject<'local>> {
    let length = elements.len().try_into().map_err(|_| Error::IndexOutOfBounds)?;
    let array = env.new_object_array(length, class, JObject::null())?;
    elements.iter().enumerate().try_for_each(|(index, element)| array.set_element(env, index, element))?;
    Ok(array.into())
}

/// Only `-Xcheck:jni` minds the capacity of a frame. HotSpot refuses a large one, and still makes the references.
fn make_room(env: &Env<'_>, references: usize) {
    let _ = env.ensure_local_capacity(references + 16);
}
