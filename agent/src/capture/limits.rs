//! Holds a capture to `max-pause` and `max-memory`.

use std::time::{Duration, Instant};

use heapsets_analysis::memory::MemoryLimit;
use heapsets_bindings::{Flow, time_paused};
use heapsets_engine::heap::GraphFull;
use parking_lot::Mutex;

use super::cancellation::Cancellation;
use super::failure::Failure;
use super::faults::inject_panic;

/// Reading the clock costs about as much as a callback does.
pub const CALLBACKS_PER_CHECK: u32 = 256;
/// The time between two looks at whether the work has been cancelled.
const CANCELLATION_PERIOD: Duration = Duration::from_millis(20);

/// What one capture, or the closing of one generation, may cost over all its pauses.
pub struct Limits {
    max_pause: Option<Duration>,
    max_memory: Option<u64>,
    memory: Mutex<MemoryLimit>,
    cancellation: Cancellation,
    paused_before: Duration,
}

impl Limits {
    pub fn new(max_pause: Option<Duration>, max_memory: Option<u64>, cancellation: Cancellation) -> Self {
        let memory = MemoryLimit::new(max_memory, Some(heapsets_os::memory_left::bytes())).into();
        Self { max_pause, max_memory, memory, cancellation, paused_before: time_paused() }
    }

    pub fn memory(&self) -> MemoryLimit {
        *self.memory.lock()
    }

    /// Before another attempt: the program may have taken memory since the first.
    pub fn renew_memory(&self) {
        *self.memory.lock() = MemoryLimit::new(self.max_memory, Some(heapsets_os::memory_left::bytes()));
    }

    pub fn has_max_pause(&self) -> bool {
        self.max_pause.is_some()
    }

    pub fn paused(&self) -> Duration {
        time_paused() - self.paused_before
    }

    pub fn check_memory(&self, bytes: u64) -> Result<(), Failure> {
        self.memory().check(bytes).map_err(|shortage| shortage.so_far().into())
    }

    /// Fails if the pauses so far, with one `more`, are over the limit.
    pub fn check_pause(&self, more: Duration) -> Result<(), Failure> {
        let limit = self.max_pause.filter(|&limit| self.paused() + more > limit);
        limit.map_or(Ok(()), |limit| Err(Failure::Pause(limit)))
    }

    pub fn check_cancellation(&self) -> Result<(), Failure> {
        if self.cancellation.is_cancelled() { Err(Failure::Cancelled) } else { Ok(()) }
    }

    /// Runs a walk whose callbacks go through the [`WalkGuard`], and returns whatever stopped it.
    pub fn enforce(
        &self,
        walk: impl FnOnce(&mut WalkGuard<'_>) -> heapsets_bindings::Result<()>,
    ) -> Result<(), Failure> {
        let mut guard = WalkGuard {
            limits: self,
            start: Instant::now(),
            paused: self.paused(),
            next_look: Duration::ZERO,
            callbacks: 0,
            failure: None,
        };
        // The start of a walk takes its memory from a reserve that the limit does not include. If the limit is zero,
        // that reserve may be used up too. So the walk starts only if at least one byte is allowed.
        guard.check(1)?;
        walk(&mut guard)?;
        guard.failure.map_or(Ok(()), Err)
    }
}

/// Holds one walk to its limits.
pub struct WalkGuard<'a> {
    limits: &'a Limits,
    start: Instant,
    paused: Duration,
    /// When to look for a cancellation, as a time since `start`.
    next_look: Duration,
    callbacks: u32,
    failure: Option<Failure>,
}

impl WalkGuard<'_> {
    /// Turns the outcome of a callback into the walk's next move. `bytes` tells the memory in use.
    #[inline]
    pub fn step(&mut self, outcome: Result<Flow, GraphFull>, bytes: impl FnOnce() -> u64) -> Flow {
        self.callbacks = self.callbacks.wrapping_add(1);
        if self.callbacks.is_multiple_of(CALLBACKS_PER_CHECK) && !self.allows(bytes()) {
            return Flow::Stop;
        }
        outcome.unwrap_or_else(|full| {
            self.failure = Some(full.into());
            Flow::Stop
        })
    }

    /// For a walk that makes few callbacks: whether it may go on with this much memory in use.
    pub fn allows(&mut self, bytes: u64) -> bool {
        inject_panic("pause");
        self.check(bytes).map_err(|failure| self.failure = Some(failure)).is_ok()
    }

    /// Whether the JVM may start on work of this length, which cannot be interrupted.
    pub fn has_time_for(&mut self, work: Duration) -> bool {
        let limit = self.limits.max_pause.filter(|&limit| self.paused + self.start.elapsed() + work > limit);
        limit.map(|limit| self.failure = Some(Failure::Pause(limit))).is_none()
    }

    fn check(&mut self, bytes: u64) -> Result<(), Failure> {
        let elapsed = self.start.elapsed();
        if elapsed >= self.next_look {
            self.next_look = elapsed + CANCELLATION_PERIOD;
            self.limits.check_cancellation()?;
        }
        match self.limits.max_pause {
            Some(limit) if self.paused + elapsed > limit => Err(Failure::Pause(limit)),
            _ => self.limits.check_memory(bytes),
        }
    }
}
