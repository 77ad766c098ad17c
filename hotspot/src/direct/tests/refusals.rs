//! Each kind of damage, and the reason that the walker must give for it.

use heapsets_bindings::{Env, Flow, Source};

use super::image::{Image, add_virtual_thread};
use super::process::{in_each_jvm, start_jvm};
use crate::deoptimisation::Deoptimise;
use crate::direct::assembly::Recording;
use crate::direct::callbacks::Callback;
use crate::direct::classes::Classes;
use crate::direct::self_check::{Sample, SelfCheck};
use crate::direct::stop::{Stop, Unsupported};
use crate::heap_walk::{self, Visit};
use crate::layout::{LoaderReferences, fields};
use crate::memory::Memory;

const FRAME: Source = Source::Frame { thread: 0, method: None, is_jni: false, variable: None };

#[test]
fn damage_to_a_recorded_image_is_refused_with_its_reason() {
    in_each_jvm(|jdk| {
        let (jvm, env) = start_jvm(jdk, &["-XX:+UseG1GC"]);
        if jdk.version >= 21 {
            add_virtual_thread(&jvm);
        }
        check_live_refusals(&env);
        check_damage(&env);
    });
}

fn check_live_refusals(env: &Env) {
    let mut refusal = None;
    heap_walk::follow_references(env, Deoptimise::IfUnavoidable, |visit| {
        refusal = Callback::of(&Visit { addresses: None, ..visit }).err();
        Flow::Stop
    })
    .unwrap();
    assert_eq!(refusal, Some(Unsupported::NoAddresses.into()));
}

fn check_damage(env: &Env) {
    use Unsupported::*;
    let (image, live) = Image::record(env);
    let passed = SelfCheck::default();
    check_same(image.replay(&passed).unwrap(), &live);

    let (layout, memory) = (&image.layout, image.memory());
    let klass = |name: &str| {
        let (id, _) = live.snapshot.classes.iter().find(|(_, class)| class.name == name).unwrap();
        live.class_addresses[id as usize]
    };
    let field = |class: &str, name: &str| {
        let mut declared = fields::declared(&memory, layout, klass(class)).into_iter();
        declared.find(|field| layout.symbol(&memory, field.name) == name).unwrap()
    };
    let (object, string, thread) =
        (klass("java.lang.Object"), klass("java.lang.String"), klass("java.lang.Thread"));
    let string_mirror = layout.mirror(&memory, string);
    let a_thread = image.callbacks.iter().position(|root| root.source == Source::Thread).unwrap();
    let thread_name = image.callbacks[a_thread].object.address + field("java.lang.Thread", "name").offset;
    let first_edge = image.callbacks.iter().position(|callback| callback.holder.is_some()).unwrap();
    let int = |value: u32| value.to_ne_bytes().to_vec();
    let word = |value: usize| value.to_ne_bytes().to_vec();
    let refusal = |self_check: &SelfCheck, damage: &dyn Fn(&mut Image)| {
        let mut damaged = image.clone();
        damage(&mut damaged);
        damaged.replay(self_check).err()
    };

    // The self-check sees only a sample, so each of these must also be found by the walk itself.
    let referent_name = field("java.lang.ref.Reference", "referent").name + layout.klass.symbol_body;
    for (reason, address, bytes) in [
        (OutsideHeap.into(), thread_name, int(u32::MAX)),
        (BadClass.into(), string + layout.klass.layout_helper, int(1 << 31)),
        (FieldOutsideObject.into(), thread + layout.klass.layout_helper, int(16)),
        (UnmappedField.into(), string + layout.klass.map_length, int(0)),
        (StaticsOutsideMirror.into(), string_mirror + layout.mirrors.static_references, int(1 << 20)),
        (NoReferent.into(), referent_name, b"x".to_vec()),
        (Stop::Corrupt, string + layout.klass.loader_data, word(object)),
    ] {
        for self_check in [&SelfCheck::default(), &passed] {
            assert_eq!(refusal(self_check, &|image| image.write(address, &bytes)), Some(reason));
        }
    }

    let frame = |method| Callback {
        source: FRAME,
        object: Sample { method, ..image.callbacks[a_thread].object },
        ..image.callbacks[a_thread]
    };
    let loader_data = memory.word(object + layout.klass.loader_data);
    let (loader_references, nonsense) = match layout.loader_data.references {
        LoaderReferences::Handles(offset) => (loader_data + offset, 0),
        LoaderReferences::Dependencies(offset) => (loader_data + offset, string_mirror),
    };
    let check = |reason: Stop, damage: &dyn Fn(&mut Image)| {
        assert_eq!(refusal(&SelfCheck::default(), damage), Some(reason));
    };
    check(WrongMirror.into(), &|image| {
        image.layout.loses_array_classes = false;
        image.write(string_mirror + layout.mirrors.klass, &word(object));
    });
    check(BadLoaderData.into(), &|image| image.write(loader_references, &word(nonsense)));
    check(WrongSize.into(), &|image| image.callbacks[a_thread].object.size += 8);
    check(OutsideHeap.into(), &|image| image.callbacks[a_thread].object.address = 8);
    // Object has no superclass, so this id points to a null.
    check(BadMethod.into(), &|image| {
        image.callbacks.insert(a_thread + 1, frame(object + layout.klass.superclass))
    });
    check(NoRoots.into(), &|image| drop(image.callbacks.drain(..first_edge)));
    check(OnlyRoots.into(), &|image| image.callbacks.truncate(first_edge));
    check(NoGuardedReads.into(), &|image| image.allows_guarded_reads = false);
    check(HeapTooLarge.into(), &|image| image.layout.objects.heap.end += 4 << 40);
    check(Stop::Limit, &|image| image.most_objects = 10);
    assert_eq!(Classes::new(layout, &[], None).id(&memory, 0), Err(NoClass.into()));

    if env.java_version() >= 21 {
        check(UnseenStacks.into(), &|image| image.callbacks.truncate(first_edge + 1));
        check(FramesWithoutThread.into(), &|image| {
            image.callbacks.truncate(first_edge + 1);
            image.callbacks.push(frame(0));
        });
    }
}

/// The undamaged image gives what the live JVM gave, and that is a valid snapshot of a whole heap.
fn check_same(replayed: Recording, live: &Recording) {
    let snapshot = replayed.snapshot.build().unwrap();
    let (graph, expected) = (&snapshot.heap().graph, &live.snapshot.graph);
    assert!(graph.object_count() > 3000, "only {} objects", graph.object_count());
    assert_eq!(graph.classes(), expected.classes());
    for object in 0..graph.object_count() as u32 {
        assert_eq!(
            (graph.size(object), graph.edges(object)),
            (expected.size(object), expected.edges(object))
        );
    }
    assert!((0..graph.object_count() as u32).any(|object| snapshot.thread_name(object) == Some("main")));
}
