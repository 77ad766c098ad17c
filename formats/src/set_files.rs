//! Finds set files, decodes them, and shows their mistakes in place.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use heapsets_engine::language::{Problem, SetDefinition, parse};
use heapsets_engine::spelling::nearest;

use crate::text::{printable, size};

/// The sets that need no file, by name.
const PREDEFINED: &[(&str, &str)] = &[
    ("lostui", include_str!("../../sets/lostui.xml")),
    ("disposed-windows", include_str!("../../sets/disposed-windows.xml")),
    ("leaked-loaders", include_str!("../../sets/leaked-loaders.xml")),
    ("stale-thread-locals", include_str!("../../sets/stale-thread-locals.xml")),
    ("terminated-threads", include_str!("../../sets/terminated-threads.xml")),
    ("shut-down-executors", include_str!("../../sets/shut-down-executors.xml")),
    ("finalizer-backlog", include_str!("../../sets/finalizer-backlog.xml")),
];
/// The name for all of them together.
const ALL: &str = "leaks";
/// Far above any real set file, and far below a heap dump named by mistake.
const MAX_FILE_SIZE: u64 = 1 << 20;

/// Loads the sets of all `sources`, each a file or else the name of a predefined set.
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
    let stem = Path::new(source).file_stem().unwrap_or_default().to_string_lossy();
    parse(&text, &stem).map_err(|problems| show(&problems, &printable(source), &text))
}

/// The XML of a file or else of a predefined set, unchecked.
pub fn text(source: &str) -> Result<String, String> {
    let path = Path::new(source);
    // `leaks.xml` is what people call their own budgets. If that is missing, other sets must not pass in its place.
    let name = source.strip_suffix(".xml").filter(|&name| name != ALL).unwrap_or(source);
    let predefined = predefined(name).filter(|_| !path.is_file());
    predefined.map_or_else(|| read(path).map_err(|error| unreadable(path, &error)), Ok)
}

/// The names of the predefined sets. The last stands for all the others.
pub fn predefined_names() -> impl Iterator<Item = &'static str> {
    PREDEFINED.iter().map(|&(name, _)| name).chain([ALL])
}

/// The file of a predefined set.
pub fn predefined(name: &str) -> Option<String> {
    if name != ALL {
        return PREDEFINED.iter().find(|(known, _)| *known == name).map(|&(_, text)| text.to_owned());
    }
    let inside = |&(_, text): &(_, &'static str)| {
        let lines = text
            .lines()
            .filter(|line| !["<?xml", "<sets>", "</sets>"].iter().any(|tag| line.starts_with(tag)));
        lines.flat_map(|line| [line, "\n"]).collect::<String>()
    };
    Some(format!("<sets>\n{}</sets>\n", PREDEFINED.iter().map(inside).collect::<Vec<_>>().join("\n")))
}

/// Parses sets that a program gives as text. `name` is for a bare expression.
pub fn inline(name: &str, xml: &str) -> Result<Vec<SetDefinition>, String> {
    if xml.len() as u64 > MAX_FILE_SIZE {
        return Err(printable(&format!("the XML of {name} is larger than {}", size(MAX_FILE_SIZE))));
    }
    let text = xml.replace("\r\n", "\n").replace('\r', "\n");
    parse(&text, name).map_err(|problems| show(&problems, &printable(name), &text))
}

/// Reads a small text file, in whatever encoding it was saved.
pub fn read(path: &Path) -> io::Result<String> {
    // Opening a pipe could wait for ever.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_SIZE {
        return Err(io::Error::other(format!("it is larger than {}", size(MAX_FILE_SIZE))));
    }
    decode(&bytes).map_err(io::Error::other)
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

/// The bytes themselves outrank the declaration, which editors leave as it was when they save anew.
fn decode(bytes: &[u8]) -> Result<String, String> {
    if matches!(bytes, [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..]) {
        return Err("it is in UTF-32; save it as UTF-8".to_owned());
    }
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| match bytes {
        [1..=255, 0, ..] => (UTF_16LE, 0),
        [0, 1..=255, ..] => (UTF_16BE, 0),
        _ if std::str::from_utf8(bytes).is_ok() => (UTF_8, 0),
        _ => (declared_encoding(bytes).unwrap_or(UTF_8), 0),
    });
    let (text, malformed) = encoding.decode_without_bom_handling(&bytes[mark..]);
    if malformed {
        let line =
            1 + text.chars().take_while(|&c| c != char::REPLACEMENT_CHARACTER).filter(|&c| c == '\n').count();
        return Err(format!(
            "line {line} is not valid {}; save the file as UTF-8, or begin it with <?xml encoding=\"…\"?>",
            encoding.name()
        ));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let text = String::from_utf8_lossy(bytes);
    let (declaration, _) = text.trim_start().strip_prefix("<?xml")?.split_once("?>")?;
    let label = declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.is_ascii_compatible())
}

fn show(problems: &[Problem], path: &str, text: &str) -> String {
    // The renderer needs a line to point into.
    let text = if text.is_empty() { " " } else { text };
    let boundary = |at: usize| (0..=at.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
    let shown = problems.iter().map(|problem| {
        let span = boundary(problem.span.0)..boundary(problem.span.1);
        let caret = AnnotationKind::Primary.span(span).label(printable(&problem.help));
        let place = Snippet::source(text).path(path).annotation(caret);
        Renderer::plain().render(&[Level::ERROR.primary_title(printable(&problem.message)).element(place)])
    });
    // The renderer quotes the file, and leaves some control characters in it.
    let lines: Vec<_> = shown.collect::<Vec<_>>().join("\n").split('\n').map(printable).collect();
    format!("the set file {path} has mistakes:\n{}", lines.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_has_file_line_column_and_caret() {
        let text = "<not>\n  <objcts class='é'/>\n</not>";
        let expected = "the set file a.xml has mistakes:
error: `<objcts>` is not an element here
 --> a.xml:2:4
  |
2 |   <objcts class='é'/>
  |    ^^^^^^ did you mean `objects`?";
        assert_eq!(show(&parse(text, "a").unwrap_err(), "a.xml", text), expected);
    }

    #[test]
    fn any_span_can_be_shown() {
        for text in [
            "",
            "\n",
            "é<",
            "<é é",
            "<a b=é>",
            "<a\n",
            "<a b\n/>\t\u{1b}",
            &format!("{}<x/>", "é".repeat(5000)),
        ] {
            assert!(show(&parse(text, "a").unwrap_err(), "a.xml", text).contains("a.xml:"), "{text}");
        }
    }

    #[test]
    fn encodings_are_recognised() {
        let text = "<?xml encoding='ISO-8859-1'?>\n<é/>";
        let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for bytes in
            [text.chars().map(|c| c as u8).collect(), utf16(text), utf16(&marked), marked.into_bytes()]
        {
            assert_eq!(decode(&bytes).unwrap(), text);
        }
        assert!(decode(b"<a>\n\xe9</a>").unwrap_err().starts_with("line 2 is not valid UTF-8"));
        assert!(decode(b"\xff\xfe\0\0<\0\0\0").unwrap_err().contains("UTF-32"));
    }

    #[test]
    fn predefined_sets_load_by_either_name() {
        assert_eq!(load(&["lostui".to_owned(), "lostui.xml".to_owned()]).unwrap().len(), 1);
        assert!(load(&["leaks.xml".to_owned()]).unwrap_err()[0].starts_with("cannot read the set file"));
        assert!(load(&["lost-ui".to_owned()]).unwrap_err()[0].ends_with("the predefined set `lostui`?"));
    }

    #[test]
    fn leaks_is_all_the_others_each_named_after_its_file() {
        let names: Vec<_> = PREDEFINED.iter().map(|&(name, _)| name.to_owned()).collect();
        let all = load(&[ALL.to_owned()]).unwrap();
        assert!(all == load(&names).unwrap() && all.iter().map(|set| &set.name).eq(&names));
    }
}
