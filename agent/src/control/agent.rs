//! The one agent of a JVM: its standing settings, and what it does on each event and command.

use std::cell::RefCell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use heapsets_bindings::{Capability, Env, Event, Jni, Listener, SharedEnv, Vm};
use heapsets_formats::file_pattern::FilePattern;
use heapsets_formats::options::{Period, Sampling};
use heapsets_formats::protocol::BUDGET_BROKEN;
use heapsets_formats::report::Trigger;
use heapsets_os::{exit_status, libraries};
use parking_lot::ReentrantMutex;

use super::commands::{Job, State, Status};
use super::heap_trigger::{Collections, HeapTrigger};
use super::periodic::Schedule;
use super::settings::{Purpose, Settings};
use super::{growth, requests, sampling};
use crate::allocations::SAMPLER;
use crate::capture::Cancellation;
use crate::log::{self, Log};
use crate::trace;

pub struct Agent {
    env: SharedEnv,
    /// Makes triggers take turns. It is re-entrant because the JVM can raise an event on the thread that
    /// is at work; that event finds the cell borrowed, and is dropped.
    state: ReentrantMutex<RefCell<State>>,
    out_of_memory: AtomicBool,
    collections: Collections,
}

impl Agent {
    /// Loading the library again, at start-up or later, finds the same agent.
    pub fn of(vm: Vm) -> Option<&'static Self> {
        static AGENT: OnceLock<Agent> = OnceLock::new();
        // A JVM unloads a library whose `Agent_OnAttach` has failed, which would leave its callbacks dangling.
        if !libraries::keep_loaded() {
            Log::default().say("cannot start: the system does not let the library stay loaded");
            return None;
        }
        let create = || {
            log::report_panics();
            let (env, state) = (Env::new(vm, &[])?.share(), ReentrantMutex::default());
            let agent = AGENT.get_or_init(|| Self {
                env,
                state,
                out_of_memory: AtomicBool::new(false),
                collections: Collections::new(),
            });
            let env = agent.env(vm);
            env.listen(agent)?;
            env.enable(Event::Init, true)?;
            env.enable(Event::Death, true).map(|()| agent)
        };
        AGENT
            .get()
            .or_else(|| create().map_err(|error| Log::default().say(&format!("cannot start: {error}"))).ok())
    }

    pub fn env(&self, vm: Vm) -> &'static Env {
        self.env.get(vm)
    }

    /// Takes the options of `-agentpath`.
    pub fn start(&'static self, vm: Vm, text: &[u8]) -> Status {
        self.with_state(|state| {
            let (options, mut problems) = requests::parse(text);
            if !options.commands.is_empty() {
                problems.push(
                    "dump, generation and generation-reset are commands for a running JVM: \
                     jcmd PID JVMTI.agent_load LIB dump"
                        .to_owned(),
                );
            }
            if options.allocations_while.is_some() {
                problems
                    .push("`allocations-while` is for a running JVM; at start-up, leave it out".to_owned());
            }
            let (settings, mut problems) = state.settings.merged(&options, Purpose::StartUp, problems);
            if problems.is_empty() {
                problems.extend(trace::start_with_jvm(vm, &options.trace, &settings.log).err());
            }
            if problems.is_empty() {
                problems.extend(sampling::apply(vm, &options, &settings.log).err());
            }
            if !problems.is_empty() {
                // Whoever started the JVM is looking at the terminal, not at the log.
                problems.iter().for_each(|problem| Log::default().say(problem));
                return Status::Refused;
            }
            self.adopt(vm, state, settings)
        })
        .unwrap_or(Status::Failed)
    }

    /// Takes the options of `JVMTI.agent_load`. Those that come with a command are for that command alone,
    /// unless they also say when to report.
    pub fn attach(&'static self, jni: &mut Jni<'_>, text: &[u8]) -> Status {
        let (options, problems) = requests::parse(text);
        self.with_state(|state| {
            // The wait for this turn may have been long.
            if requests::is_withdrawn(&options) {
                return Status::Failed;
            }
            let standing = options.commands.is_empty()
                || options.triggers.is_some()
                || options.every.is_some()
                || options.fail;
            let purpose = if standing { Purpose::Standing } else { Purpose::OneCommand };
            let (settings, mut problems) = state.settings.merged(&options, purpose, problems);
            if problems.is_empty() {
                problems.extend(trace::start_now(jni, &options.trace, &settings.log).err());
            }
            if problems.is_empty() {
                problems.extend(sampling::apply(jni.vm(), &options, &settings.log).err());
            }
            if !problems.is_empty() {
                if !requests::is_withdrawn(&options) {
                    problems.iter().for_each(|problem| settings.log.say(problem));
                }
                return Status::Refused;
            }
            // The log of the `heapsets` command is gone once that has ended, so it never becomes the standing one.
            let is_commands_log = options.log.as_ref().is_some_and(FilePattern::is_json_log);
            let log = if is_commands_log { state.settings.log.clone() } else { settings.log.clone() };
            if standing && self.adopt(jni.vm(), state, Settings { log, ..settings.clone() }) != Status::Done {
                return Status::Failed;
            }
            if options.every.is_some() {
                self.reschedule(jni.vm(), state);
            }
            self.watch_heap(jni.vm(), state);
            if options.commands.is_empty() && options.every == Some(Period::Off) {
                settings.log.say("periodic reports are off");
            } else if options.commands.is_empty() && options.allocations == Some(Sampling::Off) {
                settings.log.say("the option `allocations` is off");
            } else if options.commands.is_empty()
                && (options.trace.file.is_none() || !options.sets.is_empty())
            {
                settings.log.say("the options are in force; add the command `dump` for a report now");
            }
            let job =
                Job { cancellation: Cancellation::of_request(options.request.as_deref()), ..Job::default() };
            state.execute(self.env(jni.vm()), jni, &options.commands, &settings, job).status
        })
        .unwrap_or(Status::Failed)
    }

    /// Runs `body` when it is this thread's turn, unless the JVM has ended or this thread is already at work.
    pub fn with_state<T>(&self, body: impl FnOnce(&mut State) -> T) -> Option<T> {
        let turn = self.state.lock();
        let mut state = turn.try_borrow_mut().ok().filter(|state| !state.has_ended)?;
        Some(body(&mut state))
    }

    fn adopt(&self, vm: Vm, state: &mut State, settings: Settings) -> Status {
        let enable = || {
            let (active, on) = (settings.has_questions(), settings.triggers);
            if on.oom {
                self.env(vm).add_capabilities(&[Capability::HeapExhaustion, Capability::ThreadExhaustion])?;
            }
            if on.heap.is_some() {
                self.env(vm).add_capabilities(&[Capability::CollectionEvents])?;
            }
            self.env(vm).enable_collections(on.heap.is_some())?;
            self.env(vm).enable(Event::ResourceExhausted, active && on.oom)?;
            self.env(vm).enable(Event::DataDump, active && on.signal)
        };
        if let Err(error) = enable() {
            settings.log.say(&format!("this JVM does not offer the events asked for: {error}"));
            return Status::Failed;
        }
        if settings.fail {
            exit_status::replace(None);
            if !settings.growth && settings.sets.iter().all(|set| set.budget.is_empty()) {
                settings.log.say("`fail` is set, but no set has a budget; add one, as in <set name=\"…\" max-objects=\"0\">");
            }
        }
        self.out_of_memory.store(false, Ordering::SeqCst);
        state.settings = settings;
        Status::Done
    }

    fn reschedule(&'static self, vm: Vm, state: &mut State) {
        let report = |jni: &mut Jni<'_>| {
            // Reports may have been turned off while this thread waited for its turn.
            let report = |state: &mut State| {
                state.settings.every.map(|_| state.report_on(self.env(jni.vm()), jni, Trigger::Periodic))
            };
            self.with_state(report).flatten().is_some()
        };
        state.schedule = state
            .settings
            .every
            .map(|period| Schedule::start(vm, period, state.settings.log.clone(), report));
    }

    /// A thread that already watches for the same percentage goes on, and remembers whether it has reported.
    fn watch_heap(&'static self, vm: Vm, state: &mut State) {
        let wanted = state.settings.triggers.heap;
        if wanted == state.heap_trigger.as_ref().map(|trigger| trigger.percent) {
            return;
        }
        let report = move |jni: &mut Jni<'_>, least_bytes| {
            // The trigger may have been changed while this thread waited for its turn.
            self.with_state(|state| {
                state.settings.triggers.heap == wanted
                    && state.report_if_full(self.env(jni.vm()), jni, least_bytes)
            })
        };
        let log = state.settings.log.clone();
        state.heap_trigger =
            wanted.map(|percent| HeapTrigger::start(self.env(vm), percent, &self.collections, log, report));
    }

    fn at_exit(&self, state: &mut State, jni: &mut Jni<'_>) {
        state.has_ended = true;
        (state.schedule, state.heap_trigger) = (None, None);
        let Settings { fail, triggers, .. } = state.settings;
        if !triggers.exit || !state.settings.has_questions() {
            return;
        }
        let report = state.report_on(self.env(jni.vm()), jni, Trigger::Exit);
        let of_growth = report.as_ref().filter(|_| state.settings.growth).and_then(growth::failure);
        if fail && of_growth.is_none() && report.is_some_and(|report| report.failures().next().is_none()) {
            exit_status::replace(None);
        } else if fail {
            let cause = of_growth.map(|cause| format!(" and {cause}")).unwrap_or_default();
            state
                .settings
                .log
                .say(&format!("exiting with status {BUDGET_BROKEN}, since `fail` is set{cause}"));
        }
    }
}

impl Listener for Agent {
    fn after_collection(&'static self) {
        self.collections.announce();
    }

    fn on(&'static self, event: Event, jni: &mut Jni<'_>) {
        match event {
            Event::Init => drop(self.with_state(|state| {
                self.reschedule(jni.vm(), state);
                self.watch_heap(jni.vm(), state);
                SAMPLER.catch_up(jni);
            })),
            Event::DataDump => {
                drop(self.with_state(|state| state.report_on(self.env(jni.vm()), jni, Trigger::Signal)))
            }
            Event::Death => drop(self.with_state(|state| {
                // Only a finished report that passes takes this back.
                if state.settings.fail {
                    exit_status::replace(Some(BUDGET_BROKEN));
                }
                self.at_exit(state, jni);
            })),
            Event::ResourceExhausted => {
                // An error of the agent's own making, or of a compiler thread, does not use up the one report.
                let ours = self.state.is_owned_by_current_thread() || !self.env(jni.vm()).has_java_frames();
                if !ours && !self.out_of_memory.swap(true, Ordering::SeqCst) {
                    let _ = self.env(jni.vm()).enable(Event::ResourceExhausted, false);
                    self.with_state(|state| state.report_on(self.env(jni.vm()), jni, Trigger::Oom));
                }
            }
        }
    }
}
