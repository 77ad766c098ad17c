//! The analysis under an allocator that refuses to go over a limit.
//!
//! An allocation that cannot fail aborts this whole program with "memory allocation of N bytes failed". To see
//! which one it was, run it again with `RUST_BACKTRACE=1`.

mod heaps;

use std::alloc::System;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::UNIX_EPOCH;

use cap::Cap;
use heapsets_analysis::changes::Series;
use heapsets_analysis::memory::MemoryLimit;
use heapsets_analysis::{Origin, Query, members_among, memory};
use heapsets_engine::Pattern;
use heapsets_engine::heap::{BuildError, Caller, GraphFull, Root, RootKind, Snapshot};
use heapsets_engine::language::{SetDefinition, parse};
use heapsets_engine::memory::OutOfMemory;
use heapsets_formats::options::Format;
use heapsets_formats::report::{Code, Report, Trigger};

use heaps::{Draft, OBJECTS, SHAPES, Shape};

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

/// What does not grow with the heap: the engine's headroom, tables of classes, and the report.
const FIXED_BYTES: u64 = 128 << 10;
/// This is less than a set of objects takes.
const SMALLEST_STEP: u64 = 48 << 10;

const PLAIN_SETS: &str = "
    <set name='nodes' max-objects='0'><objects class='Node'/></set>
    <set name='last' max-objects='0'><objects class='Last'/></set>";
const IGNORING_SET: &str = "
    <set name='ignoring' max-retained-bytes='0'><objects class='Last'/><ignore class='Main' field='FIRST'/></set>";
const COMPLEX_SET: &str = "
    <set name='complex'><and>
      <reachable-objects><from><objects class='Node'><where field='other' equals='null'/></objects></from></reachable-objects>
      <or><retained-objects><objects class='Last'/></retained-objects><not><generation name='*'/></not><roots/></or>
    </and></set>";

/// The limit is for the whole process, so the tests take turns.
fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work` with only this many more bytes to allocate.
fn within<T>(bytes: u64, work: impl FnOnce() -> T) -> T {
    ALLOCATOR.set_limit(ALLOCATOR.allocated() + bytes as usize).unwrap();
    let result = work();
    ALLOCATOR.set_limit(usize::MAX).unwrap();
    result
}

/// Limits from `bytes` down to almost nothing.
fn falling_limits(bytes: u64) -> impl Iterator<Item = u64> {
    std::iter::successors(Some(bytes), |&limit| limit.checked_sub(SMALLEST_STEP.max(limit / 6)))
        .filter(|&limit| limit >= SMALLEST_STEP)
}

fn snapshot(shape: Shape) -> Snapshot {
    Draft::new().fill(shape).unwrap().build().unwrap()
}

fn sets(parts: &[&str]) -> Vec<SetDefinition> {
    parse(&format!("<sets>{}</sets>", parts.concat()), "set").unwrap()
}

fn report(snapshot: &Snapshot, query: &Query<'_>) -> Result<Report, OutOfMemory> {
    let origin = Origin {
        trigger: Trigger::Dump,
        walker: "direct",
        fallback_reason: None,
        is_forked: false,
        in_place_reason: None,
        sampling: None,
        heap_dump: None,
        pid: 1,
        time: UNIX_EPOCH,
        jvm: String::new(),
    };
    heapsets_analysis::report(&origin, snapshot, query).map(|findings| findings.report)
}

fn has(report: &Report, code: Code) -> bool {
    report.diagnostics.iter().any(|diagnostic| diagnostic.code == code)
}

#[test]
fn an_analysis_stays_within_its_estimate() {
    let _turn = take_turn();
    let (plain, ignoring, complex) =
        (sets(&[PLAIN_SETS]), sets(&[IGNORING_SET]), sets(&[IGNORING_SET, COMPLEX_SET]));
    let mut too_low = Vec::new();
    for (name, shape) in SHAPES {
        let snapshot = snapshot(shape);
        let graph = &snapshot.heap().graph;
        for (details, query, estimate) in [
            ("no details", Query { paths: 0, ..Query::new(&complex) }, memory::without_details(graph)),
            ("paths", Query::new(&plain), memory::with_paths(graph)),
            (
                "ignores",
                Query::new(&ignoring),
                memory::with_paths(graph) + memory::for_ignored_fields(graph, &ignoring),
            ),
            ("retainers", Query { retainers: true, ..Query::new(&[]) }, memory::with_retainers(graph)),
            ("holders", Query { holders: true, ..Query::new(&[]) }, memory::with_holders(snapshot.heap())),
        ] {
            let found = within(estimate - graph.bytes() as u64 + FIXED_BYTES, || report(&snapshot, &query));
            if !found.is_ok_and(|report| report.diagnostics.is_empty()) {
                too_low.push(format!("{name}, with {details}"));
            }
        }
    }
    assert_eq!(too_low, [""; 0]);
}

#[test]
fn the_overview_of_the_hardest_heaps_stays_within_its_estimate() {
    let _turn = take_turn();
    for shape in [heaps::doubly_linked_list, heaps::reversed_list] {
        let (snapshot, query) = (snapshot(shape), Query { retainers: true, ..Query::new(&[]) });
        let graph = &snapshot.heap().graph;
        let limit = memory::with_retainers(graph) - graph.bytes() as u64 + FIXED_BYTES;
        let found = within(limit, || report(&snapshot, &query)).unwrap();
        assert!(found.diagnostics.is_empty(), "{:?}", found.diagnostics);
        assert_eq!(found.retainers.unwrap().tally.objects, u64::from(OBJECTS));
    }
}

/// So many static lists, each with this many elements.
fn many_lists(lists: usize, length: usize) -> Snapshot {
    let elements = |list| (0..length).map(move |element| format!("a{list} [] e{list}-{element}:a.Event\n"));
    let lines = |list| {
        let holder = format!("@a.Main F{list} l{list}:$ArrayList elementData a{list}:Object[]\n");
        std::iter::once(holder).chain(elements(list))
    };
    heapsets_sketch::sketch(&(0..lists).flat_map(lines).collect::<String>())
}

#[test]
fn growth_stays_within_its_estimate_even_if_everything_grows() {
    let _turn = take_turn();
    let mut series = Series::new(32);
    for length in [8, 16, 24] {
        let query = Query { holders: true, ..Query::new(&[]) };
        let mut report = report(&many_lists(3000, length), &query).unwrap();
        within(memory::for_growth(report.holders.as_ref().unwrap().nodes.len()), || {
            series.add(&report, None);
            series.fill_in(&mut report);
            report.render(Format::Json)
        });
        assert_eq!(report.steady_growth().count(), if length == 24 { 200 } else { 0 });
    }
}

#[test]
fn a_tree_of_holders_with_unusually_many_nodes_is_cut_to_the_limit() {
    let _turn = take_turn();
    let snapshot = many_lists(3000, 8);
    let memory_limit = MemoryLimit::new(Some(memory::with_holders(snapshot.heap()) + (200 << 10)), None);
    let found = report(&snapshot, &Query { holders: true, memory_limit, ..Query::new(&[]) }).unwrap();
    let nodes = found.holders.unwrap().nodes;
    assert!(
        nodes.len() <= memory::max_holder_nodes(&snapshot.heap().graph, memory_limit) && nodes.len() < 3000
    );
    assert_eq!(nodes[0].objects, found.live.unwrap().objects);
}

/// A linked list has the longest paths. Its graph takes 18 bytes for each object, and the target is 32.
#[test]
fn grouping_a_linked_list_takes_at_most_14_bytes_for_each_object() {
    let _turn = take_turn();
    let (snapshot, sets) = (snapshot(heaps::linked_list), sets(&[PLAIN_SETS]));
    let report =
        within(14 * u64::from(OBJECTS) + FIXED_BYTES, || report(&snapshot, &Query::new(&sets[..1]))).unwrap();
    assert_eq!(report.sets[0].paths[0].tally.objects, u64::from(OBJECTS) - 3);
}

#[test]
fn a_lack_of_memory_gives_an_error_or_a_true_report() {
    let _turn = take_turn();
    let sets = sets(&[PLAIN_SETS, IGNORING_SET, COMPLEX_SET]);
    let query = Query { retainers: true, holders: true, ..Query::new(&sets) };
    for shape in [heaps::queue, heaps::linked_map] {
        let mut builder = Draft::new().fill(shape).unwrap();
        // Roots can be as many as objects.
        builder.roots.extend((2..OBJECTS / 16).map(|object| Root { object, kind: RootKind::JniGlobal }));
        let snapshot = builder.build().unwrap();
        let whole = report(&snapshot, &query).unwrap();
        let without_paths = report(&snapshot, &Query { paths: 0, ..query }).unwrap();
        let mut outcomes = Vec::new();
        for limit in falling_limits(48 * u64::from(OBJECTS)) {
            let Ok(found) = within(limit, || report(&snapshot, &query)) else {
                outcomes.push("an error");
                continue;
            };
            let expected = if has(&found, Code::PathsLeftOut) { &without_paths } else { &whole };
            assert_eq!(found.sets, expected.sets, "within {limit} bytes");
            assert_eq!(found.retainers.is_none(), has(&found, Code::RetainersLeftOut));
            assert!(found.retainers.is_none() || found.retainers == expected.retainers);
            assert_eq!(found.holders.is_none(), has(&found, Code::HoldersLeftOut));
            assert!(found.holders.is_none() || found.holders == whole.holders);
            outcomes.push(if has(&found, Code::PathsLeftOut) {
                "no paths"
            } else if found == whole {
                "everything"
            } else {
                "no retainers"
            });
        }
        outcomes.dedup();
        assert!(
            outcomes.starts_with(&["everything"]) && outcomes.ends_with(&["no paths", "an error"]),
            "{outcomes:?}"
        );
    }
}

/// Checks that `work` gives the right result with plenty of memory, and the expected error with almost
/// none. Each limit in between must give one of the two.
#[track_caller]
fn check_limits<Input, T: PartialEq + std::fmt::Debug, E: PartialEq + std::fmt::Debug>(
    prepare: impl Fn() -> Input,
    work: impl Fn(Input) -> Result<T, E>,
    error: E,
) {
    let expected = work(prepare());
    let mut outcomes = Vec::new();
    for limit in falling_limits(80 * u64::from(OBJECTS)) {
        let input = prepare();
        outcomes.push(within(limit, || work(input)));
        outcomes.dedup();
    }
    assert!(
        outcomes == [expected, Err(error)],
        "{:?}",
        outcomes.iter().map(Result::is_ok).collect::<Vec<_>>()
    );
}

#[test]
fn building_a_graph_can_run_out_of_memory() {
    let _turn = take_turn();
    let build = |draft: Draft| {
        let graph = draft.fill(heaps::linked_map)?.graph;
        Ok((
            graph.edge_count(),
            (0..graph.object_count() as u32).map(|object| graph.size(object)).sum::<u64>(),
        ))
    };
    check_limits(Draft::new, build, GraphFull::Memory);
}

#[test]
fn taking_out_the_caller_can_run_out_of_memory() {
    let _turn = take_turn();
    let prepare = || {
        let mut builder = Draft::new().fill(heaps::array).unwrap();
        let releasers = vec![Pattern::new("Main")];
        builder.caller = Some(Caller { released: (2..OBJECTS).collect(), releasers, ..Caller::default() });
        builder
    };
    let link_count = |snapshot: Snapshot| snapshot.heap().links.len();
    check_limits(prepare, |builder| builder.build().map(link_count), BuildError::OutOfMemory(OutOfMemory));
}

#[test]
fn listing_members_can_run_out_of_memory() {
    let _turn = take_turn();
    let (snapshot, sets) = (snapshot(heaps::linked_list), sets(&[PLAIN_SETS]));
    let candidates: Vec<_> = (0..OBJECTS).map(Some).collect();
    check_limits(
        || (),
        |()| members_among(&snapshot, &sets[0], &candidates).map(|all| all.len()),
        OutOfMemory,
    );
}
