//! The fields that `<where>` conditions name, which the walker looks for in each class.

use heapsets_engine::heap::ClassId;

/// Paths of fields. Each name is a number, so that the pause compares no text.
pub struct Probes {
    names: Vec<String>,
    pub paths: Vec<Vec<usize>>,
}

/// An instance field whose name is on a path.
#[derive(Debug, Clone, Copy)]
pub struct ProbedField {
    pub name: usize,
    pub owner: ClassId,
    pub offset: usize,
    /// The first letter of its signature.
    pub letter: u8,
}

impl Probes {
    pub fn new(paths: &[Vec<String>]) -> Self {
        let mut probes = Self { names: paths.concat(), paths: Vec::new() };
        probes.paths =
            paths.iter().map(|path| path.iter().filter_map(|name| probes.number(name)).collect()).collect();
        probes
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }

    /// Whether any path to a primitive can start at one of these fields.
    pub fn start_in(&self, fields: &[ProbedField]) -> bool {
        self.paths.iter().any(|path| fields.iter().any(|field| field.starts(path)))
    }
}

impl ProbedField {
    pub fn is_reference(self) -> bool {
        matches!(self.letter, b'L' | b'[')
    }

    /// Whether the path can start at this field and end at a primitive.
    pub fn starts(self, path: &[usize]) -> bool {
        path.first() == Some(&self.name) && self.is_reference() == (path.len() > 1)
    }
}
