//! Why a heap dump cannot be read.

use std::collections::TryReserveError;
use std::io;

use heapsets_analysis::memory::MemoryShortage;
use heapsets_engine::heap::{BuildError, GraphFull};
use heapsets_formats::file_kind::FileKind;

/// Its text is a clause such as "it is empty", which the caller puts after the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system has refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is a folder.
    #[error("it is a folder")]
    Folder,
    /// It is a pipe or a device.
    #[error("it is not a regular file; a dump is read more than once, so save it to a file first")]
    NotAFile,
    /// It is something else.
    #[error("it is {0}")]
    OtherKind(FileKind),
    /// It is something else, after gzip has been taken off.
    #[error("it is compressed with gzip, and its content is {0}")]
    OtherContent(FileKind),
    /// It has been gzipped twice.
    #[error("it is compressed twice; unpack it once with gunzip")]
    CompressedTwice,
    /// It ends too early to give even a partial snapshot.
    #[error("it is cut short before its first object; copy the file again, or write a new dump")]
    CutShort,
    /// The same, and its objects are in files beside it.
    #[error(
        "it is cut short, because its JVM was killed before it had joined the parts .p0, .p1 and so on. They lack the \
         names of their classes, and cannot be read; write a new dump"
    )]
    Unjoined,
    /// The same for the last of several dumps.
    #[error("the last of its {count} dumps is cut short and has no objects; `--dump {}` reads the one before", count - 1)]
    LastDumpCutShort {
        /// The dumps in the file, with that one.
        count: u32,
    },
    /// It has only other records, such as the samples of a profiler.
    #[error("it is an HPROF file without a heap dump in it; it may be cut short")]
    NoDump,
    /// The request names a dump that is not there.
    #[error("there is no dump {wanted} in it; it has {count}")]
    NoSuchDump {
        /// The number in the request.
        wanted: u32,
        /// The dumps in the file.
        count: u32,
    },
    /// No JVM writes what is at one place of it.
    #[error("it is damaged at byte {position}: {fault}")]
    Damaged {
        /// The position in the dump, not counting any compression.
        position: u64,
        /// What is there.
        fault: String,
    },
    /// Its compressed data are wrong.
    #[error("its gzip data are damaged: {0}")]
    DamagedGzip(io::Error),
    /// A later pass has found other content than the first.
    #[error("it has changed while it was read")]
    Changed,
    /// It has too many objects for the memory that may be used.
    #[error("the dump is too large: {0}")]
    TooLarge(#[from] MemoryShortage),
    /// The graph cannot grow.
    #[error("the dump is too large: {0}")]
    Full(#[from] GraphFull),
    /// The parts do not make a snapshot.
    #[error(transparent)]
    Build(#[from] BuildError),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub(crate) fn damaged(position: u64, fault: impl ToString) -> Self {
        Self::Damaged { position, fault: fault.to_string() }
    }
}

impl From<TryReserveError> for Error {
    fn from(error: TryReserveError) -> Self {
        Self::Full(error.into())
    }
}
