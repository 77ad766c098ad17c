//! The exit status that `--fail` gives for growth.

use heapsets_formats::protocol::BUDGET_BROKEN;
use heapsets_formats::report::Report;
use heapsets_formats::text::count;

use crate::outcome::{DONE, Outcome};

/// A series that is too short to tell is an error, so that it passes no leak.
pub fn status(report: &Report) -> Outcome {
    if report.steady_growth().next().is_some() {
        return Ok(BUDGET_BROKEN);
    }
    if report.growth.is_none() {
        return Err("--fail cannot tell steady growth; the report's warnings say why".to_owned().into());
    }
    if !report.can_tell_steady_growth() {
        let captures = count(report.captures.len() as u64, "capture");
        return Err(
            format!("--fail cannot tell steady growth from {captures} with holders; it takes three").into()
        );
    }
    Ok(DONE)
}
