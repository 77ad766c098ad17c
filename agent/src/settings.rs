//! Options made ready for use: sets loaded, outputs tried, defaults filled in.

use std::time::Duration;

use heapsets_analysis::Query;
use heapsets_engine::Pattern;
use heapsets_engine::language::SetDefinition;
use heapsets_formats::options::{Command, Options, Output, Triggers, Walker};
use heapsets_formats::text::printable;
use heapsets_formats::{report_file, set_files};

use crate::log::Log;

#[derive(Debug, Clone)]
pub struct Settings {
    pub sets: Vec<SetDefinition>,
    pub outputs: Vec<Output>,
    pub triggers: Triggers,
    pub every: Option<Duration>,
    pub fail: bool,
    pub paths: usize,
    pub retainers: bool,
    pub walker: Walker,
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
            fail: false,
            paths: Query::DEFAULT_PATHS,
            retainers: false,
            walker: Walker::Auto,
            generations: Vec::new(),
            max_pause: None,
            max_memory: None,
            log: Log::default(),
        }
    }
}

impl Settings {
    /// Replaces what `options` mention, keeps the rest, and returns all that is wrong with them.
    pub fn apply(&mut self, options: &Options) -> Vec<String> {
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
        self.triggers = options.triggers.unwrap_or(self.triggers);
        self.every = options.every.or(self.every);
        self.fail |= options.fail;
        // The command shows what retains the memory when it has nothing else to show.
        let is_commands_dump = options.request.is_some() && options.commands.contains(&Command::Dump);
        self.retainers |= options.retainers || (is_commands_dump && self.sets.is_empty());
        self.paths = options.paths.unwrap_or(self.paths);
        self.max_pause = options.max_pause.or(self.max_pause);
        self.max_memory = options.max_memory.or(self.max_memory);
        problems
    }

    /// Takes back the sets, outputs and triggers of `earlier` that have been replaced, so that no budget is lost.
    /// Returns the names of the sets that were replaced by others of the same name.
    pub fn keep(&mut self, earlier: &Self) -> Vec<String> {
        let is_renewed = |set: &&SetDefinition| self.sets.iter().any(|own| own.name == set.name);
        let (renewed, lost): (Vec<_>, Vec<_>) = earlier.sets.iter().partition(is_renewed);
        let changed = renewed.into_iter().filter(|set| !self.sets.contains(set)).map(|set| set.name.clone());
        let changed = changed.collect();
        self.sets.splice(..0, lost.into_iter().cloned());
        let lost: Vec<_> = earlier.outputs.iter().filter(|output| !self.outputs.contains(output)).collect();
        self.outputs.extend(lost.into_iter().cloned());
        if earlier.has_questions() {
            self.triggers.exit |= earlier.triggers.exit;
            self.triggers.signal |= earlier.triggers.signal;
            self.triggers.oom |= earlier.triggers.oom;
        }
        changed
    }

    /// Whether a report would have anything to say. If not, nothing walks the heap.
    pub fn has_questions(&self) -> bool {
        !self.sets.is_empty() || self.retainers
    }

    /// Why `dump` would have nothing to say.
    pub fn nothing_to_dump(&self) -> Option<String> {
        let problem =
            "dump has no sets to evaluate; write, for example, dump,sets:leaks.xml or dump,retainers";
        (!self.has_questions()).then(|| problem.to_owned())
    }

    /// Standing settings that promise what could never happen.
    pub fn contradictions(&self) -> Option<String> {
        let problem = if self.fail && !self.triggers.exit {
            "`fail` judges the report at exit; add `exit` to `on`"
        } else if (self.fail && self.sets.is_empty())
            || (!self.has_questions() && (self.every.is_some() || self.triggers.oom))
        {
            "`fail`, `every` and `on=oom` need sets to evaluate; add sets=FILE"
        } else {
            return None;
        };
        Some(problem.to_owned())
    }
}
