//! Finds every instance of some classes, alive or not, and tags those that have no tag yet.
//!
//! It works on any JVM. Where the direct walker can run, `slot_scan` does the same at a fraction of the cost.

use heapsets_analysis::memory::TAG_BYTES;
use heapsets_bindings::{Env, Flow, Global, Jni, Source, Tag};
use heapsets_engine::heap::ClassId;
use heapsets_engine::heap::jdk::Fillers;
use heapsets_hotspot::heap_walk::{self, Visit};
use heapsets_hotspot::{Deoptimise, HotSpot};

use super::catalog::Catalog;
use super::failure::Failure;
use super::limits::Limits;
use super::tracked::Tracked;
use super::{deoptimisation, unreported};

/// The most objects that are tagged when nobody has said which classes matter.
const MOST_TAGS_BY_DEFAULT: u64 = 2_000_000;
/// The bits of a tag that hold the number.
pub const NUMBER: Tag = (1 << 24) - 1;
/// On a class, while tagging: its instances are not to be tagged by the scan of the heap.
const NOT_BY_SCAN: Tag = 1 << 32;
/// On a class, while tagging: its instances are to be tagged by a walk from the roots.
const BY_WALK: Tag = 1 << 33;

pub(super) struct Tagger<'a> {
    pub env: &'a Env,
    pub tracked: &'a Tracked,
}

impl Tagger<'_> {
    /// A scan of the heap finds every object, however it is held. It cannot be used for the classes of
    /// fillers, so where real objects share those, a walk from the roots finds them.
    pub fn tag_all(&self, jni: &mut Jni<'_>, number: Tag, limits: &Limits) -> Result<(), Failure> {
        deoptimisation::check_if_unavoidable(self.env, jni, limits, false)?;
        if *self.tracked == Tracked::All {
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
            unreported::references(self.env, jni, &catalog, limits, &mut |jni, _, _, held| {
                pins.try_reserve(1)?;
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
        limits.enforce(|guard| {
            self.env.iterate_heap(|class_tag, tag| {
                let bytes = tag_if(class_tag & NOT_BY_SCAN == 0, tag);
                guard.step(Ok(Flow::Skip), || bytes)
            })
        })?;
        if walk_from.is_none() {
            return Ok(());
        }
        limits.enforce(|guard| {
            heap_walk::follow_references(
                self.env,
                Deoptimise::IfUnavoidable,
                |Visit { reference, .. }| {
                    let bytes = tag_if(reference.class_tag & BY_WALK != 0, reference.tag);
                    guard.step(Ok(Flow::Follow), || bytes)
                },
            )
        })
    }

    /// Garbage is no reason to refuse, and with so few live objects collecting it is cheaper than tagging it.
    fn refuse_large_heap(&self, limits: &Limits) -> Result<(), Failure> {
        let count = |objects: &mut u64, go_on: Flow| {
            *objects += 1;
            Ok(if *objects > MOST_TAGS_BY_DEFAULT { Flow::Stop } else { go_on })
        };
        let (mut all, mut live) = (0, 0);
        limits
            .enforce(|guard| self.env.iterate_heap(|_, _| guard.step(count(&mut all, Flow::Skip), || 0)))?;
        if all <= MOST_TAGS_BY_DEFAULT {
            return Ok(());
        }
        limits.enforce(|guard| {
            heap_walk::follow_references(
                self.env,
                Deoptimise::IfUnavoidable,
                |Visit { reference, .. }| {
                    // Each object reports its class exactly once.
                    let flow = if reference.source == Source::Class {
                        count(&mut live, Flow::Follow)
                    } else {
                        Ok(Flow::Follow)
                    };
                    guard.step(flow, || 0)
                },
            )
        })?;
        if live <= MOST_TAGS_BY_DEFAULT {
            // A collector that lists no garbage needs no collection, and would hang once it has stopped for the JVM's exit.
            let lists_garbage = HotSpot::of(self.env).is_none_or(HotSpot::shows_garbage);
            return if lists_garbage { Ok(self.env.collect_garbage()?) } else { Ok(()) };
        }
        Err(Failure::TooManyToTag(MOST_TAGS_BY_DEFAULT))
    }
}
