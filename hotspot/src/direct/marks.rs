//! Sets of objects by their *position*: the distance from the start of the heap, in units of eight bytes. Each
//! position takes one bit, and only the pages that are used take memory.

use std::iter::repeat_n;

use heapsets_engine::heap::GraphFull;

use super::stop::{Stop, try_collect};

/// A page covers 2 MB of the heap.
const WORDS: usize = 4096;
const BITS: usize = 64 * WORDS;

type Page = Box<[u64; WORDS]>;

pub struct Marks {
    pages: Vec<Option<Page>>,
    allocated: usize,
}

/// Numbers the members of a set from zero, in the order of their positions.
pub struct Ranks<'a> {
    marks: &'a Marks,
    /// For each word of each page, the members before it.
    before: Vec<Vec<u32>>,
    pub count: usize,
}

impl Marks {
    pub fn new(positions: usize) -> Result<Self, Stop> {
        Ok(Self { pages: try_collect(repeat_n(None, positions.div_ceil(BITS)))?, allocated: 0 })
    }

    pub fn bytes(&self) -> usize {
        self.allocated * size_of::<[u64; WORDS]>()
    }

    /// Returns whether the position is new.
    #[inline(always)]
    pub fn insert(&mut self, position: usize) -> Result<bool, Stop> {
        let page = match &mut self.pages[position / BITS] {
            Some(page) => page,
            missing => {
                self.allocated += 1;
                missing.insert(new_page()?)
            }
        };
        let (word, bit) = (&mut page[position % BITS / 64], 1 << (position % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        Ok(is_new)
    }

    #[inline(always)]
    pub fn contains(&self, position: usize) -> bool {
        self.pages[position / BITS]
            .as_ref()
            .is_some_and(|page| page[position % BITS / 64] >> (position % 64) & 1 == 1)
    }

    pub fn ranks(&self) -> Result<Ranks<'_>, Stop> {
        let mut count = 0;
        let mut before = try_collect(repeat_n(Vec::new(), self.pages.len()))?;
        for (page, before) in self.pages.iter().zip(&mut before) {
            let words = page.as_ref().map_or(&[][..], |page| &page[..]);
            *before = try_collect(words.iter().map(|bits| {
                count += bits.count_ones();
                count - bits.count_ones()
            }))?;
        }
        Ok(Ranks { marks: self, before, count: count as usize })
    }
}

impl Ranks<'_> {
    #[inline(always)]
    pub fn of(&self, position: usize) -> Option<usize> {
        let (page, word, bit) = (position / BITS, position % BITS / 64, 1_u64 << (position % 64));
        let bits = self.marks.pages[page].as_ref()?[word];
        (bits & bit != 0).then(|| (self.before[page][word] + (bits & (bit - 1)).count_ones()) as usize)
    }
}

#[cold]
fn new_page() -> Result<Page, Stop> {
    try_collect(repeat_n(0, WORDS))?.into_boxed_slice().try_into().map_err(|_| GraphFull::Memory.into())
}
