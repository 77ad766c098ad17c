//! Puts the instances of some classes into weak slots, whether they are alive or not, in one scan of the heap.
//!
//! The JVM does the scanning, since only it knows where its heap has objects. The callback reads each object's class
//! from memory. Where that scan cannot be relied on, a walk from the roots finds the live instances instead.

use heapsets_bindings::{Class, Env, Flow, Jni, Result, Safepoint, ScannedObject, WeakRef};
use heapsets_engine::heap::jdk::Fillers;

use super::classes::{CACHE_SIZE, Classes, cache_line};
use super::loaders::Loaders;
use super::lookups::FoundClasses;
use super::marks::Marks;
use super::record::{Record, position};
use super::selection::{Select, Selection};
use super::slots::{self, Slots};
use super::stop::{Stop, Unsupported};
use super::traversal::MayGoOn;
use super::walker::DirectWalker;
use crate::callback_record;
use crate::layout::ObjectLayout;
use crate::memory::{Guarded, Memory, Raw};

/// Objects between two looks at the limits.
const BATCH: usize = 1 << 14;
/// The first release that hashes each object that it reports.
const HASHING_RELEASE: u32 = 20;

/// What a scan is looking for.
#[derive(Clone, Copy)]
pub struct Sought<'a> {
    /// It picks the classes.
    pub select: &'a Select<'a>,
    /// If it is known that each of them is a subtype of one of these, the JVM passes over all other objects by itself.
    /// That is several times faster. If G1 is marking, these classes survive that cycle.
    pub supertypes: Option<&'a FoundClasses>,
    /// Whether the unreachable instances are needed too. If not, they may be left out.
    pub needs_garbage: bool,
}

impl DirectWalker {
    /// Adds to the last group of `slots` each instance of the selected classes that no group has yet. Returns how many
    /// are left out for lack of spare slots. Every few thousand objects, `may_go_on` is told the bytes that the scan
    /// itself has in use, and the objects that it has seen.
    pub fn scan(
        &self,
        env: &Env,
        jni: &mut Jni<'_>,
        slots: &mut Slots,
        Sought { select, supertypes, needs_garbage }: Sought<'_>,
        may_go_on: &mut MayGoOn<'_>,
    ) -> Result<std::result::Result<usize, Stop>> {
        let placeholder = match self.checked_placeholder(env, jni)? {
            Ok(placeholder) => placeholder,
            Err(stop) => return Ok(Err(stop)),
        };
        if self.has_unreliable_scan && !needs_garbage {
            return self.with_reachable(env, may_go_on, |safepoint, record| {
                // SAFETY: it reads objects that the walk has found, and slots, in ways that the self-check has confirmed.
                let memory = unsafe { Raw::new(safepoint) };
                Scan::start(self, &memory, slots, select, &placeholder)?
                    .add_found(&memory, safepoint, record, slots)
            });
        }
        let mut scan =
            |class: Option<Class<'_>>| self.scan_once(env, class, slots, select, &placeholder, may_go_on);
        let Some(FoundClasses(supertypes)) = supertypes else { return scan(None) };
        jni.frame(|jni| {
            let mut left_out = 0;
            for class in supertypes.iter().filter_map(|weak| jni.upgrade(weak)) {
                // SAFETY: only class objects are found in that way.
                match scan(Some(unsafe { Class::new(class) }))? {
                    Ok(more) => left_out += more,
                    stopped => return Ok(stopped),
                }
            }
            Ok(Ok(left_out))
        })
    }

    /// One pause, for the instances of `class` or for all objects.
    fn scan_once(
        &self,
        env: &Env,
        class: Option<Class<'_>>,
        slots: &mut Slots,
        select: &Select<'_>,
        placeholder: &WeakRef,
        may_go_on: &mut MayGoOn<'_>,
    ) -> Result<std::result::Result<usize, Stop>> {
        let (mut scan, mut stop): (Option<Scan<'_>>, _) = (None, None);
        env.scan_heap(class, |object| {
            // SAFETY: it reads objects that the JVM has reported, and slots, in ways that the self-check has confirmed.
            let memory = unsafe { Raw::new(object.safepoint) };
            if scan.as_mut().is_some_and(|scan| scan.visit(&memory, &object, slots).is_some()) {
                return Flow::Skip;
            }
            let started = match &mut scan {
                Some(scan) => Ok(scan),
                none => Scan::start(self, &memory, slots, select, placeholder).map(|scan| none.insert(scan)),
            };
            stop = started.and_then(|scan| scan.prepare_and_visit(&memory, &object, slots, may_go_on)).err();
            if stop.is_some() { Flow::Stop } else { Flow::Skip }
        })?;
        Ok(stop.map_or(Ok(scan.map_or(0, |scan| scan.left_out)), Err))
    }
}

/// What the scan knows of the class at some address.
#[derive(Clone, Copy)]
struct KnownClass {
    klass: usize,
    is_selected: bool,
}

struct Scan<'a> {
    objects: ObjectLayout,
    classes: Classes<'a>,
    selection: Selection<'a>,
    /// The latest classes, by [`cache_line`].
    recent: Box<[KnownClass; CACHE_SIZE]>,
    /// The objects that have a slot, and the fillers that must not get one.
    skipped: Marks,
    placeholder: usize,
    avoids_hashes: bool,
    /// How many objects may come before the next look at the limits.
    allowed: usize,
    seen: usize,
    left_out: usize,
}

impl<'a> Scan<'a> {
    #[cold]
    fn start(
        walker: &'a DirectWalker,
        memory: &impl Memory,
        slots: &mut Slots,
        select: &'a Select<'a>,
        placeholder: &WeakRef,
    ) -> std::result::Result<Self, Stop> {
        let (layout, heap) = (&walker.layout, &walker.layout.objects.heap);
        let mut skipped = Marks::new(heap.len() / 8)?;
        let mut skip = |object| skipped.insert(position(heap, object)?).map(drop);
        slots.sweep(memory, &mut skip)?;
        // A filler covers the free end of each thread's allocation buffer. The thread's next object would get its slot.
        if Fillers::look_like_objects_on(walker.version) {
            let buffers = walker.buffers.ok_or(Unsupported::MissingTableEntry)?;
            buffers.tops(memory).filter(|top| heap.contains(top)).try_for_each(skip)?;
        }
        Ok(Self {
            classes: Classes::checked(layout, &[], Guarded::open),
            selection: Selection::new(select, Loaders::read(memory, layout)),
            objects: layout.objects.clone(),
            recent: Box::new([KnownClass { klass: usize::MAX, is_selected: false }; CACHE_SIZE]),
            skipped,
            placeholder: slots::read(memory, placeholder),
            avoids_hashes: walker.version >= HASHING_RELEASE,
            allowed: 0,
            seen: 0,
            left_out: 0,
        })
    }

    /// Takes the objects of a walk, and returns how many are left out.
    fn add_found(
        mut self,
        memory: &impl Memory,
        safepoint: Safepoint<'_>,
        record: &Record,
        slots: &mut Slots,
    ) -> std::result::Result<usize, Stop> {
        for position in record.positions().filter(|&position| !self.skipped.contains(position)) {
            let address = self.objects.heap.start + 8 * position;
            let id = self.classes.id_of_unchecked_address(memory, address)?;
            if self.selection.has(memory, &mut self.classes, id)? {
                // SAFETY: a root reaches the object.
                self.left_out += usize::from(!unsafe { slots.fill(safepoint, self.placeholder, address) }?);
            }
        }
        Ok(self.left_out)
    }

    /// The usual case. It gives `None`, and changes nothing, if the object needs [`Self::prepare_and_visit`].
    #[inline(always)]
    fn visit(&mut self, memory: &impl Memory, object: &ScannedObject<'_>, slots: &mut Slots) -> Option<()> {
        let address = callback_record::scanned_address(memory, object)?;
        let position = position(&self.objects.heap, address).ok()?;
        let klass = self.objects.klass(memory, address);
        let class = self.recent[cache_line(klass)];
        if class.klass != klass || self.allowed == 0 {
            return None;
        }
        if class.is_selected && !self.skipped.contains(position) {
            // SAFETY: the JVM has reported the object, and it leaves out what its collector has found dead.
            // Where its scan is unreliable, only a search for garbage comes here. docs/walkers.md warns of that.
            let has_slot = unsafe { slots.fill(object.safepoint, self.placeholder, address) }.ok()?;
            self.left_out += usize::from(!has_slot);
        }
        if self.avoids_hashes {
            // SAFETY: the record has the expected form, and the placeholder is an object.
            unsafe { callback_record::replace_scanned(object, self.placeholder) };
        }
        self.allowed -= 1;
        Some(())
    }

    /// Checks the object and the limits, and decides about its class.
    #[cold]
    fn prepare_and_visit(
        &mut self,
        memory: &impl Memory,
        object: &ScannedObject<'_>,
        slots: &mut Slots,
        may_go_on: &mut MayGoOn<'_>,
    ) -> std::result::Result<(), Stop> {
        let address = callback_record::scanned_address(memory, object).ok_or(Unsupported::NoAddresses)?;
        let id = self.classes.id_of_unchecked_address(memory, address)?;
        let class = &self.classes.list[id as usize];
        if class.size_of(memory, self.classes.layout, address) as u64 != object.size {
            return Err(Unsupported::WrongSize.into());
        }
        let klass = class.klass;
        let is_selected = self.selection.has(memory, &mut self.classes, id)?;
        self.recent[cache_line(klass)] = KnownClass { klass, is_selected };
        if self.allowed == 0 {
            if !may_go_on(self.skipped.bytes(), self.seen) {
                return Err(Stop::Limit);
            }
            (self.allowed, self.seen) = (BATCH, self.seen + BATCH);
        }
        // Nothing else is left that could be wrong.
        self.visit(memory, object, slots).ok_or(Unsupported::BadSlot.into())
    }
}
