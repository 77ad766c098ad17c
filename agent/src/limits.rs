//! `max-pause` and `max-memory`, and the other ways in which work on the heap is cut short.

use std::time::{Duration, Instant};

use heapsets_analysis::memory::MemoryLimit;
use heapsets_bindings::{Flow, time_paused};
use heapsets_engine::heap::{BuildError, GraphFull};
use heapsets_engine::memory::OutOfMemory;
use humantime::format_duration;

use crate::settings::Settings;

/// Reading the clock costs about as much as a callback does.
const CALLBACKS_PER_CHECK: u32 = 256;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("it would stop the program for more than max-pause={}; raise that limit", format_duration(*.0))]
    Pause(Duration),
    #[error("{0}")]
    Memory(#[from] MemoryLimit),
    #[error("{0}")]
    OutOfMemory(#[from] OutOfMemory),
    #[error("{0}")]
    Build(#[from] BuildError),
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
    pub memory: MemoryLimit,
    paused_before: Duration,
}

impl Limits {
    pub fn new(settings: &Settings) -> Self {
        let memory = MemoryLimit::new(settings.max_memory, heapsets_os::memory_left::bytes());
        Self { max_pause: settings.max_pause, memory, paused_before: time_paused() }
    }

    pub fn paused(&self) -> Duration {
        time_paused() - self.paused_before
    }

    pub fn check_memory(&self, bytes: u64) -> Result<(), Failure> {
        Ok(self.memory.check(bytes)?)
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
