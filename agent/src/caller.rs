//! The objects that a call from Java speaks of. They are held weakly, so that speaking of them keeps nothing.

use fixedbitset::FixedBitSet;
use heapsets_bindings::{Jni, Object, Weak};
use heapsets_engine::heap::{GraphFull, Heap, ObjectId};
use heapsets_engine::{Pattern, discounting};

use crate::limits::Failure;

/// The native method, whose frame holds nothing of the program's.
const BRIDGE: &str = "dev.heapsets.Native.call";

/// What an object is to the call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It is asked about.
    Subject,
    /// The test runner's hold on it does not count.
    Released,
    /// It carries the call.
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
    pub own_classes: Vec<String>,
    /// The classes of the test runner.
    pub releasers: Vec<Pattern>,
}

impl Caller {
    pub fn add(&mut self, jni: &Jni<'_>, role: Role, object: Object<'_>) -> Result<(), Failure> {
        self.objects.push(jni.weak(object).ok_or(GraphFull::Memory)?);
        self.roles.push(role);
        Ok(())
    }

    /// Gives the heap its subjects, and takes the caller's references out of it. `ids` are those of the objects.
    pub fn apply(&self, heap: &mut Heap, ids: &[Option<ObjectId>]) {
        if self.objects.is_empty() {
            return;
        }
        let with = |role| {
            let all = self.roles.iter().zip(ids);
            all.filter_map(|(&own, id)| id.filter(|_| own == role)).collect::<Vec<_>>()
        };
        heap.subjects = with(Role::Subject);
        discounting::discount(heap, &self.own_classes, &with(Role::Argument), BRIDGE);
        discounting::release(heap, &with(Role::Released), &self.releasers);
    }

    /// The positions of the candidates that are among `members`.
    pub fn candidates_in(&self, members: &FixedBitSet, ids: &[Option<ObjectId>]) -> Vec<usize> {
        let is_member = |&at: &usize| ids[at].is_some_and(|id| members.contains(id as usize));
        (0..ids.len()).filter(|&at| self.roles[at] == Role::Candidate).filter(is_member).collect()
    }

    /// Frees the weak references.
    pub fn dismiss(self, jni: &Jni<'_>) {
        self.objects.into_iter().for_each(|weak| jni.release(weak));
    }
}
