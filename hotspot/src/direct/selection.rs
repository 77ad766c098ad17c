//! Decides which classes a scan is looking for, each when its first instance is met.
//!
//! So a scan needs no list of the loaded classes. Asking the JVM for one would keep G1 from unloading any.

use fixedbitset::FixedBitSet;
use heapsets_engine::heap::jdk::Fillers;
use heapsets_engine::heap::{self, Class, ClassId};

use super::classes::Classes;
use super::description;
use super::loaders::Loaders;
use super::stop::Stop;
use crate::memory::Memory;

/// Picks classes from a table. It is given small tables: one class, with the classes that describe it.
pub type Select<'s> = dyn Fn(&heap::Classes) -> FixedBitSet + Sync + 's;

pub struct Selection<'a> {
    select: &'a Select<'a>,
    loaders: Loaders,
    /// These two are by class, as far as they are known.
    described: Vec<Class>,
    decisions: Vec<Option<bool>>,
}

impl<'a> Selection<'a> {
    pub fn new(select: &'a Select<'a>, loaders: Loaders) -> Self {
        Self { select, loaders, described: Vec::new(), decisions: Vec::new() }
    }

    /// The classes that only the collector's fillers have are never selected.
    pub fn has(
        &mut self,
        memory: &impl Memory,
        classes: &mut Classes<'_>,
        id: ClassId,
    ) -> Result<bool, Stop> {
        match self.decisions.get(id as usize) {
            Some(&Some(decision)) => Ok(decision),
            _ => self.decide(memory, classes, id),
        }
    }

    fn decide(&mut self, memory: &impl Memory, classes: &mut Classes<'_>, id: ClassId) -> Result<bool, Stop> {
        while self.described.len() < classes.list.len() {
            let next = self.described.len() as ClassId;
            self.described.push(description::of(memory, classes, &self.loaders, next)?.class);
        }
        let is_selected = !Fillers::is_only_for_fillers(&self.described[id as usize].name)
            && (self.select)(&table_for(id, &self.described)).contains(0);
        self.decisions.resize(self.described.len(), None);
        self.decisions[id as usize] = Some(is_selected);
        Ok(is_selected)
    }
}

/// A table that starts with one class, and has all classes that it leads to.
fn table_for(first: ClassId, all: &[Class]) -> heap::Classes {
    let (mut ids, mut table) = (vec![first], Vec::new());
    while let Some(&id) = ids.get(table.len()) {
        let mut class = all[id as usize].clone();
        for other in class.supertypes.iter_mut().chain(&mut class.innermost).chain(&mut class.loader_class) {
            let position = ids.iter().position(|id| id == other).unwrap_or(ids.len());
            ids.extend((position == ids.len()).then_some(*other));
            *other = position as ClassId;
        }
        table.push(class);
    }
    heap::Classes::new(table)
}
