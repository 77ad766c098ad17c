//! The first search, which marks the JDK's own data. It starts at the JDK's classes and at the threads, and stops at
//! every object of another class.

use fixedbitset::FixedBitSet;

use crate::evaluate::queue::ObjectQueue;
use crate::evaluate::ranked_graph::RankedGraph;
use crate::evaluate::ranks::Rank;
use crate::heap::{Class, Heap, ObjectId, ObjectSet, RootKind, jdk};
use crate::memory;
use crate::pattern::Pattern;

/// What the JDK keeps for each thread or class. An object of the program in there is only a cache, so it keeps no
/// loader in use.
const SIDE_TABLES: [&str; 2] = ["java.lang.ThreadLocal$ThreadLocalMap", "java.lang.ClassValue$ClassValueMap"];
/// A thread or a loader inherits one from the code that makes it. That does not mean that the code is still in use.
const INHERITED_CONTEXT: &str = "java.security.AccessControlContext";
/// The fields of a running thread that lead to its task, and to what it waits for.
const WORK_OF_THREAD: [&str; 3] = ["target", "holder", "parkBlocker"];
/// The JDK holds these for the program. A window is in use, and the action of a cleaner goes when its owner does.
const HELD_FOR_THE_PROGRAM: [&str; 3] =
    ["java.awt.Window", "java.lang.ref.PhantomReference", "java.lang.VirtualThread"];

pub struct JdkData<'a> {
    graph: &'a RankedGraph<'a>,
    loaders: &'a ObjectSet,
    jdk_classes: FixedBitSet,
    side_table_classes: FixedBitSet,
    program_classes: FixedBitSet,
    thread_classes: FixedBitSet,
    running_threads: ObjectSet,
    pub objects: ObjectSet,
    queue: ObjectQueue,
    /// The tables that wait until all else has been searched.
    side_tables: Vec<ObjectId>,
    is_in_side_tables: bool,
    /// Where the second search starts.
    pub in_use: Vec<ObjectId>,
    /// The objects of other classes at which this search has stopped.
    pub registered: Vec<ObjectId>,
}

impl<'a> JdkData<'a> {
    pub fn of(graph: &'a RankedGraph<'a>, strong: &ObjectSet, loaders: &'a ObjectSet) -> Self {
        let heap = graph.heap;
        let threads = heap.roots.iter().filter(|root| root.kind == RootKind::Thread);
        let mut data = Self {
            graph,
            loaders,
            jdk_classes: heap.classes.select(|_, class| is_of_jdk(heap, class)),
            side_table_classes: subclasses(graph, &SIDE_TABLES),
            program_classes: subclasses(graph, &HELD_FOR_THE_PROGRAM),
            thread_classes: jdk::thread_classes(&heap.classes),
            running_threads: ObjectSet::of(graph.object_count(), threads.map(|root| root.object)),
            objects: ObjectSet::new(graph.object_count()),
            queue: ObjectQueue::new(heap),
            side_tables: Vec::new(),
            is_in_side_tables: false,
            in_use: Vec::new(),
            registered: Vec::new(),
        };
        for root in graph.roots.iter().map(|ranked| ranked.root) {
            match root.kind {
                RootKind::Thread => data.add_thread(root.object),
                RootKind::Class | RootKind::Jvm if data.is_jdks(root.object) => data.add(root.object),
                RootKind::Unknown => data.add(root.object),
                _ => memory::push(&mut data.in_use, root.object),
            }
        }
        heap.instances_of(&subclasses(graph, &[INHERITED_CONTEXT]))
            .and(strong)
            .iter()
            .for_each(|it| data.add(it));
        data.search();
        data.is_in_side_tables = true;
        std::mem::take(&mut data.side_tables).into_iter().for_each(|table| data.queue.push_back(table));
        data.search();
        data
    }

    /// A thread's own class and fields are in use. Those that the JDK declares, such as its context class loader, are not.
    fn add_thread(&mut self, thread: ObjectId) {
        self.objects.insert(thread);
        let is_jdks = self.is_jdks(thread);
        self.graph.each_edge(thread, |edge, rank| {
            let link = self.graph.heap.link(edge);
            let is_work = link.kind.is_in_frame()
                || self.running_threads.contains(thread)
                    && link.name.as_deref().is_some_and(|name| WORK_OF_THREAD.contains(&name));
            let is_of_jdk = link.declared_by.map_or(is_jdks, |it| self.jdk_classes.contains(it as usize));
            match rank <= Rank::LAST_STRONG {
                true if is_of_jdk && !is_work => self.add(edge.to),
                true => memory::push(&mut self.in_use, edge.to),
                false => {}
            }
        });
    }

    fn search(&mut self) {
        while let Some(holder) = self.queue.pop_front() {
            let class = self.graph.heap.graph.class(holder) as usize;
            if self.thread_classes.contains(class) {
                self.add_thread(holder);
                continue;
            }
            self.graph.each_edge(holder, |edge, rank| {
                if rank <= Rank::LAST_STRONG {
                    self.add(edge.to);
                }
            });
        }
    }

    fn add(&mut self, object: ObjectId) {
        let class = self.graph.heap.graph.class(object) as usize;
        if self.objects.contains(object) || self.running_threads.contains(object) {
            return;
        }
        if self.program_classes.contains(class) {
            memory::push(&mut self.in_use, object);
        } else if self.is_jdks(object)
            || self.thread_classes.contains(class) && self.graph.heap.class_of(object).permanent
        {
            self.objects.insert(object);
            if self.side_table_classes.contains(class) && !self.is_in_side_tables {
                memory::push(&mut self.side_tables, object);
            } else {
                self.queue.push_back(object);
            }
        } else if !self.is_in_side_tables
            && !self.loaders.contains(object)
            && self.graph.mirrored(object).is_none()
        {
            memory::push(&mut self.registered, object);
        }
    }

    fn is_jdks(&self, object: ObjectId) -> bool {
        let class = self.graph.mirrored(object).unwrap_or(self.graph.heap.graph.class(object));
        self.jdk_classes.contains(class as usize) && !self.loaders.contains(object)
    }
}

fn is_of_jdk(heap: &Heap, class: &Class) -> bool {
    class.loader_class.is_none_or(|loader| jdk::is_platform_loader(&heap.classes[loader].name))
}

/// The classes of these names, and their subclasses.
pub fn subclasses(graph: &RankedGraph<'_>, names: &[&str]) -> FixedBitSet {
    let of = |&name: &&str| graph.heap.classes.matching(&Pattern::new(name), true);
    names.iter().map(of).fold(FixedBitSet::new(), |all, more| &all | &more)
}
