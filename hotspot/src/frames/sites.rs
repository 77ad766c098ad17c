//! What is known of each *site*: a place in generated code at which a frame has stopped. Thousands of threads
//! stop at the same few, so each is decoded once in a pause. Nothing is kept for the next, since code is freed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::blobs::{Blob, BlobKind, CodeCache};
use super::methods::{Method, MethodId, Methods};
use super::offsets::FrameLayout;
use super::oop_maps::OopMap;
use super::processor::{CALL_LENGTH, field_with_stack_pointer};
use super::reading::{ensure, push};
use super::scopes::{self, Origin};
use crate::layout::Layout;
use crate::memory::{Guarded, Memory, pointer, possible};

/// The level of C2, or of a compiler that takes its place.
const OPTIMISED: u8 = 4;
/// What the JVM puts among the constants of a method in place of one that is not known yet.
const NO_OBJECT: usize = usize::MAX;

/// What a return address leads to.
#[derive(Debug, Clone, Copy)]
pub enum Code {
    Interpreter,
    /// The JVM has called Java here.
    CallStub,
    /// Native code has called Java here. The anchor from before is so many bytes above the stack pointer.
    Upcall {
        anchor: usize,
    },
    /// The frames that should come next are still in a stack chunk. The continuation's entry is in this field of
    /// the thread.
    ReturnBarrier {
        entry_field: usize,
    },
    /// The frame will be interpreted once it is returned to. Its real address is so many bytes above its stack
    /// pointer.
    Deoptimised {
        blob: Blob,
        original_pc: usize,
    },
    /// An index for [`Sites::site`].
    Site(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SiteKind {
    Compiled {
        is_optimised: bool,
    },
    NativeMethod,
    /// The frames before this one are a continuation's.
    ContinuationEntry,
    Stub,
}

#[derive(Debug)]
pub struct Site {
    pub kind: SiteKind,
    pub blob: Blob,
    /// In bytes, with the return address.
    pub frame_size: usize,
    /// The innermost first.
    pub methods: Vec<MethodId>,
    /// The variables come in the order in which the JVM reports them.
    pub references: Vec<SiteReference>,
    /// Each with its distance from the stack pointer.
    pub saved_registers: Vec<(usize, usize)>,
}

#[derive(Debug, Clone, Copy)]
pub struct SiteReference {
    pub origin: Origin,
    pub method: MethodId,
    pub is_variable: bool,
}

pub struct Sites<'a> {
    pub(super) layout: &'a Layout,
    pub(super) frames: &'a FrameLayout,
    pub(super) memory: Guarded,
    code_cache: CodeCache,
    methods: Methods,
    by_pc: FxHashMap<usize, Code>,
    list: Vec<Site>,
    constants: FxHashMap<Blob, Vec<usize>>,
    /// The classes that [`Self::is_object`] has found to be real.
    classes: FxHashSet<usize>,
}

impl<'a> Sites<'a> {
    pub fn new(layout: &'a Layout, frames: &'a FrameLayout, memory: Guarded) -> Option<Self> {
        Some(Self {
            layout,
            frames,
            code_cache: CodeCache::read(&memory, frames)?,
            memory,
            methods: Methods::default(),
            by_pc: FxHashMap::default(),
            list: Vec::new(),
            constants: FxHashMap::default(),
            classes: FxHashSet::default(),
        })
    }

    pub fn method(&self, id: MethodId) -> &Method {
        &self.methods.list[id as usize]
    }

    /// Whether an object with a real class starts at this address. Then it is safe to read with plain loads.
    pub fn is_object(&mut self, address: usize) -> bool {
        let (layout, memory) = (self.layout, &self.memory);
        memory.trim();
        if !layout.objects.is_in_heap(address) {
            return false;
        }
        let klass = layout.objects.klass(memory, address);
        if !self.classes.contains(&klass) {
            let mirror = possible(klass).map_or(0, |klass| layout.mirror(memory, klass));
            if !layout.objects.is_in_heap(mirror) || memory.word(mirror + layout.mirrors.klass) != klass {
                return false;
            }
            self.classes.insert(klass);
        }
        !memory.has_failed()
    }

    /// Takes the address of HotSpot's record.
    pub(super) fn method_id(&mut self, method: usize) -> Option<MethodId> {
        self.methods.id(&self.memory, self.layout, method)
    }

    pub(super) fn site(&self, index: usize) -> &Site {
        &self.list[index]
    }

    /// The table of objects that a compiled method keeps alive while it has a frame.
    pub(super) fn constants(&self, blob: Blob) -> &[usize] {
        self.constants.get(&blob).map_or(&[], Vec::as_slice)
    }

    pub(super) fn code_at(&mut self, pc: usize) -> Option<Code> {
        if self.code_cache.interpreter.contains(&pc) {
            return Some(Code::Interpreter);
        }
        if let Some(&code) = self.by_pc.get(&pc) {
            return Some(code);
        }
        self.memory.trim();
        let code = self.decode(pc).filter(|_| !self.memory.has_failed())?;
        self.by_pc.try_reserve(1).ok()?;
        self.by_pc.insert(pc, code);
        Some(code)
    }

    /// The site at which a deoptimised frame had stopped.
    pub(super) fn original_site(&mut self, blob: Blob, pc: usize) -> Option<usize> {
        let Code::Site(index) = self.code_at(pc)? else { return None };
        ensure(self.list[index].blob == blob).map(|()| index)
    }

    fn decode(&mut self, pc: usize) -> Option<Code> {
        if pc == self.code_cache.call_stub_return {
            return Some(Code::CallStub);
        }
        let (memory, frames) = (&self.memory, self.frames);
        let blob = self.code_cache.blob_at(memory, frames, pc)?;
        let kind = blob.kind(memory, frames)?;
        let frame_size = 8 * (memory.u32(blob.0 + frames.blob.frame_size) as i32).max(0) as usize;
        if let Some(code) = self.special_code(blob, kind, pc, frame_size) {
            return Some(code);
        }
        ensure(frame_size >= 16)?;
        let pc_offset = pc.checked_sub(blob.part(memory, frames.blob.code)?)?;
        let map = OopMap::read(memory, frames, blob, pc_offset);
        let mut site = Site {
            kind: SiteKind::Stub,
            blob,
            frame_size,
            methods: Vec::new(),
            references: Vec::new(),
            saved_registers: Vec::new(),
        };
        match kind {
            // A stub that saves no register needs no map.
            BlobKind::Stub => site.saved_registers = map.unwrap_or_default().saved_registers,
            BlobKind::NativeMethod => self.describe_native(&mut site, map)?,
            BlobKind::JavaMethod => self.describe_compiled(&mut site, &map?, pc_offset)?,
        }
        push(&mut self.list, site)?;
        Some(Code::Site(self.list.len() - 1))
    }

    /// Recognises the code whose frame cannot be passed by its size alone.
    fn special_code(&self, blob: Blob, kind: BlobKind, pc: usize, frame_size: usize) -> Option<Code> {
        let (memory, frames) = (&self.memory, self.frames);
        if kind == BlobKind::JavaMethod {
            let handlers = &frames.compiled.deoptimisation_handlers;
            let mut handlers = handlers.iter().filter_map(|&handler| blob.part(memory, handler));
            let original_pc = memory.u32(blob.0 + frames.compiled.original_pc);
            return (handlers.any(|handler| pc == handler || pc == handler + CALL_LENGTH))
                .then_some(Code::Deoptimised { blob, original_pc });
        }
        if let Some(upcall) = frames.blob.upcall.filter(|it| memory.u8(blob.0 + it.kind) == it.upcall_kind) {
            return Some(Code::Upcall { anchor: memory.u32(blob.0 + upcall.frame_data) + upcall.anchor });
        }
        // The tables have no address for the barrier, and JDK 21 does not export the field. But the barrier's
        // first instruction loads that field.
        ensure(frame_size == 0)?;
        let entry_field = field_with_stack_pointer(memory, pc)?;
        (frames.threads.continuation_entry.is_none_or(|exported| exported == entry_field))
            .then_some(Code::ReturnBarrier { entry_field })
    }

    fn describe_native(&mut self, site: &mut Site, map: Option<OopMap>) -> Option<()> {
        let method = self.method_id(self.memory.word(site.blob.0 + self.frames.compiled.method))?;
        site.methods.push(method);
        if self.method(method).full_name() == "jdk.internal.vm.Continuation.enterSpecial" {
            site.kind = SiteKind::ContinuationEntry;
            return Some(());
        }
        site.kind = SiteKind::NativeMethod;
        let argument = |slot| SiteReference { origin: Origin::Slot(slot), method, is_variable: false };
        site.references.extend(map?.slots.into_iter().map(argument));
        Some(())
    }

    fn describe_compiled(&mut self, site: &mut Site, map: &OopMap, pc_offset: usize) -> Option<()> {
        let level = self.memory.u8(site.blob.0 + self.frames.compiled.level);
        site.kind = SiteKind::Compiled { is_optimised: level == OPTIMISED };
        let mut named = FxHashSet::default();
        for scope in scopes::read(&self.memory, self.frames, site.blob, pc_offset)? {
            let method = self.method_id(scope.method)?;
            site.methods.push(method);
            for (origins, is_variable) in [(scope.variables, true), (scope.hidden, false)] {
                for origin in origins {
                    // The compiler has written the map and the scopes apart, so each checks how the other was read.
                    if let Origin::Slot(slot) = origin {
                        ensure(map.slots.contains(&slot))?;
                        named.insert(slot);
                    }
                    site.references.push(SiteReference { origin, method, is_variable });
                }
            }
        }
        let method = *site.methods.last()?;
        let temporary = |&slot| SiteReference { origin: Origin::Slot(slot), method, is_variable: false };
        site.references.extend(map.slots.iter().filter(|slot| !named.contains(slot)).map(temporary));
        self.read_constants(site.blob)
    }

    fn read_constants(&mut self, blob: Blob) -> Option<()> {
        if !self.constants.contains_key(&blob) {
            let table = blob.range(&self.memory, self.frames.compiled.constants)?;
            ensure(table.len() <= self.memory.u32(blob.0 + self.frames.blob.size).min(1 << 24))?;
            let objects = table.step_by(8).map(|at| self.memory.word(at));
            self.constants.try_reserve(1).ok()?;
            self.constants.insert(blob, objects.filter(|&it| it != 0 && it != NO_OBJECT).collect());
        }
        Some(())
    }

    /// The innermost continuation entry of a thread.
    pub(super) fn continuation_entry(&self, thread: usize, entry_field: usize) -> Option<usize> {
        self.memory.trim();
        pointer(&self.memory, thread + entry_field)
    }
}
