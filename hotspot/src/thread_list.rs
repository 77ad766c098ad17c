//! HotSpot's list of its Java threads. Read it only at a safepoint, where no thread joins or leaves it.

use crate::memory::{Memory, pointer};
use crate::tables::Tables;

/// More than a system lets one process have. A wrong layout could make the list endless.
const MAX_THREADS: usize = 1 << 22;

/// The two forms that the list has had.
#[derive(Debug, Clone, Copy)]
pub enum ThreadList {
    Linked { first: usize, next: usize },
    Array { list: usize, length: usize, threads: usize },
}

impl ThreadList {
    /// Gives `None` if the tables lack an entry.
    pub fn of(tables: &Tables) -> Option<Self> {
        Some(match tables.address("Threads", "_thread_list", &["JavaThread*"]) {
            Some(first) => {
                Self::Linked { first, next: tables.offset("JavaThread", "_next", &["JavaThread*"])? }
            }
            None => Self::Array {
                list: tables.address("ThreadsSMRSupport", "_java_thread_list", &["ThreadsList*"])?,
                length: tables.offset("ThreadsList", "_length", &["const uint"])?,
                threads: tables.offset("ThreadsList", "_threads", &["JavaThread *const *const"])?,
            },
        })
    }

    /// The addresses of HotSpot's records.
    pub fn threads(self, memory: &impl Memory) -> impl Iterator<Item = usize> {
        let mut previous = None;
        (0..MAX_THREADS).map_while(move |index| {
            previous = match self {
                Self::Linked { first, next } => pointer(memory, previous.map_or(first, |it| it + next)),
                Self::Array { list, length, threads } => {
                    let list = pointer(memory, list).filter(|list| index < memory.u32(list + length))?;
                    pointer(memory, pointer(memory, list + threads)? + 8 * index)
                }
            };
            previous
        })
    }
}

/// Where each thread will put its next object.
#[derive(Debug, Clone, Copy)]
pub struct AllocationBuffers {
    list: ThreadList,
    /// The offset, within a thread, of the first free address of its allocation buffer (TLAB).
    top: usize,
}

impl AllocationBuffers {
    /// Gives `None` if the tables lack an entry.
    pub fn of(tables: &Tables) -> Option<Self> {
        let buffer = tables.offset("Thread", "_tlab", &["ThreadLocalAllocBuffer"])?;
        let top = buffer + tables.offset("ThreadLocalAllocBuffer", "_top", &["HeapWord*"])?;
        Some(Self { list: ThreadList::of(tables)?, top })
    }

    /// The first free address of each buffer. During a scan of the heap, a filler lies there.
    pub fn tops(self, memory: &impl Memory) -> impl Iterator<Item = usize> {
        self.list.threads(memory).filter_map(move |thread| pointer(memory, thread + self.top))
    }
}
