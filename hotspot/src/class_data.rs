//! What a class holds, and what holds it, outside the Java heap. No JVMTI or JNI function tells either.
//!
//! A class keeps its linked call sites in an array, to which its constant pool has a handle. That handle is
//! a slot that the collector updates, just as a JNI global reference is, so JVMTI can tag the array through
//! it, with whatever barrier the collector needs, and then hand out a proper reference.

use heapsets_bindings::{Capability, Class, Env, Flow, Jni, Object, Result};

use crate::deoptimisation::Deoptimise;
use crate::heap_walk;
use crate::jvm::{HotSpot, REFERENCE_SORT};
use crate::layout::LayoutHelper;
use crate::memory::{Memory, Raw};

const WANTED: i64 = -1;
/// The first release that has hidden classes.
const HIDDEN_CLASSES: u32 = 15;

/// The references from and to one class that JVMTI does not report.
#[derive(Debug, Clone, Copy)]
pub struct ClassData<'f> {
    /// The array of its call sites, method handles and dynamic constants.
    pub call_sites: Option<Object<'f>>,
    /// False for a hidden class that can be unloaded while its loader lives on.
    pub held_by_loader: bool,
}

impl HotSpot {
    /// Describes each of `classes`, given the JDK's `Unsafe` class, in one very short pause.
    /// Returns `None` if this JVM is not built as expected.
    pub fn class_data<'f>(
        &self,
        env: &Env,
        jni: &Jni<'f>,
        unsafe_class: Class<'_>,
        classes: &[Class<'_>],
    ) -> Result<Option<Vec<ClassData<'f>>>> {
        let (Some(layout), Some(klasses)) =
            (Layout::of(self), self.class_addresses(env, jni, unsafe_class, classes)?)
        else {
            return Ok(None);
        };
        let scratch = Env::new(env.vm(), &[Capability::TagObjects])?;
        let mut slots = Vec::with_capacity(klasses.len());
        heap_walk::follow_references(&scratch, Deoptimise::IfUnavoidable, |visit| {
            // SAFETY: the offsets are the JVM's own. Our references keep the classes loaded, and in this pause
            // none is being redefined.
            let memory = unsafe { Raw::new(visit.reference.safepoint) };
            slots.extend(klasses.iter().map(|&klass| layout.read(&memory, klass)));
            Flow::Stop
        })?;
        let sort = jni.global(*unsafe_class)?.object().raw().addr() & REFERENCE_SORT;
        let handle = |slot: usize| {
            // SAFETY: a slot lasts as long as its class, and JVMTI refuses one that a redefinition has emptied.
            (slot != 0).then(|| unsafe { jni.local(std::ptr::with_exposed_provenance_mut(slot | sort)) })?
        };
        for array in slots.iter().filter_map(|&(slot, _)| handle(slot)) {
            tolerate_empty(scratch.set_tag(array, WANTED))?;
        }
        let arrays = scratch.objects_with_tags(jni, &[WANTED])?;
        for (number, &(array, _)) in (1..).zip(&arrays) {
            scratch.set_tag(array, number)?;
        }
        let describe = |&(slot, held_by_loader): &(usize, bool)| {
            let number = handle(slot).map_or(Ok(0), |array| tolerate_empty(scratch.tag(array)))?;
            let call_sites = arrays.get((number - 1) as usize).map(|&(array, _)| array);
            Ok(ClassData { call_sites, held_by_loader })
        };
        let data = slots.iter().map(describe).collect::<Result<Vec<_>>>()?;
        Ok((data.len() == classes.len()).then_some(data))
    }

    /// The address of HotSpot's own record of each class, given the JDK's `Unsafe`; zero for a primitive type.
    fn class_addresses(
        &self,
        env: &Env,
        jni: &Jni<'_>,
        unsafe_class: Class<'_>,
        classes: &[Class<'_>],
    ) -> Result<Option<Vec<usize>>> {
        let is_genuine = env.class_loader(jni, unsafe_class)?.is_none()
            && env.class_name(unsafe_class)?.ends_with(".misc.Unsafe");
        let fields = env
            .fields(unsafe_class)?
            .filter(|_| is_genuine && self.confirmed().addresses)
            .unwrap_or_default();
        let instance =
            fields.iter().find(|field| field.name() == "theUnsafe").and_then(|field| jni.read_static(field));
        let (Some(instance), Some(offset @ 1..)) = (instance, self.offset_in_mirror("_klass_offset")) else {
            return Ok(None);
        };
        // SAFETY: every class object has a pointer at that offset.
        let words = unsafe { jni.read_longs(instance, classes, offset as i64) }?;
        Ok(Some(words.into_iter().map(|word| word as usize).collect()))
    }
}

fn tolerate_empty<T: Default>(result: Result<T>) -> Result<T> {
    match result {
        Err(error) if error.is_invalid_object() => Ok(T::default()),
        other => other,
    }
}

/// Offsets within HotSpot's structures.
struct Layout {
    layout_helper: usize,
    constants: usize,
    call_sites: Vec<usize>,
    /// The offsets that lead to the flag of a class that has loader data of its own, from JDK 15 on.
    own_loader_data: Option<(usize, usize)>,
}

impl Layout {
    /// Gives `None` if the tables lack an entry, or if it is not confirmed that they lead to the call sites.
    fn of(hotspot: &HotSpot) -> Option<Self> {
        let offset = |owner, name, type_name| hotspot.offset(owner, name, &[type_name]);
        let own_loader_data = offset("Klass", "_class_loader_data", "ClassLoaderData*").zip(offset(
            "ClassLoaderData",
            "_has_class_mirror_holder",
            "bool",
        ));
        let is_complete = own_loader_data.is_some() || hotspot.version < HIDDEN_CLASSES;
        (is_complete && hotspot.confirmed().call_sites).then_some(Self {
            layout_helper: offset("Klass", "_layout_helper", "jint")?,
            constants: offset("InstanceKlass", "_constants", "ConstantPool*")?,
            call_sites: hotspot.offsets_to_call_sites()?,
            own_loader_data,
        })
    }

    /// The slot of a class's call sites or zero, and whether its loader is known to keep the class.
    fn read(&self, memory: &impl Memory, klass: usize) -> (usize, bool) {
        if klass == 0 || !LayoutHelper::at(memory, klass + self.layout_helper).is_instance() {
            return (0, false);
        }
        let pool = memory.follow(klass, self.constants);
        let slot = self.call_sites.iter().fold(pool, |base, &offset| memory.follow(base, offset));
        let shares_loader_data = |(offset, flag)| {
            let loader_data = memory.follow(klass, offset);
            loader_data != 0 && memory.u8(loader_data + flag) == 0
        };
        (slot, self.own_loader_data.is_some_and(shares_loader_data))
    }
}
