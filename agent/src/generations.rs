//! The ages of objects, kept as tags, which follow an object through every collection.
//!
//! Closing a generation gives its number to each tracked object that has none yet. So the open generation
//! is whatever is untagged, and until the first advance there is not even an environment.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use heapsets_analysis::memory::TAG_BYTES;
use heapsets_bindings::hotspot::HotSpot;
use heapsets_bindings::{Capability, Env, Flow, Global, Jni, Object, Source, Tag, Vm};
use heapsets_engine::heap::jdk::Fillers;
use heapsets_engine::heap::{self, ClassId, Classes};
use heapsets_engine::language::Expression;
use heapsets_engine::{Pattern, needs};
use heapsets_formats::text::{number, size};

use crate::catalog::Catalog;
use crate::hidden;
use crate::limits::{Failure, Limits};
use crate::settings::Settings;

/// The most objects that are tagged when nobody has said which classes matter.
const UNASKED_LIMIT: u64 = 2_000_000;
/// The bits of a tag that hold the number.
pub const NUMBER: Tag = (1 << 24) - 1;
/// On a class, during an advance: its instances are not to be tagged by the scan of the heap.
const NOT_BY_SCAN: Tag = 1 << 32;
/// On a class, during an advance: its instances are to be tagged by a walk from the roots.
const BY_WALK: Tag = 1 << 33;

pub struct Generations {
    names: Vec<String>,
    tracker: Option<Tracker>,
}

struct Tracker {
    env: Env,
    tracked: Tracked,
}

/// The classes whose instances get an age. Fixed by the first advance, since earlier ages cannot be had later.
#[derive(PartialEq)]
enum Tracked {
    Matching(Vec<Pattern>),
    AskedBy(Vec<Arc<Expression>>),
    All,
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

    /// Every object of a closed generation that has not been collected, with that generation's number.
    pub fn closed<'f>(&self, jni: &Jni<'f>) -> Result<Vec<(Object<'f>, Tag)>, Failure> {
        let Some(tracker) = &self.tracker else { return Ok(Vec::new()) };
        Ok(tracker.env.objects_with_tags(jni, &Vec::from_iter(1..self.names.len() as Tag))?)
    }

    /// Closes the open generation and opens the next. After a failure it is still open, and any tags
    /// given so far are right: they bear its number.
    pub fn advance(
        &mut self,
        vm: Vm,
        jni: &mut Jni<'_>,
        description: &str,
        settings: &Settings,
    ) -> Result<(), Failure> {
        let number = self.names.len() as Tag;
        let tracker = match &mut self.tracker {
            Some(tracker) => tracker,
            none => none.insert(Tracker {
                env: vm.new_env(&[Capability::TagObjects])?,
                tracked: Tracked::of(settings),
            }),
        };
        if !settings.generations.is_empty() && Tracked::of(settings) != tracker.tracked {
            let reason = "other classes are being tracked already; reset the generations first (generation-reset, or --reset)";
            return Err(Failure::Refused(reason.to_owned()));
        }
        if number == NUMBER {
            return Err(Failure::Refused("there are too many generations; use generation-reset".to_owned()));
        }
        let closed = tracker.close(jni, number, &Limits::new(settings));
        match closed {
            Ok(()) => self.names.push(format!("#{}: {description}", number + 1)),
            Err(_) if number == 1 => self.tracker = None,
            Err(_) => {}
        }
        closed
    }
}

impl Tracked {
    fn of(settings: &Settings) -> Self {
        let asking = settings.sets.iter().map(|set| &set.expression).filter(|set| set.mentions_generation());
        let asking: Vec<_> = asking.cloned().collect();
        match (settings.generations.is_empty(), asking.is_empty()) {
            (false, _) => Self::Matching(settings.generations.clone()),
            (true, false) => Self::AskedBy(asking),
            (true, true) => Self::All,
        }
    }

    fn classes(&self, classes: &Classes) -> FixedBitSet {
        let parts = match self {
            Self::Matching(patterns) => {
                patterns.iter().map(|pattern| classes.matching(pattern, true)).collect()
            }
            Self::AskedBy(sets) => sets.iter().map(|set| needs::ages(set, classes)).collect(),
            Self::All => vec![classes.select(|_, _| true)],
        };
        parts.iter().fold(FixedBitSet::new(), |all, part| &all | part)
    }
}

impl Tracker {
    /// A scan of the heap finds every object, however it is held. It cannot be used for the classes of
    /// fillers, so where real objects share those, a walk from the roots finds them.
    fn close(&self, jni: &mut Jni<'_>, number: Tag, limits: &Limits) -> Result<(), Failure> {
        if self.tracked == Tracked::All {
            self.refuse_large_heap(limits)?;
        }
        let mut marked = Vec::new();
        let tagged = self
            .mark_classes(jni, limits, &mut marked)
            .and_then(|pins| self.tag(number, limits, pins.as_deref()));
        for class in marked {
            self.env.set_tag(class.object(), self.env.tag(class.object())? & NUMBER)?;
        }
        tagged
    }

    /// If a walk is needed, returns roots for it: the objects that it could not find by itself.
    /// A class that is loaded from now on has no mark, and its few instances are tagged needlessly.
    fn mark_classes(
        &self,
        jni: &mut Jni<'_>,
        limits: &Limits,
        marked: &mut Vec<Global>,
    ) -> Result<Option<Vec<Global>>, Failure> {
        jni.frame(|jni| {
            let catalog = Catalog::read(self.env.vm(), jni)?;
            let tracked = self.tracked.classes(&catalog.table());
            let Fillers { classes: fillers, look_like_objects: shared } = catalog.fillers();
            let by_walk = |id: ClassId| shared && fillers.contains(&id) && tracked.contains(id as usize);
            for (id, entry) in (0..).zip(&catalog.entries) {
                if !tracked.contains(id as usize) || fillers.contains(&id) {
                    marked.push(jni.global(*entry.class)?);
                    let marks = NOT_BY_SCAN | if by_walk(id) { BY_WALK } else { 0 };
                    self.env.set_tag(*entry.class, self.env.tag(*entry.class)? | marks)?;
                }
            }
            if !fillers.iter().any(|&id| by_walk(id)) {
                return Ok(None);
            }
            let mut pins = Vec::new();
            hidden::references(&self.env, jni, &catalog, limits, &mut |jni, _, _, held| {
                pins.push(jni.global(held)?);
                Ok(())
            })?;
            Ok(Some(pins))
        })
    }

    fn tag(&self, number: Tag, limits: &Limits, walk_from: Option<&[Global]>) -> Result<(), Failure> {
        let mut new_tags = 0;
        let mut tag_if = |wanted: bool, tag: &mut Tag| {
            if wanted && *tag & NUMBER == 0 {
                *tag |= number;
                new_tags += 1;
            }
            new_tags * TAG_BYTES
        };
        limits.watch(|watch| {
            self.env.iterate_heap(|class_tag, tag| {
                let bytes = tag_if(class_tag & NOT_BY_SCAN == 0, tag);
                watch.step(Ok(Flow::Skip), || bytes)
            })
        })?;
        if walk_from.is_none() {
            return Ok(());
        }
        limits.watch(|watch| {
            self.env.follow_references(|reference| {
                let bytes = tag_if(reference.class_tag & BY_WALK != 0, reference.tag);
                watch.step(Ok(Flow::Follow), || bytes)
            })
        })
    }

    /// Garbage is no reason to refuse, and with so few live objects collecting it is cheaper than tagging it.
    fn refuse_large_heap(&self, limits: &Limits) -> Result<(), Failure> {
        let count = |objects: &mut u64, go_on: Flow| {
            *objects += 1;
            Ok(if *objects > UNASKED_LIMIT { Flow::Stop } else { go_on })
        };
        let (mut all, mut live) = (0, 0);
        limits.watch(|watch| self.env.iterate_heap(|_, _| watch.step(count(&mut all, Flow::Skip), || 0)))?;
        if all <= UNASKED_LIMIT {
            return Ok(());
        }
        limits.watch(|watch| {
            self.env.follow_references(|reference| {
                // Each object reports its class exactly once.
                let flow = if reference.source == Source::Class {
                    count(&mut live, Flow::Follow)
                } else {
                    Ok(Flow::Follow)
                };
                watch.step(flow, || 0)
            })
        })?;
        if live <= UNASKED_LIMIT {
            // The others list no garbage, and never answer once they have stopped for the JVM's exit.
            let lists_garbage = HotSpot::of(&self.env).is_none_or(HotSpot::shows_garbage);
            return if lists_garbage { Ok(self.env.collect_garbage()?) } else { Ok(()) };
        }
        Err(Failure::Refused(format!(
            "the heap has more than {} live objects. Tagging them all costs about a second's pause and {} for each \
             million, and slows every collection. Name the classes whose age matters with generations=PATTERN, \
             or accept the cost with generations=*",
            number(UNASKED_LIMIT),
            size(1_000_000 * TAG_BYTES),
        )))
    }
}
