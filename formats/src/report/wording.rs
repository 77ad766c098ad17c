//! The words that the text and the HTML form share.

use super::allocation_text;
use super::schema::{
    HeapDump, Ignored, Layout, Limit, Loader, Path, Report, Retainer, Root, SetReport, Step, ThreadKind,
    Threads, Trigger, Verdict,
};
use crate::text::{count, number, shortened, size};

/// The most code sources that are shown for a loader. The JSON form has all of them.
const MAX_CODE_SOURCES: usize = 3;
const STRONG: &str = "strong-reachable";

/// A retainer with a smaller percentage of the heap is shown with fewer details.
pub const DETAIL_PERCENT: f64 = 1.0;
pub const STALE: &str = "the entry's key is dead, but its value stays until the map is next cleaned up";
const FOLDED: &str = "they are at different places in one linked structure; this is the path to one of them";
pub const SEARCH_CUT_SHORT: &str = "the search for other holders was cut short; there may be more";

/// Why or from what the report was made, when, and of which JVM.
pub fn origin(report: &Report) -> Vec<String> {
    let (time, jvm) = (report.time.clone(), report.jvm.clone());
    let Some(dump) = &report.heap_dump else {
        return vec![trigger(report).to_owned(), time, format!("pid {}", report.pid), jvm];
    };
    let which = if dump.count > 1 {
        format!("dump {} of {} in", dump.number, dump.count)
    } else {
        "the heap dump".to_owned()
    };
    let parts = [format!("of {which} {}", shortened(&dump.file)), time, jvm];
    parts.into_iter().filter(|part| !part.is_empty()).collect()
}

fn trigger(report: &Report) -> &'static str {
    match report.trigger {
        Trigger::Exit => "at exit",
        Trigger::Signal => "on a signal or JVMTI.data_dump",
        Trigger::Dump => "on request",
        Trigger::Periodic => "on schedule",
        Trigger::Oom => "on OutOfMemoryError",
        Trigger::Heap => "on a filling heap",
    }
}

/// The size of the live heap, and the time that the capture took.
pub fn heap_and_pause(report: &Report) -> String {
    let live =
        report.live.map(|live| format!("{}, {}. ", count(live.objects, "live object"), size(live.bytes)));
    let Report { pause_ms, total_ms, walker, .. } = report;
    if let Some(HeapDump { layout: Layout { header, reference, alignment, .. }, .. }) = report.heap_dump {
        return format!(
            "{}Analysed in {:.1} s. Sizes are for {header}-byte headers, {reference}-byte references and \
             {alignment}-byte alignment.",
            live.unwrap_or_default(),
            total_ms / 1000.0
        );
    }
    let place = if report.snapshot { " in a forked copy" } else { "" };
    format!(
        "{}Paused {pause_ms:.1} ms of {total_ms:.1} ms in all, {walker} walker{place}.",
        live.unwrap_or_default()
    )
}

/// Whether the set has no figures, because the capture was abandoned.
pub fn is_uncounted(set: &SetReport) -> bool {
    set.verdict == Verdict::Inconclusive && set.scopes.is_empty()
}

pub fn headline(set: &SetReport) -> String {
    format!("{}: {}", set.name, figures_and_verdict(set))
}

pub fn figures_and_verdict(set: &SetReport) -> String {
    if is_uncounted(set) {
        return verdict(set);
    }
    let (objects, bytes) = (count(set.tally.objects, "object"), size(set.tally.bytes));
    format!("{objects}, {bytes}, retaining {}. {}", size(set.retained_bytes), verdict(set))
        .trim_end()
        .to_owned()
}

fn verdict(set: &SetReport) -> String {
    let limits = |over: bool| {
        let limits = set.budget.iter().filter(|limit| (limit.found > limit.allowed) == over);
        let describe = |Limit { name, allowed, found }: &Limit| {
            format!("{name} {}, found {}", number(*allowed), number(*found))
        };
        let ignored = set.ignored.iter().fold(0, |all: u64, rule| all.saturating_add(rule.tally.objects));
        let ignored = (ignored > 0).then(|| format!("{} ignored", number(ignored)));
        let all = limits.map(describe).chain(ignored).collect::<Vec<_>>().join("; ");
        if all.is_empty() { all } else { format!(" ({all})") }
    };
    match set.verdict {
        Verdict::None => String::new(),
        Verdict::Pass => format!("Within budget{}.", limits(false)),
        Verdict::Fail => format!("Over budget{}.", limits(true)),
        Verdict::Inconclusive => {
            format!("Inconclusive: {}.", set.reason.as_deref().unwrap_or("no reason given"))
        }
    }
}

pub fn ignored(Ignored { class, field, reason, .. }: &Ignored) -> String {
    let field = (!field.is_empty()).then(|| format!("{class}.{field}"));
    Vec::from_iter(field.into_iter().chain(reason.clone())).join(": ")
}

/// The labels that say how a path differs from an ordinary strong path.
pub fn marks(path: &Path) -> Vec<&str> {
    let scope = Some(path.scope.as_str()).filter(|&scope| scope != STRONG && !scope.is_empty());
    [scope, path.ignored_by.map(|_| "ignored"), path.stale.then_some("stale")].into_iter().flatten().collect()
}

pub fn root(root: &Root) -> String {
    let object = object(&root.class, root.is_class, None);
    match (root.thread.as_ref().filter(|name| !name.is_empty()), root.kind.as_str()) {
        (Some(name), "thread" | "frame") => format!("thread \"{}\"", shortened(name)),
        (None, "thread" | "frame") => format!("a thread, {object}"),
        (_, "") => "a root".to_owned(),
        (_, "class") if root.is_class => object,
        (_, "jni-global") => format!("{object}, held by a JNI global reference"),
        (_, "monitor") => format!("{object}, in use as a monitor"),
        (_, "unknown") => format!("{object}, held, path unknown"),
        _ => format!("{object}, held by the JVM"),
    }
}

/// The object that a path's step leads to.
pub fn target(path: &Path, index: usize) -> String {
    let thread = path.steps.get(index + 1).map_or(&path.thread, |next| &next.thread);
    object(&path.steps[index].target, path.steps[index].target_is_class, thread.as_deref())
}

fn object(class: &str, is_class: bool, thread: Option<&str>) -> String {
    let thread = thread
        .filter(|name| !name.is_empty())
        .map(|name| format!(" \"{}\"", shortened(name)))
        .unwrap_or_default();
    format!("{}{}{thread}", if is_class { "class " } else { "" }, shortened(class))
}

pub fn reference(step: &Step) -> String {
    let contents = match step.slot.as_deref() {
        None if step.kind != "element" => "",
        Some("key") => "[…].key",
        Some("value") => "[…].value",
        _ => "[…]",
    };
    let reference = reference_name(&step.kind, step.field.as_deref().or(step.method.as_deref())) + contents;
    if step.repeats > 1 { format!("{reference} × {}", number(step.repeats)) } else { reference }
}

fn reference_name(kind: &str, name: Option<&str>) -> String {
    let name = shortened(name.unwrap_or("(unknown)"));
    match kind {
        "field" => name.into_owned(),
        "static-field" => format!("static {name}"),
        "element" => String::new(),
        "local" => format!("(local in {name})"),
        "jni-local" => format!("(JNI local in {name})"),
        "running-method" => format!("(running {name})"),
        kind => format!("({})", kind.replace('-', " ")),
    }
}

/// Returns the reference from the parent retainer, and a description of the retainer itself.
pub fn retainer(retainer: &Retainer) -> (String, String) {
    let reference = match retainer.kind.as_deref() {
        None => "(jointly)".to_owned(),
        Some("element") => "[…]".to_owned(),
        Some(kind) if retainer.method.is_some() => reference_name(kind, retainer.method.as_deref()),
        Some("local" | "jni-local") => "(local)".to_owned(),
        Some("running-method") => "(running)".to_owned(),
        Some(kind) => reference_name(kind, retainer.field.as_deref()),
    };
    let Retainer { class, is_class, thread, objects, .. } = retainer;
    let description = match (objects, thread) {
        (0 | 1, _) => object(class, *is_class, thread.as_deref()),
        (_, Some(name)) if retainer.threads.is_none() => {
            format!("{} × {}, the largest \"{}\"", number(*objects), shortened(class), shortened(name))
        }
        _ => format!("{} × {}", number(*objects), object(class, *is_class, thread.as_deref())),
    };
    (reference, description)
}

/// The lines below a retainer that has this percentage of the heap.
pub fn retainer_remarks(retainer: &Retainer, percent: f64) -> Vec<String> {
    let which = if retainer.objects > 1 { "the largest is " } else { "" };
    let path = retainer.path.iter().map(|path| format!("{which}reached from {}", path_on_one_line(path)));
    let lines = path.chain(retainer.threads.iter().flat_map(threads));
    lines.filter(|_| percent >= DETAIL_PERCENT).collect()
}

pub fn path_on_one_line(path: &Path) -> String {
    [root(&path.root)].into_iter().chain(path.steps.iter().map(reference)).collect::<Vec<_>>().join(" → ")
}

/// The lines below a path, which say more about its group.
pub fn remarks(path: &Path) -> Vec<String> {
    let folded = path.folded.then(|| FOLDED.to_owned());
    let values = path.values.iter().map(|value| format!("for example {}", shortened(value)));
    let threads = path.threads.iter().flat_map(threads);
    let sites = allocation_text::remarks(path.allocations.as_deref());
    folded.into_iter().chain(threads).chain(loaders(path)).chain(values).chain(sites).collect()
}

/// One line for each kind of thread.
fn threads(Threads { count: all, kinds }: &Threads) -> Vec<String> {
    let line = |ThreadKind { name, frame, is_virtual, count: alike }: &ThreadKind| {
        let threads = count(*alike, if *is_virtual { "virtual thread" } else { "thread" });
        let frame = frame.as_ref().map(|frame| format!(" in {}", shortened(frame))).unwrap_or_default();
        object(&threads, false, Some(name)) + &frame
    };
    let others = kinds.iter().fold(*all, |left, kind| left.saturating_sub(kind.count));
    kinds
        .iter()
        .map(line)
        .chain((others > 0).then(|| format!("and {}", count(others, "other thread"))))
        .collect()
}

/// One line for each loader of a path's group. Loaders with the same details share a line.
fn loaders(path: &Path) -> Vec<String> {
    let mut lines: Vec<_> =
        path.loaders.chunk_by(Loader::eq).map(|same| loader(&same[0], same.len())).collect();
    let more = path.tally.objects.saturating_sub(path.loaders.len() as u64);
    lines.extend((!lines.is_empty() && more > 0).then(|| format!("and {}", count(more, "more loader"))));
    lines
}

fn loader(loader: &Loader, alike: usize) -> String {
    let noun = if alike > 1 { format!("{alike} loaders") } else { "loader".to_owned() };
    let id = loader.trace_id.as_ref().map(|id| format!(" {id}")).unwrap_or_default();
    let generation = loader
        .generation
        .as_ref()
        .map(|name| format!(" of generation {},", shortened(name)))
        .unwrap_or_default();
    let mut sources: Vec<_> =
        loader.code_sources.iter().take(MAX_CODE_SOURCES).map(|source| shortened(source)).collect();
    if loader.code_sources.len() > MAX_CODE_SOURCES {
        sources.push(format!("and {} more", loader.code_sources.len() - MAX_CODE_SOURCES).into());
    }
    let sources = if sources.is_empty() { String::new() } else { format!(" from {}", sources.join(", ")) };
    format!("{noun}{id}{generation} with {}{sources}", count(loader.classes, "class"))
}

pub fn percent(part: u64, whole: u64) -> f64 {
    (100.0 * part as f64 / whole.max(1) as f64).min(100.0)
}
