//! The primitive fields that conditions compare.

use fixedbitset::FixedBitSet;
use heapsets_bindings::{Capability, Env, Field, Jni, Object};
use heapsets_engine::heap::{ClassId, Classes, Number, ObjectId, Reading};
use heapsets_engine::language::{SetDefinition, Value};
use heapsets_engine::needs;

use super::{Request, scan};
use crate::catalog::Catalog;
use crate::limits::Failure;

/// Each path of fields once.
pub fn paths(sets: &[SetDefinition]) -> Vec<Vec<String>> {
    let mut paths: Vec<_> = needs::conditions(sets).into_iter().map(|(.., it)| it.path.clone()).collect();
    paths.sort();
    paths.dedup();
    paths
}

/// Files a value under its path and the class that declares the path's first field.
pub fn add(readings: &mut Vec<Reading>, path: &[String], owner: &str, object: ObjectId, value: Number) {
    match readings.iter_mut().rfind(|reading| reading.owner == owner && reading.path == path) {
        Some(reading) => reading.values.push((object, value)),
        None => readings.push(Reading {
            path: path.to_vec(),
            owner: owner.to_owned(),
            values: vec![(object, value)],
        }),
    }
}

/// Reads them through JNI, before a walk that cannot. `pin` gives an object its id.
pub fn before_walk(
    env: &Env,
    jni: &mut Jni<'_>,
    request: Request<'_>,
    mut pin: impl FnMut(&Jni<'_>, Object<'_>) -> Result<ObjectId, Failure>,
) -> Result<Vec<Reading>, Failure> {
    let (mut conditions, paths) = (needs::conditions(request.sets), paths(request.sets));
    conditions.retain(|(.., condition)| condition.value != Value::Null);
    if conditions.is_empty() {
        return Ok(Vec::new());
    }
    jni.frame(|jni| {
        let catalog = Catalog::read(env.vm(), jni)?;
        let fields = Fields::read(env, &catalog, &paths.concat())?;
        let mut wanted = FixedBitSet::new();
        for (class, subclasses, condition) in conditions {
            let is_read = |field: &Field<'_>| condition.path.len() > 1 || !field.is_reference();
            let has_field = |id| fields.called(id, &condition.path[0]).any(|(_, field)| is_read(field));
            wanted |=
                &fields.classes.matching(class, subclasses) & &fields.classes.select(|id, _| has_field(id));
        }
        let mut readings = Vec::new();
        for object in scan::instances(env, jni, &catalog, wanted, request.limits)? {
            jni.frame(|jni| {
                let Some(class) = fields.class_of(jni, object) else { return Ok(()) };
                for path in &paths {
                    for (owner, first) in fields.called(class, &path[0]) {
                        if let Some(value) = fields.follow(jni, object, first, &path[1..]) {
                            add(&mut readings, path, &fields.classes[owner].name, pin(jni, object)?, value);
                        }
                    }
                }
                Ok::<_, Failure>(())
            })?;
        }
        Ok(readings)
    })
}

/// The instance fields with certain names.
struct Fields<'f> {
    classes: Classes,
    /// By class, its own.
    declared: Vec<Vec<Field<'f>>>,
    /// Its tags number the classes from one.
    numbers: Env,
}

impl<'f> Fields<'f> {
    fn read(env: &Env, catalog: &Catalog<'f>, names: &[String]) -> Result<Self, Failure> {
        let (numbers, mut declared) = (env.vm().new_env(&[Capability::TagObjects])?, Vec::new());
        for (number, entry) in (1..).zip(&catalog.entries) {
            numbers.set_tag(*entry.class, number)?;
            let mut fields = env.fields(entry.class)?.unwrap_or_default();
            fields.retain(|field| !field.is_static() && names.iter().any(|name| name == field.name()));
            declared.push(fields);
        }
        Ok(Self { classes: catalog.table(), declared, numbers })
    }

    fn class_of(&self, jni: &Jni<'_>, object: Object<'_>) -> Option<ClassId> {
        (self.numbers.tag(*jni.class_of(object)).ok()? as ClassId).checked_sub(1)
    }

    /// With the classes that declare them, the last declared first.
    fn called(&self, class: ClassId, name: &str) -> impl Iterator<Item = (ClassId, &Field<'f>)> {
        let own = |&owner: &ClassId| self.declared[owner as usize].iter().map(move |field| (owner, field));
        self.classes.lineage(class).iter().flat_map(own).filter(move |(_, field)| field.name() == name)
    }

    fn follow(
        &self,
        jni: &Jni<'_>,
        object: Object<'_>,
        field: &Field<'_>,
        rest: &[String],
    ) -> Option<Number> {
        let Some((name, rest)) = rest.split_first() else {
            return jni.read_primitive(object, field).map(|(letter, bits)| Number::of_field(letter, bits));
        };
        let next = jni.read(object, field)?;
        let (_, field) = self.called(self.class_of(jni, next)?, name).next()?;
        self.follow(jni, next, field, rest)
    }
}
