//! The small reads that every part of this module needs.

use crate::memory::{Guarded, Memory};

/// Gives up unless `condition` holds.
pub fn ensure(condition: bool) -> Option<()> {
    condition.then_some(())
}

/// Adds to a list that grows with the program, and gives up if memory runs out.
pub fn push<T>(list: &mut Vec<T>, item: T) -> Option<()> {
    list.try_reserve(1).ok()?;
    list.push(item);
    Some(())
}

/// A stream of numbers of one to five bytes. Each byte counts 64 times as much as the one before, and the 64
/// highest values of a byte say that another follows.
pub struct Numbers<'a> {
    memory: &'a Guarded,
    at: usize,
    /// From JDK 20 on, each byte is stored as its value plus one.
    skips_zero: bool,
}

impl<'a> Numbers<'a> {
    pub fn new(memory: &'a Guarded, at: usize, skips_zero: bool) -> Self {
        Self { memory, at, skips_zero }
    }

    pub fn number(&mut self) -> Option<usize> {
        let mut sum = 0;
        for position in 0..5 {
            let byte = self.memory.u8(self.at);
            self.at += 1;
            sum += usize::from(byte.checked_sub(self.skips_zero.into())?) << (6 * position);
            if byte < 192 {
                break;
            }
        }
        ensure(!self.memory.has_failed()).map(|()| sum)
    }

    /// A number that counts what follows it.
    pub fn count(&mut self) -> Option<usize> {
        self.number().filter(|&count| count <= 1 << 17)
    }

    /// Skips a boolean, which is a plain byte. Returns whether the next byte could be one.
    pub fn skip_boolean(&mut self) -> bool {
        let is_boolean = self.memory.u8(self.at) <= 1;
        self.at += usize::from(is_boolean);
        is_boolean
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(bytes: &'static [u8], skips_zero: bool) -> [Option<usize>; 3] {
        let memory = Guarded::new(move |_, page| {
            page[..bytes.len()].copy_from_slice(bytes);
            Ok(())
        });
        let mut stream = Numbers::new(&memory, 0, skips_zero);
        [stream.number(), stream.number(), stream.number()]
    }

    #[test]
    fn both_encodings_are_read() {
        assert_eq!(numbers(&[0, 191, 200, 3], false), [Some(0), Some(191), Some(200 + 3 * 64)]);
        assert_eq!(numbers(&[191, 200, 3, 0], true), [Some(190), Some(199 + 2 * 64), None]);
    }
}
