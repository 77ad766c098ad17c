//! The text form of a report. A path reads downward from its root.

use super::{Limit, Part, Path, Report, Root, SetReport, Step, Trigger, Verdict};
use crate::text::{count, number, printable, size};

/// The JSON form has them all.
const MAX_CLASSES: usize = 10;
const MAX_GENERATIONS: usize = 30;
/// Deeper steps are not indented further.
const MAX_INDENT: usize = 12;
const STRONG: &str = "strong-reachable";

pub fn render(report: &Report) -> String {
    let when = match report.trigger {
        Trigger::Exit => "at exit",
        Trigger::Signal => "on a signal or JVMTI.data_dump",
        Trigger::Dump => "on request",
        Trigger::Periodic => "on schedule",
        Trigger::Oom => "on OutOfMemoryError",
    };
    let live =
        report.live.map(|live| format!("{}, {}. ", count(live.objects, "live object"), size(live.bytes)));
    let mut lines = vec![
        format!("heapsets report {when}, {}, pid {}, {}", report.time, report.pid, report.jvm),
        format!(
            "{}Paused {:.1} ms of {:.1} ms in all, {} walker.",
            live.unwrap_or_default(),
            report.pause_ms,
            report.total_ms,
            report.walker
        ),
    ];
    for set in &report.sets {
        lines.extend([String::new(), headline(set)]);
        lines.extend(details(set, report.generations.len() > 1));
    }
    lines.push(String::new());
    lines.extend(report.warnings.iter().map(|warning| format!("Warning: {warning}")));
    lines.extend(report.notes.iter().map(|note| format!("Note: {note}")));
    if !report.unseen.is_empty() {
        lines.push(format!("Not seen: {}.", report.unseen.join("; ")));
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}

pub fn render_set(set: &SetReport) -> String {
    let lines = [vec![headline(set)], details(set, set.generations.len() > 1)].concat();
    lines.iter().map(|line| printable(line) + "\n").collect()
}

pub fn headline(set: &SetReport) -> String {
    let reason = set.reason.as_deref().unwrap_or_default();
    if set.verdict == Verdict::Inconclusive && set.scopes.is_empty() {
        return format!("{}: Inconclusive: {reason}.", set.name);
    }
    let limits = |over: bool| {
        let limits = set.budget.iter().filter(|limit| (limit.found > limit.allowed) == over);
        let describe = |Limit { name, allowed, found }: &Limit| {
            format!("{name} {}, found {}", number(*allowed), number(*found))
        };
        limits.map(describe).collect::<Vec<_>>().join("; ")
    };
    let verdict = match set.verdict {
        Verdict::None => String::new(),
        Verdict::Pass => format!(" Within budget ({}).", limits(false)),
        Verdict::Fail => format!(" Over budget ({}).", limits(true)),
        Verdict::Inconclusive => format!(" Inconclusive: {reason}."),
    };
    let (objects, bytes) = (count(set.tally.objects, "object"), size(set.tally.bytes));
    format!("{}: {objects}, {bytes}, retaining {}.{verdict}", set.name, size(set.retained_bytes))
}

fn details(set: &SetReport, with_generations: bool) -> Vec<String> {
    let mut lines = Vec::from_iter(set.description.iter().map(|description| format!("  {description}")));
    if set.tally.objects == 0 {
        return lines;
    }
    lines.push(String::new());
    lines.extend(table("scope", &set.scopes, set.scopes.len()));
    lines.extend(table("class", &set.classes, MAX_CLASSES));
    if with_generations {
        lines.extend(table("generation", &set.generations, MAX_GENERATIONS));
    }
    for group in &set.paths {
        lines.push(String::new());
        lines.extend(path(group));
    }
    if set.more_paths > 0 {
        lines.extend([
            String::new(),
            format!("  … and {}; paths=N shows more", count(set.more_paths, "more path")),
        ]);
    }
    lines
}

fn table(title: &str, parts: &[Part], limit: usize) -> Vec<String> {
    let parts: Vec<_> = parts.iter().filter(|part| part.tally.objects > 0).collect();
    let row = |(index, part): (usize, &&Part)| {
        let title = if index == 0 { title } else { "" };
        format!(
            "  {title:<10} {:>11} {:>9}  {}",
            number(part.tally.objects),
            size(part.tally.bytes),
            part.name
        )
    };
    let more = parts.len().checked_sub(limit).filter(|&more| more > 0);
    let more = more.map(|more| format!("{:36}… and {} more", "", number(more as u64)));
    parts.iter().take(limit).enumerate().map(row).chain(more).collect()
}

fn path(path: &Path) -> Vec<String> {
    let scope = if path.scope == STRONG { String::new() } else { format!(", {}", path.scope) };
    let title = format!("{} × {}{scope}", number(path.tally.objects), path.class);
    let mut lines =
        vec![format!("  {title:<58} signature {}", path.signature), format!("      {}", root(&path.root))];
    let label = |(depth, step): (usize, &Step)| {
        format!("{}└ {}", "  ".repeat(depth.min(MAX_INDENT)), reference(step))
    };
    let labels: Vec<_> = path.steps.iter().enumerate().map(label).collect();
    let width = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0).min(54);
    for (index, (step, label)) in path.steps.iter().zip(labels).enumerate() {
        if step.omitted_before > 0 {
            lines.push(format!(
                "      {}… {}",
                "  ".repeat(MAX_INDENT),
                count(step.omitted_before, "more step")
            ));
        }
        let thread = path.steps.get(index + 1).and_then(|next| next.thread.as_ref());
        let thread = thread.map(|name| format!(" \"{name}\"")).unwrap_or_default();
        lines.push(format!("      {label:<width$}  {}{thread}", object(&step.target, step.target_is_class)));
    }
    lines
}

fn root(root: &Root) -> String {
    let object = object(&root.class, root.is_class);
    match (&root.thread, root.kind.as_str()) {
        (Some(name), "thread" | "frame") => format!("thread \"{name}\""),
        (None, "thread" | "frame") => format!("a thread, {object}"),
        (_, "class") if root.is_class => object,
        (_, "jni-global") => format!("{object}, held by a JNI global reference"),
        (_, "monitor") => format!("{object}, in use as a monitor"),
        _ => format!("{object}, held by the JVM"),
    }
}

fn object(class: &str, is_class: bool) -> String {
    format!("{}{class}", if is_class { "class " } else { "" })
}

fn reference(step: &Step) -> String {
    let name = step.field.as_deref().or(step.method.as_deref()).unwrap_or("(unknown)");
    let reference = match step.kind.as_str() {
        "field" => name.to_owned(),
        "static-field" => format!("static {name}"),
        "element" => "[…]".to_owned(),
        "local" => format!("(local in {name})"),
        "jni-local" => format!("(JNI local in {name})"),
        "running-method" => format!("(running {name})"),
        kind => format!("({})", kind.replace('-', " ")),
    };
    if step.repeats > 1 { format!("{reference} × {}", number(step.repeats)) } else { reference }
}
