//! What edges stand for.

use serde::{Deserialize, Serialize};

use super::ids::ClassId;

/// A field, or another way in which one object holds another. Many edges share one link.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    /// The kind of reference.
    pub kind: LinkKind,
    /// The name of the field or method, where there is one and it is known.
    pub name: Option<String>,
    /// The class that declares the field.
    pub declared_by: Option<ClassId>,
    /// Whether it is a strong reference, or which kind of referent.
    pub strength: Strength,
    /// Whether it is a `final` field. A heap dump does not say.
    pub is_final: bool,
}

impl Link {
    /// A strong link without a name.
    pub fn of_kind(kind: LinkKind) -> Self {
        Self { kind, name: None, declared_by: None, strength: Strength::Strong, is_final: false }
    }

    /// A strong link through a field.
    pub fn field(kind: LinkKind, name: &str, declared_by: ClassId) -> Self {
        Self { name: Some(name.to_owned()), declared_by: Some(declared_by), ..Self::of_kind(kind) }
    }
}

/// The kinds of reference.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LinkKind {
    /// An instance field.
    Field,
    /// A static field, from its class object.
    StaticField,
    /// An array element.
    Element,
    /// From an instance to its class.
    Class,
    /// From a class to its superclass or an interface.
    Supertype,
    /// From a class to its defining loader.
    Loader,
    /// From a loader to a class that it defined or resolved.
    LoadedClass,
    /// Between an array class and its element class.
    ArrayClass,
    /// From a class to its signers or protection domain.
    ClassData,
    /// From a class to a resolved string or class.
    ConstantPool,
    /// From a class to its linked call sites and dynamic constants.
    CallSites,
    /// A local variable or operand of a method.
    Local,
    /// A local reference of native code.
    JniLocal,
    /// From a thread to the class of a method that it runs. The edge of the innermost method comes first.
    RunningMethod,
}

impl LinkKind {
    /// Whether the reference is in a stack frame.
    pub fn is_in_frame(self) -> bool {
        matches!(self, Self::Local | Self::JniLocal | Self::RunningMethod)
    }

    /// The name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Field => "field",
            Self::StaticField => "static-field",
            Self::Element => "element",
            Self::Class => "class",
            Self::Supertype => "supertype",
            Self::Loader => "loader",
            Self::LoadedClass => "loaded-class",
            Self::ArrayClass => "array-class",
            Self::ClassData => "class-data",
            Self::ConstantPool => "constant-pool",
            Self::CallSites => "call-sites",
            Self::Local => "local",
            Self::JniLocal => "jni-local",
            Self::RunningMethod => "running-method",
        }
    }
}

/// The strength of a reference, the strongest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Strength {
    /// An ordinary reference.
    Strong,
    /// The referent of a soft reference.
    Soft,
    /// The referent of a weak reference.
    Weak,
    /// The referent of a finalizer.
    Final,
    /// A phantom referent, or the collector's own bookkeeping. Never followed.
    None,
}
