//! `max-pause` and `max-memory`, and the other ways in which work on the heap is cut short.

use std::time::{Duration, Instant};

use heapsets_bindings::{Flow, time_paused};
use heapsets_engine::heap::GraphFull;
use heapsets_formats::text::size;
use humantime::format_duration;

use crate::settings::Settings;

/// What the JVM allocates for one tag: an entry, a weak handle, and a share of its table.
pub const TAG_BYTES: u64 = 64;
/// Reading the clock costs about as much as a callback does.
const CALLBACKS_PER_CHECK: u32 = 256;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("it would stop the program for more than max-pause={}; raise that limit", format_duration(*.0))]
    Pause(Duration),
    #[error("it needs more native memory than max-memory={}; raise that limit", size(*.0).replace(' ', ""))]
    Memory(u64),
    #[error("it needs more than {}, half of the memory that the process has left; max-memory=SIZE allows more", size(*.0))]
    FreeMemory(u64),
    #[error("it needs more native memory than there is: the process has only {} left; raise the limit of its container or address space", size(*.0))]
    AllMemory(u64),
    #[error("{0}")]
    Graph(#[from] GraphFull),
    #[error("the JVM refused a call: {0}")]
    Jvm(#[from] heapsets_bindings::Error),
    #[error("{0}")]
    Refused(String),
    #[error("an internal error; see the message on standard error")]
    Internal,
}

/// The allowance of one capture or advance, over all its pauses.
pub struct Limits {
    max_pause: Option<Duration>,
    max_memory: u64,
    /// Tells why that is the limit.
    out_of_memory: fn(u64) -> Failure,
    paused_before: Duration,
}

impl Limits {
    pub fn new(settings: &Settings) -> Self {
        let free = heapsets_os::memory_left::bytes().unwrap_or(u64::MAX);
        let (max_memory, out_of_memory): (_, fn(u64) -> Failure) = match settings.max_memory {
            Some(given) if given <= free => (given, Failure::Memory),
            Some(_) => (free, Failure::AllMemory),
            None => (free / 2, Failure::FreeMemory),
        };
        Self { max_pause: settings.max_pause, max_memory, out_of_memory, paused_before: time_paused() }
    }

    pub fn paused(&self) -> Duration {
        time_paused() - self.paused_before
    }

    pub fn check_memory(&self, bytes: u64) -> Result<(), Failure> {
        if bytes <= self.max_memory { Ok(()) } else { Err((self.out_of_memory)(self.max_memory)) }
    }

    /// Runs a walk whose callbacks go through the [`Watch`], and returns whatever stopped it.
    pub fn watch(
        &self,
        walk: impl FnOnce(&mut Watch<'_>) -> heapsets_bindings::Result<()>,
    ) -> Result<(), Failure> {
        let mut watch =
            Watch { limits: self, start: Instant::now(), paused: self.paused(), callbacks: 0, failure: None };
        watch.check(0)?;
        walk(&mut watch)?;
        watch.failure.map_or(Ok(()), Err)
    }
}

/// Holds one walk to its limits.
pub struct Watch<'a> {
    limits: &'a Limits,
    start: Instant,
    paused: Duration,
    callbacks: u32,
    failure: Option<Failure>,
}

impl Watch<'_> {
    /// Turns the outcome of a callback into the walk's next move. `bytes` tells the memory in use.
    #[inline]
    pub fn step(&mut self, outcome: Result<Flow, GraphFull>, bytes: impl FnOnce() -> u64) -> Flow {
        self.callbacks = self.callbacks.wrapping_add(1);
        let checked =
            if self.callbacks.is_multiple_of(CALLBACKS_PER_CHECK) { self.check(bytes()) } else { Ok(()) };
        checked.and(outcome.map_err(Failure::from)).unwrap_or_else(|failure| {
            self.failure = Some(failure);
            Flow::Stop
        })
    }

    /// For a walk that makes few callbacks: whether it may go on with this much memory in use.
    pub fn allows(&mut self, bytes: u64) -> bool {
        self.check(bytes).map_err(|failure| self.failure = Some(failure)).is_ok()
    }

    fn check(&self, bytes: u64) -> Result<(), Failure> {
        match self.limits.max_pause {
            Some(limit) if self.paused + self.start.elapsed() > limit => Err(Failure::Pause(limit)),
            _ => self.limits.check_memory(bytes),
        }
    }
}
