//! Puts the instances of some classes into weak slots, whether they are alive or not, in one scan of the heap.
//!
//! The JVM does the scanning, since only it knows where its heap has objects. The callback reads each object's class
//! from memory.

use heapsets_bindings::{Env, Flow, Jni, Result, ScannedObject, WeakRef};
use heapsets_engine::heap::jdk::Fillers;

use super::classes::Classes;
use super::loaders::Loaders;
use super::marks::Marks;
use super::record::position;
use super::selection::{Select, Selection};
use super::slots::{self, Slots};
use super::stop::{Stop, Unsupported};
use super::traversal::MayGoOn;
use super::walker::DirectWalker;
use crate::callback_record;
use crate::memory::{Guarded, Memory, Raw};

/// Objects between two looks at the limits.
const BATCH: usize = 1 << 14;
/// The first release that hashes each object that it reports.
const HASHING_RELEASE: u32 = 20;

impl DirectWalker {
    /// Adds to the last group of `slots` each instance of the selected classes that no group has yet. Returns how many
    /// are left out for lack of spare slots. Every few thousand objects, `may_go_on` is told the bytes that the scan
    /// itself has in use, and the objects that it has seen.
    pub fn scan(
        &self,
        env: &Env,
        jni: &mut Jni<'_>,
        slots: &mut Slots,
        select: &Select<'_>,
        may_go_on: &mut MayGoOn<'_>,
    ) -> Result<std::result::Result<usize, Stop>> {
        let placeholder = match self.checked_placeholder(env, jni)? {
            Ok(placeholder) => placeholder,
            Err(stop) => return Ok(Err(stop)),
        };
        let (mut scan, mut stop) = (None, None);
        env.scan_heap(|object| {
            // SAFETY: it reads objects that the JVM has reported, and slots, in ways that the self-check has confirmed.
            let memory = unsafe { Raw::new(object.safepoint) };
            let outcome = match &mut scan {
                Some(scan) => Ok(scan),
                none => Scan::start(self, &memory, slots, select, &placeholder).map(|scan| none.insert(scan)),
            };
            match outcome.and_then(|scan| scan.visit(&memory, &object, slots, may_go_on)) {
                Ok(()) => Flow::Skip,
                Err(reason) => {
                    stop = Some(reason);
                    Flow::Stop
                }
            }
        })?;
        Ok(stop.map_or_else(|| scan.map(|scan| scan.left_out).ok_or(Unsupported::NoRoots.into()), Err))
    }
}

struct Scan<'a> {
    classes: Classes<'a>,
    selection: Selection<'a>,
    /// The objects that have a slot, and the fillers that must not get one.
    skipped: Marks,
    placeholder: usize,
    avoids_hashes: bool,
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
            skipped,
            placeholder: slots::read(memory, placeholder),
            avoids_hashes: walker.version >= HASHING_RELEASE,
            seen: 0,
            left_out: 0,
        })
    }

    #[inline(always)]
    fn visit(
        &mut self,
        memory: &impl Memory,
        object: &ScannedObject<'_>,
        slots: &mut Slots,
        may_go_on: &mut MayGoOn<'_>,
    ) -> std::result::Result<(), Stop> {
        let address = callback_record::scanned_address(memory, object).ok_or(Unsupported::NoAddresses)?;
        let id = self.classes.id_of_unchecked_address(memory, address)?;
        if self.avoids_hashes {
            // SAFETY: the record has the expected form, and the placeholder is an object.
            unsafe { callback_record::replace_scanned(object, self.placeholder) };
        }
        if self.seen.is_multiple_of(BATCH) && !may_go_on(self.skipped.bytes(), self.seen) {
            return Err(Stop::Limit);
        }
        self.seen += 1;
        if !self.selection.has(memory, &mut self.classes, id)? {
            return Ok(());
        }
        let layout = self.classes.layout;
        if self.classes.list[id as usize].size_of(memory, layout, address) as u64 != object.size {
            return Err(Unsupported::WrongSize.into());
        }
        if !self.skipped.contains(position(&layout.objects.heap, address)?) {
            // SAFETY: the JVM has reported an object of this size, and it leaves out what its collector has found dead.
            let has_slot = unsafe { slots.fill(object.safepoint, self.placeholder, address) }?;
            self.left_out += usize::from(!has_slot);
        }
        Ok(())
    }
}
