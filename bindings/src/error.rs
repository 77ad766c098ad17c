//! Failures of calls into the JVM.

use jvmti_sys::jvmtiError;

/// The result of a call into the JVM.
pub type Result<T> = std::result::Result<T, Error>;

/// A call that the JVM refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// With a JVMTI error code.
    #[error("{0} failed with JVMTI error {1}")]
    Jvmti(&'static str, u32),
    /// With a null result or an exception, which is cleared.
    #[error("{0} failed")]
    Jni(&'static str),
    /// The call worked, and there is no room for a copy of its result.
    #[error("the process ran out of native memory")]
    Memory,
    /// The call was not made, or was ended early, because it could have crashed the JVM. The text is the cause.
    #[error(
        "FollowReferences can crash this JVM on a virtual thread that is still being constructed, and such threads \
         cannot be recognised: {0}"
    )]
    UnsafeWalk(&'static str),
}

impl Error {
    /// Whether JVMTI was given a reference that does not lead to an object.
    pub fn is_invalid_object(self) -> bool {
        matches!(self, Self::Jvmti(_, code) if code == jvmtiError::JVMTI_ERROR_INVALID_OBJECT as u32)
    }
}

/// The codes that jvmti-sys's enum lacks come only from module, redefinition and suspension functions,
/// none of which this crate calls.
pub(crate) fn check(code: jvmtiError, function: &'static str) -> Result<()> {
    match code as u32 {
        0 => Ok(()),
        code => Err(Error::Jvmti(function, code)),
    }
}
