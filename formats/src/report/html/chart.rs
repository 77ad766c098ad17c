//! The retainers as an icicle chart. Each box is as wide as its retained size, and lies under its parent's box.

use crate::report::schema::Retainers;
use crate::report::wording;
use crate::text::{printable, size};

const MAX_LEVELS: usize = 8;
/// The width in percent below which a box is not drawn, because it would look like a line.
const MIN_WIDTH: f64 = 0.3;
/// The boxes at the top level take these hues in turn. Every other box takes its parent's hue.
const HUES: [u16; 6] = [212, 28, 162, 278, 52, 338];

pub struct Chart {
    pub levels: usize,
    pub boxes: Vec<Block>,
}

pub struct Block {
    pub level: usize,
    /// The position and the width are percentages of the chart's width.
    pub left: f64,
    pub width: f64,
    pub hue: u16,
    pub label: String,
    pub size: String,
    pub tooltip: String,
}

impl Chart {
    pub fn new(retainers: &Retainers) -> Self {
        let mut boxes = Vec::new();
        // For each level, the position at which its next box starts.
        let mut starts = [0.0; MAX_LEVELS + 1];
        let (mut hues, mut hue) = (HUES.into_iter().cycle(), 0);
        for (level, retainer) in retainers.rows().into_iter().filter(|&(level, _)| level < MAX_LEVELS) {
            let (left, width) =
                (starts[level], wording::percent(retainer.retained_bytes, retainers.tally.bytes));
            starts[level] = left + width;
            starts[level + 1] = left;
            if level == 0 {
                hue = hues.next().unwrap_or(hue);
            }
            if width < MIN_WIDTH {
                continue;
            }
            let (reference, description) = wording::retainer(retainer);
            let reference = if level == 0 { String::new() } else { reference + ": " };
            let package = retainer.class.rfind('.').map_or("", |dot| &retainer.class[..=dot]);
            let size = size(retainer.retained_bytes);
            boxes.push(Block {
                level,
                left,
                width,
                hue,
                label: printable(&format!("{reference}{}", description.replacen(package, "", 1))),
                tooltip: printable(&format!("{reference}{description}: {size}, {width:.1}%")),
                size,
            });
        }
        Self { levels: boxes.iter().map(|block| block.level + 1).max().unwrap_or(0), boxes }
    }
}
