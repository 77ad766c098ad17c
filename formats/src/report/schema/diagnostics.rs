//! Diagnostics. A program decides by the code, and shows the message.

use serde::{Deserialize, Serialize};

/// One note, warning or error about a capture or a set.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Diagnostic {
    /// The kind of diagnostic.
    pub code: Code,
    /// How much it matters.
    pub severity: Severity,
    /// The name of the set, if it is about one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set: Option<String>,
    /// The class pattern, field, constant or generation that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// The name that may have been meant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
    /// Its text for people. The wording may change in any release.
    pub message: String,
}

/// The kinds of diagnostic. docs/reports.md explains each.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the names are the codes")]
pub enum Code {
    UnmatchedClass,
    UnmatchedField,
    UnmatchedConstant,
    UnmatchedGeneration,
    WrongValueType,
    UnloadedConstant,
    UnusedIgnore,
    FieldLeadsNowhere,
    GarbageUnseen,
    ReferencesUnseen,
    UntrackedClass,
    Abandoned,
    CallSitesUnseen,
    PathsLeftOut,
    RetainersLeftOut,
    HoldersLeftOut,
    WalkerFallback,
    ReadInPlace,
    AfterShutdown,
    WrongOrder,
    RepeatedCapture,
    DifferentProcesses,
    DifferentPrograms,
    NoHolders,
    CaptureLeftOut,
    AllocationsUnavailable,
    PartialDump,
    SeveralDumps,
    LayoutUnconfirmed,
    PathUnknown,
    ImplementersUnknown,
    GenerationsUnknown,
    /// A code of a later release.
    #[default]
    #[serde(other)]
    Unknown,
}

impl Code {
    /// Whether the set has a name or a value that matches nothing, so that it could pass by mistake.
    pub fn is_mistake(self) -> bool {
        use Code::*;
        matches!(
            self,
            UnmatchedClass | UnmatchedField | UnmatchedConstant | UnmatchedGeneration | WrongValueType
        )
    }
}

/// How much a diagnostic matters.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It only helps to read the report.
    Note,
    /// A set with this diagnostic cannot pass.
    Error,
    /// The report may miss something, and the verdicts stand.
    #[default]
    #[serde(other)]
    Warning,
}
