//! Which roots and references explain a leak best.

use super::assumption::Assumption;
use crate::heap::jdk::{self, Collections};
use crate::heap::{Heap, LinkId, Mirrors, Root, RootKind, Strength};
use crate::memory;

/// How well a root or reference explains that an object is held, the best first. A search takes one only when
/// it has run out of better ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// From node to node of a collection. It adds nothing to the length of a path, so that a hash collision or a
    /// long list does not make another path the shorter one.
    BetweenNodes,
    /// Classes that are never unloaded, threads, fields and array elements.
    Ordinary,
    /// The roots of native code and of the JVM.
    Native,
    /// The thread-local values of a thread, in the search for the tree of holders. A request that is being served has
    /// some that lead to the whole application. In the other searches they are ordinary.
    ThreadLocal,
    /// References that come and go: local variables, monitors, reference queues, and the order of a linked map.
    Transient,
    /// A field that the set ignores.
    Ignored,
    /// The roots that stand for a reference which a heap dump lacks: that from a class to its `ClassValue` values.
    ClassValue,
    /// Those for any other such reference. Most are caches of a class, which explain no leak.
    Unknown,
    /// This comes before weak, so that a path names the reference that keeps an object longer.
    Soft,
    Weak,
    Final,
    /// No search follows it.
    Never,
}

impl Rank {
    /// The worst rank of a strong reference.
    pub const LAST_STRONG: Self = Self::Unknown;

    /// The rank of a link, if no set ignores it.
    pub fn of_link(heap: &Heap, collections: &Collections, id: LinkId) -> Self {
        let link = &heap.links[id as usize];
        let class = link.declared_by.map_or("", |owner| &heap.classes[owner].name);
        let field = link.name.as_deref().unwrap_or_default();
        let is_transient = link.kind.is_in_frame()
            || jdk::is_reference_queue_field(class, field)
            || jdk::is_iteration_order_field(class, field);
        match link.strength {
            Strength::Strong if is_transient => Self::Transient,
            Strength::Strong if collections.is_node_link(id) => Self::BetweenNodes,
            Strength::Strong => Self::Ordinary,
            Strength::Soft => Self::Soft,
            Strength::Weak => Self::Weak,
            Strength::Final => Self::Final,
            Strength::None => Self::Never,
        }
    }

    /// The rank of an ordinary field in the search for the tree of holders. `is_of_thread` says that its class is
    /// `Thread` or a subclass.
    pub fn of_lasting_field(class: &str, field: &str, is_of_thread: bool) -> Self {
        match (class, field) {
            // This also covers `inheritableThreadLocals`, and the `threadLocalMap` of Netty's threads.
            _ if is_of_thread && field.to_ascii_lowercase().contains("threadlocal") => Self::ThreadLocal,
            (
                "java.lang.Thread",
                "parkBlocker" | "blocker" | "nioBlocker" | "scopedValueBindings" | "cont" | "container",
            ) => Self::Transient,
            // These are the tasks by which the scheduler runs and wakes a virtual thread.
            _ if class.starts_with("java.lang.VirtualThread$$") => Self::Transient,
            _ => Self::Ordinary,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct RankedRoot {
    pub rank: Rank,
    pub root: Root,
}

/// The roots from which a search starts, the best first. Their order decides between paths of equal length.
///
/// The classes that are never unloaded come first, so that a path begins at a static field and not inside the
/// application's loader. They are sorted by name, so that no path depends on the order of loading.
pub fn ranked_roots(heap: &Heap, mirrors: &Mirrors, assumption: Assumption) -> Vec<RankedRoot> {
    let permanent = heap.classes.iter().filter(|(_, class)| class.permanent);
    let mut classes: Vec<_> = permanent.filter_map(|(_, class)| Some((&class.name, class.mirror?))).collect();
    classes.sort_unstable();
    let unknown = assumption.unknown_roots(heap).into_iter().flatten();
    let mut roots = memory::with_capacity(classes.len() + heap.roots.len() + unknown.clone().count());
    for (_, object) in classes {
        roots.push(RankedRoot { rank: Rank::Ordinary, root: Root { object, kind: RootKind::Class } });
    }
    let rank_of = |root: &Root| match root.kind {
        RootKind::Class => match mirrors.mirrored(&heap.graph, root.object) {
            Some(class) if heap.classes[class].permanent => None,
            Some(_) => Some(Rank::Ordinary),
            None => Some(Rank::Native),
        },
        RootKind::Thread => Some(Rank::Ordinary),
        RootKind::JniGlobal | RootKind::Jvm => Some(Rank::Native),
        RootKind::Monitor | RootKind::Frame { .. } => Some(Rank::Transient),
        RootKind::Unknown => None,
    };
    // These do not say who holds the object, so they come last within their rank.
    let is_anonymous = |root: &Root| matches!(root.kind, RootKind::Jvm | RootKind::Monitor);
    for rank in [Rank::Ordinary, Rank::Native, Rank::Transient] {
        for anonymous in [false, true] {
            // A stack is listed from its top, and the frame nearest to its bottom stays longest.
            let all = heap.roots.iter().rev();
            let wanted = all.filter(|root| is_anonymous(root) == anonymous && rank_of(root) == Some(rank));
            roots.extend(wanted.map(|&root| RankedRoot { rank, root }));
        }
    }
    let class_value_maps = heap.classes.select(|_, class| jdk::is_class_value_map(&class.name));
    let rank_of_unknown = |object| match assumption {
        // Ahead of the ignored fields, such a root keeps them from excusing what it holds.
        Assumption::AllHeld => Rank::Transient,
        _ if class_value_maps.contains(heap.graph.class(object) as usize) => Rank::ClassValue,
        _ => Rank::Unknown,
    };
    for rank in [Rank::Transient, Rank::ClassValue, Rank::Unknown] {
        let wanted = unknown.clone().filter(|&&object| rank_of_unknown(object) == rank);
        roots.extend(
            wanted.map(|&object| RankedRoot { rank, root: Root { object, kind: RootKind::Unknown } }),
        );
    }
    roots
}
