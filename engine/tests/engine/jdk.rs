//! The rules for the JDK's classes, which all sources share.

use heapsets_engine::heap::jdk::{self, Fillers, Metadata};
use heapsets_engine::heap::{Class, LinkKind, Strength};
use heapsets_sketch::{Sketch, sketch};

use crate::explanations::{explain, groups};

#[test]
fn only_the_direct_subclasses_of_reference_have_a_strength() {
    let of = |name| jdk::referent_strength(&format!("java.lang.ref.{name}"));
    let strengths = ["SoftReference", "WeakReference", "FinalReference", "PhantomReference"].map(of);
    assert_eq!(strengths, [Strength::Soft, Strength::Weak, Strength::Final, Strength::None].map(Some));
    assert_eq!([of("Reference"), of("Finalizer")], [None, None]);
}

#[test]
fn discovered_holds_only_in_a_pending_reference() {
    assert!(jdk::discovered_holds(Strength::Weak, true) && jdk::discovered_holds(Strength::Final, false));
    assert!(!jdk::discovered_holds(Strength::Weak, false) && !jdk::discovered_holds(Strength::None, false));
}

#[test]
fn a_class_of_a_built_in_loader_is_permanent_unless_it_is_hidden() {
    for loader in [
        None,
        Some("jdk.internal.loader.ClassLoaders$AppClassLoader"),
        Some("sun.misc.Launcher$ExtClassLoader"),
    ] {
        assert!(jdk::is_permanent("a.B", loader));
        assert!(!jdk::is_permanent("a.B$$Lambda/0x0f", loader));
    }
    assert!(!jdk::is_permanent("a.B", Some("java.net.URLClassLoader")));
}

#[test]
fn fillers_look_like_objects_before_jdk_21() {
    let loaded = ["java.lang.Object", "int[]", "jdk.internal.vm.FillerObject"];
    let id = |name: &str| loaded.iter().position(|&it| it == name).map(|id| id as u32);
    assert_eq!(Fillers::of(20, id), Fillers { classes: vec![2, 1, 0], look_like_objects: true });
    assert_eq!(Fillers::of(21, id), Fillers { classes: vec![2], look_like_objects: false });
}

#[test]
fn a_class_and_its_loader_hold_each_other_unless_the_class_is_hidden() {
    let (own, loader) = (Metadata::Class(7), Metadata::LoaderOf(7));
    let class = |name: &str| Class { name: name.to_owned(), supertypes: vec![1], ..Class::default() };
    let (to_loader, to_supertype) =
        ((own, LinkKind::Loader, loader), (own, LinkKind::Supertype, Metadata::Class(1)));
    let from_loader = (loader, LinkKind::LoadedClass, own);
    assert_eq!(jdk::implied_references(7, &class("a.B")), [to_loader, from_loader, to_supertype]);
    assert_eq!(jdk::implied_references(7, &class("a.B/0x1")), [to_loader, to_supertype]);
    let (array, element) = (Class { innermost: Some(3), ..class("a.B[]") }, Metadata::Class(3));
    let both_ways =
        [(own, LinkKind::ArrayClass, element), (element, LinkKind::ArrayClass, own), to_supertype];
    assert_eq!(jdk::implied_references(7, &array), both_ways);
}

#[test]
fn a_constant_with_a_body_belongs_to_its_enum() {
    let sketch =
        Sketch::new("@E<java.lang.Enum A a:E$1<E \n @E $VALUES all:E[] \n @Lazy<java.lang.Enum B null");
    let [plain, body, array] = ["E", "E$1", "E[]"].map(|name| sketch.class_id(name));
    let object = sketch.object_id("a");
    let snapshot = sketch.builder().build().unwrap();
    assert_eq!(
        [plain, body, array].map(|it| jdk::enum_of(snapshot.heap(), it)),
        [Some(plain), Some(plain), None]
    );
    let constants: Vec<_> =
        jdk::enum_constants(snapshot.heap()).iter().map(|it| (it.name, it.object)).collect();
    assert_eq!(constants, [("A", Some(object)), ("B", None)]);
}

#[test]
fn a_path_avoids_the_order_of_a_linked_map_and_reference_queues() {
    let map = "@A map map:$LinkedHashMap head leak:Leak \n @B far x:X y y:Y ref leak";
    assert_eq!(explain(map), ["1 far y ref | map head"]);
    let queue = "@A queue queue:java.lang.ref.ReferenceQueue head leak:Leak \n @B far x:X y y:Y ref leak";
    assert_eq!(explain(queue), ["1 far y ref | queue head"]);
}

#[test]
fn a_collection_is_known_by_its_supertypes_and_its_nodes_by_nesting() {
    let future = "@A all all:$Future<$Collection first node:$Future$Node item leak:Leak";
    assert_eq!(explain(future), ["1 all[element]"]);
    let locals = "thread t:Thread locals map:java.lang.ThreadLocal$ThreadLocalMap table table:Object[] \
                  [] entry:java.lang.ThreadLocal$ThreadLocalMap$Entry value leak:Leak";
    assert_eq!(explain(locals), ["1 locals[value]!"]);
}

#[test]
fn the_numbers_in_generated_names_do_not_change_a_signature() {
    let signature = |class: &str| {
        groups(&sketch(&format!("@A task task:{class} arg leak:Leak")), "<objects class='Leak'/>")[0]
            .path
            .signature
    };
    assert_eq!(signature("A$$Lambda/0x01"), signature("A$$Lambda$7/0x02"));
    assert_ne!(signature("A$1"), signature("A$2"));
}
