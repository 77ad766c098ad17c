//! The objects that a call from Java names. They are held weakly, so that the call keeps none of them alive.

use heapsets_bindings::{Jni, Object, Weak};
use heapsets_engine::Pattern;
use heapsets_engine::heap::{self, ObjectId};
use heapsets_engine::memory::{OutOfMemory, try_collect};

use crate::capture::Failure;

/// The native method, whose frame holds nothing of the program's.
const NATIVE_METHOD: &str = "dev.heapsets.Native.call";

/// What an object is to the call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It is asked about.
    Subject,
    /// The test runner's hold on it does not count.
    Released,
    /// It is one of the arrays that the native method was given.
    Argument,
    /// The calling thread has it only in local variables that the source code cannot name.
    InUnnamedLocal,
    /// It may turn out to be a member, which the caller wants.
    Candidate,
}

/// The default is no caller at all, as for a trigger.
#[derive(Default)]
pub struct Caller {
    pub objects: Vec<Weak>,
    roles: Vec<Role>,
    /// The top-level classes of the Java API.
    own_classes: Vec<String>,
    /// The classes of the test runner.
    releasers: Vec<Pattern>,
}

impl Caller {
    pub fn new(own_classes: Vec<String>, releasers: Vec<Pattern>) -> Self {
        Self { own_classes, releasers, ..Self::default() }
    }

    pub fn add(&mut self, jni: &Jni<'_>, role: Role, object: Object<'_>) -> Result<(), Failure> {
        self.add_weak(role, jni.weak(object).ok_or(OutOfMemory)?)
    }

    pub fn add_weak(&mut self, role: Role, object: Weak) -> Result<(), Failure> {
        self.objects.try_reserve(1).and(self.roles.try_reserve(1))?;
        self.objects.push(object);
        self.roles.push(role);
        Ok(())
    }

    /// Describes the caller for a snapshot, in which its objects have these `ids`.
    pub fn describe(&self, ids: &[Option<ObjectId>]) -> Result<Option<heap::Caller>, OutOfMemory> {
        if self.objects.is_empty() {
            return Ok(None);
        }
        let with = |role| try_collect(self.ids_with(role, ids).flatten());
        Ok(Some(heap::Caller {
            subjects: with(Role::Subject)?,
            arguments: with(Role::Argument)?,
            own_classes: self.own_classes.clone(),
            method: NATIVE_METHOD.to_owned(),
            released: with(Role::Released)?,
            releasers: self.releasers.clone(),
            in_unnamed_locals: with(Role::InUnnamedLocal)?,
        }))
    }

    /// The `ids` of its objects, with `None` for those that have another role.
    pub fn ids_with(&self, role: Role, ids: &[Option<ObjectId>]) -> impl Iterator<Item = Option<ObjectId>> {
        self.roles.iter().zip(ids).map(move |(&own, id)| id.filter(|_| own == role))
    }

    /// The objects at these `positions`, which are in ascending order.
    pub fn into_objects(mut self, positions: &[usize]) -> Vec<Weak> {
        let mut next = 0..;
        self.objects
            .retain(|_| next.next().is_some_and(|position| positions.binary_search(&position).is_ok()));
        self.objects
    }
}
