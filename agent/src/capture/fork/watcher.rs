//! The JVM's side: it waits for the copy's answer, and ends the copy before that can harm the program.

use std::time::{Duration, Instant};

use heapsets_analysis::memory::{MemoryShortage, Need};
use heapsets_os::fork::{Child, Physical, touched_bytes};
use serde::de::DeserializeOwned;

use super::messages::{self, CopyError, Header};
use crate::capture::failure::{CopyFault, Failure};
use crate::capture::limits::Limits;

/// The time between two looks at the copy. A collection can cause some tens of megabytes of copying in that time.
const PERIOD: Duration = Duration::from_millis(10);
/// A copy hangs if it makes no progress for so many looks, which is five seconds. They are counted and not timed,
/// so that it does no harm if the whole container is frozen for a while.
const PATIENCE: u32 = 500;
/// The same for a walk that is found asleep.
const PATIENCE_WITH_SLEEP: u32 = 100;
/// The copy is ended when only this share is left of the memory that was free at the fork.
const RESERVE_SHARE: u64 = 4;

/// The memory that the copy must leave to the program.
pub struct Reserve {
    memory: Physical,
    bytes: u64,
}

impl Reserve {
    /// Call it before the fork. Afterwards, this thread may not run until much of the memory is gone.
    pub fn measure() -> Self {
        let memory = Physical::find();
        Self { bytes: memory.bytes() / RESERVE_SHARE, memory }
    }

    fn is_touched(&self) -> bool {
        self.memory.bytes() < self.bytes
    }
}

/// Dropping it ends the copy.
pub struct Watcher<'a> {
    child: Child,
    limits: &'a Limits,
    reserve: Reserve,
    /// As long as the copy has the Java heap: the JVM's [`touched_bytes`] at the fork.
    touched_at_fork: Option<u64>,
    /// What the copy has taken itself.
    copy_bytes: u64,
    processor_time: Option<Duration>,
    idle_looks: u32,
    next_look: Instant,
}

impl<'a> Watcher<'a> {
    /// Call it right after the fork.
    pub fn new(child: Child, reserve: Reserve, limits: &'a Limits) -> Self {
        let touched_at_fork = Some(touched_bytes());
        let next_look = Instant::now();
        Self {
            child,
            limits,
            reserve,
            touched_at_fork,
            copy_bytes: 0,
            processor_time: None,
            idle_looks: 0,
            next_look,
        }
    }

    /// Waits for the result, and gives `take_part` each part that comes before it.
    pub fn result<T: DeserializeOwned>(
        mut self,
        mut take_part: impl FnMut(&[u32]) -> Result<(), Failure>,
    ) -> Result<T, Failure> {
        self.limits.check_pause(Duration::ZERO)?;
        let mut content = Vec::<u32>::new();
        let length = loop {
            let mut header = Header::default();
            self.read(bytemuck::bytes_of_mut(&mut header))?;
            match header {
                [messages::PROGRESS, bytes] => self.copy_bytes = bytes,
                [messages::HEAP_RELEASED, _] => self.touched_at_fork = None,
                [kind, length] => {
                    let (length, words) = (length as usize, length.div_ceil(4) as usize);
                    content.try_reserve(words.saturating_sub(content.len()))?;
                    content.resize(words, 0);
                    self.read(&mut bytemuck::cast_slice_mut(&mut content)[..length])?;
                    if kind == messages::RESULT {
                        break length;
                    }
                    take_part(&content)?;
                }
            }
        };
        let result: Result<T, CopyError> = serde_json::from_slice(&bytemuck::cast_slice(&content)[..length])
            .map_err(|error| CopyFault::Unreadable(error.to_string()))?;
        result.map_err(|error| match error {
            CopyError::Unsupported(reason) => Failure::Unsupported(reason),
            CopyError::Memory(bytes) => {
                MemoryShortage { limit: self.limits.memory(), need: Need::AtLeast(bytes) }.into()
            }
            CopyError::Failed(text) => Failure::InCopy(text),
            // It is reported like a panic that has happened here.
            CopyError::Panic(message) => panic!("in the forked copy: {message}"),
        })
    }

    fn read(&mut self, mut bytes: &mut [u8]) -> Result<(), Failure> {
        while !bytes.is_empty() {
            if Instant::now() >= self.next_look {
                self.look()?;
                self.next_look = Instant::now() + PERIOD;
            }
            match self.child.read(bytes, PERIOD) {
                Ok(None) => {}
                Ok(Some(0)) => return Err(CopyFault::Ended(self.child.end()).into()),
                Ok(Some(count)) => (bytes, self.idle_looks) = (&mut bytes[count..], 0),
                Err(error) => return Err(CopyFault::Unreadable(error.to_string()).into()),
            }
        }
        Ok(())
    }

    fn look(&mut self) -> Result<(), Failure> {
        self.limits.check_cancellation()?;
        if self.reserve.is_touched() {
            return Err(CopyFault::LittleMemoryLeft.into());
        }
        self.idle_looks += 1;
        match self.touched_at_fork {
            // During the walk only messages show progress, because HotSpot may spin on a lock.
            Some(before) => {
                // A walk has nothing to wait for, but a lock that will never be released.
                if self.idle_looks > PATIENCE_WITH_SLEEP && self.child.is_asleep() {
                    return Err(CopyFault::Hung.into());
                }
                let copied = touched_bytes() - before;
                self.limits.check_memory(self.copy_bytes + copied).map_err(|_| CopyFault::TooMuchCopied)?;
            }
            // The analysis sends none, and has no such loop.
            None => {
                let time = self.child.processor_time();
                if std::mem::replace(&mut self.processor_time, time) != time {
                    self.idle_looks = 0;
                }
            }
        }
        if self.idle_looks > PATIENCE { Err(CopyFault::Hung.into()) } else { Ok(()) }
    }
}
