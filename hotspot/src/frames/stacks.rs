//! Walks the stack of each platform thread, from its newest Java frame to its oldest.

use super::contents::{Area, Contents, Frame, Item, Registers};
use super::offsets::FrameLayout;
use super::processor::{CALLER_SP, METHOD, without_colour};
use super::reading::ensure;
use super::sites::{Code, SiteKind, Sites};
use crate::memory::{Memory, pointer};

/// Within a continuation's entry, the entry of the continuation around it. The tables do not have it.
const OUTER_ENTRY: usize = 8;

/// The frames on one thread's stack.
pub struct Stack<'a> {
    /// The address of its `Thread`.
    pub thread: usize,
    /// The virtual thread that is mounted on it.
    pub virtual_thread: Option<usize>,
    /// Whether a continuation on it has further frames in stack chunks.
    pub is_partial: bool,
    pub contents: &'a Contents,
    /// How many of the items are from the frames of continuations.
    continuation_items: usize,
}

impl Stack<'_> {
    /// Each item with the thread that it belongs to.
    pub fn items(&self) -> impl Iterator<Item = (usize, Item)> {
        self.contents.items.iter().enumerate().map(|(index, &item)| {
            (self.virtual_thread.filter(|_| index < self.continuation_items).unwrap_or(self.thread), item)
        })
    }
}

/// Where a frame is.
#[derive(Clone, Copy)]
struct Position {
    pc: usize,
    /// The lowest address of the frame.
    top: usize,
    /// The stack pointer that its code has set. An interpreted callee puts its locals between this and `top`.
    sp: usize,
    fp: usize,
}

struct StackWalk<'a, 's, M> {
    area: Area<'a, M>,
    sites: &'a mut Sites<'s>,
    contents: &'a mut Contents,
    /// The address of HotSpot's record.
    thread: usize,
    registers: Registers,
    continuation_items: usize,
    is_partial: bool,
}

/// Calls `visit` for each thread that has Java frames. The JVM must be at a safepoint, where no thread joins or
/// leaves its list, and none changes its Java frames.
pub fn for_each_stack<'s>(
    memory: &impl Memory,
    sites: &mut Sites<'s>,
    mut visit: impl FnMut(&mut Sites<'s>, Stack<'_>) -> Option<()>,
) -> Option<()> {
    let (frames, mut contents) = (sites.frames, Contents::default());
    let offsets = &frames.threads;
    for thread in offsets.list.threads(memory) {
        let (sp, object) =
            (memory.word(thread + offsets.anchor + offsets.anchor_sp), thread + offsets.object);
        if sp == 0 {
            continue;
        }
        let object =
            if offsets.object_is_handle { resolve(memory, frames, object) } else { memory.word(object) };
        let base = pointer(memory, thread + offsets.stack_base)?;
        ensure(sp < base && base - sp < memory.word(thread + offsets.stack_size))?;
        contents.clear();
        let mut walk = StackWalk {
            // Below the newest frame lies the address that its call returns to.
            area: Area { memory, bounds: sp.checked_sub(8)?..base },
            sites,
            contents: &mut contents,
            thread,
            registers: Registers::default(),
            continuation_items: 0,
            is_partial: false,
        };
        let mut next = walk.anchored(|field| Some(memory.word(thread + offsets.anchor + field)))?;
        while let Some(position) = next {
            next = walk.step(position)?;
            ensure(next.is_none_or(|caller| caller.top > position.top))?;
        }
        let StackWalk { continuation_items, is_partial, .. } = walk;
        let current = offsets.current.filter(|_| continuation_items != 0);
        let virtual_thread = current
            .map(|current| resolve(memory, frames, thread + current))
            .filter(|&it| it != 0 && it != object);
        // A thread that is being attached has no object yet.
        if object != 0 {
            visit(
                sites,
                Stack { thread: object, virtual_thread, is_partial, contents: &contents, continuation_items },
            )?;
        }
    }
    ensure(!memory.has_failed())
}

/// The object of the handle at `address`.
fn resolve(memory: &impl Memory, frames: &FrameLayout, address: usize) -> usize {
    let value = memory.follow(memory.word(address), 0);
    if frames.has_coloured_handles { without_colour(value) } else { value }
}

impl<M: Memory> StackWalk<'_, '_, M> {
    /// Reads one frame, and gives its caller unless it is the oldest.
    fn step(&mut self, position: Position) -> Option<Option<Position>> {
        let Position { pc, sp, fp, .. } = position;
        let offsets = &self.sites.frames.threads;
        match self.sites.code_at(pc)? {
            Code::Interpreter => {
                ensure(self.area.has(fp, 16))?;
                let method = self.sites.method_id(self.area.word(fp.checked_sub(METHOD)?)?)?;
                self.contents.add_interpreted(self.sites, method)?;
                self.registers.reset(Some(fp));
                Some(Some(Position { sp: self.area.address(fp - CALLER_SP)?, ..self.caller_at(fp + 16)? }))
            }
            Code::Site(site) => self.pass(Frame { site, sp, is_deoptimised: false }).map(Some),
            Code::Deoptimised { blob, original_pc } => {
                let site = self.sites.original_site(blob, self.area.word(sp + original_pc)?)?;
                self.pass(Frame { site, sp, is_deoptimised: true }).map(Some)
            }
            Code::CallStub => {
                let call = self.area.address(fp.checked_add_signed(offsets.call_record)?)?;
                self.saved_anchor(call + offsets.call_anchor)
            }
            Code::Upcall { anchor } => self.saved_anchor(sp + anchor),
            Code::ReturnBarrier { entry_field } => self.leave_continuation(position, entry_field).map(Some),
        }
    }

    fn pass(&mut self, frame: Frame) -> Option<Position> {
        let (area, sites) = (&self.area, &*self.sites);
        let read = |address, is_compressed| area.reference(sites, address, is_compressed);
        let caller_sp = self.contents.add_frame(sites, frame, &mut self.registers, read)?;
        if sites.site(frame.site).kind == SiteKind::ContinuationEntry {
            self.end_continuation();
        }
        self.caller_at(caller_sp)
    }

    /// Goes on with the caller of the nearest continuation entry. That entry is all that its frame holds.
    fn leave_continuation(&mut self, position: Position, entry_field: usize) -> Option<Position> {
        let mut entry = self.sites.continuation_entry(self.thread, entry_field)?;
        while entry < position.top {
            entry = self.area.address(entry + OUTER_ENTRY).filter(|&outer| outer > entry)?;
        }
        let caller_sp = entry + self.sites.frames.threads.continuation_entry_size + 16;
        self.registers.reset(Some(caller_sp - 16));
        self.is_partial = true;
        self.end_continuation();
        self.caller_at(caller_sp)
    }

    fn end_continuation(&mut self) {
        self.continuation_items = self.contents.items.len();
        self.contents.forget_seen();
    }

    fn caller_at(&self, sp: usize) -> Option<Position> {
        Some(Position { pc: self.area.word(sp - 8)?, top: sp, sp, fp: self.area.word(sp - 16)? })
    }

    /// The frame that was the newest before native code called Java.
    fn saved_anchor(&mut self, anchor: usize) -> Option<Option<Position>> {
        self.registers.reset(None);
        self.anchored(|field| self.area.word(anchor + field))
    }

    /// The frame that an anchor points to, if any. `field` reads the anchor at an offset.
    fn anchored(&self, field: impl Fn(usize) -> Option<usize>) -> Option<Option<Position>> {
        let offsets = &self.sites.frames.threads;
        let sp = field(offsets.anchor_sp)?;
        if sp == 0 {
            return Some(None);
        }
        ensure(self.area.has(sp, 0))?;
        let pc = match field(offsets.anchor_pc)? {
            0 => self.area.word(sp.checked_sub(8)?)?,
            pc => pc,
        };
        Some(Some(Position { pc, top: sp, sp, fp: field(offsets.anchor_fp)? }))
    }
}
