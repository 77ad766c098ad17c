//! Lets a test see what the agent does on a JVM that it does not know. A release build does nothing here.
//!
//! `HEAPSETS_PRETEND` is a list with commas:
//!
//! | Item | The JVM seems |
//! |---|---|
//! | `jdk=26` | to be that release |
//! | `other-platform` | to run on a platform where no release is trusted |
//! | `lacks=Klass::_name` | to have no such entry in its tables |
//! | `moved=Klass::_name` | to give an offset for that field that is eight bytes off |
//! | `no-guarded-reads` | to run on a system that does not let a process read its own memory |
//! | `hides-filter` | to keep the filter of a heap walk where it cannot be found |

/// The release that a test asks for.
pub fn version() -> Option<u32> {
    items().iter().find_map(|item| item.strip_prefix("jdk=")?.parse().ok())
}

/// Whether a test asks for the self-check on every release.
pub fn is_other_platform() -> bool {
    items().iter().any(|item| item == "other-platform")
}

/// Changes the offset of a field as a test asks.
pub fn offset(owner: &str, name: &str, offset: usize) -> Option<usize> {
    let has = |fault: &str| {
        items()
            .iter()
            .any(|item| item.strip_prefix(fault).and_then(|it| it.split_once("::")) == Some((owner, name)))
    };
    (!has("lacks=")).then(|| if has("moved=") { offset + 8 } else { offset })
}

/// Whether a test asks for guarded reads to be refused.
pub fn refuses_guarded_reads() -> bool {
    items().iter().any(|item| item == "no-guarded-reads")
}

/// Whether a test asks for the filter of a heap walk not to be found.
pub fn hides_filter() -> bool {
    items().iter().any(|item| item == "hides-filter")
}

fn items() -> Vec<String> {
    let list = if cfg!(debug_assertions) { std::env::var("HEAPSETS_PRETEND").ok() } else { None };
    list.iter().flat_map(|list| list.split(',')).map(str::to_owned).collect()
}
