//! Finds a few class loaders or classes, each kind in one very short pause.
//!
//! Asking the JVM for its list of classes would do as well, but would keep G1 from unloading any of them.

use std::iter::successors;

use heapsets_bindings::{Env, Flow, Jni, Result, WeakList};

use super::loaders::{self, LiveClassCheck};
use super::slots::{self, Slots};
use super::walker::DirectWalker;
use crate::deoptimisation::Deoptimise;
use crate::heap_walk;
use crate::memory::{Guarded, Memory, Raw};

/// Weak references to `java.lang.Class` objects.
#[derive(Debug)]
pub struct FoundClasses(pub(super) WeakList);

impl DirectWalker {
    /// Takes classes, each as the address that a walk has given and its name. For those that are still loaded, it
    /// returns their positions and their loaders.
    pub fn loaders_of(
        &self,
        env: &Env,
        jni: &mut Jni<'_>,
        classes: &[(usize, &str)],
    ) -> Result<Option<(Vec<usize>, WeakList)>> {
        let mut positions = Vec::new();
        let find = |_: &Raw<'_>| {
            let live = LiveClassCheck::new(Guarded::open()?, &self.layout);
            let loader = |(position, &(klass, name))| Some((position, self.loader_of(&live, klass, name)?));
            let loaders;
            (positions, loaders) = classes.iter().enumerate().filter_map(loader).unzip();
            Some(loaders)
        };
        // SAFETY: the JVM's own record of a loader has its address until the collector finds it dead.
        let loaders = unsafe { self.find_objects(env, jni, classes.len(), find) }?;
        Ok(loaders.map(|loaders| (positions, loaders)))
    }

    /// The loaded classes, other than arrays, whose names pass a test. It gives `None` if they are more than `most`, or
    /// if this JVM does not tell.
    pub fn classes_named(
        &self,
        env: &Env,
        jni: &mut Jni<'_>,
        most: usize,
        is_wanted: &(dyn Fn(&str) -> bool + Sync),
    ) -> Result<Option<FoundClasses>> {
        let (layout, Some(list)) = (&self.layout, self.class_list) else { return Ok(None) };
        let find = |memory: &Raw<'_>| {
            let own_classes = |record| {
                let next = |&klass: &usize| Some(memory.follow(klass, list.next));
                successors(Some(memory.word(record + list.first)), next).take_while(|&klass| klass != 0)
            };
            let is_found = |&klass: &usize| {
                !layout.helper(memory, klass).is_array()
                    && memory.u8(klass + list.state) != 0
                    && is_wanted(&self.name_of(memory, klass))
            };
            let found = loaders::records(memory, layout).flat_map(own_classes).filter(is_found);
            Some(found.map(|klass| layout.mirror(memory, klass)).filter(|&mirror| mirror != 0).collect())
        };
        // SAFETY: a class that is on its loader's list has its class object until the collector finds that dead.
        Ok(unsafe { self.find_objects(env, jni, most, find) }?.map(FoundClasses))
    }

    /// Runs `find` in a pause, and returns the objects at its addresses, unless they are more than `most`.
    ///
    /// # Safety
    /// `find` reads only by layouts that the self-check has confirmed or that the tables give. At each address that it
    /// returns, an object starts that the collector has not found dead.
    unsafe fn find_objects(
        &self,
        env: &Env,
        jni: &mut Jni<'_>,
        most: usize,
        mut find: impl FnMut(&Raw<'_>) -> Option<Vec<usize>> + Send,
    ) -> Result<Option<WeakList>> {
        let Ok(placeholder) = self.checked_placeholder(env, jni)? else { return Ok(None) };
        let (mut slots, mut has_all) = (Slots::new(env.vm()), false);
        slots.add_spare(env, jni, most)?;
        heap_walk::follow_references(env, Deoptimise::IfUnavoidable, |visit| {
            let safepoint = visit.reference.safepoint;
            // SAFETY: the slots have passed the self-check, and the caller vouches for the rest.
            unsafe {
                let memory = Raw::new(safepoint);
                let placeholder = slots::read(&memory, &placeholder);
                let fill = |object| {
                    self.layout.objects.is_in_heap(object)
                        && slots.fill(safepoint, placeholder, object) == Ok(true)
                };
                has_all = find(&memory).is_some_and(|objects| objects.into_iter().all(fill));
            }
            Flow::Stop
        })?;
        Ok(has_all.then(|| slots.into_list()))
    }

    /// The memory of an unloaded class may hold anything, so the reads are guarded. The address that is returned
    /// comes from a record on the JVM's list of loaders.
    fn loader_of(&self, live: &LiveClassCheck, klass: usize, name: &str) -> Option<usize> {
        let (layout, memory) = (&self.layout, Guarded::open()?);
        let record = memory.word(klass + layout.klass.loader_data);
        let is_same = record != 0 && self.name_of(&memory, klass) == name && live.is_loaded(layout, klass);
        let loader = layout.object_at(&memory, record, layout.loader_data.loader);
        (is_same && !memory.has_failed() && loader != 0).then_some(loader)
    }

    fn name_of(&self, memory: &impl Memory, klass: usize) -> String {
        self.layout.symbol(memory, memory.word(klass + self.layout.klass.name)).replace('/', ".")
    }
}
