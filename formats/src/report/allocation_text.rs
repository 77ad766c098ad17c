//! Allocation sites as people read them.

use heapsets_engine::explain::allocation_sites::KeyFrames;

use super::schema::Allocation;
use crate::text::{count, number, shortened};

/// The JSON form has more sites, and their whole stacks.
const MAX_SITES: usize = 3;
/// A site is shown if the first has at most this many times its samples.
const MAX_RATIO: u64 = 10;
const NONE: &str = "no allocation site is known, since none of these objects was sampled";

/// The remarks below a path. Without sampling there are none.
pub fn remarks(sites: Option<&[Allocation]>) -> Vec<String> {
    let Some(sites) = sites else { return Vec::new() };
    let Some(first) = sites.first() else { return vec![NONE.to_owned()] };
    let shown =
        sites.iter().take(MAX_SITES).filter(|it| it.samples.saturating_mul(MAX_RATIO) >= first.samples);
    let mut lines = Vec::new();
    for (index, site) in shown.enumerate() {
        let Some(key) = KeyFrames::of(&site.frames) else { continue };
        lines.push(format!("made at {}: {}", shortened(&site.frames[key.site]), figures(site)));
        let deeper =
            |it: usize| format!("  {} calls deeper, in {}", key.site - it, shortened(&site.frames[it]));
        lines.extend(key.deep_in_library.map(deeper));
        let caller = key.outer_caller.or(key.caller.filter(|_| index == 0));
        lines.extend(caller.map(|caller| format!("  called from {}", shortened(&site.frames[caller]))));
    }
    lines
}

fn figures(&Allocation { objects, samples, .. }: &Allocation) -> String {
    if objects == samples {
        return count(objects, "object");
    }
    // More than two digits would claim too much.
    let unit = 10_u64.pow(objects.max(1).ilog10().saturating_sub(1));
    format!(
        "{}, about {} objects",
        count(samples, "sample"),
        number(objects.saturating_add(unit / 2) / unit * unit)
    )
}
