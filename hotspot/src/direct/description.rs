//! A class as the engine wants it: its name, its supertypes and its loader.

use heapsets_engine::heap::{Class, ClassId};

use super::classes::{Classes, InstanceKind};
use super::loaders::Loaders;
use super::stop::Stop;
use crate::memory::Memory;

pub struct Description {
    pub class: Class,
    /// The addresses of its class object and its loader, or zero.
    pub mirror: usize,
    pub loader: usize,
}

/// The classes that it names are added to `classes`. Only the first description of a class has its primitive fields.
pub fn of(
    memory: &impl Memory,
    classes: &mut Classes<'_>,
    loaders: &Loaders,
    id: ClassId,
) -> Result<Description, Stop> {
    let (layout, class) = (classes.layout, &mut classes.list[id as usize]);
    let (klass, kind, superclass) = (class.klass, class.kind, class.superclass);
    let primitive_fields = std::mem::take(&mut class.primitive_fields);
    let name = class.binary_name(loaders.private_record(memory, layout, klass).is_some());
    let mut id = |klass: usize| (klass != 0).then(|| classes.id(memory, klass)).transpose();
    let (mut supertypes, mut innermost) = (Vec::new(), None);
    match kind {
        InstanceKind::ObjectArray => innermost = id(memory.word(klass + layout.klass.bottom_class))?,
        InstanceKind::PrimitiveArray => {}
        _ => {
            supertypes.extend(superclass);
            for interface in layout.interfaces(memory, klass) {
                supertypes.extend(id(interface)?);
            }
        }
    }
    let loader_data = memory.word(klass + layout.klass.loader_data);
    let loader = layout.object_at(memory, loader_data, layout.loader_data.loader);
    let loader_class = (loader != 0).then(|| classes.id_of_unchecked_address(memory, loader)).transpose()?;
    let innermost = innermost.filter(|&id| classes.list[id as usize].kind != InstanceKind::PrimitiveArray);
    let class = Class { name, supertypes, innermost, loader_class, primitive_fields, ..Class::default() };
    Ok(Description { class, mirror: layout.mirror(memory, klass), loader })
}
