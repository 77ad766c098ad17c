//! Keeps the JVM sampling for as long as anybody wants samples, and receives them.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, OnceLock};

use heapsets_bindings::{AllocationListener, Class, Env, Jni, NoSampling, Object, SharedEnv, Tag, Vm};
use heapsets_engine::heap::AllocationOrigin;
use heapsets_formats::options::Sampling;
use parking_lot::{Mutex, RwLock};

use super::budget::within_budget;
use super::class_filter::ClassFilter;
use super::stacks::Care;
use super::table::Table;
use crate::capture::{Sample, Tracked};

/// Up to this interval, it matters that a thread misses its first objects.
const SHORT_INTERVAL: u32 = 64 << 10;
/// A thread catches up with arrays of this size, until so many have been sampled. It gives up after a gigabyte.
const CATCH_UP_BYTES: u16 = 1024;
const CATCH_UP_SAMPLES: u64 = 3;
const MAX_CATCH_UP_ARRAYS: usize = 1 << 20;

/// The JVM has only one interval, so there is only one sampler.
pub static SAMPLER: LazyLock<Sampler> = LazyLock::new(Sampler::default);

thread_local! {
    /// The events that this thread has had.
    static EVENTS: Cell<u64> = const { Cell::new(0) };
}

/// Who wants samples.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Client {
    /// The option `allocations`.
    Standing,
    /// A `heapsets watch`.
    Lease(u64),
    /// A check of the Java API, by its sequence of generations.
    Check(u64),
}

/// What a client wants.
pub enum Demand {
    /// On average one sample in so many bytes.
    Every(u32),
    /// Each object of these classes.
    AllOf(Tracked),
}

/// What the sampler has for a report.
#[derive(Clone, Copy)]
pub enum Samples<'a> {
    NotWanted,
    Refused(NoSampling),
    /// A thread of the program has been tidying the table for too long.
    Busy,
    Taken {
        interval: u32,
        list: &'a [Sample],
    },
}

#[derive(Default)]
pub struct Sampler {
    /// It is made when it is first needed.
    env: OnceLock<Result<SharedEnv, NoSampling>>,
    /// The events never take this lock.
    clients: Mutex<Clients>,
    /// It is there while the JVM is sampling.
    plan: RwLock<Option<Arc<Plan>>>,
    table: Table,
}

#[derive(Default)]
struct Clients {
    demands: HashMap<Client, Demand>,
    /// How many plans there have been.
    plans: Tag,
    /// Why there is no sampling, though it is wanted.
    problem: Option<NoSampling>,
}

/// All demands together.
struct Plan {
    env: SharedEnv,
    /// The JVM's interval, which is the shortest that is wanted.
    interval: u32,
    /// The classes of which each object is wanted.
    watched: ClassFilter,
    /// The interval that is wanted for all other classes.
    interval_of_others: Option<u32>,
}

impl Sampler {
    /// Replaces what one client wants. Returns why there is no sampling, if some is wanted.
    pub fn set(&'static self, vm: Vm, client: Client, demand: Option<Demand>) -> Option<NoSampling> {
        let mut clients = self.clients.lock();
        let is_change = match demand {
            Some(demand) => {
                clients.demands.insert(client, demand);
                true
            }
            None => clients.demands.remove(&client).is_some(),
        };
        if is_change {
            self.apply(vm, &mut clients);
        }
        clients.problem
    }

    /// Gives `read` the samples so far. They do not change until it returns.
    pub fn with_samples<T>(
        &'static self,
        jni: &mut Jni<'_>,
        read: impl FnOnce(&mut Jni<'_>, Samples<'_>) -> T,
    ) -> T {
        let mut clients = self.clients.lock();
        // The other agent may have stopped by now.
        if clients.problem == Some(NoSampling::Taken) {
            self.apply(jni.vm(), &mut clients);
        }
        let (problem, interval) = (clients.problem, self.plan.read().as_ref().map(|plan| plan.interval));
        drop(clients);
        let Some(interval) = interval else {
            return read(jni, problem.map_or(Samples::NotWanted, Samples::Refused));
        };
        let samples = self.table.samples(jni);
        let outcome =
            read(jni, samples.as_deref().map_or(Samples::Busy, |list| Samples::Taken { interval, list }));
        drop(samples);
        // Sampling may have ended meanwhile, when the table could not be cleared.
        if self.plan.read().is_none() {
            self.table.clear();
        }
        outcome
    }

    /// Has a short interval take effect on the current thread at once. It allocates on the Java heap.
    ///
    /// A thread first uses up its allocation buffer, and the distance to the sample that it was waiting for.
    pub fn catch_up(&self, jni: &Jni<'_>) {
        if self.plan.read().as_ref().is_none_or(|plan| plan.interval > SHORT_INTERVAL) {
            return;
        }
        let enough = EVENTS.get() + CATCH_UP_SAMPLES;
        for _ in 0..MAX_CATCH_UP_ARRAYS {
            if EVENTS.get() >= enough || !jni.allocate_garbage(CATCH_UP_BYTES) {
                break;
            }
        }
    }

    fn apply(&'static self, vm: Vm, clients: &mut Clients) {
        let started = (!clients.demands.is_empty()).then(|| self.start(vm, clients)).transpose();
        clients.problem = started.as_ref().err().copied();
        let plan = started.ok().flatten().map(Arc::new);
        let is_off = plan.is_none();
        let earlier = std::mem::replace(&mut *self.plan.write(), plan);
        if let Some(earlier) = earlier.filter(|_| is_off) {
            earlier.env.get(vm).stop_sampling();
            self.table.clear();
        }
    }

    fn start(&'static self, vm: Vm, clients: &mut Clients) -> Result<Plan, NoSampling> {
        let env = (*self.env.get_or_init(|| {
            let env = Env::new(vm, &[])?.share();
            Ok(env.get(vm).listen_to_allocations(self).map(|()| env)?)
        }))?;
        let (mut intervals, mut watched) = (Vec::new(), Vec::new());
        for demand in clients.demands.values() {
            match demand {
                Demand::Every(interval) => intervals.push(*interval),
                Demand::AllOf(tracked) => watched.push(tracked.clone()),
            }
        }
        let interval_of_others = intervals.into_iter().min();
        let interval = interval_of_others.filter(|_| watched.is_empty()).unwrap_or(0);
        env.get(vm).start_sampling(interval)?;
        clients.plans += 1;
        Ok(Plan { env, interval, watched: ClassFilter::new(watched, clients.plans), interval_of_others })
    }

    fn record(&self, jni: &mut Jni<'_>, object: Object<'_>, class: Class<'_>, size: u64) -> Option<()> {
        let plan = self.plan.read().clone()?;
        let env = plan.env.get(jni.vm());
        let (wanted, care) = match (plan.watched.has(env, jni, class).ok()?, plan.interval_of_others) {
            (true, _) => (0, Care::NeverWrong),
            (false, Some(0)) => (0, Care::ExactLines),
            (false, interval) => (interval?, Care::Usual),
        };
        // While a test has the JVM report each object, those of the other classes are sampled here.
        if wanted != plan.interval && fastrand::f64() >= chance(size, wanted) {
            return None;
        }
        let mut keep = |part: f64| {
            self.table.add(jni, |jni, stacks| {
                let (stack, weight) = (stacks.current(env, jni, care)?, 1.0 / (part * chance(size, wanted)));
                Some(Sample { object: jni.weak(object)?, origin: AllocationOrigin { stack, weight } })
            });
        };
        // Whoever asks for a shorter interval than the usual one accepts its cost.
        if Some(wanted) < Sampling::USUAL.interval() {
            keep(1.0)
        } else {
            within_budget(keep)
        }
        Some(())
    }
}

impl AllocationListener for Sampler {
    fn on_allocation(&'static self, jni: &mut Jni<'_>, object: Object<'_>, class: Class<'_>, size: u64) {
        EVENTS.set(EVENTS.get() + 1);
        self.record(jni, object, class, size);
    }
}

/// The probability that an object of this size is sampled. The distances between samples are exponentially distributed.
fn chance(size: u64, interval: u32) -> f64 {
    if interval == 0 { 1.0 } else { -(-(size as f64) / f64::from(interval)).exp_m1() }
}
