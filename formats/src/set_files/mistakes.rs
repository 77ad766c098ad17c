//! Shows the mistakes in a set file, each with its line and a marker under the wrong text.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use heapsets_engine::language::Problem;

use crate::text::printable;

pub fn describe(problems: &[Problem], path: &str, text: &str) -> String {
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
    use heapsets_engine::language::parse;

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
        assert_eq!(describe(&parse(text, "a").unwrap_err(), "a.xml", text), expected);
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
            assert!(describe(&parse(text, "a").unwrap_err(), "a.xml", text).contains("a.xml:"), "{text}");
        }
    }
}
