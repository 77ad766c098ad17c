//! Virtual threads whose constructor has not yet given them a continuation.
//!
//! FollowReferences asks each virtual thread that it visits whether it is alive. JDK 25 asks the continuation,
//! and crashes where there is none. So no walk, of either walker, lets the JVM visit such a thread. Nothing
//! is lost by that: all that the thread refers to by then is new, or is also held by the thread that creates it.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::jvm::HotSpot;
use crate::layout::{Layout, fields};
use crate::memory::{Guarded, Memory, Raw};

const CLASS: &str = "java/lang/VirtualThread";
/// With room to spare, for any width of headers and references.
const SIZES: RangeInclusive<u64> = 96..=512;

/// Recognises them during one walk, on any collector.
pub struct HalfBuiltThreads {
    layout: &'static Layout,
    /// No self-check vouches for the layout here, so classes are read in the way that cannot crash.
    classes: Guarded,
    /// By class, the offset of the continuation if it is the one.
    continuations: FxHashMap<usize, Option<usize>>,
}

impl HalfBuiltThreads {
    /// Gives nothing for a JVM that needs no such care, or cannot be read.
    pub fn of(hotspot: &'static HotSpot) -> Option<Self> {
        static LAYOUT: OnceLock<Option<Layout>> = OnceLock::new();
        let read = || (hotspot.is_known() && hotspot.version >= 21).then(|| Layout::from_tables(hotspot))?;
        let layout = LAYOUT.get_or_init(read).as_ref()?;
        Some(Self { layout, classes: Guarded::open()?, continuations: FxHashMap::default() })
    }

    /// Whether an object is worth a closer look.
    #[inline(always)]
    pub fn may_have_size(size: u64) -> bool {
        SIZES.contains(&size)
    }

    /// Takes an object that the JVM is reporting. Every read through `memory` is within that object.
    #[inline(never)]
    pub fn include(&mut self, memory: &Raw<'_>, object: usize, size: u64) -> bool {
        let Self { layout, classes, continuations } = self;
        let klass = layout.objects.klass(memory, object);
        let offset = *continuations.entry(klass).or_insert_with(|| continuation(classes, layout, klass));
        let offset = offset.filter(|offset| offset + layout.objects.width() <= size as usize);
        offset.is_some_and(|offset| match layout.objects.width() {
            4 => memory.u32(object + offset) == 0,
            // Generational ZGC keeps colours in the low bits, of null too.
            _ => memory.word(object + offset) >> 16 == 0,
        })
    }
}

fn continuation(memory: &Guarded, layout: &Layout, klass: usize) -> Option<usize> {
    let is = |symbol: usize, text: &str| {
        memory.u16(symbol + layout.klass.symbol_length) == text.len() && layout.symbol(memory, symbol) == text
    };
    let fields =
        is(memory.word(klass + layout.klass.name), CLASS).then(|| fields::declared(memory, layout, klass))?;
    fields.iter().find(|field| !field.is_static && is(field.name, "cont")).map(|field| field.offset)
}
