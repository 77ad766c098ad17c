//! Finds every instance of some classes, alive or not, and gives those a weak slot that have none yet.
//!
//! Slots can be made only outside a pause, and only a scan tells for certain how many are needed. So the first scan
//! starts with a guess. If the slots run out, more are made, and the heap is scanned again.

use std::sync::atomic::{AtomicUsize, Ordering};

use heapsets_analysis::memory::SLOT_BYTES;
use heapsets_bindings::{Capability, Env, Jni, Vm, WeakList};
use heapsets_engine::Pattern;
use heapsets_engine::heap::{Class, Classes};
use heapsets_hotspot::can_skip_deoptimisation;
use heapsets_hotspot::direct::{self, DirectWalker, Select, Slots, Sought, Stop};

use super::deoptimisation;
use super::failure::Failure;
use super::limits::Limits;

/// The most objects that are tracked when nobody has said which classes matter.
const MOST_SLOTS_BY_DEFAULT: usize = 20_000_000;
/// Garbage is no reason to refuse. With so few live objects, collecting it takes little time.
const FEW_LIVE: usize = 2_000_000;
/// Each supertype takes a scan of its own. With more than these, one scan of all objects is as fast.
const MOST_SUPERTYPES: usize = 4;
/// The margin of even the smallest guess.
const MIN_SPARE: usize = 1024;
/// The largest guess that rests only on the last search.
const MAX_SPARE: usize = 1 << 20;

/// How many slots the last search has filled. The next, such as that of the next test, is likely to need as many.
static LAST_FILLED: AtomicUsize = AtomicUsize::new(0);

pub struct SlotScan<'a> {
    env: Env,
    walker: &'static DirectWalker,
    limits: &'a Limits,
}

impl<'a> SlotScan<'a> {
    /// Fails with [`Failure::Unsupported`] if this JVM has no slots that can be used.
    pub fn new(jni: &mut Jni<'_>, limits: &'a Limits) -> Result<Self, Failure> {
        let env = Env::new(jni.vm(), &[Capability::TagObjects])?;
        let walker = DirectWalker::of(&env)?;
        deoptimisation::check_if_unavoidable(&env, jni, limits, false)?;
        walker.check_slots(&env, jni)??;
        Ok(Self { env, walker, limits })
    }

    /// The instances of the selected classes. Without `needs_garbage`, the unreachable ones may be left out.
    pub fn instances(
        &self,
        jni: &mut Jni<'_>,
        select: &Select<'_>,
        needs_garbage: bool,
    ) -> Result<WeakList, Failure> {
        let (mut slots, sought) = (Slots::new(jni.vm()), Sought { select, supertypes: None, needs_garbage });
        self.add_checked(jni, &mut slots, sought, self.guess_from_last_search(), |_| Ok(true))
            .map(|()| slots.into_list())
    }

    /// Adds the instances of the selected classes to the last group of `slots`.
    pub fn add(&self, jni: &mut Jni<'_>, slots: &mut Slots, select: &Select<'_>) -> Result<(), Failure> {
        let sought = Sought { select, supertypes: None, needs_garbage: false };
        let guess = if takes_any_class(select) {
            self.guess_for_all(slots, usize::MAX)
        } else {
            self.guess_from_last_search()
        };
        self.add_checked(jni, slots, sought, guess, |_| Ok(true))
    }

    /// The same, but faster, if only subtypes of the classes with these names are selected.
    pub fn add_subtypes(
        &self,
        jni: &mut Jni<'_>,
        slots: &mut Slots,
        select: &Select<'_>,
        names: &[&Pattern],
    ) -> Result<(), Failure> {
        let is_named = |class: &str| names.iter().any(|name| name.matches_class(class));
        let supertypes = self.walker.classes_named(&self.env, jni, MOST_SUPERTYPES, &is_named)?;
        let sought = Sought { select, supertypes: supertypes.as_ref(), needs_garbage: false };
        self.add_checked(jni, slots, sought, self.guess_from_last_search(), |_| Ok(true))
    }

    /// The same for all classes. It refuses a heap that is too large for that, unless garbage makes it so.
    pub fn add_all(&self, jni: &mut Jni<'_>, slots: &mut Slots) -> Result<(), Failure> {
        let all =
            Sought { select: &|classes| classes.select(|_, _| true), supertypes: None, needs_garbage: false };
        let mut has_counted_live = false;
        let guess = self.guess_for_all(slots, MOST_SLOTS_BY_DEFAULT);
        self.add_checked(jni, slots, all, guess, |objects| {
            if objects <= MOST_SLOTS_BY_DEFAULT {
                return Ok(true);
            }
            if std::mem::replace(&mut has_counted_live, true) || !self.has_few_live()? {
                return Err(Failure::TooManyForSlots(MOST_SLOTS_BY_DEFAULT as u64));
            }
            Ok(self.env.collect_garbage().map(|()| false)?)
        })
    }

    /// How many more slots the objects of all classes will need. An estimate of over `most` objects is not used.
    fn guess_for_all(&self, slots: &Slots, most: usize) -> usize {
        let Some(objects) = self.walker.estimate_objects(most) else { return self.guess_from_last_search() };
        // The slots of collected objects are used again.
        let lacking = with_margin(objects).saturating_sub(slots.capacity());
        // A quarter of the limit is left for the scan's own memory.
        lacking.min(self.allowed_slots() / 4 * 3)
    }

    /// This guess can be far too high, so it takes only a small part of the memory limit.
    fn guess_from_last_search(&self) -> usize {
        with_margin(LAST_FILLED.load(Ordering::Relaxed)).min(MAX_SPARE).min(self.allowed_slots() / 4)
    }

    fn allowed_slots(&self) -> usize {
        (self.limits.memory().bytes() / SLOT_BYTES) as usize
    }

    /// `guess` is how many more slots will be needed. If they are too few, `check` is told how many objects there
    /// are, before slots are made for them. It says whether that still holds.
    fn add_checked(
        &self,
        jni: &mut Jni<'_>,
        slots: &mut Slots,
        sought: Sought<'_>,
        guess: usize,
        mut check: impl FnMut(usize) -> Result<bool, Failure>,
    ) -> Result<(), Failure> {
        let before = slots.capacity();
        let mut scan_until_done = || {
            let mut more = guess;
            for round in 0.. {
                let bytes = (slots.capacity() + more - before) as u64 * SLOT_BYTES;
                self.limits.memory().check(bytes)?;
                slots.add_spare(&self.env, jni, more)?;
                let left_out = self.scan(jni, slots, sought, bytes)?;
                if left_out == 0 {
                    break;
                }
                // A busy program makes new objects while the slots are made. To catch up, each round adds more.
                more = with_margin(left_out) << round.min(3);
                if !check(slots.used() + left_out)? {
                    more = with_margin(FEW_LIVE);
                }
            }
            Ok(())
        };
        let outcome = scan_until_done();
        LAST_FILLED.store(slots.groups().last().map_or(0, <[_]>::len), Ordering::Relaxed);
        slots.drop_spare();
        outcome
    }

    /// Returns how many objects are left out. `bytes` is what the new slots take.
    fn scan(
        &self,
        jni: &mut Jni<'_>,
        slots: &mut Slots,
        sought: Sought<'_>,
        bytes: u64,
    ) -> Result<usize, Failure> {
        let mut outcome = Err(Stop::Limit);
        self.limits.enforce(|guard| {
            let mut may_go_on = |own_bytes, _| guard.allows(bytes + own_bytes as u64);
            outcome = self.walker.scan(&self.env, jni, slots, sought, &mut may_go_on)?;
            Ok(())
        })?;
        Ok(outcome?)
    }

    /// It walks from the roots, and stops as soon as the answer is no.
    fn has_few_live(&self) -> Result<bool, Failure> {
        let mut has_ended = false;
        self.limits.enforce(|guard| {
            let mut may_go_on = |bytes, objects| objects <= FEW_LIVE && guard.allows(bytes as u64);
            has_ended = self.walker.walk(&self.env, direct::Request::plain(), &mut may_go_on)?.is_ok();
            Ok(())
        })?;
        Ok(has_ended)
    }
}

/// Gives slots back, so that their dead objects do not live any longer for it. If that fails, they are just deleted.
pub fn release(vm: Vm, list: WeakList) {
    if list.is_empty() {
        return;
    }
    if let Ok(env) = Env::new(vm, &[Capability::TagObjects])
        && let Ok(walker) = DirectWalker::of(&env)
        && can_skip_deoptimisation(&env).unwrap_or(false)
    {
        let _ = walker.release(&env, list);
    }
}

/// Whether all classes are selected. It asks about a class with no name, which only such a selection includes.
fn takes_any_class(select: &Select<'_>) -> bool {
    let object = Class { name: "java.lang.Object".into(), ..Class::default() };
    let nameless = Class { supertypes: vec![0], ..Class::default() };
    select(&Classes::new(vec![object, nameless])).contains(1)
}

fn with_margin(count: usize) -> usize {
    count + count / 16 + MIN_SPARE
}
