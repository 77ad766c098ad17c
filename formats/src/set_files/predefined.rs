//! The sets that are built in, so that they need no file.

/// The name and the XML of each set.
const PREDEFINED: &[(&str, &str)] = &[
    ("lostui", include_str!("../../../sets/lostui.xml")),
    ("disposed-windows", include_str!("../../../sets/disposed-windows.xml")),
    ("leaked-loaders", include_str!("../../../sets/leaked-loaders.xml")),
    ("stale-thread-locals", include_str!("../../../sets/stale-thread-locals.xml")),
    ("terminated-threads", include_str!("../../../sets/terminated-threads.xml")),
    ("shut-down-executors", include_str!("../../../sets/shut-down-executors.xml")),
    ("finalizer-backlog", include_str!("../../../sets/finalizer-backlog.xml")),
];
/// The name for all of them together.
pub const ALL: &str = "leaks";

/// The names of the predefined sets. The last name stands for all the others together.
pub fn predefined_names() -> impl Iterator<Item = &'static str> {
    PREDEFINED.iter().map(|&(name, _)| name).chain([ALL])
}

/// The XML of a predefined set, as a complete set file.
pub fn predefined(name: &str) -> Option<String> {
    if name != ALL {
        return PREDEFINED.iter().find(|(known, _)| *known == name).map(|&(_, text)| text.to_owned());
    }
    let without_wrapper = |&(_, text): &(_, &'static str)| {
        let lines = text
            .lines()
            .filter(|line| !["<?xml", "<sets>", "</sets>"].iter().any(|tag| line.starts_with(tag)));
        lines.flat_map(|line| [line, "\n"]).collect::<String>()
    };
    Some(format!(
        "<sets>\n{}</sets>\n",
        PREDEFINED.iter().map(without_wrapper).collect::<Vec<_>>().join("\n")
    ))
}
