//! The words of every diagnostic and blind spot in a report.
//!
//! Programs decide by a diagnostic's code. But a jar of an earlier release may meet this library, and it knows
//! only the text. java-tests/tests/released has the phrases that must stay for it.

use heapsets_engine::Diagnostic as SetDiagnostic;
use heapsets_engine::heap::BlindSpot;
use heapsets_engine::memory::OutOfMemory;
use heapsets_formats::report::{Code, Diagnostic, HeapDump, Report, Severity};
use heapsets_formats::text::size;

use crate::memory::MemoryShortage;

/// A doubt about a whole capture.
pub enum CaptureDiagnostic<'a> {
    /// The capture was given up, for this cause.
    Abandoned(&'a str),
    CallSitesUnseen,
    /// The paths need more than the limit. With `None`, the allocator has refused.
    PathsLeftOut(Option<MemoryShortage>),
    /// The retainers need more than the limit. With `None`, the allocator has refused.
    RetainersLeftOut(Option<MemoryShortage>),
    /// The tree of holders needs more than the limit. With `None`, the allocator has refused.
    HoldersLeftOut(Option<MemoryShortage>),
    /// The direct walker could not be used, for this reason.
    WalkerFallback(&'a str),
    /// The heap was not read in a forked copy, for this reason.
    ReadInPlace(&'a str),
    AfterShutdown,
    /// Allocations were to be sampled, and are not, for this reason.
    AllocationsUnavailable(&'a str),
    PartialDump,
    SeveralDumps(&'a HeapDump),
    LayoutUnconfirmed,
    /// A heap dump has no path to objects of this size.
    PathUnknown {
        bytes: u64,
        has_garbage: bool,
    },
}

/// Adds a diagnostic to a report, and its text to the report's notes or warnings.
pub fn add(report: &mut Report, diagnostic: Diagnostic) {
    let message = &diagnostic.message;
    let text = diagnostic.set.as_ref().map_or_else(|| message.clone(), |set| format!("{set}: {message}"));
    match diagnostic.severity {
        Severity::Note => report.notes.push(text),
        Severity::Warning | Severity::Error => report.warnings.push(text),
    }
    report.diagnostics.push(diagnostic);
}

pub fn of_capture(diagnostic: CaptureDiagnostic<'_>) -> Diagnostic {
    use CaptureDiagnostic::*;
    use Severity::{Error, Note, Warning};
    let (code, severity, message) = match diagnostic {
        Abandoned(cause) => (Code::Abandoned, Error, format!("the capture was abandoned: {cause}")),
        CallSitesUnseen => (
            Code::CallSitesUnseen,
            Warning,
            "linked call sites cannot be read on this JVM; an object that only one of them holds is taken for \
             garbage"
                .to_owned(),
        ),
        PathsLeftOut(Some(shortage)) => (Code::PathsLeftOut, Warning, format!("the paths are left out: {shortage}")),
        PathsLeftOut(None) => (Code::PathsLeftOut, Warning, format!("the paths are left out: {OutOfMemory}")),
        RetainersLeftOut(Some(shortage)) => {
            (Code::RetainersLeftOut, Warning, format!("what retains the most memory is left out: {shortage}"))
        }
        RetainersLeftOut(None) => (
            Code::RetainersLeftOut,
            Warning,
            "the process has too little native memory left to find what retains the most".to_owned(),
        ),
        HoldersLeftOut(shortage) => {
            let cause = shortage.map_or(OutOfMemory.to_string(), |shortage| shortage.to_string());
            (Code::HoldersLeftOut, Warning, format!("the holders, from which growth is found, are left out: {cause}"))
        }
        WalkerFallback(reason) => (
            Code::WalkerFallback,
            Note,
            format!("the direct walker, whose pause is shorter, could not be used: {reason}."),
        ),
        ReadInPlace(reason) => {
            (Code::ReadInPlace, Note, format!("the heap was read in place, not in a forked copy: {reason}."))
        }
        AllocationsUnavailable(reason) => {
            (Code::AllocationsUnavailable, Warning, format!("the allocation sites are left out: {reason}"))
        }
        PartialDump => (
            Code::PartialDump,
            Warning,
            "this dump is partial, because its file is cut short. Objects and their holders are missing, so the \
             figures are too low, and no budget can pass."
                .to_owned(),
        ),
        SeveralDumps(HeapDump { number, count, .. }) => (
            Code::SeveralDumps,
            Note,
            format!("the file has {count} dumps, and this is number {number}; `analyze --dump N` reads another."),
        ),
        LayoutUnconfirmed => (
            Code::LayoutUnconfirmed,
            Warning,
            "the addresses in the dump do not confirm this layout of objects, so the sizes may be wrong; \
             `analyze --layout` sets it"
                .to_owned(),
        ),
        PathUnknown { bytes, has_garbage: true } => (
            Code::PathUnknown,
            Note,
            format!(
                "the dump seems to have been written without a collection. Its {} of objects without a path are \
                 treated as garbage, apart from ClassValue values.",
                size(bytes)
            ),
        ),
        PathUnknown { bytes, has_garbage: false } => (
            Code::PathUnknown,
            Note,
            format!(
                "the dump does not say what holds {} of objects. They count as \"held, path unknown\", which \
                 is right if a collection ran before the dump.",
                size(bytes)
            ),
        ),
        AfterShutdown => (
            Code::AfterShutdown,
            Note,
            "taken after the shutdown hooks and the end of main; what they released is not here.".to_owned(),
        ),
    };
    Diagnostic { code, severity, message, ..Diagnostic::default() }
}

/// Gives a warning about the set called `set`.
pub fn of_set(set: &str, diagnostic: &SetDiagnostic) -> Diagnostic {
    use SetDiagnostic::*;
    let (code, subject, suggestion) = match diagnostic {
        UnmatchedClass { pattern, suggestion } => (Code::UnmatchedClass, Some(pattern), suggestion),
        UnmatchedFilterField { field, suggestion, .. }
        | UnmatchedConditionField { field, suggestion, .. } => {
            (Code::UnmatchedField, Some(field), suggestion)
        }
        UnmatchedConstant { constant, suggestion, .. } => {
            (Code::UnmatchedConstant, Some(constant), suggestion)
        }
        UnloadedConstant { constant } => (Code::UnloadedConstant, Some(constant), &None),
        UnmatchedGeneration { pattern, .. } => (Code::UnmatchedGeneration, Some(pattern), &None),
        WrongValueType { field, .. } => (Code::WrongValueType, Some(field), &None),
        UnusedIgnore { class, field, class_is_loaded, suggestion } => {
            (Code::UnusedIgnore, Some(if *class_is_loaded { field } else { class }), suggestion)
        }
        FieldLeadsNowhere { field, .. } => (Code::FieldLeadsNowhere, Some(field), &None),
        UntrackedClass { class } => (Code::UntrackedClass, Some(class), &None),
        GarbageUnseen | GarbageLikeFillers | GarbageCollected => (Code::GarbageUnseen, None, &None),
        GenerationsUnknown => (Code::GenerationsUnknown, None, &None),
        ImplementersUnknown { class } => (Code::ImplementersUnknown, Some(class), &None),
        PathUnknown { .. } => (Code::PathUnknown, None, &None),
        Partial => (Code::PartialDump, None, &None),
        ReferencesUnseen(_) => (Code::ReferencesUnseen, None, &None),
    };
    let question = suggestion.as_ref().map(|name| format!("; did you mean \"{name}\"?")).unwrap_or_default();
    Diagnostic {
        code,
        severity: Severity::Warning,
        set: Some(set.to_owned()),
        subject: subject.cloned(),
        suggestion: suggestion.clone(),
        message: statement(diagnostic) + &question,
    }
}

fn statement(diagnostic: &SetDiagnostic) -> String {
    use SetDiagnostic::*;
    match diagnostic {
        UnmatchedClass { pattern, .. } => format!("no loaded class matches \"{pattern}\""),
        UnmatchedFilterField { class, field, .. } => format!("\"{class}\" has no reference field \"{field}\""),
        UnmatchedConditionField { class, field, .. } => format!("{class} has no instance field \"{field}\""),
        UnmatchedConstant { class: Some(class), constant, .. } => format!("{class} has no constant \"{constant}\""),
        UnmatchedConstant { class: None, constant, .. } | UnloadedConstant { constant } => {
            format!("no loaded enum has a constant \"{constant}\"")
        }
        UnmatchedGeneration { pattern, newest } => {
            format!("no generation matches \"{pattern}\"; the newest is \"{newest}\"")
        }
        WrongValueType { field, is_primitive: true } => {
            format!("\"{field}\" is a primitive; compare it with a number, true or false")
        }
        WrongValueType { field, is_primitive: false } => {
            format!("\"{field}\" holds a reference; for a boxed or atomic value write \"{field}.value\"")
        }
        UnusedIgnore { class, field, class_is_loaded, .. } => {
            let cause = if *class_is_loaded {
                "the class has no strong reference field of that name"
            } else {
                "no loaded class has that name"
            };
            format!("<ignore class=\"{class}\" field=\"{field}\"/> matches no field: {cause}")
        }
        FieldLeadsNowhere { class, field, missing_classes } => {
            let element = |class: &String| format!("<objects class=\"{class}\" subclasses=\"false\"/>");
            format!(
                "the allowed field {class}.{field} leads only to objects that <object-filter> rejects, so nothing \
                 is reached through it; add {} to the filter",
                missing_classes.iter().map(element).collect::<Vec<_>>().join(" and "),
            )
        }
        UntrackedClass { class } => format!(
            "it asks the age of {class}, which is not tracked; narrow the set with <and><objects class=\"…\"/>…</and>, \
             or use generation-reset and track the class with generations={class}"
        ),
        GarbageUnseen => {
            "this collector does not show unreachable objects; run with G1, Parallel or Serial to count them".to_owned()
        }
        GarbageLikeFillers => {
            "on this JDK an unreachable int[] or plain Object looks like the collector's filler, and counts only if \
             another member refers to it; leave those two classes out of the set, or use JDK 21 or later"
                .to_owned()
        }
        GarbageCollected => {
            "this dump seems to have only live objects; to count unreachable ones, write it with \
             `jcmd PID GC.heap_dump -all FILE`, and with G1, Parallel or Serial"
                .to_owned()
        }
        GenerationsUnknown => {
            "a heap dump does not have the ages of objects; leave <generation> out, or compare several dumps with \
             `heapsets diff`"
                .to_owned()
        }
        ImplementersUnknown { class } => format!(
            "{class} may be an interface, and a heap dump does not say which classes implement it; name those classes \
             or, if it is a class, give it subclasses=\"false\""
        ),
        PathUnknown { has_garbage: true } => {
            "the verdict depends on objects without a path, which may be garbage or held; write the dump with \
             `jcmd PID GC.heap_dump FILE`, which collects first"
                .to_owned()
        }
        PathUnknown { has_garbage: false } => {
            "the verdict depends on objects to which the dump has no path; look for a ClassValue or a running method \
             that holds them, rule out garbage with `jcmd PID GC.run` before the dump, or use `heapsets dump` on the \
             running JVM"
                .to_owned()
        }
        Partial => {
            "the dump is cut short; copy the file again, or write a new one to a disk with enough room".to_owned()
        }
        ReferencesUnseen(blind_spot) => format!(
            "a leak could be missed, because the capture cannot see {}{}",
            unseen(blind_spot).unwrap_or("all objects"),
            remedy(blind_spot),
        ),
    }
}

/// Why a capture has a blind spot that spoils a pass, and what the user can do. It continues a sentence.
fn remedy(blind_spot: &BlindSpot) -> &'static str {
    match blind_spot {
        BlindSpot::CallSites => {
            " on this JVM, which is not built like those that heapsets knows; use a later heapsets, or HotSpot of \
             JDK 8 to 25"
        }
        BlindSpot::CompiledFrames => {
            "; use walker=direct with G1, Parallel or Serial, raise max-pause and max-memory (JDK 16 and later), or \
             run with -XX:-DoEscapeAnalysis"
        }
        BlindSpot::VirtualThreadFrames => ", which JDK 19 and 20 do not report; use JDK 21 or later",
        BlindSpot::ParkedThreadFrames => {
            ", which this JDK leaves out of its heap dumps; write the dump with JDK 25, or use `heapsets dump` on the \
             running JVM"
        }
        _ => "",
    }
}

/// Why `strict` does not let a set with this mistake pass.
pub fn strict_reason(mistake: &Diagnostic, is_of_file: bool) -> String {
    let subject = mistake.subject.as_deref().unwrap_or_default();
    let fault = match mistake.code {
        Code::UnmatchedClass if is_of_file => format!("the class \"{subject}\" is not in the heap dump"),
        Code::UnmatchedClass => format!("the class \"{subject}\" is neither loaded nor on the class path"),
        Code::UnmatchedField => format!("the field \"{subject}\" matches nothing"),
        Code::UnmatchedConstant => format!("the constant \"{subject}\" matches nothing"),
        Code::UnmatchedGeneration => format!("the generation \"{subject}\" matches nothing"),
        _ => format!("the field \"{subject}\" is compared with a value of another type"),
    };
    format!("{fault}, and `strict` is set; correct the set or, if that is meant, give it warnings=\"false\"")
}

/// The entry of a report's `unseen` list. Garbage has none: it is a diagnostic of the sets that count it.
pub fn unseen(blind_spot: &BlindSpot) -> Option<&'static str> {
    match blind_spot {
        BlindSpot::JvmHandles => Some("what only the JVM's own threads and handles hold"),
        BlindSpot::UnusedLocks => Some("a lock that a method holds but no longer uses"),
        BlindSpot::CompiledOperands => Some("operand stacks and constants of compiled code"),
        BlindSpot::OptimisedAwayObjects => Some("what only an object that the JIT optimised away holds"),
        BlindSpot::CompiledFrames => Some("all that compiled methods hold"),
        BlindSpot::Continuations => Some("frames of continuations other than virtual threads"),
        BlindSpot::VirtualThreadFrames => Some("frames of virtual threads"),
        BlindSpot::CallSites => Some("linked call sites"),
        BlindSpot::ClassFields => Some("fields of class objects"),
        BlindSpot::ParkedThreadFrames => Some("frames of parked virtual threads"),
        BlindSpot::Generations => Some("the ages of objects"),
        BlindSpot::RestOfDump => Some("the rest of the dump"),
        BlindSpot::Garbage | BlindSpot::GarbageOf(_) | BlindSpot::CollectedGarbage => None,
    }
}
