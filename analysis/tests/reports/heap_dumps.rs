//! Snapshots of heap dumps, which have objects without a path.

use std::collections::BTreeSet;

use heapsets_analysis::{Origin, Query};
use heapsets_engine::heap::{BlindSpot, Collected, Snapshot, SnapshotBuilder};
use heapsets_formats::report::{HeapDump, Layout, Report, Verdict};
use heapsets_sketch::Sketch;

use crate::fixture::*;

const SESSIONS: &str = "<set name='sessions' max-objects='1'><objects class='Session'/></set>";

fn dump(text: &str, blind_spots: Vec<BlindSpot>) -> Snapshot {
    SnapshotBuilder { collected: Some(Collected::Unknown), blind_spots, ..Sketch::new(text).builder() }
        .build()
        .unwrap()
}

fn report_of(snapshot: &Snapshot, xml: &str) -> Report {
    let layout = Layout { header: 12, reference: 4, alignment: 8, confirmed: true };
    let partial = snapshot.blind_spots().contains(&BlindSpot::RestOfDump);
    let file =
        HeapDump { file: "heap.hprof".into(), number: 1, count: 1, partial, layout, ..HeapDump::default() };
    let (origin, sets) = (Origin::of_heap_dump(file, "Example VM 21".into()), sets(xml));
    heapsets_analysis::report(&origin, snapshot, &Query { retainers: true, ..Query::new(&sets) })
        .unwrap()
        .report
}

#[test]
fn what_has_no_path_is_shown_from_its_top() {
    let heap = "@App CURRENT a:Session
                e:Entry value b:Session
                map:Cache first e";
    check("path_unknown", &report_of(&dump(heap, vec![BlindSpot::ClassFields]), SESSIONS));
}

#[test]
fn a_partial_dump_says_so_first() {
    check_text(
        "partial_dump",
        &report_of(&dump("@App CURRENT a:Session", vec![BlindSpot::RestOfDump]), SESSIONS),
    );
}

#[test]
fn the_tops_are_the_fewest_objects_that_lead_to_the_rest() {
    let sketch = Sketch::new(
        "e:E next f:F
         c:C next d:D next c
         d other e
         top:T weakly w:W ~ weak:V
         @App HELD x:X ~soft soft:S",
    );
    let mut expected = ["c", "top", "weak"].map(|name| sketch.object_id(name));
    let snapshot =
        SnapshotBuilder { collected: Some(Collected::Unknown), ..sketch.builder() }.build().unwrap();
    expected.reverse();
    assert_eq!(snapshot.heap().untraced.as_ref().unwrap().held, expected);
}

#[test]
fn an_object_without_a_path_changes_no_retained_size_of_the_others() {
    let xml = "<set name='kept' max-objects='0'><and><objects class='Session'/>
               <retained-objects><objects class='Registry'/></retained-objects></and></set>";
    let report =
        report_of(&dump("@App ALL r:Registry one a:Session\n cache:Annotations of a", Vec::new()), xml);
    assert_eq!((report.sets[0].verdict, report.sets[0].paths[0].other_holders.len()), (Verdict::Fail, 0));
    let registry = &report.retainers.unwrap().tree[0].children[0];
    assert_eq!((&*registry.class, registry.retained_bytes), ("Registry", 32));
}

#[test]
fn a_weak_referent_counts_as_held_only_if_there_was_a_collection() {
    let heap = "@App CURRENT a:Session\n @App LAST w:Ref ~ b:Session";
    let litter: String = (0..9).map(|number| format!("\n s{number}:java.lang.StringBuilder")).collect();
    for (text, scope) in
        [(heap.to_owned(), "path-unknown"), (heap.to_owned() + &litter, "weak-soft-reachable")]
    {
        let set = &report_of(&dump(&text, Vec::new()), SESSIONS).sets[0];
        let scopes = set.scopes.iter().filter(|part| part.tally.objects == 1).map(|part| &*part.name);
        assert_eq!(
            (set.verdict, Vec::from_iter(scopes)),
            (Verdict::Inconclusive, vec!["strong-reachable", scope])
        );
    }
}

#[test]
fn a_verdict_that_an_object_without_a_path_could_overturn_is_inconclusive() {
    let (sessions, ignore) = ("<objects class='Session'/>", "<ignore class='App' field='KNOWN'/>");
    let retaining =
        |class: &str| format!("<set name='s' max-retained-bytes='40'><objects class='{class}'/></set>");
    for (heap, xml) in [
        (
            "@App CLEANERS c:Cleaner ~phantom a:Session",
            format!("<set name='s' max-objects='0'>{sessions}</set>"),
        ),
        (
            "@App KNOWN a:Session\n map:Map value a",
            format!("<set name='s' max-objects='0'>{ignore}{sessions}</set>"),
        ),
        // The map could be that of the loader's class.
        ("@App PLUGINS l:Loader defines @Plugin\n map:Map value big:Data", retaining("Loader")),
        ("@App ONE o:Owner data d:Data more e:Data\n map:Map value d", retaining("Owner")),
    ] {
        assert_eq!(report_of(&dump(heap, Vec::new()), &xml).sets[0].verdict, Verdict::Inconclusive, "{heap}");
    }
}

/// Each object has a class of its own, and the dump lacks some of the static fields that hold them.
#[test]
fn on_random_heaps_each_path_is_real_and_no_verdict_is_wrong() {
    const OBJECTS: u32 = 12;
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut object = || random.u32(..OBJECTS);
        let references: BTreeSet<_> = (0..14).map(|_| (object(), object())).collect();
        let [recorded, lost] = [[object()].to_vec(), [object(), object()].to_vec()];
        let text = |roots: &[u32]| {
            let objects = (0..OBJECTS).map(|it| format!("o{it}:C{it}\n"));
            let fields = references.iter().map(|(from, to)| format!("o{from} to{to} o{to}\n"));
            objects
                .chain(fields)
                .chain(roots.iter().map(|it| format!("@App ROOT{it} o{it}\n")))
                .collect::<String>()
        };
        let xml = format!(
            "<set name='s' max-objects='1'><or><objects class='C{}'/><objects class='C{}'/></or></set>",
            object(),
            object()
        );
        let truth =
            report(&heapsets_sketch::sketch(&text(&[&recorded[..], &lost].concat())), &xml).sets[0].verdict;
        let found = &report_of(&dump(&text(&recorded), Vec::new()), &xml).sets[0];
        assert!([truth, Verdict::Inconclusive].contains(&found.verdict), "seed {seed}");
        let paths = found.paths.iter().flat_map(|path| path.other_holders.iter().chain([path]));
        for step in paths.flat_map(|path| &path.steps).filter(|step| step.class != "App") {
            let number = |class: &str| class[1..].parse().unwrap();
            assert!(references.contains(&(number(&step.class), number(&step.target))), "seed {seed}");
        }
    }
}
