//! Options made ready for use, and the one rule by which new options meet those that are in force.
//!
//! New options replace what they mention, and inherit the rest. There are four exceptions, so that nobody loses a
//! check or a file, or gets a check by surprise:
//!
//! - Sets, outputs and triggers that a run depends on are kept, and the new ones are added to them.
//! - A call from Java that asks its own question inherits only how the heap is read. So does `heapsets watch`.
//! - Outputs for one command or call do not inherit `keep`. Those of a command do not inherit `values` either.
//! - `growth` is not inherited by a call from Java, or by a command that has its own sets or outputs.

use std::time::Duration;

use heapsets_analysis::Query;
use heapsets_engine::Pattern;
use heapsets_engine::language::SetDefinition;
use heapsets_formats::file_pattern::FilePattern;
use heapsets_formats::options::{
    Command, Format, Keep, Options, Output, Period, SnapshotMode, Triggers, Walker,
};
use heapsets_formats::text::printable;
use heapsets_formats::{report_file, set_files};

use crate::capture::{Cancellation, Limits};
use crate::log::Log;

#[derive(Debug, Clone)]
pub struct Settings {
    pub sets: Vec<SetDefinition>,
    pub outputs: Vec<Output>,
    pub triggers: Triggers,
    pub every: Option<Duration>,
    pub keep: Keep,
    pub fail: bool,
    pub strict: bool,
    pub paths: usize,
    pub retainers: bool,
    pub holders: bool,
    /// Whether the tree of holders is limited to the first set.
    pub holders_of_set: bool,
    pub growth: bool,
    pub values: bool,
    pub walker: Walker,
    pub snapshot: SnapshotMode,
    pub generations: Vec<Pattern>,
    pub max_pause: Option<Duration>,
    pub max_memory: Option<u64>,
    pub log: Log,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            sets: Vec::new(),
            outputs: Vec::new(),
            triggers: Triggers::default(),
            every: None,
            keep: Keep::All,
            fail: false,
            strict: false,
            paths: Query::DEFAULT_PATHS,
            retainers: false,
            holders: false,
            holders_of_set: false,
            growth: false,
            values: false,
            walker: Walker::Auto,
            snapshot: SnapshotMode::Auto,
            generations: Vec::new(),
            max_pause: None,
            max_memory: None,
            log: Log::default(),
        }
    }
}

/// What a new option string is for.
pub enum Purpose {
    /// It is from `-agentpath`, and stays in force.
    StartUp,
    /// It is from an attach, and stays in force.
    Standing,
    /// It is from an attach, for its own commands alone.
    OneCommand,
    /// It is from the Java API, for that call alone.
    JavaCall {
        /// The sets that the call gives as text. They come before any others.
        sets: Vec<SetDefinition>,
        /// Whether they are added to the sets that are in force, and do not replace them.
        adds_sets: bool,
        /// Whether the call counts generations by itself, apart from the JVM's.
        has_own_generations: bool,
        /// Where its messages go.
        log: Log,
    },
}

impl Settings {
    /// The settings that result from `options`, and all that is wrong with them. `problems` are those that the
    /// caller has found already. The settings come even with problems, since their log is where to say them.
    pub fn merged(
        &self,
        options: &Options,
        purpose: Purpose,
        mut problems: Vec<String>,
    ) -> (Self, Vec<String>) {
        let mut merged = self.inherited(options, &purpose);
        problems.extend(merged.replace_mentioned(options));
        let stays = matches!(purpose, Purpose::StartUp | Purpose::Standing);
        if !stays && !options.outputs.is_empty() {
            merged.keep = options.keep.unwrap_or_default();
        }
        match purpose {
            Purpose::StartUp => problems.extend(merged.add_earlier(self).iter().map(|name| {
                printable(&format!(
                    "the agent is given twice, each time with another set called `{name}`; rename one"
                ))
            })),
            Purpose::Standing if self.fail => problems.extend(merged.add_earlier(self).iter().map(|name| {
                printable(&format!("`fail` already judges another set called `{name}`; rename the new one"))
            })),
            Purpose::JavaCall { sets, .. } => drop(merged.sets.splice(..0, sets)),
            Purpose::Standing | Purpose::OneCommand => {}
        }
        // If nothing else is asked for, `on=heap` reports the overview.
        merged.retainers |= stays && merged.triggers.heap.is_some() && !merged.has_questions();
        // After another mistake, such as a set file that is missing, these would only mislead.
        if problems.is_empty() && stays {
            problems.extend(merged.contradiction().map(str::to_owned));
        }
        let has_series = merged.outputs.iter().any(|output| output.file.is_series());
        if problems.is_empty() && matches!(options.keep, Some(Keep::Newest(_))) && !has_series {
            problems.push(
                "`keep` limits a series of files; add an `out` with %n or %t, such as out=heap-%n.json"
                    .to_owned(),
            );
        }
        if problems.is_empty() && options.commands.contains(&Command::Dump) && !merged.has_questions() {
            problems.push(
                "dump has no sets to evaluate; write, for example, dump,sets:leaks.xml or dump,retainers"
                    .to_owned(),
            );
        }
        (merged, problems)
    }

    /// Whether a report would have anything to say. If not, nothing walks the heap.
    pub fn has_questions(&self) -> bool {
        !self.sets.is_empty() || self.retainers || self.holders || self.growth
    }

    /// Whether a report has the tree of holders. An overview in JSON always has, so that it can be compared later.
    pub fn wants_holders(&self) -> bool {
        self.holders || self.growth || (self.retainers && self.is_stored())
    }

    /// Whether a report goes to a file that may be compared later.
    pub fn is_stored(&self) -> bool {
        self.outputs.iter().any(|output| output.format == Format::Json && !output.file.is_brief_report())
    }

    /// The limits for work that starts now.
    pub fn limits(&self, cancellation: &Cancellation) -> Limits {
        Limits::new(self.max_pause, self.max_memory, cancellation.clone())
    }

    fn inherited(&self, options: &Options, purpose: &Purpose) -> Self {
        let is_from_command = options.log.as_ref().is_some_and(FilePattern::is_json_log);
        match purpose {
            Purpose::StartUp | Purpose::Standing => self.clone(),
            Purpose::OneCommand if is_from_command && options.holders => self.without_questions(),
            Purpose::OneCommand => Self {
                values: self.values && options.outputs.is_empty(),
                growth: self.growth && options.outputs.is_empty() && options.sets.is_empty(),
                ..self.clone()
            },
            Purpose::JavaCall { sets, adds_sets, has_own_generations, log } => {
                let has_own_question =
                    !sets.is_empty() && !adds_sets || !options.sets.is_empty() || *has_own_generations;
                let mut inherited = if has_own_question { self.without_questions() } else { self.clone() };
                if *has_own_generations {
                    inherited.generations.clear();
                }
                Self { log: log.clone(), growth: false, ..inherited }
            }
        }
    }

    /// Keeps only how the heap is read.
    fn without_questions(&self) -> Self {
        Self {
            sets: Vec::new(),
            outputs: Vec::new(),
            retainers: false,
            holders: false,
            growth: false,
            values: false,
            strict: false,
            ..self.clone()
        }
    }

    /// Returns all that is wrong with the options.
    fn replace_mentioned(&mut self, options: &Options) -> Vec<String> {
        let mut problems = Vec::new();
        match options.log.as_ref().map(Log::open) {
            Some(Ok(log)) => self.log = log,
            Some(Err(problem)) => problems.push(problem),
            None => {}
        }
        if !options.sets.is_empty() {
            match set_files::load(&options.sets) {
                Ok(sets) => self.sets = sets,
                Err(mistakes) => problems.extend(mistakes),
            }
        }
        if !options.outputs.is_empty() {
            let errors =
                options.outputs.iter().filter_map(|output| report_file::check(&output.file.path(1)).err());
            problems.extend(errors.map(|error| printable(&error.to_string())));
            self.outputs.clone_from(&options.outputs);
        }
        if !options.generations.is_empty() {
            self.generations.clone_from(&options.generations);
        }
        problems.extend(options.trace.contradiction());
        self.walker = options.walker.unwrap_or(self.walker);
        self.snapshot = options.snapshot.unwrap_or(self.snapshot);
        self.triggers = options.triggers.unwrap_or(self.triggers);
        self.every = options.every.map_or(self.every, Period::duration);
        self.keep = options.keep.unwrap_or(self.keep);
        self.fail |= options.fail;
        self.strict |= options.strict;
        self.holders |= options.holders;
        self.growth |= options.growth;
        self.values |= options.values;
        // In version 1 of the request file, a `dump` that has no sets means the overview.
        let is_requested_dump = options.request.is_some() && options.commands.contains(&Command::Dump);
        self.retainers |=
            options.retainers || (is_requested_dump && self.sets.is_empty() && !options.holders);
        self.paths = options.paths.unwrap_or(self.paths);
        self.max_pause = options.max_pause.or(self.max_pause);
        self.max_memory = options.max_memory.or(self.max_memory);
        problems
    }

    /// Adds the sets, outputs and triggers of `earlier` that have been replaced. Returns the names of the sets
    /// that cannot be added, because another set has their name.
    fn add_earlier(&mut self, earlier: &Self) -> Vec<String> {
        let has_namesake = |set: &&SetDefinition| self.sets.iter().any(|own| own.name == set.name);
        let (repeated, lost): (Vec<_>, Vec<_>) = earlier.sets.iter().partition(has_namesake);
        let clashing = repeated.into_iter().filter(|set| !self.sets.contains(set));
        let clashing = clashing.map(|set| set.name.clone()).collect();
        self.sets.splice(..0, lost.into_iter().cloned());
        let lost: Vec<_> = earlier.outputs.iter().filter(|output| !self.outputs.contains(output)).collect();
        self.outputs.extend(lost.into_iter().cloned());
        if earlier.has_questions() {
            self.triggers.exit |= earlier.triggers.exit;
            self.triggers.signal |= earlier.triggers.signal;
            self.triggers.oom |= earlier.triggers.oom;
            self.triggers.heap = self.triggers.heap.or(earlier.triggers.heap);
        }
        clashing
    }

    /// Why standing settings promise what could never happen.
    fn contradiction(&self) -> Option<&'static str> {
        if self.fail && !self.triggers.exit {
            Some("`fail` judges the report at exit; add `exit` to `on`")
        } else if (self.fail && self.sets.is_empty() && !self.growth)
            || (!self.has_questions() && (self.every.is_some() || self.triggers.oom))
        {
            Some("`fail`, `every` and `on=oom` need sets to evaluate; add sets=FILE, or growth")
        } else {
            None
        }
    }
}
