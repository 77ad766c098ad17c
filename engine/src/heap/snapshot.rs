//! The snapshot, and the builder through which every source makes one.

use std::collections::HashMap;

use super::allocations::AllocationOrigin;
use super::blind_spots::BlindSpot;
use super::caller::Caller;
use super::classes::Classes;
use super::generations::Generations;
use super::graph::Graph;
use super::ids::ObjectId;
use super::jdk::{self, NativeReading};
use super::links::Link;
use super::model::Heap;
use super::native::NativeResource;
use super::readings::Readings;
use super::roots::Root;
use super::untraced::Collected;
use super::untraced_search;
use super::validation::{self, InvalidSnapshot};
use super::values::{Value, Values};
use crate::memory::{self, OutOfMemory, catch_out_of_memory};

/// All that is known of a heap at one moment. It has no handle or address in it, and it never changes.
#[derive(Debug)]
pub struct Snapshot {
    heap: Heap,
    thread_names: HashMap<ObjectId, String>,
    blind_spots: Vec<BlindSpot>,
    native_resources: Vec<NativeResource>,
    repeated_elements: HashMap<ObjectId, u32>,
    values: Values,
    allocations: Option<Vec<(ObjectId, AllocationOrigin)>>,
}

impl Snapshot {
    /// The objects whose allocation was sampled, if the source was sampling.
    pub fn allocations(&self) -> Option<&[(ObjectId, AllocationOrigin)]> {
        self.allocations.as_deref()
    }

    /// The objects that own native memory or handles, if the source was asked for them.
    pub fn native_resources(&self) -> &[NativeResource] {
        &self.native_resources
    }

    /// For an array, how many of its elements have no edge because they repeat another element. With its edges,
    /// these are all its elements that are not null. An array without repeats has no entry.
    pub fn repeated_elements(&self) -> &HashMap<ObjectId, u32> {
        &self.repeated_elements
    }

    /// The data in a string or a box, if the source was asked for values and has kept this one.
    pub fn value(&self, object: ObjectId) -> Option<Value<'_>> {
        self.values.get(object)
    }

    /// The objects, their classes and their references.
    pub fn heap(&self) -> &Heap {
        &self.heap
    }

    /// The name of an object that is a thread, running or not.
    pub fn thread_name(&self, object: ObjectId) -> Option<&str> {
        self.thread_names.get(&object).map(String::as_str)
    }

    /// What the source could not see.
    pub fn blind_spots(&self) -> &[BlindSpot] {
        &self.blind_spots
    }
}

/// The parts of a [`Snapshot`], not yet checked.
#[derive(Debug)]
pub struct SnapshotBuilder {
    /// Objects and references.
    pub graph: Graph,
    /// The objects' classes.
    pub classes: Classes,
    /// What the edges stand for. The first must be [`Heap::CLASS_LINK`].
    pub links: Vec<Link>,
    /// The GC roots.
    pub roots: Vec<Root>,
    /// The objects' ages.
    pub generations: Generations,
    /// The primitive fields that the sets compare.
    pub readings: Readings,
    /// The names of the thread objects.
    pub thread_names: HashMap<ObjectId, String>,
    /// What the source could not see.
    pub blind_spots: Vec<BlindSpot>,
    /// The fields from which the native resources of the JDK's objects are worked out.
    pub native_readings: Vec<NativeReading>,
    /// Further objects that own native memory or handles.
    pub native_resources: Vec<NativeResource>,
    /// For an array, how many of its elements have no edge because they repeat another element.
    pub repeated_elements: HashMap<ObjectId, u32>,
    /// The contents of strings and boxes.
    pub values: Values,
    /// The objects whose allocation was sampled, if the source was sampling.
    pub allocations: Option<Vec<(ObjectId, AllocationOrigin)>>,
    /// The Java code that asked for the snapshot, if any did.
    pub caller: Option<Caller>,
    /// Whether a collection ran just before. It is set only if the source lacks references, as a heap dump does.
    pub collected: Option<Collected>,
}

/// Why a snapshot could not be built.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum BuildError {
    /// The parts do not fit together. That is a bug in their source.
    #[error("an internal error, please report it: {0}")]
    Invalid(#[from] InvalidSnapshot),
    /// There was no memory left to take the caller's references out, or for a search of the heap.
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
}

impl SnapshotBuilder {
    /// Takes the parts that every heap has. The others start empty.
    pub fn new(graph: Graph, classes: Classes, links: Vec<Link>, roots: Vec<Root>) -> Self {
        Self {
            graph,
            classes,
            links,
            roots,
            generations: Generations::default(),
            readings: Readings::default(),
            thread_names: HashMap::new(),
            blind_spots: Vec::new(),
            native_readings: Vec::new(),
            native_resources: Vec::new(),
            repeated_elements: HashMap::new(),
            values: Values::default(),
            allocations: None,
            caller: None,
            collected: None,
        }
    }

    /// Checks that the parts fit together, and then takes the caller's own references out of the heap.
    pub fn build(self) -> Result<Snapshot, BuildError> {
        let Self {
            graph,
            classes,
            links,
            roots,
            generations,
            readings,
            thread_names,
            mut blind_spots,
            native_readings,
            mut native_resources,
            repeated_elements,
            mut values,
            allocations,
            caller,
            collected,
        } = self;
        let readings = readings.into_vec();
        let mut heap = Heap {
            graph,
            classes,
            links,
            roots,
            generations,
            readings,
            subjects: Vec::new(),
            untraced: None,
        };
        validation::check_heap(&heap)?;
        validation::check_objects(&heap, "a thread name", thread_names.keys().copied())?;
        validation::check_objects(&heap, "a repeated element", repeated_elements.keys().copied())?;
        validation::check_objects(&heap, "a native resource", native_resources.iter().map(|it| it.owner))?;
        validation::check_objects(&heap, "a native field", native_readings.iter().map(|it| it.object))?;
        validation::check_objects(&heap, "a value", values.iter().map(|(object, _)| object))?;
        validation::check_objects(&heap, "an allocation", allocations.iter().flatten().map(|it| it.0))?;
        for blind_spot in &blind_spots {
            if let BlindSpot::GarbageOf(classes) = blind_spot {
                validation::check_classes(&heap, "a blind spot", classes.iter().copied())?;
            }
        }
        if let Some(caller) = caller {
            validation::check_objects(&heap, "the caller", caller.objects())?;
            catch_out_of_memory(|| caller.apply(&mut heap))?;
        }
        if let Some(collected) = collected {
            let untraced = catch_out_of_memory(|| untraced_search::find(&heap, collected))?;
            blind_spots.extend((!untraced.has_garbage).then_some(BlindSpot::CollectedGarbage));
            heap.untraced = Some(untraced);
        }
        if !native_readings.is_empty() {
            catch_out_of_memory(|| {
                let found = jdk::native_resources(&heap, &native_readings);
                found.into_iter().for_each(|resource| memory::push(&mut native_resources, resource));
            })?;
        }
        values.sort();
        Ok(Snapshot {
            heap,
            thread_names,
            blind_spots,
            native_resources,
            repeated_elements,
            values,
            allocations,
        })
    }
}
