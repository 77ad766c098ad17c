//! Loads sets from files, from the predefined sets and from text.

use std::io;
use std::path::Path;

use heapsets_engine::language::{Ignore, Problem, SetDefinition, parse, parse_known_leaks};
use heapsets_engine::spelling::nearest;

use super::mistakes::describe;
use super::predefined::{ALL, predefined, predefined_names};
use super::text_file::{MAX_FILE_SIZE, decode, read};
use crate::text::{printable, size};

/// Loads the sets of all `sources`. A source is a file or, if there is no such file, the name of a predefined set.
/// The error has one message for each source that is wrong.
pub fn load(sources: &[String]) -> Result<Vec<SetDefinition>, Vec<String>> {
    let mut sets = Vec::<(&String, SetDefinition)>::new();
    let mut problems = Vec::new();
    for source in sources {
        for set in load_one(source).map_err(|problem| problems.push(problem)).unwrap_or_default() {
            match sets.iter().find(|(_, earlier)| earlier.name == set.name) {
                Some((_, earlier)) if *earlier == set => {}
                Some((other, _)) => problems.push(printable(&format!(
                    "{other} and {source} both have a set called `{}`; rename one of them",
                    set.name
                ))),
                None => sets.push((source, set)),
            }
        }
    }
    if problems.is_empty() { Ok(sets.into_iter().map(|(_, set)| set).collect()) } else { Err(problems) }
}

fn load_one(source: &str) -> Result<Vec<SetDefinition>, String> {
    let text = text(source)?;
    parse(&text, &stem(source)).map_err(|problems| describe(&problems, &printable(source), &text))
}

/// Parses a set file that somebody else has read, as the Java API does from the class path.
pub fn sets_of_file(name: &str, content: &[u8]) -> Result<Vec<SetDefinition>, String> {
    parse_content(name, content, |text| parse(text, &stem(name)))
}

/// The same for a file of known leaks.
pub fn known_leaks_of_file(name: &str, content: &[u8]) -> Result<Vec<Ignore>, String> {
    parse_content(name, content, parse_known_leaks)
}

fn parse_content<T>(
    name: &str,
    content: &[u8],
    parse: impl FnOnce(&str) -> Result<T, Vec<Problem>>,
) -> Result<T, String> {
    let text = decode(content).map_err(|cause| printable(&format!("cannot read {name}: {cause}")))?;
    parse(&text).map_err(|problems| describe(&problems, &printable(name), &text))
}

fn stem(file: &str) -> String {
    Path::new(file).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Returns the XML of a source, without checking it.
pub fn text(source: &str) -> Result<String, String> {
    let path = Path::new(source);
    // Users often call their own set file `leaks.xml`. If that file is missing, it is an error: the predefined
    // sets could pass where the user's sets would fail.
    let name = source.strip_suffix(".xml").filter(|&name| name != ALL).unwrap_or(source);
    let predefined = predefined(name).filter(|_| !path.is_file());
    predefined.map_or_else(|| read(path).map_err(|error| unreadable(path, &error)), Ok)
}

/// Parses sets that a program gives as text. An expression without a `<set>` around it gets the name `name`.
pub fn inline(name: &str, xml: &str) -> Result<Vec<SetDefinition>, String> {
    if xml.len() as u64 > MAX_FILE_SIZE {
        return Err(printable(&format!("the XML of {name} is larger than {}", size(MAX_FILE_SIZE))));
    }
    let text = xml.replace("\r\n", "\n").replace('\r', "\n");
    parse(&text, name).map_err(|problems| describe(&problems, &printable(name), &text))
}

fn unreadable(path: &Path, error: &io::Error) -> String {
    let absolute = std::path::absolute(path).unwrap_or(path.to_owned());
    let mut message = format!("cannot read the set file {}: {error}", absolute.display());
    if error.kind() == io::ErrorKind::NotFound {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        message += &match nearest(&stem, predefined_names()) {
            Some(name) => format!("; did you mean the predefined set `{name}`?"),
            None => {
                format!("; the predefined sets are: {}", predefined_names().collect::<Vec<_>>().join(", "))
            }
        };
    }
    printable(&message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn predefined_sets_load_by_either_name() {
        assert_eq!(load(&["lostui".to_owned(), "lostui.xml".to_owned()]).unwrap().len(), 1);
        assert!(load(&["leaks.xml".to_owned()]).unwrap_err()[0].starts_with("cannot read the set file"));
        assert!(load(&["lost-ui".to_owned()]).unwrap_err()[0].ends_with("the predefined set `lostui`?"));
    }

    #[test]
    fn leaks_is_all_the_others_each_named_after_its_file() {
        let names: Vec<_> = predefined_names().filter(|&name| name != ALL).map(str::to_owned).collect();
        let all = load(&[ALL.to_owned()]).unwrap();
        assert!(all == load(&names).unwrap() && all.iter().map(|set| &set.name).eq(&names));
    }
}
