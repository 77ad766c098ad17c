//! What the classes of the objects without a path say about a heap dump.

/// Every program drops these all the time, and neither a class object nor the JVM holds one directly.
const SHORT_LIVED: [&str; 2] = ["java.lang.StringBuilder", "java.lang.StringBuffer"];
/// A few of them can be in frames that the dump lacks, or be dropped between an `OutOfMemoryError` and its dump.
const MAX_SHORT_LIVED: usize = 3;

/// Whether a dump was written without a collection before it. It takes the classes of the objects that have no holder.
pub fn shows_garbage<'a>(classes: impl Iterator<Item = &'a str>) -> bool {
    classes.filter(|class| SHORT_LIVED.contains(class)).nth(MAX_SHORT_LIVED).is_some()
}

/// Whether this is the map in which a class object keeps its `ClassValue` values. It lives as long as that class.
pub fn is_class_value_map(class: &str) -> bool {
    class == "java.lang.ClassValue$ClassValueMap"
}
