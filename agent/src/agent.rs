//! The one agent of a JVM: its standing settings, and what it does on each event and command.

use std::cell::RefCell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use heapsets_bindings::{Capability, Env, Event, Jni, Listener, Vm};
use heapsets_formats::options::Command;
use heapsets_formats::protocol::BUDGET_BROKEN;
use heapsets_formats::report::Trigger;
use heapsets_formats::text::printable;
use heapsets_os::process;
use parking_lot::ReentrantMutex;

use crate::commands::{Job, State};
use crate::log::{self, Log};
use crate::periodic::Schedule;
use crate::settings::Settings;
use crate::{requests, trace};

/// How an option string fared. jcmd prints it as the return code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    /// The options or sets are wrong, and nothing was changed.
    Refused = 1,
    /// A command could not be carried out in full.
    Failed = 2,
}

pub struct Agent {
    env: Env,
    /// Makes triggers take turns. It is re-entrant because the JVM can raise an event on the thread that
    /// is at work; that event finds the cell borrowed, and is dropped.
    state: ReentrantMutex<RefCell<State>>,
    out_of_memory: AtomicBool,
}

impl Agent {
    /// Loading the library again, at start-up or later, finds the same agent.
    pub fn of(vm: Vm) -> Option<&'static Self> {
        static AGENT: OnceLock<Agent> = OnceLock::new();
        let create = || {
            log::report_panics();
            let state = ReentrantMutex::default();
            let agent = Self { env: vm.new_env(&[])?, state, out_of_memory: AtomicBool::new(false) };
            let agent = AGENT.get_or_init(|| agent);
            agent.env.listen(agent)?;
            agent.env.enable(Event::Init, true)?;
            agent.env.enable(Event::Death, true).map(|()| agent)
        };
        AGENT
            .get()
            .or_else(|| create().map_err(|error| Log::default().say(&format!("cannot start: {error}"))).ok())
    }

    pub fn env(&self) -> &Env {
        &self.env
    }

    /// Takes the options of `-agentpath`.
    pub fn start(&'static self, text: &[u8]) -> Status {
        self.with_state(|state| {
            let (options, mut problems) = requests::parse(text);
            if !options.commands.is_empty() {
                problems.push(
                    "dump, generation and generation-reset are commands for a running JVM: \
                     jcmd PID JVMTI.agent_load LIB dump"
                        .to_owned(),
                );
            }
            let mut settings = state.settings.clone();
            problems.extend(settings.apply(&options));
            problems.extend(settings.keep(&state.settings).iter().map(|name| {
                printable(&format!(
                    "the agent is given twice, each time with another set called `{name}`; rename one"
                ))
            }));
            problems.extend(settings.contradictions());
            if problems.is_empty() {
                problems.extend(trace::start_with_jvm(self.vm(), &options.trace, &settings.log).err());
            }
            if !problems.is_empty() {
                // Whoever started the JVM is looking at the terminal, not at the log.
                problems.iter().for_each(|problem| Log::default().say(problem));
                return Status::Refused;
            }
            self.adopt(state, settings)
        })
        .unwrap_or(Status::Failed)
    }

    /// Takes the options of `JVMTI.agent_load`. Those that come with a command are for that command alone,
    /// unless they also say when to report.
    pub fn attach(&'static self, jni: &mut Jni<'_>, text: &[u8]) -> Status {
        self.with_state(|state| {
            let (options, mut problems) = requests::parse(text);
            let standing = options.commands.is_empty()
                || options.triggers.is_some()
                || options.every.is_some()
                || options.fail;
            let mut settings = state.settings.clone();
            problems.extend(settings.apply(&options));
            if standing && state.settings.fail {
                problems.extend(settings.keep(&state.settings).iter().map(|name| {
                    printable(&format!(
                        "`fail` already judges another set called `{name}`; rename the new one"
                    ))
                }));
            }
            if problems.is_empty() && standing {
                problems.extend(settings.contradictions());
            }
            if problems.is_empty() && options.commands.contains(&Command::Dump) {
                problems.extend(settings.nothing_to_dump());
            }
            if problems.is_empty() {
                problems.extend(trace::start_now(self.vm(), jni, &options.trace, &settings.log).err());
            }
            if !problems.is_empty() {
                problems.iter().for_each(|problem| settings.log.say(problem));
                return Status::Refused;
            }
            if standing && self.adopt(state, settings.clone()) != Status::Done {
                return Status::Failed;
            }
            if options.every.is_some() {
                self.reschedule(state);
            }
            if options.commands.is_empty() && (options.trace.file.is_none() || !options.sets.is_empty()) {
                settings.log.say("the options are in force; add the command `dump` for a report now");
            }
            state.execute(&self.env, jni, &options.commands, &settings, &mut Job::default())
        })
        .unwrap_or(Status::Failed)
    }

    /// Runs `body` when it is this thread's turn, unless the JVM has ended or this thread is already at work.
    pub fn with_state<T>(&self, body: impl FnOnce(&mut State) -> T) -> Option<T> {
        let turn = self.state.lock();
        let mut state = turn.try_borrow_mut().ok().filter(|state| !state.dead)?;
        Some(body(&mut state))
    }

    fn adopt(&self, state: &mut State, settings: Settings) -> Status {
        let enable = || {
            let (active, on) = (settings.has_questions(), settings.triggers);
            if on.oom {
                self.env.add_capabilities(&[Capability::HeapExhaustion, Capability::ThreadExhaustion])?;
            }
            self.env.enable(Event::ResourceExhausted, active && on.oom)?;
            self.env.enable(Event::DataDump, active && on.signal)
        };
        if let Err(error) = enable() {
            settings.log.say(&format!("this JVM does not offer the events asked for: {error}"));
            return Status::Failed;
        }
        if settings.fail {
            process::override_exit_status(None);
            if settings.sets.iter().all(|set| set.budget.is_empty()) {
                settings.log.say("`fail` is set, but no set has a budget; add one, as in <set name=\"…\" max-objects=\"0\">");
            }
        }
        self.out_of_memory.store(false, Ordering::SeqCst);
        state.settings = settings;
        Status::Done
    }

    fn reschedule(&'static self, state: &mut State) {
        let report = |jni: &mut Jni<'_>| {
            self.with_state(|state| state.report_as_set(&self.env, jni, Trigger::Periodic)).is_some()
        };
        state.schedule = state
            .settings
            .every
            .map(|period| Schedule::start(self.vm(), period, state.settings.log.clone(), report));
    }

    fn at_death(&self, state: &mut State, jni: &mut Jni<'_>) {
        state.dead = true;
        state.schedule = None;
        let Settings { fail, triggers, .. } = state.settings;
        if !triggers.exit || !state.settings.has_questions() {
            return;
        }
        let report = state.report_as_set(&self.env, jni, Trigger::Exit);
        if fail && report.is_some_and(|report| report.failures().next().is_none()) {
            process::override_exit_status(None);
        } else if fail {
            state.settings.log.say(&format!("exiting with status {BUDGET_BROKEN}, since `fail` is set"));
        }
    }
}

impl Listener for Agent {
    fn vm(&self) -> Vm {
        self.env.vm()
    }

    fn on(&'static self, event: Event, jni: &mut Jni<'_>) {
        match event {
            Event::Init => drop(self.with_state(|state| self.reschedule(state))),
            Event::DataDump => {
                drop(self.with_state(|state| state.report_as_set(&self.env, jni, Trigger::Signal)))
            }
            Event::Death => drop(self.with_state(|state| {
                // Only a finished report that passes takes this back.
                if state.settings.fail {
                    process::override_exit_status(Some(BUDGET_BROKEN));
                }
                self.at_death(state, jni);
            })),
            Event::ResourceExhausted => {
                // An error of the agent's own making, or of a compiler thread, does not use up the one report.
                let ours = self.state.is_owned_by_current_thread() || !self.env.has_java_frames();
                if !ours && !self.out_of_memory.swap(true, Ordering::SeqCst) {
                    let _ = self.env.enable(Event::ResourceExhausted, false);
                    self.with_state(|state| state.report_as_set(&self.env, jni, Trigger::Oom));
                }
            }
        }
    }
}
