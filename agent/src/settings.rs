//! Options made ready for use: sets loaded, outputs tried, defaults filled in.

use std::time::Duration;

use heapsets_engine::Pattern;
use heapsets_engine::language::SetDefinition;
use heapsets_formats::options::{Options, Output, Triggers, Walker};
use heapsets_formats::set_files;

use crate::log::Log;
use crate::outputs;

#[derive(Debug, Clone)]
pub struct Settings {
    pub sets: Vec<SetDefinition>,
    pub outputs: Vec<Output>,
    pub triggers: Triggers,
    pub every: Option<Duration>,
    pub fail: bool,
    pub paths: usize,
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
            paths: 5,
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
            problems.extend(options.outputs.iter().filter_map(|output| outputs::check(output).err()));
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
        self.paths = options.paths.unwrap_or(self.paths);
        self.max_pause = options.max_pause.or(self.max_pause);
        self.max_memory = options.max_memory.or(self.max_memory);
        problems
    }

    /// Standing settings that promise what could never happen.
    pub fn contradictions(&self) -> Option<String> {
        let problem = if self.fail && !self.triggers.exit {
            "`fail` judges the report at exit; add `exit` to `on`"
        } else if self.sets.is_empty() && (self.fail || self.every.is_some() || self.triggers.oom) {
            "`fail`, `every` and `on=oom` need sets to evaluate; add sets=FILE"
        } else {
            return None;
        };
        Some(problem.to_owned())
    }
}
