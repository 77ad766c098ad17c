//! The thread behind `on=heap:N%`.
//!
//! The JVM announces the end of a collection while the program stands still, when it may not be called. So that event
//! only wakes this thread, which reads how full the heap is. Reading allocates nothing on the Java heap.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, select_biased};
use heapsets_bindings::{Env, Jni, Vm};
use heapsets_hotspot::HotSpot;
use heapsets_hotspot::exports::{heap_in_use, heap_limit};

use super::heap_gauge::HeapGauge;
use crate::log::Log;

/// ZGC and Shenandoah announce each of the three or four pauses of a cycle, and free memory between and after them.
/// So many pauses span a whole cycle.
const PAUSES_OF_A_CYCLE: u64 = 7;
/// A cycle is taken to be over if there is no pause for this long, and for as long again for each `BYTES_PER_QUIET_TIME`.
const QUIET_TIME: Duration = Duration::from_secs(1);
const BYTES_PER_QUIET_TIME: f64 = (512 << 20) as f64;
const SAMPLE_INTERVAL: Duration = Duration::from_millis(20);

/// Passes the ends of collections from the JVM to the thread.
pub struct Collections {
    count: AtomicU64,
    sender: Sender<()>,
    receiver: Receiver<()>,
}

impl Collections {
    pub fn new() -> Self {
        let (sender, receiver) = crossbeam_channel::bounded(1);
        Self { count: AtomicU64::new(0), sender, receiver }
    }

    /// It never waits for the thread.
    pub fn announce(&self) {
        self.count.fetch_add(1, Ordering::Relaxed);
        let _ = self.sender.try_send(());
    }

    fn count(&self) -> u64 {
        self.count.load(Ordering::Relaxed)
    }
}

/// Dropping it ends the thread.
pub struct HeapTrigger {
    pub percent: u8,
    _running: Sender<()>,
}

impl HeapTrigger {
    /// `report` gets the room that the live objects must take for a report, and returns whether they did. It returns
    /// `None` when the JVM has ended.
    pub fn start(
        env: &Env,
        percent: u8,
        collections: &'static Collections,
        log: Log,
        report: impl Fn(&mut Jni<'_>, u64) -> Option<bool> + Send + 'static,
    ) -> Self {
        let (running, stop) = crossbeam_channel::bounded(0);
        let is_concurrent = HotSpot::of(env).is_some_and(|jvm| !jvm.shows_garbage());
        let complain = move |error: &dyn std::fmt::Display| {
            log.say(&format!("there will be no report when the heap fills: {error}"))
        };
        let complain_there = complain.clone();
        let started = env.vm().spawn_daemon(c"heapsets-heap", move |jni| match jni {
            Ok(jni) => match heap_limit(jni.vm()) {
                Some(limit) => {
                    let gauge = HeapGauge::new(percent, limit);
                    Watcher { gauge, collections, stop, is_concurrent }.run(jni, report);
                }
                None => complain_there(&"this JVM does not tell the size of its heap"),
            },
            Err(error) => complain_there(&error),
        });
        started.unwrap_or_else(|error| complain(&error));
        Self { percent, _running: running }
    }
}

struct Watcher {
    gauge: HeapGauge,
    collections: &'static Collections,
    stop: Receiver<()>,
    is_concurrent: bool,
}

impl Watcher {
    /// Like each method here, it returns `None` when the thread is to end.
    fn run(mut self, jni: &mut Jni<'_>, report: impl Fn(&mut Jni<'_>, u64) -> Option<bool>) -> Option<()> {
        loop {
            let wait = self.gauge.time_to_capture(Instant::now());
            if wait == Some(Duration::ZERO) {
                let was_full = report(jni, self.gauge.confirming_bytes())?;
                self.gauge.captured(was_full, Instant::now());
                continue;
            }
            select_biased! {
                recv(self.stop) -> _ => return None,
                recv(self.collections.receiver) -> _ => {
                    if let Some(used) = heap_in_use(jni.vm()) {
                        self.gauge.observe(self.least_in_cycle(jni.vm(), used)?);
                    }
                }
                recv(wait.map_or_else(crossbeam_channel::never, crossbeam_channel::after)) -> _ => {}
            }
        }
    }

    /// For a concurrent collector, the least that is in use during a whole cycle. For any other, it is `used`.
    fn least_in_cycle(&self, vm: Vm, used: u64) -> Option<u64> {
        let (first, mut least) = (self.collections.count(), used);
        let quiet_time = QUIET_TIME.mul_f64(1.0 + least as f64 / BYTES_PER_QUIET_TIME);
        let (mut last, mut last_pause) = (first, Instant::now());
        while self.is_concurrent
            && least >= self.gauge.low_mark()
            && last - first < PAUSES_OF_A_CYCLE
            && last_pause.elapsed() < quiet_time
        {
            self.stop.recv_timeout(SAMPLE_INTERVAL).err().filter(RecvTimeoutError::is_timeout)?;
            least = least.min(heap_in_use(vm).unwrap_or(least));
            if self.collections.count() != last {
                (last, last_pause) = (self.collections.count(), Instant::now());
            }
        }
        Some(least)
    }
}
