//! Keeps the list of a path's steps short, however long the path is.
//!
//! ```text
//! next next next next                     next × 4
//! left right left right left right        left right (3 more steps) right
//! ```

use super::step::Step;
use crate::heap::{Heap, LinkKind};

/// How many steps are kept at each end of a long path.
const STEPS_AT_EACH_END: usize = 24;
/// This many steps in a row are a chain, and no chance. Fewer are shown, with the class of each object.
const CHAIN: usize = 4;

/// The steps of a path so far.
pub struct ShortSteps<'a> {
    heap: &'a Heap,
    pub steps: Vec<Step>,
}

impl<'a> ShortSteps<'a> {
    pub fn new(heap: &'a Heap) -> Self {
        Self { heap, steps: Vec::new() }
    }

    pub fn push(&mut self, step: Step) {
        let class = |object| self.heap.graph.class(object);
        let classes = |step: &Step| (class(step.holder), step.contents.map(|it| class(it.collection)));
        let continues = self.steps.last().is_some_and(|last| {
            self.are_alike(last, &step) && (classes(last) == classes(&step) || last.repeats >= CHAIN as u64)
        });
        self.steps.push(step);
        let alike = self.steps.iter().rev().take_while(|other| self.are_alike(other, &step)).count();
        if continues || alike >= CHAIN {
            return self.count_last(if continues { 2 } else { alike });
        }
        // Steps that are shown further up tell nothing new. The last is kept, since the path goes on from it.
        let is_known =
            |&index: &usize| self.steps[..index].iter().any(|it| self.are_alike(it, &self.steps[index]));
        let known = (0..self.steps.len()).rev().take_while(is_known).count();
        let follows_gap = known >= 2 && self.steps[self.steps.len() - 2].omitted_before > 0;
        if known >= CHAIN || follows_gap {
            (1..known).for_each(|_| self.omit(self.steps.len() - 2));
        }
        if self.steps.len() > 2 * STEPS_AT_EACH_END {
            self.omit(STEPS_AT_EACH_END);
        }
    }

    /// Whether two steps follow the same field, or go into the same part of a collection.
    fn are_alike(&self, one: &Step, other: &Step) -> bool {
        let appearance = |step: &Step| (step.link, step.contents.map(|it| it.part), step.is_stale);
        appearance(one) == appearance(other)
            && one.link.is_none_or(|link| self.heap.links[link as usize].kind == LinkKind::Field)
    }

    /// Makes one repeated step of the last few.
    fn count_last(&mut self, count: usize) {
        let first = self.steps.len() - count;
        for index in first + 1..self.steps.len() {
            let Step { target, repeats, omitted_before, .. } = self.steps[index];
            let step = &mut self.steps[first];
            (step.target, step.repeats) = (target, step.repeats + repeats);
            step.omitted_before += omitted_before;
        }
        self.steps.truncate(first + 1);
    }

    /// Leaves out a step that is not the last.
    fn omit(&mut self, index: usize) {
        let step = self.steps.remove(index);
        self.steps[index].omitted_before += step.omitted_before + step.repeats;
    }
}
