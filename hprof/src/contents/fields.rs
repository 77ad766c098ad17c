//! The primitive fields that a query needs: which they are, and what is made of their values.

use std::convert::Infallible;

use heapsets_analysis::Query;
use heapsets_engine::heap::field_paths::{self, FieldAccess, PathEnd};
use heapsets_engine::heap::jdk::{NativeReading, NativeRule, ValueClass};
use heapsets_engine::heap::{ClassId, Encoding, Number, ObjectId, Readings, Value, Values};
use heapsets_engine::needs;

use super::texts::STRING_FIELDS;
use crate::classes::{ClassTable, Field, FieldId, Sizing};
use crate::error::Result;
use crate::objects::Objects;

const STACK_CHUNK: &str = "jdk.internal.vm.StackChunk";

pub struct FieldReader<'a> {
    query: &'a Query<'a>,
    /// The paths of the conditions, each once.
    paths: Vec<&'a [String]>,
}

impl<'a> FieldReader<'a> {
    pub fn new(query: &'a Query<'a>) -> Self {
        let mut paths: Vec<_> =
            needs::conditions(query.sets).into_iter().map(|(.., it)| &it.path[..]).collect();
        paths.sort_unstable();
        paths.dedup();
        Self { query, paths }
    }

    /// The fields that the parser is to read in the instances of a class.
    pub fn wanted(&self, table: &ClassTable, class: ClassId) -> Vec<FieldId> {
        let ends_a_path = |field: &&Field| self.paths.iter().any(|path| path.last() == Some(&field.name));
        let is_string = ValueClass::of(&table[class].name) == Some(ValueClass::String);
        let locates_text = |field: &&Field| is_string && STRING_FIELDS.contains(&&*field.name);
        let by_name = table.fields(class).filter(|field| ends_a_path(field) || locates_text(field));
        let native = self.native_rules(table, class).into_iter().flat_map(|(_, fields)| fields);
        let boxed = self.boxed(table, class).into_iter().flatten();
        by_name
            .chain(stack_size_field(table, class))
            .chain(native)
            .chain(boxed)
            .map(|field| field.id)
            .collect()
    }

    /// The values at the ends of the conditions' paths.
    pub fn readings(&self, table: &ClassTable, objects: &Objects) -> Result<Readings> {
        let mut readings = Readings::default();
        for &path in &self.paths {
            let starts = |field: &&Field| field.name == path[0] && field.link.is_some() == (path.len() > 1);
            let first_fields = table.by_class(|class| {
                Some(table.fields(class).filter(starts).collect::<Vec<_>>())
                    .filter(|fields| !fields.is_empty())
            });
            let mut reader = PathReader { table, objects, path };
            for (object, fields) in objects.select(&first_fields) {
                for &first in fields {
                    if let Ok(PathEnd::Field(holder, last)) =
                        field_paths::follow(&mut reader, object, first, path.len())
                        && last.link.is_none()
                    {
                        let value = Number::of_field(last.kind.0, objects.primitive(holder, last));
                        readings.add(path, &table[first.owner].name, object, value)?;
                    }
                }
            }
        }
        Ok(readings)
    }

    /// The fields that show native memory and handles.
    pub fn native_readings(&self, table: &ClassTable, objects: &Objects) -> Result<Vec<NativeReading>> {
        let rules =
            table.by_class(|class| Some(self.native_rules(table, class)).filter(|rules| !rules.is_empty()));
        let mut readings = Vec::new();
        for (object, rules) in objects.select(&rules) {
            readings.try_reserve(rules.len())?;
            let read = |&(rule, ref fields): &(_, Vec<_>)| NativeReading {
                object,
                rule,
                values: pair(objects, object, fields),
            };
            readings.extend(rules.iter().map(read));
        }
        Ok(readings)
    }

    pub fn add_boxes(&self, table: &ClassTable, objects: &Objects, values: &mut Values) -> Result<()> {
        for (object, fields) in objects.select(&table.by_class(|class| self.boxed(table, class))) {
            let numbers = pair(objects, object, fields).map(i64::to_ne_bytes);
            let bytes = numbers[..fields.len()].as_flattened();
            values.add(object, Value { encoding: Encoding::Primitives, bytes, is_cut: false })?;
        }
        Ok(())
    }

    /// A stack chunk has the frames of a virtual thread after its fields, and the dump leaves them out.
    pub fn add_stack_sizes(table: &ClassTable, sizing: &Sizing, objects: &mut Objects) {
        let fields = table.by_class(|class| Some((class, stack_size_field(table, class)?)));
        let size = |(chunk, &(class, field)): (ObjectId, &(ClassId, &Field))| {
            let words = objects.primitive(chunk, field) as u32;
            (chunk, sizing.layout.stack_chunk(table.field_types(class).flatten(), words))
        };
        let sizes: Vec<_> = objects.select(&fields).map(size).collect();
        sizes.into_iter().for_each(|(chunk, size)| objects.sizes.set(chunk, size));
    }

    fn native_rules<'t>(&self, table: &'t ClassTable, class: ClassId) -> Vec<(NativeRule, Vec<&'t Field>)> {
        let of_one = |&owner: &ClassId| {
            let name = &table[owner].name;
            NativeRule::of_class(name)
                .filter_map(move |rule| Some((rule, primitives(table, owner, rule.fields())?)))
        };
        table[class].lineage.iter().filter(|_| self.query.holders).flat_map(of_one).collect()
    }

    fn boxed<'t>(&self, table: &'t ClassTable, class: ClassId) -> Option<Vec<&'t Field>> {
        let name = &table[class].name;
        let kind = ValueClass::of(name).filter(|kind| self.query.values && kind.array_field().is_none())?;
        primitives(table, class, kind.primitive_fields())
    }
}

/// The primitive fields with these names, if the class has all of them.
fn primitives<'t>(table: &'t ClassTable, class: ClassId, names: &[&str]) -> Option<Vec<&'t Field>> {
    names.iter().map(|name| table.field(class, name).filter(|field| field.link.is_none())).collect()
}

/// For the class of stack chunks, the field that counts the words of the stack.
fn stack_size_field(table: &ClassTable, class: ClassId) -> Option<&Field> {
    (table[class].name == STACK_CHUNK).then(|| primitives(table, class, &["size"])?.pop())?
}

/// The values of one or two fields. A missing one is zero.
fn pair(objects: &Objects, object: ObjectId, fields: &[&Field]) -> [i64; 2] {
    [0, 1].map(|position| fields.get(position).map_or(0, |field| objects.primitive(object, field)))
}

struct PathReader<'a> {
    table: &'a ClassTable,
    objects: &'a Objects,
    path: &'a [String],
}

impl<'a> FieldAccess for PathReader<'a> {
    type Object = ObjectId;
    type Field = &'a Field;
    type Error = Infallible;

    fn field(
        &mut self,
        object: ObjectId,
        position: usize,
    ) -> std::result::Result<Option<&'a Field>, Infallible> {
        Ok(self.table.field(self.objects.class(object), &self.path[position]))
    }

    fn is_reference(&self, field: &&Field) -> bool {
        field.link.is_some()
    }

    fn reference(&self, object: ObjectId, field: &&Field) -> Option<ObjectId> {
        self.objects.reference(self.table, object, field)
    }
}
