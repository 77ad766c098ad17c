//! The words and codes of all diagnostics.

use heapsets_analysis::memory::{self, MemoryLimit};
use heapsets_analysis::{Origin, Query, abandoned};
use heapsets_engine::heap::{BlindSpot, SnapshotBuilder};
use heapsets_formats::report::{Code, Report, Trigger, Verdict};
use heapsets_sketch::{Sketch, sketch};

use crate::fixture::*;

pub const DOORS: &str = "
    @shop.State<java.lang.Enum CLOSED closed:shop.State
    @shop.House MAIN house:shop.House doors all:shop.Door[] [] door:shop.Door state closed
    door width =90
    door lock null";
const DOOR_SET: &str = "<set name='doors' max-objects='0'><objects class='shop.Door'/></set>";

fn codes(report: &Report) -> Vec<Code> {
    report.diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

#[test]
fn mistakes_in_sets() {
    let doors = |condition: &str| format!("<objects class='shop.Door'><where {condition}/></objects>");
    let through = |field: &str| {
        format!(
            "<reachable-objects>
               <from><objects class='shop.House'/></from>
               <object-filter><objects class='shop.Door'/></object-filter>
               <field-filter><class name='shop.House'><allowed field='{field}'/></class></field-filter>
             </reachable-objects>"
        )
    };
    let mistakes = [
        "<objects class='shop.Dor'/>".to_owned(),
        doors("field='stat' equals='CLOSED'"),
        doors("field='state' equals='CLOSD'"),
        doors("field='lock' equals='RUSTY'"),
        doors("field='width' equals='null'"),
        doors("field='state' equals='1'"),
        "<generation name='#2*'/>".to_owned(),
        through("dors"),
        through("doors"),
    ];
    let ignores = "<ignore class='shop.Huose' field='doors'/><ignore class='shop.House' field='dors'/>";
    let set = format!("<set name='typos' max-objects='0'><or>{}</or>{ignores}</set>", mistakes.concat());
    let mut report = report(&sketch(DOORS), &set);
    check("mistakes", &report);
    heapsets_analysis::strict::apply(&mut report, |_| false);
    check_text("mistakes_when_strict", &report);
}

#[test]
fn blind_spots_of_the_source() {
    let sketch = Sketch::new(DOORS);
    let door = sketch.class_id("shop.Door");
    let mut builder = sketch.builder();
    builder.generations.untracked.grow_and_insert(door as usize);
    builder.blind_spots = vec![
        BlindSpot::JvmHandles,
        BlindSpot::UnusedLocks,
        BlindSpot::CompiledOperands,
        BlindSpot::OptimisedAwayObjects,
        BlindSpot::Continuations,
        BlindSpot::CallSites,
        BlindSpot::Garbage,
    ];
    let sets = sets(
        "<sets>
           <set name='garbage' max-objects='0'><unreachable/></set>
           <set name='new' max-objects='0'><and><objects class='shop.Door'/><generation name='#1*'/></and></set>
         </sets>",
    );
    let fallback_reason = Some("it does not know this collector".to_owned());
    let origin = Origin { trigger: Trigger::Exit, walker: "jvmti", fallback_reason, ..origin() };
    let findings = heapsets_analysis::report(&origin, &builder.build().unwrap(), &Query::new(&sets));
    check("blind_spots", &findings.unwrap().report);
}

/// A report of three sets: one within its budget, one over it, and one without a budget.
fn report_with(blind_spot: BlindSpot, heap: &str) -> Report {
    let builder = Sketch::new(&format!("jni door:shop.Door\n{heap}")).builder();
    let sets = "<sets>
                  <set name='within' max-objects='1'><objects class='shop.Door'/></set>
                  <set name='over' max-objects='0'><objects class='shop.Door'/></set>
                  <set name='without-budget'><objects class='shop.Door'/></set>
                </sets>";
    report(&SnapshotBuilder { blind_spots: vec![blind_spot], ..builder }.build().unwrap(), sets)
}

#[test]
fn unseen_call_sites_spoil_a_pass_and_no_other_verdict() {
    let report = report_with(BlindSpot::CallSites, "");
    let verdicts: Vec<_> = report.sets.iter().map(|set| set.verdict).collect();
    assert_eq!(verdicts, [Verdict::Inconclusive, Verdict::Fail, Verdict::None]);
    check_text("call_sites_unseen", &report);
}

#[test]
fn unseen_frames_spoil_a_pass_only_while_a_virtual_thread_has_a_stack() {
    let with_thread = |state: &str| {
        let thread = "jni worker:java.lang.VirtualThread cont continuation:jdk.internal.vm.Continuation";
        report_with(BlindSpot::VirtualThreadFrames, &format!("{thread}\n{state}"))
    };
    let parked = with_thread("continuation tail chunk:jdk.internal.vm.StackChunk");
    let mounted = with_thread("worker carrierThread carrier:java.lang.Thread");
    let verdicts = [&parked, &mounted, &with_thread("")].map(|report| report.sets[0].verdict);
    assert_eq!(verdicts, [Verdict::Inconclusive, Verdict::Inconclusive, Verdict::Pass]);
    check_text("virtual_thread_frames_unseen", &parked);
}

#[test]
fn garbage_that_looks_like_fillers() {
    let sketch = Sketch::new("jni numbers:int[]");
    let blind_spots = vec![BlindSpot::GarbageOf(vec![sketch.class_id("int[]")])];
    let snapshot = SnapshotBuilder { blind_spots, ..sketch.builder() }.build().unwrap();
    let sets = "<sets>
                  <set name='with-budget' max-objects='0'><unreachable/></set>
                  <set name='without-budget'><unreachable/></set>
                </sets>";
    check_text("fillers", &report(&snapshot, sets));
}

#[test]
fn an_abandoned_capture() {
    let cause = MemoryLimit::new(Some(64 << 20), None).check(65 << 20).unwrap_err().so_far().to_string();
    check(
        "abandoned",
        &abandoned(&origin(), &["#1: JVM initialization".to_owned()], &sets(DOOR_SET), &cause),
    );
}

#[test]
fn details_give_way_to_the_memory_limit_and_the_verdict_stays() {
    let (snapshot, sets) = (sketch(DOORS), sets(DOOR_SET));
    let graph = &snapshot.heap().graph;
    let within = |bytes| {
        let memory_limit = MemoryLimit::new(Some(bytes), None);
        let query = Query { retainers: true, memory_limit, ..Query::new(&sets) };
        findings(&snapshot, &query).report
    };
    let whole = within(memory::with_retainers(graph));
    assert!(whole.diagnostics.is_empty() && whole.retainers.is_some());
    let with_paths = within(memory::with_paths(graph));
    assert_eq!(codes(&with_paths), [Code::RetainersLeftOut]);
    assert_eq!(with_paths.sets, whole.sets);
    let bare = within(100);
    assert_eq!(bare.sets[0].verdict, Verdict::Fail);
    check("details_left_out", &bare);
}
