//! The HTML form of a report: one file that loads nothing.

use askama::Template;

use super::Report;

#[derive(Template)]
#[template(path = "page.html")]
struct Page {
    text: String,
}

pub fn render(report: &Report) -> String {
    Page { text: super::text::render(report) }.render().expect("writing to a string cannot fail")
}
