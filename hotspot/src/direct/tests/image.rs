//! Records what one walk reads of a JVM, and plays that back with no JVM.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex};

use heapsets_bindings::{Env, Flow};
use heapsets_os::guarded_reads::GuardedReader;
use jni::{JavaVM, jni_sig, jni_str};

use crate::direct::assembly::{Recording, assemble};
use crate::direct::callbacks::{Callback, Setup, Walk};
use crate::direct::self_check::SelfCheck;
use crate::direct::stop::Stop;
use crate::direct::walker::DirectWalker;
use crate::layout::Layout;
use crate::memory::{Guarded, PAGE};
use crate::{Deoptimise, heap_walk};

type Pages = HashMap<usize, Vec<u8>>;

#[derive(Clone)]
pub struct Image {
    pub layout: Layout,
    pub callbacks: Vec<Callback>,
    /// Whether the system would let the self-check read.
    pub allows_guarded_reads: bool,
    /// The walk is told to stop once it has found more objects than this.
    pub most_objects: usize,
    pages: Pages,
}

/// Gives a JVM of JDK 21 or later a virtual thread, which the walk has to lead the JVM to.
pub fn add_virtual_thread(jvm: &JavaVM) {
    let prepare = |jni: &mut jni::Env<'_>| {
        let task = jni.new_object(jni_str!("java/lang/Thread"), jni_sig!("()V"), &[])?;
        let signature = jni_sig!("()Ljava/lang/Thread$Builder$OfVirtual;");
        let builder =
            jni.call_static_method(jni_str!("java/lang/Thread"), jni_str!("ofVirtual"), signature, &[])?;
        let signature = jni_sig!("(Ljava/lang/Runnable;)Ljava/lang/Thread;");
        let thread = jni.call_method(builder.l()?, jni_str!("unstarted"), signature, &[(&task).into()])?;
        std::mem::forget(jni.new_global_ref(thread.l()?)?);
        Ok::<_, jni::errors::Error>(())
    };
    jvm.attach_current_thread(prepare).unwrap()
}

impl Image {
    /// Walks the heap of a live JVM, and returns the image with what that walk found.
    pub fn record(env: &Env) -> (Self, Recording) {
        // With this set, the walk also reads what the check for unloaded classes needs.
        let layout = Layout { loses_array_classes: true, ..DirectWalker::of(env).unwrap().layout.clone() };
        let pages = Arc::new(Mutex::new(Pages::new()));
        let open_guarded = || {
            let (reader, pages) = (GuardedReader::open().unwrap(), pages.clone());
            Some(Guarded::new(move |address, bytes| {
                for start in (address - address % PAGE..address + bytes.len()).step_by(PAGE) {
                    let mut page = vec![0; PAGE];
                    reader.read(start, &mut page)?;
                    pages.lock().unwrap().insert(start, page);
                }
                reader.read(address, bytes)
            }))
        };
        let self_check = SelfCheck::default();
        let mut walk = Walk::new(Setup {
            layout: &layout,
            frames: None,
            self_check: &self_check,
            paths: &[],
            wanted: Default::default(),
            named: Default::default(),
            open_guarded: &open_guarded,
        });
        let (mut callbacks, mut memory) = (Vec::new(), open_guarded());
        heap_walk::follow_references(env, Deoptimise::IfUnavoidable, |visit| {
            let callback = Callback::of(&visit).unwrap();
            callbacks.push(callback);
            walk.step(memory.as_mut().unwrap(), callback, &mut |_, _| true).unwrap()
        })
        .unwrap();
        let found = assemble(walk.finish().unwrap(), &[], &[]).unwrap();
        let pages = pages.lock().unwrap().clone();
        (Self { layout, callbacks, allows_guarded_reads: true, most_objects: usize::MAX, pages }, found)
    }

    /// A read of anything that was not recorded fails. No read is longer than a page.
    pub fn memory(&self) -> Guarded {
        let pages = self.pages.clone();
        Guarded::new(move |address, bytes| {
            let (first, rest) = bytes.split_at_mut(bytes.len().min(PAGE - address % PAGE));
            for (at, part) in [(address + first.len(), rest), (address, first)] {
                if !part.is_empty() {
                    let page = pages.get(&(at - at % PAGE)).ok_or(io::ErrorKind::NotFound)?;
                    part.copy_from_slice(&page[at % PAGE..][..part.len()]);
                }
            }
            Ok(())
        })
    }

    pub fn write(&mut self, address: usize, bytes: &[u8]) {
        for (at, &byte) in (address..).zip(bytes) {
            self.pages.get_mut(&(at - at % PAGE)).expect("the walk has read this page")[at % PAGE] = byte;
        }
    }

    pub fn replay(&self, self_check: &SelfCheck) -> Result<Recording, Stop> {
        let open_guarded = || self.allows_guarded_reads.then(|| self.memory());
        let mut walk = Walk::new(Setup {
            layout: &self.layout,
            frames: None,
            self_check,
            paths: &[],
            wanted: Default::default(),
            named: Default::default(),
            open_guarded: &open_guarded,
        });
        let memory = self.memory();
        for &callback in &self.callbacks {
            if walk.step(&memory, callback, &mut |_, objects| objects <= self.most_objects)? == Flow::Stop {
                break;
            }
        }
        assemble(walk.finish()?, &[], &[])
    }
}
