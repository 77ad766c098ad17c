//! The objects that a call from Java names. They are held weakly, so that the call keeps none of them alive.

use heapsets_bindings::{Jni, Object, Weak};
use heapsets_engine::Pattern;
use heapsets_engine::heap::{self, ObjectId};
use heapsets_engine::memory::OutOfMemory;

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
        self.objects.try_reserve(1).and(self.roles.try_reserve(1))?;
        self.objects.push(jni.weak(object).ok_or(OutOfMemory)?);
        self.roles.push(role);
        Ok(())
    }

    /// Describes the caller for a snapshot, in which its objects have these `ids`.
    pub fn describe(&self, ids: &[Option<ObjectId>]) -> Option<heap::Caller> {
        let with = |role| self.ids_with(role, ids).into_iter().flatten().collect();
        (!self.objects.is_empty()).then(|| heap::Caller {
            subjects: with(Role::Subject),
            arguments: with(Role::Argument),
            own_classes: self.own_classes.clone(),
            method: NATIVE_METHOD.to_owned(),
            released: with(Role::Released),
            releasers: self.releasers.clone(),
        })
    }

    /// The `ids` of its objects, with `None` for those that have another role.
    pub fn ids_with(&self, role: Role, ids: &[Option<ObjectId>]) -> Vec<Option<ObjectId>> {
        self.roles.iter().zip(ids).map(|(&own, id)| id.filter(|_| own == role)).collect()
    }

    /// The objects at these `positions`, which are in ascending order.
    pub fn into_objects(self, positions: &[usize]) -> Vec<Weak> {
        let wanted =
            self.objects.into_iter().enumerate().filter(|(at, _)| positions.binary_search(at).is_ok());
        wanted.map(|(_, object)| object).collect()
    }
}
