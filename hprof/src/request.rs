//! What the caller wants from a heap dump.

use std::str::FromStr;

use heapsets_analysis::Query;

/// Which dump to read, and what for.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The snapshot has the field values that this needs, and keeps to its memory limit.
    pub query: &'a Query<'a>,
    /// Which of the file's dumps to read, from one. The default is the last.
    pub number: Option<u32>,
    /// What the user knows of the JVM's layout of objects.
    pub layout: LayoutChoice,
    /// It is called often, with the part of the stage that is done, from zero to one.
    pub progress: &'a dyn Fn(Stage, f64),
}

/// A pass over the file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// The first, which finds the objects.
    Scan,
    /// The second, which reads their references.
    Parse,
}

/// The parts of a layout that are given, in bytes. The others are worked out from the dump.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct LayoutChoice {
    pub(crate) header: Option<u32>,
    pub(crate) reference: Option<u32>,
    pub(crate) alignment: Option<u32>,
}

/// Takes a list such as `header=8,reference=4,alignment=16`.
impl FromStr for LayoutChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut choice = Self::default();
        for item in text.split(',') {
            let (key, value) = item.split_once('=').unwrap_or((item, ""));
            let (part, allowed): (_, &[u32]) =
                match key.trim() {
                    "header" => (&mut choice.header, &[8, 12, 16]),
                    "reference" => (&mut choice.reference, &[4, 8]),
                    "alignment" => (&mut choice.alignment, &[8, 16, 32, 64, 128, 256]),
                    _ => return Err(
                        "write header=BYTES, reference=BYTES or alignment=BYTES, with commas between them"
                            .into(),
                    ),
                };
            let bytes = value.trim().parse().ok().filter(|bytes| allowed.contains(bytes));
            *part = Some(bytes.ok_or_else(|| format!("{} must be one of {allowed:?}", key.trim()))?);
        }
        Ok(choice)
    }
}
