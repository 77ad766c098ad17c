//! How a trace begins, with the JVM or later.

use heapsets_bindings::{Class, ClassEvent, ClassListener, Env, Event, Jni, Listener, SharedEnv, Vm};
use heapsets_formats::options::TraceOptions;
use parking_lot::Mutex;

use super::plan::{Plan, cannot_trace};
use super::tracer::Tracer;
use crate::log::Log;

/// Opens the trace that `options` ask for, if any, and has it begin as soon as the JVM is live.
pub fn start_with_jvm(vm: Vm, options: &TraceOptions, log: &Log) -> Result<(), String> {
    let Some(plan) = Plan::new(options, false, log)? else { return Ok(()) };
    let arm = || {
        let shared = Env::new(vm, &[])?.share();
        let (env, starter) = (shared.get(vm), Starter { env: shared, plan: Mutex::new(Some(plan)) });
        env.listen_to_classes(Box::leak(Box::new(starter)))?;
        env.enable(Event::Init, true)?;
        env.enable_class_event(ClassEvent::Load, true)
    };
    arm().map_err(cannot_trace)
}

/// Begins the trace that `options` ask for, if any, in a running JVM.
pub fn start_now(jni: &mut Jni<'_>, options: &TraceOptions, log: &Log) -> Result<(), String> {
    Plan::new(options, true, log)?.map_or(Ok(()), |plan| Tracer::begin(jni, plan))
}

/// Begins the trace at the first sign of a live JVM. That is a class load if a Java agent's `premain` comes
/// before our turn at `VMInit`.
///
/// A hook made any sooner would cost JDK 8 its CDS archive and JDK 25 its AOT cache, and would see class
/// files before the agents that follow on the command line have changed them.
struct Starter {
    env: SharedEnv,
    plan: Mutex<Option<Plan>>,
}

impl Starter {
    fn begin(&self, jni: &mut Jni<'_>) {
        let Some(plan) = self.plan.lock().take() else { return };
        let _ = self.env.get(jni.vm()).enable_class_event(ClassEvent::Load, false);
        let log = plan.log.clone();
        Tracer::begin(jni, plan).unwrap_or_else(|problem| log.say(&problem));
    }
}

impl Listener for Starter {
    fn on(&'static self, _: Event, jni: &mut Jni<'_>) {
        self.begin(jni);
    }
}

impl ClassListener for Starter {
    fn on_class_load(&'static self, jni: &mut Jni<'_>, _: Class<'_>) {
        if self.env.get(jni.vm()).is_live() {
            self.begin(jni);
        }
    }
}
