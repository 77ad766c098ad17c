//! What JVMTI tells of single objects, and their tags.

use std::ptr::null_mut;
use std::sync::OnceLock;

use super::env::Env;
use super::pauses::pausing;
use crate::error::{Error, Result};
use crate::jni::{Jni, Object, Weak};

/// A number that an environment attaches to an object, without keeping it alive. Zero is no tag.
pub type Tag = i64;

impl Env {
    /// An object's tag.
    pub fn tag(&self, object: Object<'_>) -> Result<Tag> {
        let mut tag = 0;
        // SAFETY: the reference is valid, and the call writes one tag.
        unsafe { jvmti!(self, GetTag, object.raw(), &mut tag) }.map(|()| tag)
    }

    /// Tags an object.
    pub fn set_tag(&self, object: Object<'_>, tag: Tag) -> Result<()> {
        // SAFETY: the reference is valid.
        unsafe { jvmti!(self, SetTag, object.raw(), tag) }
    }

    /// The objects that have one of `tags`. It costs the number of all tagged objects times that of `tags`.
    pub fn objects_with_tags<'f>(&self, _jni: &Jni<'f>, tags: &[Tag]) -> Result<Vec<(Object<'f>, Tag)>> {
        if tags.is_empty() {
            return Ok(Vec::new());
        }
        let (mut count, mut objects, mut found) = (0, null_mut(), null_mut());
        // SAFETY: on success both results are arrays of `count` that JVMTI allocated, the first of new
        // local references, none of them null.
        unsafe {
            jvmti!(
                self,
                GetObjectsWithTags,
                tags.len() as i32,
                tags.as_ptr(),
                &mut count,
                &mut objects,
                &mut found
            )?;
            // There can be as many as the heap has objects, so the copy must be able to fail.
            let mut tagged = Vec::new();
            let reserved = tagged.try_reserve_exact(count as usize);
            let pair = |index| (objects.cast::<Object<'f>>().add(index).read(), found.add(index).read());
            tagged.extend((0..count as usize).take_while(|_| reserved.is_ok()).map(pair));
            call!(self.raw(), Deallocate, objects.cast());
            call!(self.raw(), Deallocate, found.cast());
            reserved.map(|()| tagged).map_err(|_| Error::Memory)
        }
    }

    /// Gives `visit` each of [`Self::objects_with_tags`]. All of them are held until the last has been visited.
    pub fn for_each_tagged<E: From<Error>>(
        &self,
        jni: &mut Jni<'_>,
        tags: &[Tag],
        mut visit: impl FnMut(&Jni<'_>, Object<'_>, Tag) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        jni.frame(|jni| {
            let tagged = self.objects_with_tags(jni, tags)?;
            // A frame of its own, as -Xcheck:jni counts the references in the current one.
            jni.frame(|jni| tagged.into_iter().try_for_each(|(object, tag)| visit(jni, object, tag)))
        })
    }

    /// Runs a collection, where the collector allows it. It hangs some collectors once the JVM is dying.
    pub fn collect_garbage(&self) -> Result<()> {
        // SAFETY: the call takes no pointers.
        pausing(|| unsafe { jvmti!(self, ForceGarbageCollection) })
    }

    /// What `System.identityHashCode` gives.
    pub fn identity_hash(&self, object: Object<'_>) -> Result<i32> {
        let mut hash = 0;
        // SAFETY: the reference is valid, and the call writes one number.
        unsafe { jvmti!(self, GetObjectHashCode, object.raw(), &mut hash) }.map(|()| hash)
    }

    /// The content of a `java.lang.String`; `None` for any other object.
    pub fn text(&self, jni: &Jni<'_>, string: Object<'_>) -> Option<String> {
        static STRING: OnceLock<Weak> = OnceLock::new();
        let class = jni.class_of(string);
        // Only the boot loader may define a class of this name.
        if STRING.get().is_none() && self.class_name(class).ok()? == "java.lang.String" {
            let _ = STRING.set(jni.weak(*class)?);
        }
        // SAFETY: the first call shows that the object is a string, and the buffer has room for all of it.
        unsafe {
            if call!(jni.raw(), IsSameObject, class.raw(), STRING.get()?.raw()) == 0 {
                return None;
            }
            let length = call!(jni.raw(), GetStringLength, string.raw());
            let mut units = vec![0; length as usize];
            call!(jni.raw(), GetStringRegion, string.raw(), 0, length, units.as_mut_ptr());
            (!jni.clear_exception()).then(|| String::from_utf16_lossy(&units))
        }
    }
}
