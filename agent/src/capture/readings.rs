//! The primitive fields that conditions compare.

use std::convert::Infallible;

use fixedbitset::FixedBitSet;
use heapsets_bindings::{Capability, Env, Field, Jni, Object};
use heapsets_engine::heap::field_paths::{self, FieldAccess, PathEnd};
use heapsets_engine::heap::{ClassId, Classes, Number, ObjectId, Readings};
use heapsets_engine::language::{SetDefinition, Value};
use heapsets_engine::needs;

use super::catalog::Catalog;
use super::failure::Failure;
use super::request::Request;
use super::scan;

/// Each path of fields once.
pub fn paths(sets: &[SetDefinition]) -> Vec<Vec<String>> {
    let mut paths: Vec<_> = needs::conditions(sets).into_iter().map(|(.., it)| it.path.clone()).collect();
    paths.sort();
    paths.dedup();
    paths
}

/// Reads them through JNI, before a walk that cannot. `pin` gives an object its id.
pub fn before_walk(
    env: &Env,
    jni: &mut Jni<'_>,
    request: Request<'_>,
    mut pin: impl FnMut(&Jni<'_>, Object<'_>) -> Result<ObjectId, Failure>,
) -> Result<Readings, Failure> {
    let (mut conditions, paths) = (needs::conditions(request.sets), paths(request.sets));
    conditions.retain(|(.., condition)| condition.value != Value::Null);
    if conditions.is_empty() {
        return Ok(Readings::default());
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
        let mut readings = Readings::default();
        for object in scan::instances(env, jni, &catalog, wanted, request.limits)? {
            jni.frame(|jni| {
                let Some(class) = fields.class_of(jni, object) else { return Ok(()) };
                for path in &paths {
                    for (owner, first) in fields.called(class, &path[0]) {
                        if let Some(value) = fields.follow(jni, object, first, path) {
                            readings.add(path, &fields.classes[owner].name, pin(jni, object)?, value)?;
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
        let (numbers, mut declared) = (Env::new(env.vm(), &[Capability::TagObjects])?, Vec::new());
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

    /// The primitive at the end of a path that starts with the field `first`.
    fn follow<'j>(
        &self,
        jni: &Jni<'j>,
        object: Object<'j>,
        first: &Field<'f>,
        path: &[String],
    ) -> Option<Number> {
        let mut reader = PathReader { fields: self, jni, path };
        let Ok(PathEnd::Field(holder, last)) = field_paths::follow(&mut reader, object, first, path.len())
        else {
            return None;
        };
        jni.read_primitive(holder, last).map(|(letter, bits)| Number::of_field(letter, bits))
    }
}

/// Reads the fields of one path through JNI.
struct PathReader<'a, 'f, 'j> {
    fields: &'a Fields<'f>,
    jni: &'a Jni<'j>,
    path: &'a [String],
}

impl<'a, 'f, 'j> FieldAccess for PathReader<'a, 'f, 'j> {
    type Object = Object<'j>;
    type Field = &'a Field<'f>;
    type Error = Infallible;

    fn field(&mut self, object: Object<'j>, position: usize) -> Result<Option<Self::Field>, Infallible> {
        let (fields, name) = (self.fields, &self.path[position]);
        let found = fields.class_of(self.jni, object).and_then(|class| fields.called(class, name).next());
        Ok(found.map(|(_, field)| field))
    }

    fn is_reference(&self, field: &Self::Field) -> bool {
        field.is_reference()
    }

    fn reference(&self, object: Object<'j>, field: &Self::Field) -> Option<Object<'j>> {
        self.jni.read(object, field)
    }
}
