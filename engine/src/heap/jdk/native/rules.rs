//! The primitive fields that show a native resource.

use crate::heap::ids::ObjectId;

/// What the values of a rule's fields mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    /// The address and the size of memory that the JDK has allocated or mapped. This object would free it.
    Block,
    /// The address and the capacity of a buffer, whoever owns that memory.
    Buffer,
    /// The address of zlib's state, or zero after `end()`.
    Stream,
    /// The number of a file descriptor, or -1. A second field says whether it is closed.
    Descriptor,
    /// With this value the object is closed, and so are the descriptors in its fields. They keep their numbers.
    ClosedAt(i64),
}

use Meaning::{Block, Buffer, ClosedAt, Descriptor, Stream};

/// A class has several rows where its fields differ between releases.
const RULES: &[(&str, &[&str], Meaning)] = &[
    ("java.nio.DirectByteBuffer", &["address", "capacity"], Buffer),
    ("java.nio.DirectByteBuffer$Deallocator", &["address", "size"], Block),
    ("sun.nio.ch.FileChannelImpl$Unmapper", &["address", "size"], Block),
    // The action with which an arena frees one segment.
    ("jdk.internal.foreign.NativeMemorySegmentImpl$1", &["val$buf", "val$alignedSize"], Block),
    ("jdk.internal.foreign.SegmentFactories$1", &["val$buf", "val$alignedSize"], Block),
    ("jdk.internal.foreign.SegmentFactories$1", &["val$allocationBase", "val$allocationSize"], Block),
    ("java.util.zip.ZStreamRef", &["address"], Stream),
    ("java.util.zip.Inflater$InflaterZStreamRef", &["address"], Stream),
    ("java.util.zip.Deflater$DeflaterZStreamRef", &["address"], Stream),
    ("java.io.FileDescriptor", &["fd"], Descriptor),
    ("java.io.FileCleanable", &["fd"], Descriptor),
    // On Windows, only a socket has its number in `fd`.
    ("java.io.FileDescriptor", &["handle"], Descriptor),
    ("java.io.FileCleanable", &["handle"], Descriptor),
    ("java.net.SocketCleanable", &["fd"], Descriptor),
    ("sun.nio.ch.EPollSelectorImpl", &["epfd", "closed"], Descriptor),
    ("sun.nio.ch.EventFD", &["efd"], Descriptor),
    ("sun.nio.ch.NioSocketImpl", &["state"], ClosedAt(5)),
    ("java.nio.channels.spi.AbstractSelector", &["closed"], ClosedAt(1)),
    ("java.nio.channels.spi.AbstractInterruptibleChannel", &["closed"], ClosedAt(1)),
    ("java.nio.channels.spi.AbstractInterruptibleChannel", &["open"], ClosedAt(0)),
    ("sun.nio.ch.AsynchronousFileChannelImpl", &["closed"], ClosedAt(1)),
    ("sun.nio.ch.AsynchronousSocketChannelImpl", &["closed"], ClosedAt(1)),
    ("sun.nio.ch.AsynchronousSocketChannelImpl", &["open"], ClosedAt(0)),
    ("sun.nio.ch.AsynchronousServerSocketChannelImpl", &["closed"], ClosedAt(1)),
    ("sun.nio.ch.AsynchronousServerSocketChannelImpl", &["open"], ClosedAt(0)),
];

/// One or two primitive fields that a source reads in the instances of a class and of its subclasses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct NativeRule(u8);

/// The values of a rule's fields in one object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct NativeReading {
    /// The object that has the fields.
    pub object: ObjectId,
    /// The rule that names them.
    pub rule: NativeRule,
    /// In the rule's order. The second is zero if it has only one field.
    pub values: [i64; 2],
}

impl NativeRule {
    /// The rules for the class of this name, without those for its superclasses.
    pub fn of_class(class: &str) -> impl Iterator<Item = Self> {
        (0..).zip(RULES).filter(move |(_, rule)| rule.0 == class).map(|(number, _)| Self(number))
    }

    /// The names of the fields. The class declares or inherits them, and if it lacks one the rule does not apply.
    pub fn fields(self) -> &'static [&'static str] {
        RULES[usize::from(self.0)].1
    }

    /// A number that stands for it within one build.
    pub fn number(self) -> u32 {
        self.0.into()
    }

    /// The reverse of [`Self::number`].
    pub fn from_number(number: u32) -> Option<Self> {
        ((number as usize) < RULES.len()).then_some(Self(number as u8))
    }

    pub(super) fn meaning(self) -> Meaning {
        RULES[usize::from(self.0)].2
    }
}
