//! Reads XML into a tree that knows the position of every name and value. Only the five predefined
//! entities of XML are resolved, so no other file is ever read.

use std::ops::Range;

use quick_xml::events::attributes::AttrError;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::Problem;

/// Bounds the recursion over expressions, which may run on a small stack.
pub const MAX_DEPTH: usize = 32;

/// The published examples of the language leave this tag open, and it never has content.
const SELF_CLOSING: &str = "generation";

#[derive(Debug)]
pub struct Element {
    pub name: String,
    pub span: Range<usize>,
    pub attributes: Vec<Attribute>,
    pub children: Vec<Element>,
}

#[derive(Debug)]
pub struct Attribute {
    pub name: String,
    pub name_span: Range<usize>,
    pub value: String,
    pub value_span: Range<usize>,
}

/// Returns the top-level elements. A mistake with an obvious fix is recorded and repaired, so that the parser
/// can find the remaining problems. Returns `None` if the rest of the file cannot be understood.
pub fn read(source: &str, problems: &mut Vec<Problem>) -> Option<Vec<Element>> {
    // The reader would skip a byte-order mark without counting it.
    let text = source.trim_start_matches('\u{feff}');
    let skipped = source.len() - text.len();
    let mut reader = Reader::from_str(text);
    reader.config_mut().check_end_names = false;
    reader.config_mut().allow_unmatched_ends = true;
    let mut tree = TreeBuilder { source, problems, open: Vec::new(), top: Vec::new() };
    loop {
        let start = skipped + reader.buffer_position() as usize;
        let event = reader.read_event();
        let span = start..skipped + reader.buffer_position() as usize;
        match event {
            Ok(Event::Start(tag)) if tag.local_name().as_ref() != SELF_CLOSING => {
                let element = tree.element(&tag, start);
                if tree.open.len() == MAX_DEPTH {
                    let message = format!("elements are nested more than {MAX_DEPTH} deep");
                    tree.problems.push(Problem::new(&element.span, message, "flatten the expression"));
                    return None;
                }
                tree.open.push(element);
            }
            Ok(Event::Start(tag) | Event::Empty(tag)) => {
                let element = tree.element(&tag, start);
                tree.attach(element);
            }
            Ok(Event::End(tag)) => tree.close(tag.local_name().as_ref(), &span),
            Ok(Event::Text(_) | Event::CData(_) | Event::GeneralRef(_)) => tree.text(&span),
            Ok(Event::Comment(_) | Event::Decl(_) | Event::PI(_) | Event::DocType(_)) => {}
            Ok(Event::Eof) => {
                tree.close_down_to(0);
                return Some(tree.top);
            }
            Err(error) => {
                let at = skipped + reader.error_position() as usize;
                let help = "check the quotes and angle brackets from here on";
                tree.problems.push(Problem::new(&(at..at + 1), format!("this is not XML: {error}"), help));
                return None;
            }
        }
    }
}

struct TreeBuilder<'a> {
    source: &'a str,
    problems: &'a mut Vec<Problem>,
    open: Vec<Element>,
    top: Vec<Element>,
}

impl TreeBuilder<'_> {
    fn element(&mut self, tag: &BytesStart<'_>, start: usize) -> Element {
        let content = start + 1;
        let mut attributes = Vec::new();
        for attribute in tag.attributes() {
            let attribute = match attribute {
                Ok(attribute) => attribute,
                Err(error) => {
                    self.problems.push(attribute_problem(&error, content));
                    continue;
                }
            };
            let name = attribute.key.0;
            if name == "xmlns" || name.starts_with("xmlns:") || name.starts_with("xsi:") {
                continue;
            }
            let value_span = self.span_of(&attribute.value);
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or_else(|_| {
                let help = "write `&amp;` for an ampersand; custom entities are not read";
                self.problems.push(Problem::new(&value_span, "this value has an unknown entity", help));
                attribute.value.clone()
            });
            let (name_span, value) = (self.span_of(name), value.trim().to_owned());
            attributes.push(Attribute { name: name.to_owned(), name_span, value, value_span });
        }
        let span = content..content + tag.name().0.len();
        Element { name: tag.local_name().as_ref().to_owned(), span, attributes, children: Vec::new() }
    }

    /// The reader borrows from the source, so the address of a part gives its position.
    fn span_of(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr().wrapping_sub(self.source.as_ptr().addr()).min(self.source.len());
        start..start + part.len()
    }

    fn attach(&mut self, element: Element) {
        self.open.last_mut().map_or(&mut self.top, |parent| &mut parent.children).push(element);
    }

    fn close(&mut self, name: &str, span: &Range<usize>) {
        if let Some(depth) = self.open.iter().rposition(|element| element.name == name) {
            self.close_down_to(depth + 1);
        } else if name == SELF_CLOSING {
            return;
        } else {
            let help = self
                .open
                .last()
                .map_or("remove it".to_owned(), |open| format!("expected `</{}>`", open.name));
            self.problems.push(Problem::new(span, format!("`</{name}>` closes nothing"), help));
        }
        if let Some(element) = self.open.pop() {
            self.attach(element);
        }
    }

    fn close_down_to(&mut self, depth: usize) {
        while self.open.len() > depth {
            let Some(mut element) = self.open.pop() else { return };
            let name = &element.name;
            let help = format!("end the tag with `/>`, or add `</{name}>`");
            self.problems.push(Problem::new(&element.span, format!("`<{name}>` is never closed"), help));
            // These have no content, so what follows them was meant as their siblings.
            let leaf = matches!(name.as_str(), "objects" | "roots" | "ref" | "allowed" | "forbidden");
            let siblings = if leaf { std::mem::take(&mut element.children) } else { Vec::new() };
            self.attach(element);
            siblings.into_iter().for_each(|sibling| self.attach(sibling));
        }
    }

    fn text(&mut self, span: &Range<usize>) {
        let text = self.source.get(span.clone()).unwrap_or_default().trim();
        if let Some(line) = text.lines().next() {
            let help = "a set file holds only elements; put remarks in `<!-- -->`";
            self.problems.push(Problem::new(&self.span_of(line), "unexpected text", help));
        }
    }
}

fn attribute_problem(error: &AttrError, content: usize) -> Problem {
    let (at, message) = match *error {
        AttrError::Duplicated(at, _) => (at, "this attribute is given twice"),
        AttrError::UnquotedValue(at) => (at, "this value has no straight quotes around it"),
        AttrError::ExpectedQuote(at, _) => (at, "this value has no closing quote"),
        AttrError::ExpectedEq(at) | AttrError::ExpectedValue(at) => (at, "this attribute has no value"),
        AttrError::ExpectedName(at) => (at, "this attribute has no name"),
    };
    Problem::new(&(content + at..content + at + 1), message, "write each attribute once, as name=\"value\"")
}
