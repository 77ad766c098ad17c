//! The objects of a dump, in the arrays that the engine's graph takes over.

use std::collections::HashMap;

use heapsets_engine::heap::{ClassId, Edge, GraphFull, ObjectId, Sizes};

use super::batch::Batch;
use crate::classes::{ClassTable, Field, FieldId};
use crate::error::Result;

#[derive(Debug, Default)]
pub struct Objects {
    pub classes: Vec<ClassId>,
    pub sizes: Sizes,
    /// Where each object's edges start, and then where the last one's end.
    pub starts: Vec<u32>,
    pub edges: Vec<Edge>,
    /// For an array, how many elements have no edge because they repeat the one before.
    pub repeated_elements: HashMap<ObjectId, u32>,
    /// The wanted primitive fields that are not zero, in the order of their objects.
    pub primitives: Vec<(ObjectId, FieldId, i64)>,
}

impl Objects {
    pub fn with_capacity(count: usize) -> Result<Self> {
        let mut objects = Self { starts: vec![0], ..Self::default() };
        objects.classes.try_reserve_exact(count)?;
        objects.sizes.small.try_reserve_exact(count)?;
        objects.starts.try_reserve_exact(count)?;
        Ok(objects)
    }

    /// Adds the objects of the next chunk.
    pub fn append(&mut self, batch: &Batch) -> Result<()> {
        let first_edge = self.edges.len() as u32;
        u32::try_from(self.edges.len() + batch.edges.len()).map_err(|_| GraphFull::Ids)?;
        self.edges.try_reserve(batch.edges.len())?;
        self.primitives.try_reserve(batch.primitives.len())?;
        self.classes.extend(&batch.classes);
        self.sizes.small.extend(&batch.sizes);
        batch.large_sizes.iter().for_each(|&(object, size)| self.sizes.set(object, size));
        self.starts.extend(batch.ends.iter().map(|end| first_edge + end));
        self.edges.extend(&batch.edges);
        self.repeated_elements.extend(batch.repeated_elements.iter().copied());
        self.primitives.extend(&batch.primitives);
        Ok(())
    }

    pub fn class(&self, object: ObjectId) -> ClassId {
        self.classes[object as usize]
    }

    pub fn edges(&self, object: ObjectId) -> &[Edge] {
        &self.edges[self.starts[object as usize] as usize..self.starts[object as usize + 1] as usize]
    }

    /// The objects for whose class `by_class` has something, each with that.
    pub fn select<'a, T>(&'a self, by_class: &'a [Option<T>]) -> impl Iterator<Item = (ObjectId, &'a T)> {
        let classes = if by_class.iter().any(Option::is_some) { &self.classes[..] } else { &[] };
        (0..).zip(classes).filter_map(|(object, &class)| Some((object, by_class[class as usize].as_ref()?)))
    }

    /// The value of a reference field, unless it is null.
    pub fn reference(&self, table: &ClassTable, object: ObjectId, field: &Field) -> Option<ObjectId> {
        // A referent has a link for each strength.
        let own = &table.links[field.link? as usize];
        let is_it = |edge: &&Edge| {
            let link = &table.links[edge.link as usize];
            link.declared_by == own.declared_by && link.name == own.name
        };
        self.edges(object).iter().find(is_it).map(|edge| edge.to)
    }

    /// The same, by the field's name.
    pub fn follow(&self, table: &ClassTable, object: ObjectId, name: &str) -> Option<ObjectId> {
        self.reference(table, object, table.field(self.class(object), name)?)
    }

    /// The bits of a primitive field that the object's plan has asked for.
    pub fn primitive(&self, object: ObjectId, field: &Field) -> i64 {
        let from_object = &self.primitives[self.primitives.partition_point(|&(it, ..)| it < object)..];
        let mut own = from_object.iter().take_while(|&&(it, ..)| it == object);
        own.find(|&&(_, id, _)| id == field.id).map_or(0, |&(.., bits)| bits)
    }

    /// The memory that it takes, with the room for the objects still to come.
    pub fn bytes(&self) -> usize {
        let each = size_of::<ClassId>() + size_of::<u16>() + size_of::<u32>();
        self.classes.capacity() * each + size_of_val(&self.edges[..]) + size_of_val(&self.primitives[..])
    }
}
