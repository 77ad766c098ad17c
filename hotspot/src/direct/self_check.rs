//! The check that the walker's picture of this JVM is right, made where a wrong address cannot crash.

use std::sync::OnceLock;

use heapsets_bindings::WeakRef;

use super::classes::{Classes, InstanceKind};
use super::stop::{Stop, Unsupported};
use super::traversal::Traversal;
use super::{loaders, slots};
use crate::layout::{Layout, LoaderReferences};
use crate::memory::{Guarded, Memory};

/// How many roots, and how many objects from them, the check reads.
const ROOTS: usize = 100;
const OBJECTS: usize = 400;
/// How many batches of array slots it reads. A large array says no more than its start does.
const ARRAY_BATCHES: usize = 8;

/// An object that the JVM has reported.
#[derive(Debug, Clone, Copy)]
pub struct Sample {
    pub address: usize,
    pub size: u64,
    /// For a reference from a frame, the value of its `jmethodID`. Otherwise it is zero.
    pub method: usize,
}

/// Remembers the outcome for the life of the JVM.
#[derive(Debug, Default)]
pub struct SelfCheck(OnceLock<Result<(), Unsupported>>);

impl SelfCheck {
    /// Why an earlier check has failed.
    pub fn failure(&self) -> Option<Unsupported> {
        self.0.get()?.err()
    }

    /// Whether an earlier check has passed.
    pub fn has_passed(&self) -> bool {
        self.0.get().is_some_and(Result::is_ok)
    }

    /// Runs `check`, unless an earlier one has settled the matter. A lack of memory or of file descriptors
    /// settles nothing, since it may pass.
    pub fn ensure(&self, check: impl FnOnce() -> Result<(), Stop>) -> Result<(), Stop> {
        let outcome = match self.0.get() {
            Some(&earlier) => earlier,
            None => match check() {
                Ok(()) => Ok(()),
                Err(Stop::Unsupported(reason)) if reason != Unsupported::NoGuardedReads => Err(reason),
                Err(passing) => return Err(passing),
            },
        };
        Ok((*self.0.get_or_init(|| outcome))?)
    }
}

/// Reads a spread of the `roots`, and the first objects that they lead to.
pub fn check(
    memory: &Guarded,
    classes: Classes<'_>,
    roots: impl ExactSizeIterator<Item = Sample> + Clone,
) -> Result<(), Stop> {
    let layout = classes.layout;
    let mut traversal = Traversal::new(memory, classes)?;
    let spread = roots.clone().step_by(roots.len() / ROOTS + 1);
    // The spread alone could miss every frame.
    let frames = roots.clone().filter(|root| root.method != 0).take(ROOTS / 4);
    for root in roots.take(ROOTS / 4).chain(spread).chain(frames) {
        traversal.verify(memory, root.address, root.size)?;
        traversal.record.find(root.address)?;
        if root.method != 0 {
            let method = layout.method(memory, root.method).filter(|(_, name)| !name.is_empty());
            traversal.record.find(method.ok_or(Unsupported::BadMethod)?.0)?;
        }
    }
    let mut batches = 0;
    let mut may_go_on = |_, _| {
        batches += 1;
        batches < ARRAY_BATCHES
    };
    while traversal.record.expanded() < OBJECTS
        && (traversal.record.expanded() < traversal.record.count() || traversal.record.resume()?)
    {
        match traversal.expand_next(memory, &mut may_go_on) {
            Err(Stop::Limit) => break,
            result => result?,
        }
    }
    traversal.describe_classes(memory)?;
    let is_right = has_loader_references(memory, layout, &mut traversal.classes)? && !memory.has_failed();
    if is_right { Ok(()) } else { Err(Unsupported::BadLoaderData.into()) }
}

/// Checks that a weak reference to `Class.class` leads to that object. Only it is an instance of the class that it
/// stands for.
pub fn check_slot(memory: &Guarded, layout: &Layout, placeholder: &WeakRef) -> Result<(), Stop> {
    let object = slots::read(memory, placeholder);
    let is_right = layout.objects.is_in_heap(object) && {
        let klass = layout.objects.klass(memory, object);
        layout.classes.has_name(memory, klass, "java/lang/Class") && layout.mirror(memory, klass) == object
    };
    if is_right && !memory.has_failed() { Ok(()) } else { Err(Unsupported::BadSlot.into()) }
}

/// The JVM does not export where loader data keeps its references. This looks there for what must be there.
fn has_loader_references(memory: &Guarded, layout: &Layout, classes: &mut Classes<'_>) -> Result<bool, Stop> {
    let klass = classes.list.first().ok_or(Unsupported::NoRoots)?.klass;
    let held = loaders::held(memory, layout, memory.word(klass + layout.klass.loader_data))?;
    Ok(match layout.loader_data.references {
        LoaderReferences::Handles(_) => held.contains(&layout.mirror(memory, klass)),
        LoaderReferences::Dependencies(_) => {
            held[0] == 0
                || classes
                    .of_unchecked_address(memory, held[0])
                    .is_ok_and(|it| it.kind == InstanceKind::ObjectArray)
        }
    })
}

#[cfg(test)]
mod tests {
    use heapsets_engine::heap::GraphFull;

    use super::*;

    #[test]
    fn a_passing_shortage_is_not_remembered() {
        for shortage in [Stop::Full(GraphFull::Memory), Unsupported::NoGuardedReads.into()] {
            let check = SelfCheck::default();
            assert_eq!(check.ensure(|| Err(shortage)), Err(shortage));
            assert_eq!((check.failure(), check.ensure(|| Ok(()))), (None, Ok(())));
            assert_eq!(check.ensure(|| Err(shortage)), Ok(()), "a passed check is not run again");
        }
    }

    #[test]
    fn a_wrong_layout_is_remembered() {
        let (check, wrong) = (SelfCheck::default(), Err(Unsupported::BadClass.into()));
        assert_eq!([check.ensure(|| wrong), check.ensure(|| Ok(()))], [wrong; 2]);
        assert_eq!(check.failure(), Some(Unsupported::BadClass));
    }
}
