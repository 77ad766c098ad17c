//! Whether a class is among those that a test is watching.

use heapsets_bindings::{Class, Env, Jni, Result, Tag};
use heapsets_engine::heap::{self, ClassId, Classes};

use crate::capture::Tracked;

/// Remembers its answer in the tag of each class.
pub struct ClassFilter {
    watched: Vec<Tracked>,
    /// It tells this filter's answers from those of earlier ones.
    number: Tag,
}

impl ClassFilter {
    /// `number` is above zero, and no other filter has had it.
    pub fn new(watched: Vec<Tracked>, number: Tag) -> Self {
        Self { watched, number }
    }

    pub fn has(&self, env: &Env, jni: &mut Jni<'_>, class: Class<'_>) -> Result<bool> {
        if self.watched.is_empty() {
            return Ok(false);
        }
        let tag = env.tag(*class)?;
        if tag >> 1 == self.number {
            return Ok(tag & 1 == 1);
        }
        let table = jni.frame(|jni| table_for(env, jni, class))?;
        let is_watched = self.watched.iter().any(|tracked| tracked.classes(&table).contains(0));
        env.set_tag(*class, self.number << 1 | Tag::from(is_watched)).map(|()| is_watched)
    }
}

/// A table that starts with one class, and has all classes that it leads to. JVMTI does not lead from an array to its
/// elements, so an array is watched only under its own name or as an `Object[]`.
fn table_for<'f>(env: &Env, jni: &Jni<'f>, first: Class<'f>) -> Result<Classes> {
    let (mut classes, mut table) = (vec![first], Vec::new());
    while let Some(&class) = classes.get(table.len()) {
        let mut id = |other: Class<'f>| {
            let known = classes.iter().position(|&known| jni.is_same(*known, *other));
            classes.extend(known.is_none().then_some(other));
            known.unwrap_or(classes.len() - 1) as ClassId
        };
        let supertypes =
            jni.superclass(class).into_iter().chain(env.interfaces(jni, class)?.unwrap_or_default());
        table.push(heap::Class {
            name: env.class_name(class)?,
            supertypes: supertypes.map(&mut id).collect(),
            loader_class: env.class_loader(jni, class)?.map(|loader| id(jni.class_of(loader))),
            ..heap::Class::default()
        });
    }
    Ok(Classes::new(table))
}
