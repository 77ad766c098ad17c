//! What the frames of one stack hold, and how that is taken from a frame. A thread's stack and a stack chunk
//! have the same frames.
//!
//! ```text
//!  higher addresses   │ slots of the caller     │
//!                     │ return address          │ ← the caller's sp - 8
//!                     │ the caller's fp         │ ← the caller's sp - 16
//!                     │ slots                   │
//!  lower addresses    │ …                       │ ← sp
//! ```
//!
//! Compiled code uses the frame pointer, `fp`, like any other register, so the saved value can be a reference. It is
//! the only register that keeps its value across a call. A stub that stops a thread elsewhere saves the others too.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::methods::MethodId;
use super::oop_maps::{Place, Slot};
use super::processor::FRAME_POINTER;
use super::reading::{ensure, push};
use super::scopes::Origin;
use super::sites::{SiteKind, Sites};
use crate::memory::Memory;

/// How a frame holds an object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// It is the class of the frame's method, and all variables of that frame were read.
    Class,
    /// The same, but the JVM may know of more variables: the frame is interpreted, native or deoptimised.
    ClassOfOpenFrame,
    /// In a local or an operand. The JVM reports these too.
    Variable,
    /// In a way that only the collector sees, such as in a field of an object that was optimised away.
    Hidden,
    /// In the table of constants of its compiled code.
    Constant,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Item {
    pub object: usize,
    pub method: MethodId,
    pub role: Role,
    /// Whether it is in the oop map of a frame that the optimising compiler has made.
    pub is_in_optimised_frame: bool,
}

/// The items of one stack, from its newest frame to its oldest. A thousand equal frames give the items of one.
#[derive(Default)]
pub struct Contents {
    pub items: Vec<Item>,
    pub optimised_frames: usize,
    /// The number of frames as Java counts them, with one for each method that was inlined.
    pub depth: usize,
    seen: FxHashSet<Item>,
    /// The sites whose methods and constants are among the items, each with whether its frame was open.
    seen_sites: FxHashSet<(usize, bool)>,
}

/// The part of memory in which the frames of one stack lie. No read leaves it.
pub struct Area<'a, M> {
    pub memory: &'a M,
    pub bounds: Range<usize>,
}

/// Where the registers of the next frame were saved.
#[derive(Default)]
pub struct Registers {
    pub frame_pointer: Option<usize>,
    /// The site and the stack pointer of each stub since the last Java frame.
    pub stubs: Vec<(usize, usize)>,
}

/// A frame of generated code.
#[derive(Clone, Copy)]
pub struct Frame {
    pub site: usize,
    pub sp: usize,
    pub is_deoptimised: bool,
}

impl<M: Memory> Area<'_, M> {
    pub fn has(&self, address: usize, length: usize) -> bool {
        address >= self.bounds.start && address <= self.bounds.end.saturating_sub(length)
    }

    pub fn word(&self, address: usize) -> Option<usize> {
        ensure(self.has(address, 8)).map(|()| self.memory.word(address))
    }

    /// The word at `address`, which must itself be an address in this area.
    pub fn address(&self, address: usize) -> Option<usize> {
        self.word(address).filter(|&address| self.has(address, 0))
    }

    /// The object in a slot, or null.
    pub fn reference(&self, sites: &Sites<'_>, address: usize, is_compressed: bool) -> Option<usize> {
        if !is_compressed {
            return self.word(address);
        }
        let objects = &sites.layout.objects;
        ensure(objects.width() == 4 && self.has(address, 4)).map(|()| objects.reference(self.memory, address))
    }
}

impl Registers {
    /// After a Java frame, which has saved the frame pointer at this address.
    pub fn reset(&mut self, frame_pointer: Option<usize>) {
        self.frame_pointer = frame_pointer;
        self.stubs.clear();
    }

    fn address(&self, sites: &Sites<'_>, register: usize) -> Option<usize> {
        if register == FRAME_POINTER {
            return self.frame_pointer;
        }
        self.stubs.iter().rev().find_map(|&(site, sp)| {
            let mut saved = sites.site(site).saved_registers.iter();
            saved.find(|&&(saved, _)| saved == register).map(|(_, offset)| sp + offset)
        })
    }
}

impl Contents {
    pub fn clear(&mut self) {
        self.items.clear();
        (self.optimised_frames, self.depth) = (0, 0);
        self.forget_seen();
    }

    /// The items that follow are added even if earlier ones are equal.
    pub(super) fn forget_seen(&mut self) {
        // Clearing takes as long as the table is large, and one deep stack must not slow all that follow.
        self.seen.clear();
        self.seen.shrink_to(256);
        self.seen_sites.clear();
        self.seen_sites.shrink_to(256);
    }

    /// Only the JVM or a bitmap can tell what else such a frame holds.
    pub(super) fn add_interpreted(&mut self, sites: &Sites<'_>, method: MethodId) -> Option<()> {
        self.depth += 1;
        self.add_class(sites, method, Role::ClassOfOpenFrame)
    }

    fn add_class(&mut self, sites: &Sites<'_>, method: MethodId, role: Role) -> Option<()> {
        self.insert(Item { object: sites.method(method).mirror, method, role, is_in_optimised_frame: false })
    }

    /// Leaves out null, and checks that anything else can be an object.
    pub(super) fn add(&mut self, sites: &Sites<'_>, item: Item) -> Option<()> {
        let objects = &sites.layout.objects;
        // Code that has expanded a compressed null without a test holds the base of the heap.
        if item.object == 0 || item.object == sites.frames.expanded_null {
            return Some(());
        }
        ensure(item.object.is_multiple_of(8))?;
        ensure(!sites.frames.has_heap_bounds || objects.is_in_heap(item.object))?;
        self.insert(item)
    }

    /// Adds what a frame holds, and notes where it has saved the registers of its caller. `read` gives the object
    /// in the slot at an address. Returns the caller's stack pointer.
    pub(super) fn add_frame(
        &mut self,
        sites: &Sites<'_>,
        frame: Frame,
        registers: &mut Registers,
        read: impl Fn(usize, bool) -> Option<usize>,
    ) -> Option<usize> {
        let site = sites.site(frame.site);
        let is_optimised = site.kind == SiteKind::Compiled { is_optimised: true };
        self.optimised_frames += usize::from(is_optimised);
        self.depth += site.methods.len();
        let is_open = frame.is_deoptimised || !matches!(site.kind, SiteKind::Compiled { .. });
        self.seen_sites.try_reserve(1).ok()?;
        let is_new = self.seen_sites.insert((frame.site, is_open));
        if is_new {
            let role = if is_open { Role::ClassOfOpenFrame } else { Role::Class };
            site.methods.iter().try_for_each(|&method| self.add_class(sites, method, role))?;
        }
        for reference in &site.references {
            let (object, is_in_optimised_frame) = match reference.origin {
                Origin::Constant(object) => (object, false),
                Origin::Slot(Slot { place, is_compressed }) => {
                    let address = match place {
                        Place::Stack(offset) => frame.sp + offset,
                        Place::Register(register) => registers.address(sites, register)?,
                    };
                    (read(address, is_compressed)?, is_optimised)
                }
            };
            let (method, role) =
                (reference.method, if reference.is_variable { Role::Variable } else { Role::Hidden });
            // A static native method has its class as an argument, and that is among the items already.
            if role == Role::Variable || object != sites.method(method).mirror {
                self.add(sites, Item { object, method, role, is_in_optimised_frame })?;
            }
        }
        if let Some(&method) = site.methods.first().filter(|_| is_new) {
            for &object in sites.constants(site.blob) {
                self.add(sites, Item { object, method, role: Role::Constant, is_in_optimised_frame: false })?;
            }
        }
        let caller_sp = frame.sp + site.frame_size;
        if site.kind == SiteKind::Stub {
            registers.frame_pointer = Some(caller_sp - 16);
            push(&mut registers.stubs, (frame.site, frame.sp))?;
        } else {
            registers.reset(Some(caller_sp - 16));
        }
        Some(caller_sp)
    }

    fn insert(&mut self, item: Item) -> Option<()> {
        self.seen.try_reserve(1).ok()?;
        if self.seen.insert(item) { push(&mut self.items, item) } else { Some(()) }
    }
}
