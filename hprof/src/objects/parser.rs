//! Parses the chunks on all cores. This is the hot loop.
//!
//! A reference can lead to an object whose chunk has not been parsed. So its edge first gets the rank of that address,
//! and the object's number at the end.

use std::thread;

use heapsets_analysis::memory;
use heapsets_engine::heap::{Edge, GraphFull, LinkId, ObjectId, jdk};
use heapsets_engine::memory::{catch_out_of_memory, zeroed};

use super::heap::Objects;
use super::plans::Plans;
use crate::classes::{ClassTable, Sizing, links};
use crate::error::{Error, Result};
use crate::input::{Cursor, Input, unsigned};
use crate::parallel;
use crate::records::{self, ClassRecord, Object, Record, Shape, Type};
use crate::request::{Request, Stage};
use crate::scan::{Chunk, Index};

/// The elements of an array that are read at a time.
const BATCH: u32 = 4096;

#[derive(Clone, Copy)]
struct Parser<'a> {
    index: &'a Index,
    table: &'a ClassTable,
    sizing: &'a Sizing,
    plans: &'a Plans,
    counts_repeats: bool,
}

/// Returns the objects, and for each of the `ranks` of the addresses the object that is there.
pub fn parse(
    (input, request): (&Input<'_>, &Request<'_>),
    (index, ranks): (&Index, usize),
    (table, sizing, plans): (&ClassTable, &Sizing, &Plans),
) -> Result<(Objects, Vec<ObjectId>)> {
    let parser = Parser { index, table, sizing, plans, counts_repeats: request.query.holders };
    let mut objects = Objects::with_capacity(index.objects as usize)?;
    let mut numbers = catch_out_of_memory(|| zeroed::<ObjectId>(ranks)).map_err(|_| GraphFull::Memory)?;
    let new_worker = || {
        let mut cursor = input.cursor(index.id_size)?;
        Ok(move |chunk| match index.id_size {
            8 => parser.chunk::<8>(&mut cursor, chunk),
            _ => parser.chunk::<4>(&mut cursor, chunk),
        })
    };
    let others = (index.bytes() + size_of_val(&numbers[..])) as u64 + index.objects * memory::EVALUATION_BYTES;
    parallel::in_order(&index.chunks, input.threads(index.chunks.len()), new_worker, |chunk, (parsed, ranks)| {
        let part_done = f64::from(chunk.objects.end) / index.objects as f64;
        (request.progress)(Stage::Parse, part_done);
        let need = others + (objects.bytes() + size_of_val(&parsed.edges[..])) as u64;
        let rest = size_of_val(&objects.edges[..]) as f64 * (1.0 / part_done - 1.0);
        request.query.memory_limit.check(need).map_err(|shortage| shortage.about(need + 1 + rest as u64))?;
        for (object, rank) in chunk.objects.clone().zip(ranks) {
            rank.into_iter().for_each(|rank| numbers[rank as usize] = object);
        }
        objects.append(parsed)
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
    /// Returns the objects of a chunk, and the rank of each.
    fn chunk<const ID: usize>(&self, cursor: &mut Cursor<'_>, chunk: &Chunk) -> Result<(Objects, Vec<Option<u32>>)> {
        let mut objects = Objects::with_capacity(chunk.objects.len())?;
        let mut ranks = Vec::with_capacity(chunk.objects.len());
        objects.edges.reserve(2 * chunk.objects.len());
        cursor.horizon = chunk.ranges.last().map_or(0, |range| range.end);
        for range in &chunk.ranges {
            cursor.skip_to(range.start)?;
            while cursor.position() < range.end {
                let id = match records::next(cursor)? {
                    Record::Object(object) => self.object::<ID>(cursor, object, &mut objects).map(|()| object.id)?,
                    Record::Class(class) => {
                        objects.push(self.table.class_class, self.size_of_class_object(&class));
                        class.id
                    }
                    Record::Root(_) => continue,
                };
                ranks.push(self.index.addresses.rank(id));
            }
        }
        if ranks.len() == chunk.objects.len() { Ok((objects, ranks)) } else { Err(Error::Changed) }
    }

    #[inline(always)]
    fn object<const ID: usize>(&self, cursor: &mut Cursor<'_>, object: Object, objects: &mut Objects) -> Result<()> {
        let layout = &self.sizing.layout;
        let (class, size) = match object.shape {
            Shape::Instance { class } => {
                let plan = self.plans.of(class);
                if (object.length as usize) < plan.length {
                    return Err(Error::damaged(cursor.position(), "an object has fewer fields than its class"));
                }
                let fields = cursor.take(object.length as usize)?;
                let id = |offset: usize| unsigned(&fields[offset..offset + ID]);
                for &(offset, link) in &plan.references {
                    self.add_edge(objects, id(offset), link);
                }
                if let Some(field) = plan.discovered
                    && jdk::discovered_holds(field.strength, id(field.referent) == 0)
                {
                    self.add_edge(objects, id(field.offset), field.link);
                }
                for &(offset, kind, field) in &plan.primitives {
                    let bits = kind.bits(&fields[offset..offset + kind.size(ID)]);
                    objects.primitives.extend((bits != 0).then_some((objects.classes.len() as ObjectId, field, bits)));
                }
                (plan.class, plan.size)
            }
            Shape::ObjectArray { class } => {
                self.elements::<ID>(cursor, object.length, objects)?;
                (self.table.id(class).unwrap_or(self.table.unknown), layout.array(Type::REFERENCE, object.length))
            }
            Shape::PrimitiveArray(kind) => {
                cursor.skip(object.content_bytes(ID))?;
                (self.table.array_of(kind), layout.array(kind, object.length))
            }
        };
        objects.push(class, size);
        Ok(())
    }

    #[inline(always)]
    fn elements<const ID: usize>(&self, cursor: &mut Cursor<'_>, mut left: u32, objects: &mut Objects) -> Result<()> {
        let (mut previous, mut repeats) = (0, 0);
        while left > 0 {
            let count = left.min(BATCH);
            objects.edges.try_reserve(count as usize)?;
            for id in cursor.take(count as usize * ID)?.chunks_exact(ID).map(unsigned) {
                if id != previous {
                    self.add_edge(objects, id, links::ELEMENT);
                    previous = id;
                } else {
                    repeats += u32::from(id != 0);
                }
            }
            left -= count;
        }
        if repeats != 0 && self.counts_repeats {
            objects.repeated_elements.insert(objects.count(), repeats);
        }
        Ok(())
    }

    /// A reference to an object that is not in the dump counts as null.
    #[inline(always)]
    fn add_edge(&self, objects: &mut Objects, id: u64, link: LinkId) {
        if let Some(to) = self.index.addresses.rank(id) {
            objects.edges.push(Edge { to, link });
        }
    }

    /// The static fields follow those of `java.lang.Class`.
    fn size_of_class_object(&self, class: &ClassRecord) -> u64 {
        let layout = &self.sizing.layout;
        let statics: u64 = class.statics.iter().map(|(field, _)| layout.size_of(field.kind)).sum();
        layout.align(self.sizing.instances[self.table.class_class as usize] + statics)
    }
}
