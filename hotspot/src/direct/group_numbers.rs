//! The group of each object, for groups of weak references that may have every object of the heap.
//!
//! The pause notes each object's number by its position, with one set of marks for each bit of the numbers. That takes
//! far less memory than a list of the positions would.

use heapsets_bindings::WeakRef;
use heapsets_engine::heap::GraphFull;
use heapsets_engine::memory::{self, catch_out_of_memory};

use super::marks::Marks;
use super::record::Record;
use super::slots;
use super::stop::{Stop, try_push};
use crate::memory::Memory;

/// The lowest bit comes first.
#[derive(Default)]
pub struct GroupNumbers(Vec<Marks>);

impl GroupNumbers {
    /// The groups are numbered from one.
    pub fn read(memory: &impl Memory, record: &Record, groups: &[&[WeakRef]]) -> Result<Self, Stop> {
        let mut bits = Vec::new();
        for (number, group) in (1_usize..).zip(groups).filter(|(_, group)| !group.is_empty()) {
            while number >> bits.len() != 0 {
                try_push(&mut bits, record.new_marks()?)?;
            }
            for (_, marks) in bits.iter_mut().enumerate().filter(|(bit, _)| number >> bit & 1 == 1) {
                for object in group.iter().map(|weak| slots::read(memory, weak)).filter(|&object| object != 0)
                {
                    marks.insert(record.position(object)?)?;
                }
            }
        }
        Ok(Self(bits))
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(Marks::bytes).sum()
    }

    /// After the pause: by object, its number or zero. It is empty if no object has one.
    pub fn by_object(self, record: &Record) -> Result<Vec<u32>, Stop> {
        let length = if self.bytes() == 0 { 0 } else { record.count() };
        let mut numbers = catch_out_of_memory(|| memory::zeroed(length)).map_err(|_| GraphFull::Memory)?;
        for (own, position) in numbers.iter_mut().zip(record.positions()) {
            let number =
                self.0.iter().rfold(0, |high, marks| high << 1 | u32::from(marks.contains(position)));
            // A page that is never written takes no memory.
            if number != 0 {
                *own = number;
            }
        }
        Ok(numbers)
    }
}
