//! The retainers as an icicle chart: each is as wide as what it retains, and lies under the one that retains it.

use crate::report::{Retainers, wording};
use crate::text::{printable, size};

const MAX_LEVELS: usize = 8;
/// A narrower box, in percent, would be a mere line.
const NARROWEST: f64 = 0.3;
/// Of the boxes at the top, in turn.
const HUES: [u16; 6] = [212, 28, 162, 278, 52, 338];

pub struct Picture {
    pub levels: usize,
    pub boxes: Vec<Block>,
}

pub struct Block {
    pub level: usize,
    /// In percent.
    pub left: f64,
    pub width: f64,
    pub hue: u16,
    pub label: String,
    pub size: String,
    pub tooltip: String,
}

impl Picture {
    pub fn new(retainers: &Retainers) -> Self {
        let mut boxes = Vec::new();
        // By level, where the next box starts.
        let mut starts = [0.0; MAX_LEVELS + 1];
        let (mut hues, mut hue) = (HUES.into_iter().cycle(), 0);
        for (level, retainer) in retainers.rows().into_iter().filter(|&(level, _)| level < MAX_LEVELS) {
            let (left, width) =
                (starts[level], wording::percent(retainer.retained_bytes, retainers.tally.bytes));
            (starts[level], starts[level + 1]) = (left + width, left);
            if level == 0 {
                hue = hues.next().unwrap_or(hue);
            }
            if width < NARROWEST {
                continue;
            }
            let (held, what) = wording::retainer(retainer);
            let held = if level == 0 { String::new() } else { held + ": " };
            let package = retainer.class.rfind('.').map_or("", |dot| &retainer.class[..=dot]);
            let size = size(retainer.retained_bytes);
            boxes.push(Block {
                level,
                left,
                width,
                hue,
                label: printable(&format!("{held}{}", what.replacen(package, "", 1))),
                tooltip: printable(&format!("{held}{what}: {size}, {width:.1}%")),
                size,
            });
        }
        Self { levels: boxes.iter().map(|block| block.level + 1).max().unwrap_or(0), boxes }
    }
}
