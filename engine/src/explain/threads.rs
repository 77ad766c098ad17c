//! What threads have in common: the pattern of their names, and the method in which they wait.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::heap::jdk::{self, FrameKind};
use crate::heap::{Heap, LinkId, LinkKind, ObjectId, RootKind, Snapshot};
use crate::memory;

/// A thread that has started and not ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RunningThread {
    /// Its object.
    pub object: ObjectId,
    /// Whether it is a virtual thread.
    pub is_virtual: bool,
    /// The link that names the innermost method of the program on its stack. If it runs only the JDK's code, it is
    /// the innermost method that does more than block. Several links can have one name.
    pub waits_in: Option<LinkId>,
}

/// The platform and virtual threads of a heap, in the order of their ids.
///
/// It relies on the order in which a source lists the methods of a thread: the innermost comes first.
pub fn running_threads(heap: &Heap) -> Vec<RunningThread> {
    let virtual_classes = jdk::virtual_thread_classes(&heap.classes);
    let rooted = heap.roots.iter().filter(|root| root.kind == RootKind::Thread).map(|root| root.object);
    let mut objects = memory::collect(rooted);
    if !virtual_classes.is_clear() {
        let all = heap.instances_of(&virtual_classes);
        let running = all.iter().filter(|&thread| jdk::has_stack(heap, thread));
        running.for_each(|thread| memory::push(&mut objects, thread));
    }
    objects.sort_unstable();
    objects.dedup();

    let kinds = memory::collect(heap.links.iter().map(|link| {
        link.name.as_deref().filter(|_| link.kind == LinkKind::RunningMethod).map(FrameKind::of)
    }));
    memory::collect(objects.into_iter().map(|object| {
        let is_virtual = virtual_classes.contains(heap.graph.class(object) as usize);
        let chunk = is_virtual.then(|| jdk::parked_chunk(heap, object)).flatten();
        // A source that learns only of the frames with references lists the other frames on the chunk of stack.
        let edges = chunk.into_iter().chain([object]).flat_map(|holder| heap.graph.edges(holder));
        let frames = edges.filter_map(|edge| Some((kinds[edge.link as usize]?, edge.link)));
        let waits_in = frames.min_by_key(|&(kind, _)| kind).map(|(_, link)| link);
        RunningThread { object, is_virtual, waits_in }
    }))
}

/// A thread's name without the parts that differ among the threads of a pool: `pool-*-thread-*`.
///
/// Those are numbers, hexadecimal ids, UUIDs and network addresses. A digit within a word stays, as in `Log4j2`.
pub fn name_pattern(name: &str) -> String {
    let mut pattern = String::with_capacity(name.len());
    for piece in without_uuids(name).split_inclusive(|it: char| !it.is_ascii_alphanumeric()) {
        let word = piece.trim_end_matches(|it: char| !it.is_ascii_alphanumeric());
        if is_id(word) {
            push_wildcard(&mut pattern);
        } else {
            push_word(&mut pattern, word);
        }
        pattern.push_str(&piece[word.len()..]);
    }
    pattern
}

/// Any part of a UUID or an IPv6 address can happen to have no digit, so they are recognised as a whole.
fn without_uuids(name: &str) -> String {
    let is_part = |it: char| it.is_ascii_hexdigit() || it == ':';
    let mut result = String::with_capacity(name.len());
    let mut rest = name;
    while let Some(first) = rest.chars().next() {
        let starts_word = !result.ends_with(|it: char| it.is_ascii_alphanumeric());
        let address =
            &rest[..if starts_word { rest.find(|it| !is_part(it)).unwrap_or(rest.len()) } else { 0 }];
        let is_address =
            address.matches(':').count() >= 3 && address.contains(|it: char| it.is_ascii_digit());
        let length = jdk::uuid_length(rest).or(is_address.then_some(address.len()));
        result.push(if length.is_some() { '*' } else { first });
        rest = &rest[length.unwrap_or(first.len_utf8())..];
    }
    result
}

/// Whether a whole word is a number, a hash or a random id.
fn is_id(word: &str) -> bool {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let is_hex = word.strip_prefix("0x").unwrap_or(word).bytes().all(|it| it.is_ascii_hexdigit());
    let numbers = word.split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty()).count();
    match word.len() {
        0 => false,
        1..4 => digits == word.len(),
        4..7 => is_hex && digits > 0,
        _ => is_hex || numbers >= 3,
    }
}

/// Replaces the numbers in a word, as in `Worker12`. The digits of `Log4j2` and `I2C` are part of the word.
fn push_word(pattern: &mut String, word: &str) {
    let runs = || word.as_bytes().chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit());
    let has_inner_digit = runs().skip(1).zip(runs().skip(2)).any(|(run, next)| {
        run.len() == 1 && run[0].is_ascii_digit() && (next[0].is_ascii_lowercase() || word.len() <= 4)
    });
    for run in runs() {
        if run[0].is_ascii_digit() && !(has_inner_digit && run.len() == 1) {
            push_wildcard(pattern);
        } else {
            pattern.extend(run.iter().copied().map(char::from));
        }
    }
}

/// The numbers of an address such as `10.0.0.7:8080` share one wildcard.
fn push_wildcard(pattern: &mut String) {
    if pattern.ends_with("*.") || pattern.ends_with("*:") {
        pattern.pop();
    } else if !pattern.ends_with('*') {
        pattern.push('*');
    }
}

/// Threads that have one pattern of name, and wait in one method.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ThreadKind {
    /// Their name if all have the same, and else its pattern.
    pub name: String,
    /// See [`RunningThread::waits_in`].
    pub waits_in: Option<LinkId>,
    /// Whether they are virtual threads.
    pub is_virtual: bool,
    /// One of them.
    pub first: ObjectId,
    /// Their number.
    pub count: u64,
}

/// What some threads have in common.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ThreadSummary {
    /// The name of all of them, or else the pattern of all their names.
    pub name: Option<String>,
    /// Their number.
    pub count: u64,
    /// Their most numerous kinds, the largest first.
    pub kinds: Vec<ThreadKind>,
}

impl ThreadSummary {
    const MAX_KINDS: usize = 3;

    /// Sums up different threads. `running` is the result of [`running_threads`].
    pub fn of(
        snapshot: &Snapshot,
        running: &[RunningThread],
        threads: impl Iterator<Item = ObjectId>,
    ) -> Self {
        let heap = snapshot.heap();
        let virtual_classes = jdk::virtual_thread_classes(&heap.classes);
        let mut kinds = FxHashMap::<_, ThreadKind>::default();
        let mut are_named = true;
        for thread in threads {
            let name = snapshot.thread_name(thread);
            are_named &= name.is_some();
            let name = name.unwrap_or_default();
            let found = running.binary_search_by_key(&thread, |it| it.object);
            let waits_in = found.ok().and_then(|index| running[index].waits_in);
            let is_virtual = virtual_classes.contains(heap.graph.class(thread) as usize);
            let method = waits_in.and_then(|link| heap.links[link as usize].name.as_deref());
            let key = (name_pattern(name), method, is_virtual);
            if let Some(kind) = kinds.get_mut(&key) {
                kind.count += 1;
                if kind.name != name {
                    kind.name = key.0;
                }
            } else {
                let kind =
                    ThreadKind { name: name.to_owned(), waits_in, is_virtual, first: thread, count: 1 };
                memory::insert(&mut kinds, key, kind);
            }
        }
        let mut kinds = memory::collect(kinds);
        kinds.sort_unstable_by(|one, other| {
            (Reverse(one.1.count), &one.0).cmp(&(Reverse(other.1.count), &other.0))
        });
        let name = kinds.first().filter(|_| are_named).and_then(|((pattern, ..), first)| {
            if kinds.iter().all(|(_, kind)| kind.name == first.name) {
                Some(first.name.clone())
            } else {
                kinds.iter().all(|(key, _)| key.0 == *pattern).then(|| pattern.clone())
            }
        });
        let count = kinds.iter().map(|(_, kind)| kind.count).sum();
        // Beside threads that have multiplied, single ones would only distract.
        let least = if kinds.first().is_some_and(|(_, kind)| kind.count > 1) { 2 } else { 1 };
        let kinds = kinds.into_iter().map(|(_, kind)| kind).filter(|kind| kind.count >= least);
        Self { name, count, kinds: kinds.take(Self::MAX_KINDS).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::name_pattern;

    #[test]
    fn names_lose_their_numbers_ids_and_addresses() {
        for (name, pattern) in [
            ("", ""),
            ("main", "main"),
            ("pool-12-thread-1", "pool-*-thread-*"),
            ("http-nio-8080-exec-10", "http-nio-*-exec-*"),
            ("qtp1740000325-23", "qtp*-*"),
            ("Worker7", "Worker*"),
            ("Log4j2-TF-3-Scheduled-1", "Log4j2-TF-*-Scheduled-*"),
            ("HttpClient@5e9f23b4-17", "HttpClient@*-*"),
            ("HttpClient@abcdefab-17", "HttpClient@*-*"),
            ("poller 0x00007f3a", "poller *"),
            ("app-3f2b8c1e-abcd-4e5f-beef-0123456789ab-StreamThread-1", "app-*-StreamThread-*"),
            ("RMI TCP Connection(4)-10.0.0.17", "RMI TCP Connection(*)-*"),
            ("reader /192.168.1.4:50312", "reader /*"),
            ("reader /[fe80:0:0:0:abcd:1:2:f]:443", "reader /[*]:*"),
            ("session-k3J9x2Lq8Z", "session-*"),
            ("cache-feed-déjà-2", "cache-feed-déjà-*"),
        ] {
            assert_eq!(name_pattern(name), pattern);
        }
    }
}
