//! Sets of objects by their place in the heap: one bit for every eight bytes, allocated where needed.

use super::Stop;

/// A page covers 2 MB of the heap.
const WORDS: usize = 4096;
const BITS: usize = 64 * WORDS;

type Page = Box<[u64; WORDS]>;

pub struct Marks {
    pages: Vec<Option<Page>>,
    allocated: usize,
}

/// Numbers the members of a set from zero, in the order of their places.
pub struct Ranks<'a> {
    marks: &'a Marks,
    /// For each word of each page, the members before it.
    before: Vec<Vec<u32>>,
    pub count: usize,
}

impl Marks {
    pub fn new(places: usize) -> Self {
        Self { pages: vec![None; places.div_ceil(BITS)], allocated: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.allocated * size_of::<[u64; WORDS]>()
    }

    /// Returns whether the place is new.
    #[inline(always)]
    pub fn insert(&mut self, place: usize) -> Result<bool, Stop> {
        let page = match &mut self.pages[place / BITS] {
            Some(page) => page,
            missing => {
                self.allocated += 1;
                missing.insert(new_page()?)
            }
        };
        let (word, bit) = (&mut page[place % BITS / 64], 1 << (place % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        Ok(is_new)
    }

    #[inline(always)]
    pub fn contains(&self, place: usize) -> bool {
        self.pages[place / BITS].as_ref().is_some_and(|page| page[place % BITS / 64] >> (place % 64) & 1 == 1)
    }

    pub fn ranks(&self) -> Ranks<'_> {
        let mut count = 0;
        let mut word = |bits: &u64| {
            count += bits.count_ones();
            count - bits.count_ones()
        };
        let before = self
            .pages
            .iter()
            .map(|page| page.iter().flat_map(|page| page.iter()).map(&mut word).collect())
            .collect();
        Ranks { marks: self, before, count: count as usize }
    }
}

impl Ranks<'_> {
    #[inline(always)]
    pub fn of(&self, place: usize) -> Option<usize> {
        let (page, word, bit) = (place / BITS, place % BITS / 64, 1_u64 << (place % 64));
        let bits = self.marks.pages[page].as_ref()?[word];
        (bits & bit != 0).then(|| (self.before[page][word] + (bits & (bit - 1)).count_ones()) as usize)
    }
}

#[cold]
fn new_page() -> Result<Page, Stop> {
    let mut words = Vec::new();
    words.try_reserve_exact(WORDS).map_err(|_| Stop::Memory)?;
    words.resize(WORDS, 0);
    words.into_boxed_slice().try_into().map_err(|_| Stop::Memory)
}
