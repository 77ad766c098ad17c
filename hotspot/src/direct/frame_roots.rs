//! Adds what the JVM leaves out when it reports the stacks of platform threads: the references that are in no
//! variable, and the methods of frames that refer to nothing.
//!
//! What the JVM does report checks the reading. Each of its methods must be among those that were read, and so
//! must each variable of a method that has only compiled frames.

use std::ops::Range;

use heapsets_bindings::Source;
use rustc_hash::{FxHashMap, FxHashSet};

use super::methods::FrameMethods;
use super::record::{Record, Target};
use super::stop::{Stop, try_push};
use crate::frames::{Role, Sites, Stack, for_each_stack};
use crate::memory::Memory;

/// A root that the JVM has reported.
#[derive(Debug, Clone, Copy)]
pub struct Reported {
    pub source: Source,
    pub address: usize,
    /// For a frame, an index into [`FrameMethods::list`].
    pub method: Option<u32>,
}

/// Something that a thread holds through a frame of one method.
#[derive(Debug, Clone, Copy)]
pub struct FrameRoot {
    pub thread: Target,
    pub method: u32,
    /// Without one, it only says that the thread runs the method.
    pub object: Option<Target>,
}

struct Comparison<'a, F> {
    record: &'a mut Record,
    methods: &'a mut FrameMethods,
    reported: F,
    /// By the address of a thread, the numbers of the roots from its frames.
    frames_of: FxHashMap<usize, Range<usize>>,
    found: Vec<FrameRoot>,
    /// The methods of the current stack, each with whether the JVM may know of variables that were not read.
    is_open: FxHashMap<u32, bool>,
    variables: FxHashSet<(u32, usize)>,
    /// The threads and objects of the current stack that are roots already.
    rooted: FxHashSet<(usize, usize)>,
}

/// `reported` gives each of the first `count` roots. The result is `None` if the frames are unread.
pub fn read(
    memory: &impl Memory,
    sites: &mut Sites<'_>,
    (record, methods): (&mut Record, &mut FrameMethods),
    count: usize,
    reported: impl Fn(usize) -> Reported,
) -> Result<Option<Vec<FrameRoot>>, Stop> {
    let mut comparison = Comparison {
        record,
        methods,
        frames_of: frames_by_thread(count, &reported)?,
        reported,
        found: Vec::new(),
        is_open: FxHashMap::default(),
        variables: FxHashSet::default(),
        rooted: FxHashSet::default(),
    };
    let mut outcome = Ok(true);
    let walked = for_each_stack(memory, sites, |sites, stack| {
        outcome = comparison.add(sites, &stack);
        (outcome == Ok(true)).then_some(())
    });
    outcome?;
    // A thread that is left has frames which the walk has missed.
    let mut left = comparison.frames_of.values().cloned().flatten();
    let is_complete = left.all(|root| (comparison.reported)(root).method.is_none());
    Ok(walked.filter(|()| is_complete).map(|()| comparison.found))
}

fn frames_by_thread(
    count: usize,
    reported: impl Fn(usize) -> Reported,
) -> Result<FxHashMap<usize, Range<usize>>, Stop> {
    let mut frames_of = FxHashMap::default();
    for number in (0..count).filter(|&number| reported(number).source.precedes_frames()) {
        let frames = (number + 1..count).take_while(|&next| reported(next).source.frame().is_some()).count();
        if frames != 0 || reported(number).source == Source::Thread {
            frames_of.try_reserve(1)?;
            frames_of.insert(reported(number).address, number + 1..number + 1 + frames);
        }
    }
    Ok(frames_of)
}

impl<F: Fn(usize) -> Reported> Comparison<'_, F> {
    /// Returns whether the stack agrees with what the JVM has reported.
    fn add(&mut self, sites: &mut Sites<'_>, stack: &Stack<'_>) -> Result<bool, Stop> {
        // The JVM hides its own threads, and those that are exiting.
        let Some(own_frames) = self.frames_of.remove(&stack.thread) else { return Ok(true) };
        let virtual_frames =
            stack.virtual_thread.and_then(|thread| Some((thread, self.frames_of.remove(&thread)?)));
        if !self.note_items(sites, stack)? {
            return Ok(false);
        }
        self.rooted.clear();
        for (thread, frames) in virtual_frames.into_iter().chain([(stack.thread, own_frames)]) {
            self.rooted.try_reserve(frames.len() + stack.contents.items.len())?;
            for root in frames.map(&self.reported) {
                // The JVM goes on into the stack chunks, which are read when the traversal comes to them.
                if !stack.is_partial && !self.was_read(root) {
                    return Ok(false);
                }
                self.rooted.insert((thread, root.address));
            }
        }
        if stack.virtual_thread.is_some_and(|thread| !sites.is_object(thread)) {
            return Ok(false);
        }
        for (thread, item) in stack.items() {
            let object = match item.role {
                Role::Class | Role::ClassOfOpenFrame => None,
                Role::Variable | Role::Hidden if self.rooted.insert((thread, item.object)) => {
                    Some(item.object)
                }
                _ => continue,
            };
            if object.is_some_and(|object| !self.record.is_found(object) && !sites.is_object(object)) {
                return Ok(false);
            }
            let root = FrameRoot {
                thread: self.record.find_later(thread)?,
                method: self.methods.decoded(self.record, item.method, sites.method(item.method))?,
                object: object.map(|object| self.record.find_later(object)).transpose()?,
            };
            try_push(&mut self.found, root)?;
        }
        Ok(true)
    }

    /// Returns whether each method has a real class object.
    fn note_items(&mut self, sites: &mut Sites<'_>, stack: &Stack<'_>) -> Result<bool, Stop> {
        self.is_open.clear();
        self.variables.clear();
        self.is_open.try_reserve(stack.contents.items.len())?;
        self.variables.try_reserve(stack.contents.items.len())?;
        for item in &stack.contents.items {
            if !self.methods.has_decoded(item.method) && !sites.is_object(sites.method(item.method).mirror) {
                return Ok(false);
            }
            let method = self.methods.decoded(self.record, item.method, sites.method(item.method))?;
            *self.is_open.entry(method).or_default() |= item.role == Role::ClassOfOpenFrame;
            if item.role == Role::Variable {
                self.variables.insert((method, item.object));
            }
        }
        Ok(true)
    }

    fn was_read(&self, root: Reported) -> bool {
        let is_variable = matches!(root.source, Source::Frame { is_jni: false, .. });
        let Some(method) = root.method else { return true };
        self.is_open.get(&method).is_some_and(|&is_open| {
            is_open || !is_variable || self.variables.contains(&(method, root.address))
        })
    }
}
