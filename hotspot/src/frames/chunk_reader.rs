//! Stack chunks as a walker sees them that cannot follow an address.

use std::sync::Arc;

use heapsets_engine::heap::jdk::FrameKind;
use rustc_hash::FxHashMap;

use super::chunks::ChunkLayout;
use super::contents::{Contents, Item, Role};
use super::methods::MethodId;
use super::reader::{FrameReader, FrameReference};
use super::reading::push;
use super::sites::Sites;
use crate::heap_walk::Visit;
use crate::memory::{Guarded, Raw};

/// Reads the stack chunks that one walk reports.
pub struct ChunkReader {
    sites: Sites<'static>,
    layout: Option<ChunkLayout>,
    contents: Contents,
    names: FxHashMap<MethodId, (Arc<str>, FrameKind)>,
}

impl ChunkReader {
    /// Make it during the walk. Gives `None` if the system does not allow guarded reads.
    pub fn new(reader: &'static FrameReader) -> Option<Self> {
        let sites = Sites::new(&reader.layout, &reader.frames, Guarded::open()?)?;
        Some(Self { sites, layout: None, contents: Contents::default(), names: FxHashMap::default() })
    }

    /// Adds to `hidden` what the reported chunk holds in ways that the JVM does not report. Adds to `running` the
    /// method that tells most, since the JVM reports no frame that has no reference. The chunk takes the place of
    /// the thread in both. Gives `None` if the object is no chunk, or cannot be read.
    pub fn read(
        &mut self,
        visit: &Visit<'_>,
        hidden: &mut Vec<FrameReference>,
        running: &mut Vec<FrameReference>,
    ) -> Option<()> {
        let Self { sites, layout, contents, names } = self;
        // SAFETY: the header is that of a reported object, and the other reads stay within it if it is a chunk.
        let (memory, chunk) = (unsafe { Raw::new(visit.reference.safepoint) }, visit.addresses?.object);
        let klass = sites.layout.objects.klass(&memory, chunk);
        if !sites.layout.classes.has_name(&sites.memory, klass, "jdk/internal/vm/StackChunk") {
            return None;
        }
        *layout = layout.or_else(|| ChunkLayout::of(sites, klass));
        contents.clear();
        layout.as_ref()?.read(&memory, sites, chunk, contents)?;
        let mut describe = |item: &Item| {
            let (name, kind) = names.entry(item.method).or_insert_with(|| {
                let name = sites.method(item.method).full_name();
                (name.as_str().into(), FrameKind::of(&name))
            });
            (*kind, FrameReference { thread: chunk, object: item.object, method: name.clone() })
        };
        let items = || contents.items.iter();
        let methods = items().filter(|item| matches!(item.role, Role::Class | Role::ClassOfOpenFrame));
        if let Some((_, method)) = methods.map(&mut describe).min_by_key(|&(kind, _)| kind) {
            push(running, method)?;
        }
        items()
            .filter(|item| item.role == Role::Hidden && item.is_in_optimised_frame)
            .try_for_each(|item| push(hidden, describe(item).1))
    }
}
