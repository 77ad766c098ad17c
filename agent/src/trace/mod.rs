//! The class trace. A JVM has at most one, which runs until the JVM ends.
//!
//! ```text
//! loading threads: tracer (ids, definitions, sources, loaders) → channel → writer (order, originals, file)
//! ```
//!
//! The loading threads never run Java code, and the writer never enters the JVM. So the writer always makes
//! progress, and any thread may wait for it, even within a pause.

mod class_file;
mod clock;
mod definitions;
mod file;
mod ids;
mod interfaces;
mod labels;
mod lines;
mod loaders;
mod order;
mod originals;
mod sources;
mod tracer;
mod writer;

use std::sync::OnceLock;

use heapsets_bindings::{Class, ClassEvent, ClassListener, Env, Event, Jni, Listener, Object, Vm};
use heapsets_formats::options::TraceOptions;
use parking_lot::Mutex;

use crate::log::Log;
use clock::Clock;
use file::TraceFile;
use tracer::Tracer;

pub use sources::code_source;

/// The name of the trace's file, once there is one.
static CLAIMED: OnceLock<String> = OnceLock::new();
static TRACER: OnceLock<&Tracer> = OnceLock::new();

/// Opens the trace that `options` ask for, if any, and has it begin as soon as the JVM is live.
pub fn start_with_jvm(vm: Vm, options: &TraceOptions, log: &Log) -> Result<(), String> {
    let Some(plan) = Plan::new(options, false, log)? else { return Ok(()) };
    let arm = || {
        let starter = &*Box::leak(Box::new(Starter { env: vm.new_env(&[])?, plan: Mutex::new(Some(plan)) }));
        starter.env.listen_to_classes(starter)?;
        starter.env.enable(Event::Init, true)?;
        starter.env.enable_class_event(ClassEvent::Load, true)
    };
    arm().map_err(cannot_trace)
}

/// Begins the trace that `options` ask for, if any, in a running JVM.
pub fn start_now(vm: Vm, jni: &mut Jni<'_>, options: &TraceOptions, log: &Log) -> Result<(), String> {
    Plan::new(options, true, log)?.map_or(Ok(()), |plan| Tracer::begin(vm, jni, plan))
}

/// The id that the trace gives to a loader, if there is a trace and it has seen the loader.
pub fn loader_id(_jni: &Jni<'_>, loader: Object<'_>) -> Option<u64> {
    TRACER.get()?.ids.known(loader)
}

/// A trace that is ready to begin.
struct Plan {
    options: TraceOptions,
    file: TraceFile,
    clock: Clock,
    is_attached: bool,
    log: Log,
}

impl Plan {
    fn new(options: &TraceOptions, is_attached: bool, log: &Log) -> Result<Option<Self>, String> {
        let Some(pattern) = &options.file else { return Ok(None) };
        if let Some(name) = CLAIMED.get() {
            return Err(format!("this JVM already has a class trace, {name}; leave out `classload`"));
        }
        let file = TraceFile::create(&pattern.path(1), !is_attached)?;
        CLAIMED.get_or_init(|| file.name().to_owned());
        let clock = if is_attached { Clock::of_process() } else { Clock::starting_now() };
        Ok(Some(Self { options: options.clone(), file, clock, is_attached, log: log.clone() }))
    }
}

/// Begins the trace at the first sign of a live JVM. That is a class load if a Java agent's `premain` comes
/// before our turn at `VMInit`.
///
/// A hook made any sooner would cost JDK 8 its CDS archive and JDK 25 its AOT cache, and would see class
/// files before the agents that follow on the command line have changed them.
struct Starter {
    env: Env,
    plan: Mutex<Option<Plan>>,
}

impl Starter {
    fn begin(&self, jni: &mut Jni<'_>) {
        let Some(plan) = self.plan.lock().take() else { return };
        let _ = self.env.enable_class_event(ClassEvent::Load, false);
        let log = plan.log.clone();
        Tracer::begin(self.vm(), jni, plan).unwrap_or_else(|problem| log.say(&problem));
    }
}

impl Listener for Starter {
    fn vm(&self) -> Vm {
        self.env.vm()
    }

    fn on(&'static self, _: Event, jni: &mut Jni<'_>) {
        self.begin(jni);
    }
}

impl ClassListener for Starter {
    fn on_class_load(&'static self, jni: &mut Jni<'_>, _: Class<'_>) {
        if self.env.is_live() {
            self.begin(jni);
        }
    }
}

fn cannot_trace(error: impl std::fmt::Display) -> String {
    format!("cannot trace class loading: {error}")
}
