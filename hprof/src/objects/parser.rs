//! Parses the chunks on all cores. This is the hot loop.
//!
//! A reference can lead to an object whose chunk has not been parsed. So its edge first gets the rank of that address,
//! and the object's number at the end.

use std::thread;

use heapsets_analysis::memory;
use heapsets_engine::heap::{GraphFull, ObjectId, jdk};
use heapsets_engine::memory::{catch_out_of_memory, zeroed};

use super::batch::{Batch, LOOKUPS, NO_RANK};
use super::heap::Objects;
use super::plans::Plans;
use crate::classes::{ClassTable, Sizing, links};
use crate::error::{Error, Result};
use crate::input::{Cursor, Input, unsigned};
use crate::parallel;
use crate::records::{self, ClassRecord, Object, Record, Shape, Type};
use crate::request::{Request, Stage};
use crate::scan::{Chunk, Index};

#[derive(Clone, Copy)]
struct Parser<'a> {
    index: &'a Index,
    table: &'a ClassTable,
    sizing: &'a Sizing,
    plans: &'a Plans,
    counts_repeats: bool,
}

/// Returns the objects, and a table from the rank of each address to its object. `ranks` is the length of that table.
pub fn parse(
    (input, request): (&Input<'_>, &Request<'_>),
    (index, ranks): (&Index, usize),
    (table, sizing, plans): (&ClassTable, &Sizing, &Plans),
) -> Result<(Objects, Vec<ObjectId>)> {
    let parser = Parser { index, table, sizing, plans, counts_repeats: request.query.holders };
    let mut objects = Objects::with_capacity(index.objects as usize)?;
    let mut numbers = catch_out_of_memory(|| zeroed::<ObjectId>(ranks)).map_err(|_| GraphFull::Memory)?;
    let (used, free) = crossbeam_channel::unbounded();
    let new_worker = || {
        let (mut cursor, free) = (input.cursor(index.id_size)?, &free);
        Ok(move |chunk| {
            let mut batch = free.try_recv().unwrap_or_default();
            match index.id_size {
                8 => parser.chunk::<8>(&mut cursor, chunk, &mut batch),
                _ => parser.chunk::<4>(&mut cursor, chunk, &mut batch),
            }
            .map(|()| batch)
        })
    };
    let others =
        (index.bytes() + size_of_val(&numbers[..])) as u64 + index.objects * memory::EVALUATION_BYTES;
    let estimate = memory::estimate_for_objects(index.objects);
    parallel::in_order(&index.chunks, input.threads(index.chunks.len()), new_worker, |chunk, batch| {
        let part_done = f64::from(chunk.objects.end) / index.objects as f64;
        (request.progress)(Stage::Parse, part_done);
        let need = others + (objects.bytes() + size_of_val(&batch.edges[..])) as u64;
        request.query.memory_limit.check(need).map_err(|shortage| shortage.about(estimate))?;
        for (object, &rank) in chunk.objects.clone().zip(&batch.ranks).filter(|&(_, &rank)| rank != NO_RANK) {
            numbers[rank as usize] = object;
        }
        objects.append(&batch).map(|()| drop(used.send(batch)))
    })?;
    let share = objects.edges.len().div_ceil(parallel::cores()).max(1);
    thread::scope(|scope| {
        objects.edges.chunks_mut(share).try_for_each(|edges| {
            let renumber = || edges.iter_mut().for_each(|edge| edge.to = numbers[edge.to as usize]);
            thread::Builder::new().spawn_scoped(scope, renumber).map(drop)
        })
    })?;
    Ok((objects, numbers))
}

impl Parser<'_> {
    fn chunk<const ID: usize>(
        &self,
        cursor: &mut Cursor<'_>,
        chunk: &Chunk,
        batch: &mut Batch,
    ) -> Result<()> {
        batch.start(chunk.objects.start);
        cursor.horizon = chunk.ranges.last().map_or(0, |range| range.end);
        for range in &chunk.ranges {
            cursor.skip_to(range.start)?;
            while cursor.position() < range.end {
                match records::next(cursor)? {
                    Record::Object(object) => self.object::<ID>(cursor, object, batch)?,
                    Record::Class(class) => {
                        batch.add_object(class.id, self.table.class_class, self.size_of_class_object(&class));
                    }
                    Record::Root(_) => {}
                }
                batch.look_up_if_due(&self.index.addresses);
            }
        }
        batch.finish(&self.index.addresses);
        if batch.classes.len() == chunk.objects.len() { Ok(()) } else { Err(Error::Changed) }
    }

    #[inline(always)]
    fn object<const ID: usize>(
        &self,
        cursor: &mut Cursor<'_>,
        object: Object,
        batch: &mut Batch,
    ) -> Result<()> {
        let layout = &self.sizing.layout;
        let (class, size) = match object.shape {
            Shape::Instance { class } => {
                let plan = self.plans.of(class);
                if (object.length as usize) < plan.length {
                    return Err(Error::damaged(
                        cursor.position(),
                        "an object has fewer fields than its class",
                    ));
                }
                let fields = cursor.take(object.length as usize)?;
                let id = |offset: usize| unsigned(&fields[offset..offset + ID]);
                for &(offset, link) in &plan.references {
                    batch.add_reference(id(offset), link);
                }
                if let Some(field) = plan.discovered
                    && jdk::discovered_holds(field.strength, id(field.referent) == 0)
                {
                    batch.add_reference(id(field.offset), field.link);
                }
                for &(offset, kind, field) in &plan.primitives {
                    let bits = kind.bits(&fields[offset..offset + kind.size(ID)]);
                    let value = (batch.next_object(), field, bits);
                    batch.primitives.extend((bits != 0).then_some(value));
                }
                (plan.class, plan.size)
            }
            Shape::ObjectArray { class } => {
                self.elements::<ID>(cursor, object.length, batch)?;
                (
                    self.table.id(class).unwrap_or(self.table.unknown),
                    layout.array(Type::REFERENCE, object.length),
                )
            }
            Shape::PrimitiveArray(kind) => {
                cursor.skip(object.content_bytes(ID))?;
                (self.table.array_of(kind), layout.array(kind, object.length))
            }
        };
        batch.add_object(object.id, class, size);
        Ok(())
    }

    #[inline(always)]
    fn elements<const ID: usize>(
        &self,
        cursor: &mut Cursor<'_>,
        mut left: u32,
        batch: &mut Batch,
    ) -> Result<()> {
        let (mut previous, mut repeats) = (0, 0);
        while left > 0 {
            let count = left.min(LOOKUPS as u32);
            batch.edges.try_reserve(2 * LOOKUPS)?;
            batch.look_up_if_due(&self.index.addresses);
            for id in cursor.take(count as usize * ID)?.chunks_exact(ID).map(unsigned) {
                if id != previous {
                    batch.add_reference(id, links::ELEMENT);
                    previous = id;
                } else {
                    repeats += u32::from(id != 0);
                }
            }
            left -= count;
        }
        if repeats != 0 && self.counts_repeats {
            batch.repeated_elements.push((batch.next_object(), repeats));
        }
        Ok(())
    }

    /// The static fields follow those of `java.lang.Class`.
    fn size_of_class_object(&self, class: &ClassRecord) -> u64 {
        let layout = &self.sizing.layout;
        let statics: u64 = class.statics.iter().map(|(field, _)| layout.size_of(field.kind)).sum();
        layout.align(self.sizing.instances[self.table.class_class as usize] + statics)
    }
}
