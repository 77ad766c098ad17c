//! What JVMTI tells of threads and their methods.

use std::mem::MaybeUninit;
use std::ptr::null_mut;

use jvmti_sys::{jvmtiFrameInfo, jvmtiStackInfo, jvmtiThreadInfo};

use super::env::Env;
use super::methods::Method;
use super::pauses::pausing;
use crate::error::{Error, Result};
use crate::jni::{Jni, Object};

/// The depth to which all stacks are read at once; deeper ones are then read singly.
const USUAL_DEPTH: i32 = 512;

impl Env {
    /// The current thread's `Thread`.
    pub fn current_thread<'f>(&self, jni: &Jni<'f>) -> Result<Object<'f>> {
        let mut thread = null_mut();
        // SAFETY: the call writes null or a new local reference.
        unsafe {
            jvmti!(self, GetCurrentThread, &mut thread)?;
            jni.local(thread).ok_or(Error::Jni("GetCurrentThread"))
        }
    }

    /// Every running platform thread. It does not stop the program.
    pub fn threads<'f>(&self, jni: &Jni<'f>) -> Result<Vec<Object<'f>>> {
        let (mut count, mut threads) = (0, null_mut());
        // SAFETY: on success the result is an array of `count` new local references, which JVMTI allocated.
        unsafe {
            jvmti!(self, GetAllThreads, &mut count, &mut threads)?;
            Ok(self.take_array(threads, count).into_iter().filter_map(|thread| jni.local(thread)).collect())
        }
    }

    /// Every running platform thread with the methods on its stack. It stops the program briefly.
    pub fn stacks<'f>(&self, jni: &Jni<'f>) -> Result<Vec<(Object<'f>, Vec<Method>)>> {
        let (mut all, mut count) = (null_mut::<jvmtiStackInfo>(), 0);
        let mut stacks = Vec::new();
        // SAFETY: on success the result is one allocation, which holds `count` records and their frames.
        unsafe {
            pausing(|| jvmti!(self, GetAllStackTraces, USUAL_DEPTH, &mut all, &mut count))?;
            for stack in (0..count as usize).map(|index| &*all.add(index)) {
                let frames = (0..stack.frame_count as usize).map(|index| &*stack.frame_buffer.add(index));
                stacks.extend(jni.local(stack.thread).map(|thread| (thread, methods(frames))));
            }
            call!(self.raw(), Deallocate, all.cast());
        }
        for (thread, methods) in
            stacks.iter_mut().filter(|(_, methods)| methods.len() == USUAL_DEPTH as usize)
        {
            // It fails only if the thread has ended since.
            methods.extend(self.whole_stack(*thread).unwrap_or_default());
        }
        Ok(stacks)
    }

    fn whole_stack(&self, thread: Object<'_>) -> Result<Vec<Method>> {
        let mut depth = 0;
        // SAFETY: the reference is valid. The buffer has room for `depth` frames, and JVMTI says how many it wrote.
        unsafe {
            jvmti!(self, GetFrameCount, thread.raw(), &mut depth)?;
            let mut frames = Vec::<jvmtiFrameInfo>::with_capacity(depth as usize);
            jvmti!(self, GetStackTrace, thread.raw(), 0, depth, frames.as_mut_ptr(), &mut depth)?;
            frames.set_len(depth as usize);
            Ok(methods(frames.iter()))
        }
    }

    /// The innermost frames of the current thread, at most `MAX`. Each is a method, and a position in its bytecode
    /// that is negative for a native method.
    pub fn current_frames<const MAX: usize>(&self) -> Result<Vec<(Method, i64)>> {
        let (mut frames, mut count) = ([const { MaybeUninit::<jvmtiFrameInfo>::uninit() }; MAX], 0);
        // SAFETY: null means the current thread. The buffer has room for `MAX` frames, and JVMTI says how many it wrote.
        unsafe {
            jvmti!(self, GetStackTrace, null_mut(), 0, MAX as i32, frames.as_mut_ptr().cast(), &mut count)?;
            let frames = frames[..count as usize].iter().map(|frame| frame.assume_init_ref());
            Ok(frames.filter_map(|frame| Some((Method::from_raw(frame.method)?, frame.location))).collect())
        }
    }

    /// Whether the current thread is running Java code, unlike a compiler thread.
    pub fn has_java_frames(&self) -> bool {
        let mut depth = 0;
        // SAFETY: null means the current thread, and the call writes one number.
        unsafe { jvmti!(self, GetFrameCount, null_mut(), &mut depth) }.is_ok() && depth > 0
    }

    /// The method that is `depth` calls below the one that the current thread is in.
    pub fn current_method(&self, depth: u16) -> Option<Method> {
        let (mut method, mut location) = (null_mut(), 0);
        // SAFETY: null means the current thread, and the call writes one id and one number.
        unsafe { jvmti!(self, GetFrameLocation, null_mut(), depth.into(), &mut method, &mut location) }
            .ok()?;
        Method::from_raw(method)
    }

    /// The name of a thread, running or not.
    pub fn thread_name(&self, _jni: &Jni<'_>, thread: Object<'_>) -> Result<String> {
        let mut info = MaybeUninit::<jvmtiThreadInfo>::zeroed();
        // SAFETY: JVMTI checks that the object is a thread, and on success the name is its allocation.
        unsafe {
            jvmti!(self, GetThreadInfo, thread.raw(), info.as_mut_ptr())?;
            Ok(self.take_string(info.assume_init().name))
        }
    }
}

fn methods<'a>(frames: impl Iterator<Item = &'a jvmtiFrameInfo>) -> Vec<Method> {
    frames.filter_map(|frame| Method::from_raw(frame.method)).collect()
}
