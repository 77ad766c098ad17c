//! Finds the class loaders of a snapshot again in the live JVM.

use std::collections::HashMap;

use heapsets_bindings::{Env, Jni, Tag};
use heapsets_engine::heap::{Class, ObjectId};
use heapsets_hotspot::HotSpot;
use serde::{Deserialize, Serialize};

use super::catalog::Catalog;
use super::failure::Failure;

/// What a walker leaves for that purpose. It keeps no object alive.
pub enum LoaderIndex {
    /// An environment in which each loader has a tag, and the way to get the id from a tag.
    Tags(Env, fn(Tag) -> Option<ObjectId>),
    /// The classes that the loaders have defined.
    Classes(Vec<DefinedClass>),
}

#[derive(Serialize, Deserialize)]
pub struct DefinedClass {
    /// The address of HotSpot's record.
    pub address: usize,
    pub name: String,
    pub loader: ObjectId,
}

impl LoaderIndex {
    /// For each class of a later catalog, the id of its loader if the snapshot has both.
    pub fn loaders_of(
        &self,
        env: &Env,
        jni: &Jni<'_>,
        catalog: &Catalog<'_>,
    ) -> Result<Vec<Option<ObjectId>>, Failure> {
        let defined = match self {
            Self::Classes(defined) => defined,
            Self::Tags(tags, id_in) => {
                let id = |loader: usize| id_in(tags.tag(catalog.loaders[loader]).ok()?);
                return Ok(catalog.entries.iter().map(|entry| entry.loader.and_then(id)).collect());
            }
        };
        let (Some(hotspot), Some(unsafe_class)) = (HotSpot::of(env), catalog.unsafe_class()) else {
            return Ok(Vec::new());
        };
        let classes: Vec<_> = catalog.entries.iter().map(|entry| entry.class).collect();
        let now = hotspot.class_addresses(env, jni, unsafe_class, &classes)?.unwrap_or_default();
        let then: HashMap<_, _> = defined.iter().map(|class| (class.address, class)).collect();
        // The name guards against a new class at the address of one that has been unloaded.
        let loader = |(address, class): (_, &Class)| {
            then.get(address).filter(|it| it.name == class.name).map(|it| it.loader)
        };
        Ok(now.iter().zip(&catalog.classes).map(loader).collect())
    }
}
