//! A path in the text form. It reads downward from its root.

use super::schema::Path;
use super::wording;
use crate::text::count;

/// Deeper steps are not indented further.
const MAX_INDENT: usize = 12;
/// The widest that the column of references gets. A longer reference moves only its own target to the right.
const MAX_WIDTH: usize = 54;
/// The column in which a comment starts, if there is room. It lies below the sparkline of an entry of growth.
const COMMENT_COLUMN: usize = 50;

/// The root, and the first `shown` steps. A `comment` goes on the line of the step with its index, or else on that
/// of the root.
pub fn lines(path: &Path, shown: usize, comment: Option<(Option<usize>, String)>) -> Vec<String> {
    let with_comment = |line: String, step: Option<usize>| match &comment {
        Some((place, text)) if place.filter(|&index| index < shown) == step => {
            format!("{line:<COMMENT_COLUMN$}  {text}")
        }
        _ => line,
    };
    let mut lines = vec![with_comment(wording::root(&path.root), None)];
    let labels: Vec<_> =
        (0..shown).map(|depth| branch(depth, &wording::reference(&path.steps[depth]))).collect();
    let width = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0).min(MAX_WIDTH);
    for (index, (step, label)) in path.steps.iter().zip(labels).enumerate() {
        if step.omitted_before > 0 {
            let indent = "  ".repeat(index.min(MAX_INDENT));
            lines.push(format!("{indent}… {}", count(step.omitted_before, "more step")));
        }
        lines.push(with_comment(format!("{label:<width$}  {}", wording::target(path, index)), Some(index)));
        if step.stale {
            lines.push(format!("{}  stale: {}", "  ".repeat(index.min(MAX_INDENT)), wording::STALE));
        }
    }
    if shown < path.steps.len() {
        lines.push(branch(shown, "… and on as above"));
    }
    lines
}

pub fn branch(depth: usize, label: &str) -> String {
    format!("{}└ {label}", "  ".repeat(depth.min(MAX_INDENT)))
}
