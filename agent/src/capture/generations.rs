//! The ages of objects.
//!
//! Closing a generation gives its number to each tracked object that has none yet. So the open generation is whatever
//! has no number, and until the first advance nothing is kept at all.

use heapsets_analysis::memory::SLOT_BYTES;
use heapsets_bindings::{Capability, Env, Jni, Object, OwnedEnv, Tag, Vm, WeakList, WeakRef};
use heapsets_engine::heap::{self, Classes};
use heapsets_formats::options::Walker;
use heapsets_hotspot::direct::Slots;

use super::failure::Failure;
use super::limits::Limits;
use super::slot_scan::{self, SlotScan};
use super::tagging::{NUMBER, Tagger};
use super::tracked::Tracked;

pub struct Generations {
    names: Vec<String>,
    tracker: Option<Tracker>,
}

struct Tracker {
    numbers: Numbers,
    tracked: Tracked,
}

/// Where the objects' numbers are kept. The first advance settles that, and either walker can read both kinds.
enum Numbers {
    /// One group for each generation, where the direct walker can run.
    Slots(Slots),
    /// The tags of an environment of its own.
    Tags(OwnedEnv),
}

impl Default for Generations {
    fn default() -> Self {
        Self { names: heap::Generations::default().names, tracker: None }
    }
}

impl Generations {
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The generations of a heap with these classes, given each object's number.
    pub fn of(&self, classes: &Classes, closed: Vec<u32>) -> heap::Generations {
        let untracked = |tracker: &Tracker| &classes.select(|_, _| true) ^ &tracker.tracked.classes(classes);
        heap::Generations {
            names: self.names.clone(),
            closed,
            untracked: self.tracker.as_ref().map(untracked).unwrap_or_default(),
        }
    }

    /// Gives `visit` every object of a closed generation that has not been collected, with that generation's number.
    pub fn for_each_closed(
        &self,
        jni: &mut Jni<'_>,
        mut visit: impl FnMut(&Jni<'_>, Object<'_>, Tag) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        match self.numbers() {
            None => Ok(()),
            Some(Numbers::Tags(env)) => {
                env.get(jni.vm()).for_each_tagged(jni, &Vec::from_iter(1..self.names.len() as Tag), visit)
            }
            Some(Numbers::Slots(slots)) => (1..).zip(slots.groups()).try_for_each(|(number, group)| {
                group.iter().try_for_each(|weak| {
                    jni.frame(|jni| jni.upgrade(weak).map_or(Ok(()), |object| visit(jni, object, number)))
                })
            }),
        }
    }

    /// Gives `read` the objects of each closed generation, the oldest first.
    pub fn with_closed<T>(
        &self,
        jni: &mut Jni<'_>,
        limits: &Limits,
        read: impl FnOnce(&mut Jni<'_>, &[&[WeakRef]]) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        if let Some(Numbers::Slots(slots)) = self.numbers() {
            return read(jni, &Vec::from_iter(slots.groups()));
        }
        let (mut lists, mut bytes) = (Vec::from_iter(self.names.iter().map(|_| WeakList::new(jni.vm()))), 0);
        self.for_each_closed(jni, |jni, object, number| {
            bytes += SLOT_BYTES;
            limits.check_memory(bytes)?;
            Ok(lists[number as usize - 1].add(jni, object, 1)?)
        })?;
        read(jni, &Vec::from_iter(lists.iter().map(|list| &list[..])))
    }

    /// Closes the open generation and opens the next. After a failure it is still open, and any numbers given so far
    /// are right: they are its own.
    pub fn advance(
        &mut self,
        jni: &mut Jni<'_>,
        description: &str,
        tracked: Tracked,
        walker: Walker,
        limits: &Limits,
    ) -> Result<(), Failure> {
        let number = self.names.len() as Tag;
        match &mut self.tracker {
            _ if number == NUMBER => return Err(Failure::TooManyGenerations),
            Some(tracker) if matches!(tracked, Tracked::Matching(_)) && tracked != tracker.tracked => {
                return Err(Failure::OtherClassesTracked);
            }
            Some(tracker) => tracker.close(jni, number, limits)?,
            None => self.tracker = Some(Tracker::first(jni, tracked, walker, limits)?),
        }
        self.names.push(format!("#{}: {description}", number + 1));
        Ok(())
    }

    /// Frees the slots or tags.
    pub fn forget(self, vm: Vm) {
        if let Some(Tracker { numbers: Numbers::Slots(slots), .. }) = self.tracker {
            slot_scan::release(vm, slots.into_list());
        }
    }

    fn numbers(&self) -> Option<&Numbers> {
        self.tracker.as_ref().map(|tracker| &tracker.numbers)
    }
}

impl Tracker {
    /// Closes the first generation: with slots if that works, and otherwise with tags.
    fn first(jni: &mut Jni<'_>, tracked: Tracked, walker: Walker, limits: &Limits) -> Result<Self, Failure> {
        let mut tracker = Self { numbers: Numbers::Slots(Slots::new(jni.vm())), tracked };
        match (walker != Walker::Jvmti).then(|| tracker.close(jni, 1, limits)) {
            None | Some(Err(Failure::Unsupported(_))) => {
                tracker.numbers = Numbers::Tags(Env::new(jni.vm(), &[Capability::TagObjects])?.into());
                tracker.close(jni, 1, limits)?;
            }
            Some(outcome) => outcome?,
        }
        Ok(tracker)
    }

    fn close(&mut self, jni: &mut Jni<'_>, number: Tag, limits: &Limits) -> Result<(), Failure> {
        let Self { numbers, tracked } = self;
        let slots = match numbers {
            Numbers::Tags(env) => {
                return Tagger { env: env.get(jni.vm()), tracked }.tag_all(jni, number, limits);
            }
            Numbers::Slots(slots) => slots,
        };
        let scan = SlotScan::new(jni, limits)?;
        let select = |classes: &Classes| tracked.classes(classes);
        match tracked.supertypes() {
            Some(names) => scan.add_subtypes(jni, slots, &select, &names)?,
            None if *tracked == Tracked::All => scan.add_all(jni, slots)?,
            None => scan.add(jni, slots, &select)?,
        }
        slots.start_group();
        Ok(())
    }
}
