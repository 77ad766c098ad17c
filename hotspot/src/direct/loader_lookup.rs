//! Finds some class loaders of an earlier walk again, without a list of the loaded classes.

use heapsets_bindings::{Env, Flow, Jni, Result, WeakList};

use super::loaders::LiveClassCheck;
use super::slots::{self, Slots};
use super::walker::DirectWalker;
use crate::deoptimisation::Deoptimise;
use crate::heap_walk;
use crate::memory::{Guarded, Memory, Raw};

impl DirectWalker {
    /// Takes classes, each as the address that a walk has given and its name. For those that are still loaded, it
    /// returns their positions and their loaders. It takes one very short pause.
    pub fn loaders_of(
        &self,
        env: &Env,
        jni: &mut Jni<'_>,
        classes: &[(usize, &str)],
    ) -> Result<(Vec<usize>, WeakList)> {
        let (mut positions, mut slots) = (Vec::new(), Slots::new(env.vm()));
        let Ok(placeholder) = self.checked_placeholder(env, jni)? else {
            return Ok((positions, slots.into_list()));
        };
        slots.add_spare(env, jni, classes.len())?;
        heap_walk::follow_references(env, Deoptimise::IfUnavoidable, |visit| {
            let safepoint = visit.reference.safepoint;
            // SAFETY: it reads only the slot, which has passed the self-check.
            let placeholder = slots::read(&unsafe { Raw::new(safepoint) }, &placeholder);
            let Some(live) = Guarded::open().map(|memory| LiveClassCheck::new(memory, &self.layout)) else {
                return Flow::Stop;
            };
            for (position, &(klass, name)) in classes.iter().enumerate() {
                // SAFETY: the JVM's own record of a loader has its address until the collector finds it dead.
                let fill = |loader| unsafe { slots.fill(safepoint, placeholder, loader) } == Ok(true);
                positions.extend(self.loader_of(&live, klass, name).is_some_and(fill).then_some(position));
            }
            Flow::Stop
        })?;
        Ok((positions, slots.into_list()))
    }

    /// The memory of an unloaded class may hold anything, so the reads are guarded. The address that is returned
    /// comes from a record on the JVM's list of loaders.
    fn loader_of(&self, live: &LiveClassCheck, klass: usize, name: &str) -> Option<usize> {
        let (layout, memory) = (&self.layout, Guarded::open()?);
        let record = memory.word(klass + layout.klass.loader_data);
        let is_same = record != 0
            && layout.symbol(&memory, memory.word(klass + layout.klass.name)).replace('/', ".") == name
            && live.is_loaded(layout, klass);
        let loader = layout.object_at(&memory, record, layout.loader_data.loader);
        (is_same && !memory.has_failed() && layout.objects.is_in_heap(loader)).then_some(loader)
    }
}
