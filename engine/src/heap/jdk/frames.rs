//! Which method on a stack says most about what the thread is there for.

const JDK_PACKAGES: [&str; 5] = ["java.", "javax.", "jdk.", "sun.", "com.sun."];
/// The libraries that other languages have in place of `java.util.concurrent` and `java.lang.invoke`.
const LANGUAGE_PACKAGES: [&str; 7] =
    ["kotlin.", "kotlinx.", "scala.", "groovy.", "org.codehaus.groovy.", "clojure.", "org.jruby."];
/// How the names of the methods start through which any thread starts or blocks.
const PLUMBING: [&str; 13] = [
    "java.lang.Object.",
    "java.lang.System$",
    "java.lang.Thread.",
    "java.lang.VirtualThread",
    "java.lang.invoke.",
    "java.util.concurrent.CompletableFuture$Signaller.",
    "java.util.concurrent.ForkJoinPool.managedBlock",
    "java.util.concurrent.ForkJoinPool.unmanagedBlock",
    "java.util.concurrent.locks.",
    "jdk.internal.misc.",
    "jdk.internal.vm.",
    "sun.misc.Unsafe.",
    "sun.nio.ch.",
];

/// Whose code a frame runs. The kind that tells most comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FrameKind {
    /// That of the program or of one of its libraries.
    Program,
    /// That of the JDK or of a language, such as `ThreadPoolExecutor.getTask`.
    Platform,
    /// Code that only blocks or passes a call on, such as `Unsafe.park`, a queue, or the class of a lambda.
    Plumbing,
}

impl FrameKind {
    /// The kind of a method such as `java.lang.Thread.run`.
    pub fn of(method: &str) -> Self {
        let starts_with = |prefixes: &[&str]| prefixes.iter().any(|prefix| method.starts_with(prefix));
        let class = method.rsplit_once('.').map_or(method, |(class, _)| class);
        if class.contains("$$Lambda") {
            Self::Plumbing
        } else if !starts_with(&JDK_PACKAGES) && !starts_with(&LANGUAGE_PACKAGES) {
            Self::Program
        } else if starts_with(&PLUMBING) || class.contains("Queue") || class.ends_with("Deque") {
            Self::Plumbing
        } else {
            Self::Platform
        }
    }
}
