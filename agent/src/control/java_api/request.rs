//! What the jar asks for, and the sets that follow from it.

use std::sync::Arc;

use heapsets_engine::language::{Budget, Expression, Ignore, SetDefinition};
use heapsets_formats::set_files;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Request {
    /// An option string, for this call alone.
    pub options: String,
    sets: Vec<InlineSets>,
    /// Set files from the class path.
    set_files: Vec<File>,
    /// Whether the sets of the call are added to those that are in force.
    pub adds_sets: bool,
    /// Files whose rules apply to every set.
    known_leaks: Vec<File>,
    /// Zero for the JVM's generations; any other number for a private sequence of them.
    pub timeline: u64,
    /// Whether to return the members of the first set.
    pub members: bool,
    /// The top-level classes of the Java API.
    pub own: Vec<String>,
    /// Patterns for the classes of the test runner.
    pub releasers: Vec<String>,
    /// Replaces the budget of every set.
    budget: Option<RequestBudget>,
    /// A bare expression, with which every set is intersected.
    within: Option<String>,
    /// Whether to run a collection first.
    pub collect: bool,
    /// Whether the caller's local variables that are out of scope hold nothing.
    pub without_unnamed_locals: bool,
    /// Whether to record where the tracked objects of `timeline` are made, from this generation on.
    pub allocations: bool,
    /// It makes the dump one capture of the growth check of `timeline`, which looks at the first set.
    pub round: Option<Round>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Round {
    /// How often the scenario has run since the first capture.
    pub runs: u64,
    pub max_runs: u64,
    pub max_heap: u64,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RequestBudget {
    max_objects: Option<u64>,
    max_bytes: Option<u64>,
    max_retained_bytes: Option<u64>,
}

#[derive(Deserialize)]
struct InlineSets {
    /// For a bare expression.
    name: String,
    xml: String,
}

#[derive(Deserialize)]
struct File {
    name: String,
    /// One character for each byte.
    content: String,
}

/// What a request changes in each of its sets, also in those that options name.
pub struct Adjustments {
    budget: Option<RequestBudget>,
    within: Option<Arc<Expression>>,
    known_leaks: Vec<Ignore>,
}

impl Request {
    /// The sets that the request itself has. It adds what is wrong with them to the `problems`.
    pub fn sets(&self, has_subjects: bool, problems: &mut Vec<String>) -> Vec<SetDefinition> {
        let subjects = has_subjects.then(|| SetDefinition {
            budget: Budget { max_objects: Some(0), ..Budget::default() },
            ..SetDefinition::new("subjects", Arc::new(Expression::Subjects))
        });
        let inline = self.sets.iter().map(|InlineSets { name, xml }| set_files::inline(name, xml));
        let of_files = self.set_files.iter().map(|file| set_files::sets_of_file(&file.name, &file.bytes()));
        subjects.into_iter().chain(gather(inline.chain(of_files), problems)).collect()
    }

    pub fn adjustments(&self, problems: &mut Vec<String>) -> Adjustments {
        let within = gather(self.within.iter().map(|xml| set_files::inline("within", xml)), problems).pop();
        let rules =
            self.known_leaks.iter().map(|file| set_files::known_leaks_of_file(&file.name, &file.bytes()));
        Adjustments {
            budget: self.budget,
            within: within.map(|set| set.expression),
            known_leaks: gather(rules, problems),
        }
    }
}

impl Adjustments {
    pub fn apply(&self, set: &mut SetDefinition) {
        set.ignored.extend_from_slice(&self.known_leaks);
        if *set.expression == Expression::Subjects {
            return;
        }
        if let Some(RequestBudget { max_objects, max_bytes, max_retained_bytes }) = self.budget {
            set.budget = Budget { max_objects, max_bytes, max_retained_bytes };
        }
        if let Some(within) = &self.within {
            set.expression = Arc::new(Expression::And([&set.expression, within].map(Arc::clone).into()));
        }
    }
}

impl File {
    fn bytes(&self) -> Vec<u8> {
        self.content.chars().map(|byte| byte as u8).collect()
    }
}

fn gather<T>(results: impl Iterator<Item = Result<Vec<T>, String>>, problems: &mut Vec<String>) -> Vec<T> {
    results.flat_map(|result| result.map_err(|problem| problems.push(problem)).unwrap_or_default()).collect()
}
