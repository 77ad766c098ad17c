//! Makes one id stand for all classes, links or threads of one name, so that the same leak in many class loaders
//! has one node.

use rustc_hash::FxHashMap;

use crate::explain::threads::name_pattern;
use crate::heap::{ClassId, Link, LinkId, LinkKind, ObjectId, Snapshot, jdk};
use crate::memory;

/// Threads with further patterns count as having no name.
const MAX_THREAD_PATTERNS: usize = 2000;

pub struct Names<'a> {
    snapshot: &'a Snapshot,
    classes: Vec<ClassId>,
    links: Vec<LinkId>,
    thread_patterns: FxHashMap<String, u32>,
}

impl<'a> Names<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let heap = snapshot.heap();
        let mut first_classes = FxHashMap::default();
        let classes = heap.classes.iter();
        let classes: Vec<_> = classes
            .map(|(id, class)| *first_classes.entry(jdk::stable_name(&class.name)).or_insert(id))
            .collect();
        let mut first_links = FxHashMap::default();
        let first_link = |(link, id): (&'a Link, LinkId)| {
            let name = link.name.as_deref().unwrap_or_default();
            let owner = link.declared_by.map_or("", |owner| &heap.classes[owner].name);
            let key = if link.kind == LinkKind::Loader || jdk::is_loader_field(owner, name) {
                (LinkKind::Loader, None, jdk::stable_name(""), 0)
            } else {
                let owner = link.declared_by.map(|owner| classes[owner as usize]);
                // The name of a method starts with that of its class, which may be generated.
                let name = if owner.is_some() { name.into() } else { jdk::stable_name(name) };
                (link.kind, owner, name, link.strength as u8)
            };
            first_links.get(&key).copied().unwrap_or_else(|| {
                memory::insert(&mut first_links, key, id);
                id
            })
        };
        let links = memory::collect(heap.links.iter().zip(0..).map(first_link));
        Self { snapshot, classes, links, thread_patterns: FxHashMap::from_iter([(String::new(), 0)]) }
    }

    #[inline]
    pub fn class(&self, class: ClassId) -> ClassId {
        self.classes[class as usize]
    }

    #[inline]
    pub fn link(&self, link: LinkId) -> LinkId {
        self.links[link as usize]
    }

    /// The index of the pattern of a thread's name.
    pub fn thread_pattern(&mut self, thread: ObjectId) -> u32 {
        let pattern = name_pattern(self.snapshot.thread_name(thread).unwrap_or_default());
        match self.thread_patterns.len() {
            MAX_THREAD_PATTERNS => self.thread_patterns.get(&pattern).copied().unwrap_or(0),
            next => *self.thread_patterns.entry(pattern).or_insert(next as u32),
        }
    }

    /// The patterns, by their index.
    pub fn into_thread_patterns(self) -> Vec<String> {
        let mut patterns = Vec::from_iter(self.thread_patterns);
        patterns.sort_unstable_by_key(|&(_, index)| index);
        patterns.into_iter().map(|(pattern, _)| pattern).collect()
    }
}
