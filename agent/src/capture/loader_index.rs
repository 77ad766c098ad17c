//! Finds the class loaders of a snapshot again in the live JVM.

use heapsets_bindings::{Capability, Env, Jni, Tag, WeakList};
use heapsets_engine::heap::jdk::is_hidden;
use heapsets_engine::heap::{Classes, ObjectId};
use heapsets_hotspot::direct::DirectWalker;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::catalog::Catalog;
use super::failure::Failure;

/// What a walker leaves for that purpose. It keeps no object alive.
pub enum LoaderIndex {
    /// An environment in which each loader has a tag, and the way to get the id from a tag.
    Tags(Env, fn(Tag) -> Option<ObjectId>),
    /// A class of each loader that is wanted.
    Classes(Vec<DefinedClass>),
}

#[derive(Serialize, Deserialize)]
pub struct DefinedClass {
    /// The address of HotSpot's record.
    address: usize,
    name: String,
    pub loader: ObjectId,
}

impl DefinedClass {
    /// `addresses` has that of each class.
    pub fn one_for_each_loader(classes: &Classes, addresses: &[usize]) -> Vec<Self> {
        let mut loaders = FxHashSet::default();
        let defined = classes.iter().zip(addresses).filter_map(|((_, class), &address)| {
            let loader = class.loader.filter(|_| !is_hidden(&class.name) && !class.name.ends_with("[]"))?;
            loaders.insert(loader).then(|| Self { address, name: class.name.clone(), loader })
        });
        defined.collect()
    }
}

impl LoaderIndex {
    /// Returns those of the `wanted` loaders that have defined a class and are still there, with their ids.
    pub fn find(&self, jni: &mut Jni<'_>, wanted: &[ObjectId]) -> Result<(Vec<ObjectId>, WeakList), Failure> {
        match self {
            Self::Classes(defined) => {
                let env = Env::new(jni.vm(), &[Capability::TagObjects])?;
                let classes =
                    Vec::from_iter(defined.iter().map(|class| (class.address, class.name.as_str())));
                let (positions, loaders) = DirectWalker::of(&env)?
                    .loaders_of(&env, jni, &classes)?
                    .unwrap_or_else(|| (Vec::new(), WeakList::new(jni.vm())));
                Ok((positions.into_iter().map(|position| defined[position].loader).collect(), loaders))
            }
            Self::Tags(tags, id_in) => jni.frame(|jni| {
                let (mut ids, mut loaders) = (Vec::new(), WeakList::new(jni.vm()));
                for loader in Catalog::read(jni.vm(), jni)?.loaders {
                    if let Some(id) = id_in(tags.tag(loader)?).filter(|id| wanted.contains(id)) {
                        jni.frame(|jni| loaders.add(jni, loader, 1))?;
                        ids.push(id);
                    }
                }
                Ok((ids, loaders))
            }),
        }
    }
}
