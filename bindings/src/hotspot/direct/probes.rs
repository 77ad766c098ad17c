//! The few values that the walker reads besides references: primitives on request, and threads' names.

use super::Stop;
use super::memory::Memory;
use super::snapshot::Primitive;
use super::traversal::Traversal;

/// The most characters of a thread's name that are read.
const MAX_NAME: usize = 1000;

/// Paths of fields, with their names as numbers.
pub struct Paths {
    names: Vec<String>,
    paths: Vec<Vec<usize>>,
}

/// An instance field whose name is on a path.
#[derive(Debug, Clone, Copy)]
pub struct Probed {
    pub name: usize,
    pub owner: u32,
    pub offset: usize,
    pub letter: u8,
}

impl Paths {
    pub fn new(paths: &[Vec<String>]) -> Self {
        let mut this = Self { names: paths.concat(), paths: Vec::new() };
        this.paths =
            paths.iter().map(|path| path.iter().filter_map(|name| this.number(name)).collect()).collect();
        this
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }

    pub fn start_in(&self, fields: &[Probed]) -> bool {
        self.paths.iter().any(|path| fields.iter().any(|field| field.starts(path)))
    }
}

impl Probed {
    fn is_reference(self) -> bool {
        matches!(self.letter, b'L' | b'[')
    }

    fn starts(self, path: &[usize]) -> bool {
        path.first() == Some(&self.name) && self.is_reference() == (path.len() > 1)
    }

    fn bits(self, memory: &impl Memory, object: usize) -> i64 {
        let address = object + self.offset;
        match self.letter {
            b'Z' | b'B' => i8::from_ne_bytes(memory.bytes(address)).into(),
            b'C' => u16::from_ne_bytes(memory.bytes(address)).into(),
            b'S' => i16::from_ne_bytes(memory.bytes(address)).into(),
            b'I' | b'F' => i32::from_ne_bytes(memory.bytes(address)).into(),
            _ => i64::from_ne_bytes(memory.bytes(address)),
        }
    }
}

impl<M: Memory> Traversal<'_, M> {
    /// Follows every path that starts at an object.
    #[inline(never)]
    pub(super) fn probe(&mut self, number: u32, object: usize, class: u32) -> Result<(), Stop> {
        for index in 0..self.classes.list[class as usize].probed.len() {
            let first = self.classes.list[class as usize].probed[index];
            for path in 0..self.classes.paths.paths.len() {
                if first.starts(&self.classes.paths.paths[path])
                    && let Some((holder, last)) = self.follow(object, first, path)?
                {
                    let (path, owner, bits) = (path as u32, first.owner, last.bits(&self.memory, holder));
                    self.primitives.try_reserve(1).map_err(|_| Stop::Memory)?;
                    self.primitives.push(Primitive {
                        object: number,
                        path,
                        owner,
                        letter: last.letter,
                        bits,
                    });
                }
            }
        }
        Ok(())
    }

    /// The last field of a path and its object, if that is a primitive.
    fn follow(
        &mut self,
        mut object: usize,
        mut field: Probed,
        path: usize,
    ) -> Result<Option<(usize, Probed)>, Stop> {
        for position in 1..self.classes.paths.paths[path].len() {
            if !field.is_reference() {
                return Ok(None);
            }
            object = self.layout.objects.reference(&self.memory, object + field.offset);
            if object == 0 {
                return Ok(None);
            }
            let class = self.record.place(object).and_then(|_| self.class_of(object))?;
            let name = self.classes.paths.paths[path][position];
            match self.classes.list[class as usize].probed.iter().rfind(|field| field.name == name) {
                Some(&next) => field = next,
                None => return Ok(None),
            }
        }
        Ok((!field.is_reference()).then_some((object, field)))
    }

    /// The text of a thread's name.
    pub(super) fn string(&mut self, string: usize) -> Result<Option<String>, Stop> {
        let class_of = |this: &mut Self, object| {
            this.record.place(object).and_then(|_| this.class_of(object)).map(|id| id as usize)
        };
        if string == 0 || class_of(self, string).map(|id| self.classes.list[id].name != "java/lang/String")? {
            return Ok(None);
        }
        let array = self.layout.objects.reference(&self.memory, string + self.classes.landmarks.string_value);
        if array == 0 {
            return Ok(None);
        }
        let class = class_of(self, array)?;
        let (memory, class) = (&self.memory, &self.classes.list[class]);
        let (first, bytes) =
            (array + class.size, memory.u32(array + self.layout.objects.array_length) << class.element_shift);
        Ok(Some(if self.classes.landmarks.string_coder.is_some_and(|coder| memory.u8(string + coder) == 0) {
            (0..bytes.min(MAX_NAME)).map(|index| char::from(memory.u8(first + index))).collect()
        } else {
            String::from_utf16_lossy(
                &(0..(bytes / 2).min(MAX_NAME))
                    .map(|index| memory.u16(first + 2 * index) as u16)
                    .collect::<Vec<_>>(),
            )
        }))
    }
}
