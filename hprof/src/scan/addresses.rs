//! Numbers the ids of a dump's objects without gaps, at about one byte for each object.
//!
//! An id is usually an address. There is one bit for each eight bytes of the pages that have objects. The *rank* of an
//! id is the number of bits that are set before its own. So nothing is sorted, and neighbours share a cache line.

use std::collections::TryReserveError;

use rustc_hash::FxHashMap;

const BLOCK_BITS: u64 = u32::BITS as u64;
const PAGE_BLOCKS: usize = 64;
const PAGE_BITS: u64 = BLOCK_BITS * PAGE_BLOCKS as u64;
const WORD: u64 = 8;

#[derive(Debug, Clone, Copy, Default)]
struct Block {
    bits: u32,
    /// The bits that are set in all blocks before it.
    rank: u32,
}

#[derive(Debug, Default)]
pub struct Addresses {
    /// The first block of each page.
    pages: FxHashMap<u64, usize>,
    blocks: Vec<Block>,
    /// The page of the last insertion, and its first block.
    last: Option<(u64, usize)>,
    /// All ids, joined by a bitwise or.
    all_bits: u64,
}

/// The page, the block in it and the bit in that. An id that is no multiple of eight gets a page far from the others.
#[inline(always)]
fn place(id: u64) -> (u64, usize, u32) {
    let bit = id.rotate_right(WORD.ilog2());
    (bit / PAGE_BITS, (bit % PAGE_BITS / BLOCK_BITS) as usize, 1 << (bit % BLOCK_BITS))
}

impl Addresses {
    #[inline(always)]
    pub fn insert(&mut self, id: u64) -> Result<(), TryReserveError> {
        let (page, block, bit) = place(id);
        let first = match self.last {
            Some((last, first)) if last == page => first,
            _ => self.turn_to(page)?,
        };
        self.blocks[first + block].bits |= bit;
        self.all_bits |= id;
        Ok(())
    }

    fn turn_to(&mut self, page: u64) -> Result<usize, TryReserveError> {
        self.pages.try_reserve(1).and(self.blocks.try_reserve(PAGE_BLOCKS))?;
        let first = *self.pages.entry(page).or_insert(self.blocks.len());
        self.blocks.resize(self.blocks.len().max(first + PAGE_BLOCKS), Block::default());
        self.last = Some((page, first));
        Ok(first)
    }

    /// Works out the ranks, after the last insertion. Returns the number of different ids.
    pub fn count(&mut self) -> usize {
        let mut count = 0;
        for block in &mut self.blocks {
            block.rank = count;
            count += block.bits.count_ones();
        }
        count as usize
    }

    /// It is `None` for null, and for an id that the dump has no object for.
    #[inline(always)]
    pub fn rank(&self, id: u64) -> Option<u32> {
        if id == 0 {
            return None;
        }
        let (page, block, bit) = place(id);
        let Block { bits, rank } = self.blocks[self.pages.get(&page)? + block];
        (bits & bit != 0).then(|| rank + (bits & (bit - 1)).count_ones())
    }

    /// The distance from an object to the next, if that is at most `limit`.
    pub fn gap_after(&self, id: u64, limit: u64) -> Option<u64> {
        let mut gaps = (WORD..=limit).step_by(WORD as usize).take_while(|_| self.alignment().is_some());
        gaps.find(|&gap| self.rank(id.wrapping_add(gap)).is_some())
    }

    /// The largest power of two that divides all ids. It is `None` if they are no addresses.
    pub fn alignment(&self) -> Option<u64> {
        Some(self.all_bits & self.all_bits.wrapping_neg()).filter(|&alignment| alignment >= WORD)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.blocks[..]) + self.pages.capacity() * size_of::<(u64, usize)>()
    }
}
