//! The size of each object together with all that it dominates.

use std::ops::Range;

use bytemuck::Zeroable;

use super::order::Order;
use crate::evaluate::ranked_graph::NO_OBJECT;
use crate::heap::{Graph, ObjectId};
use crate::memory;

/// One of its two tables is empty.
pub struct RetainedSizes {
    /// The sizes, if no object retains 4 GB or more.
    small: Vec<u32>,
    large: Vec<u64>,
    /// The size of all objects together.
    pub total: u64,
}

impl RetainedSizes {
    pub fn new(graph: &Graph, dominators: &[ObjectId], order: &Order) -> Self {
        if let Some((small, total)) = add_up(graph, dominators, order) {
            return Self { small, large: Vec::new(), total };
        }
        let (large, total) = add_up(graph, dominators, order).expect("each sum is made in 64 bits");
        Self { small: Vec::new(), large, total }
    }

    #[inline(always)]
    pub fn of(&self, object: ObjectId) -> u64 {
        self.small.get(object as usize).map_or_else(|| self.large[object as usize], |&size| size.into())
    }
}

/// The retained size of each object and the total, unless a size does not fit in a `T`.
fn add_up<T>(graph: &Graph, dominators: &[ObjectId], order: &Order) -> Option<(Vec<T>, u64)>
where
    T: Copy + Zeroable + Into<u64> + TryFrom<u64>,
{
    let (mut sizes, mut total) = (memory::zeroed(graph.object_count()), 0);
    order.backwards(dominators, |run| add_run(graph, dominators, run, &mut sizes, &mut total))?;
    Some((sizes, total))
}

#[inline(never)]
fn add_run<T: Copy + Into<u64> + TryFrom<u64>>(
    graph: &Graph,
    dominators: &[ObjectId],
    run: Range<ObjectId>,
    sizes: &mut [T],
    total: &mut u64,
) -> Option<()> {
    let mut add = |object: ObjectId, bytes: u64| {
        let sum = sizes[object as usize].into() + bytes;
        sizes[object as usize] = sum.try_into().ok()?;
        Some(sum)
    };
    for object in run.rev() {
        let retained = add(object, graph.size(object))?;
        match dominators[object as usize] {
            NO_OBJECT => *total += retained,
            dominator => drop(add(dominator, retained)?),
        }
    }
    Some(())
}
