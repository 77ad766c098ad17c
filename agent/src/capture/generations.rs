//! The ages of objects, kept as tags, which follow an object through every collection.
//!
//! Closing a generation gives its number to each tracked object that has none yet. So the open generation
//! is whatever is untagged, and until the first advance there is not even an environment.

use heapsets_bindings::{Capability, Env, Jni, Object, OwnedEnv, Tag};
use heapsets_engine::heap::{self, Classes};

use super::failure::Failure;
use super::limits::Limits;
use super::tagging::{NUMBER, Tagger, Tracked};

pub struct Generations {
    names: Vec<String>,
    tracker: Option<Tracker>,
}

struct Tracker {
    env: OwnedEnv,
    tracked: Tracked,
}

impl Default for Generations {
    fn default() -> Self {
        Self { names: heap::Generations::default().names, tracker: None }
    }
}

impl Generations {
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The generations of a heap with these classes, given each object's number.
    pub fn of(&self, classes: &Classes, closed: Vec<u32>) -> heap::Generations {
        let untracked = |tracker: &Tracker| &classes.select(|_, _| true) ^ &tracker.tracked.classes(classes);
        heap::Generations {
            names: self.names.clone(),
            closed,
            untracked: self.tracker.as_ref().map(untracked).unwrap_or_default(),
        }
    }

    /// Every object of a closed generation that has not been collected, with that generation's number.
    pub fn closed<'f>(&self, jni: &Jni<'f>) -> Result<Vec<(Object<'f>, Tag)>, Failure> {
        let Some(tracker) = &self.tracker else { return Ok(Vec::new()) };
        Ok(tracker.env.get(jni.vm()).objects_with_tags(jni, &Vec::from_iter(1..self.names.len() as Tag))?)
    }

    /// Closes the open generation and opens the next. After a failure it is still open, and any tags
    /// given so far are right: they bear its number.
    pub fn advance(
        &mut self,
        jni: &mut Jni<'_>,
        description: &str,
        tracked: Tracked,
        limits: &Limits,
    ) -> Result<(), Failure> {
        let number = self.names.len() as Tag;
        let tracker = match &mut self.tracker {
            Some(tracker) if matches!(tracked, Tracked::Matching(_)) && tracked != tracker.tracked => {
                return Err(Failure::OtherClassesTracked);
            }
            Some(tracker) => tracker,
            none => {
                none.insert(Tracker { env: Env::new(jni.vm(), &[Capability::TagObjects])?.into(), tracked })
            }
        };
        if number == NUMBER {
            return Err(Failure::TooManyGenerations);
        }
        let closed =
            Tagger { env: tracker.env.get(jni.vm()), tracked: &tracker.tracked }.tag_all(jni, number, limits);
        match closed {
            Ok(()) => self.names.push(format!("#{}: {description}", number + 1)),
            Err(_) if number == 1 => self.tracker = None,
            Err(_) => {}
        }
        closed
    }
}
