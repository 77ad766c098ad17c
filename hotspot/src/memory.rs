//! The two ways to read the JVM's memory during a pause: fast, or so that a wrong address cannot crash.

use std::cell::{Cell, RefCell};
use std::io;
use std::marker::PhantomData;

use heapsets_bindings::Safepoint;
use heapsets_os::guarded_reads::GuardedReader;
use rustc_hash::FxHashMap;

use crate::tables::read;

/// No address is this high, so adding an offset to a lower one cannot overflow.
const ADDRESS_LIMIT: usize = 1 << 57;

/// The process's memory. Only plain numbers are read from it.
pub trait Memory {
    fn bytes<const N: usize>(&self, address: usize) -> [u8; N];

    /// Starts fetching what will soon be read.
    fn prefetch(&self, _address: usize) {}

    /// Whether a read has failed, and gave zeros.
    fn has_failed(&self) -> bool {
        false
    }

    fn u8(&self, address: usize) -> u8 {
        self.bytes::<1>(address)[0]
    }

    fn u16(&self, address: usize) -> usize {
        u16::from_ne_bytes(self.bytes(address)).into()
    }

    #[inline(always)]
    fn u32(&self, address: usize) -> usize {
        u32::from_ne_bytes(self.bytes(address)) as usize
    }

    #[inline(always)]
    fn word(&self, address: usize) -> usize {
        usize::from_ne_bytes(self.bytes(address))
    }

    /// The word at `offset` from `base`, or null if `base` is null.
    fn follow(&self, base: usize, offset: usize) -> usize {
        if base == 0 { 0 } else { self.word(base + offset) }
    }
}

/// The pointer at `address`, unless it is null or cannot be one.
pub fn pointer(memory: &impl Memory, address: usize) -> Option<usize> {
    possible(memory.word(address))
}

/// An address, unless it is null or cannot be one.
pub fn possible(address: usize) -> Option<usize> {
    (1..ADDRESS_LIMIT).contains(&address).then_some(address)
}

/// Plain loads. It cannot outlive the callback whose [`Safepoint`] it was made from, so no address is read once
/// the collector can move objects again.
pub struct Raw<'pause>(PhantomData<Safepoint<'pause>>);

impl<'pause> Raw<'pause> {
    /// # Safety
    /// Every read stays within something that the JVM has reported, or goes on from there by a layout that is
    /// known to be right.
    #[inline(always)]
    pub unsafe fn new(_safepoint: Safepoint<'pause>) -> Self {
        Self(PhantomData)
    }
}

impl Memory for Raw<'_> {
    #[inline(always)]
    fn bytes<const N: usize>(&self, address: usize) -> [u8; N] {
        // SAFETY: whoever made this value vouches for every address.
        unsafe { read(address) }
    }

    #[inline(always)]
    fn prefetch(&self, address: usize) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch is a hint, and cannot fault.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(address));
        }
        #[cfg(target_arch = "aarch64")]
        // SAFETY: as above.
        unsafe {
            std::arch::asm!("prfm pldl1keep, [{0}]", in(reg) address, options(nostack, readonly, preserves_flags));
        }
        let _ = address;
    }
}

pub const PAGE: usize = 4096;
/// The self-check needs far fewer; a wrong layout could lead it round in circles.
const MAX_GUARDED_READS: usize = 4_000_000;
/// How many pages [`Guarded::trim`] lets stay.
const KEPT_PAGES: usize = 512;

/// Fills a buffer from an address.
type ReadAt = dyn Fn(usize, &mut [u8]) -> io::Result<()> + Send;

/// Reads through the kernel, so that a wrong address is an error and not a crash.
pub struct Guarded {
    read: Box<ReadAt>,
    pages: RefCell<FxHashMap<usize, Box<[u8; PAGE]>>>,
    reads: Cell<usize>,
}

impl Guarded {
    /// Reads this process. It keeps the pages that it has read, so use it for one pause only.
    pub fn open() -> Option<Self> {
        let reader = GuardedReader::open().ok()?;
        Some(Self::new(move |address, bytes| reader.read(address, bytes)))
    }

    /// Reads whatever `read` stands for, such as a recorded image.
    pub fn new(read: impl Fn(usize, &mut [u8]) -> io::Result<()> + Send + 'static) -> Self {
        Self { read: Box::new(read), pages: RefCell::default(), reads: Cell::new(0) }
    }

    /// For a user that goes on for long, to call between two of its tasks. It keeps the pages from piling up, and
    /// lets the count of reads start anew. A failure is not forgotten.
    pub fn trim(&self) {
        if !self.has_failed() {
            self.reads.set(0);
        }
        let mut pages = self.pages.borrow_mut();
        if pages.len() > KEPT_PAGES {
            pages.clear();
        }
    }

    fn copy(&self, address: usize, bytes: &mut [u8]) -> io::Result<()> {
        let (start, within) = (address - address % PAGE, address % PAGE);
        if within + bytes.len() > PAGE {
            return (self.read)(address, bytes);
        }
        let mut pages = self.pages.borrow_mut();
        let page = match pages.entry(start) {
            std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
            std::collections::hash_map::Entry::Vacant(unknown) => {
                let mut page = Box::new([0; PAGE]);
                (self.read)(start, &mut page[..])?;
                unknown.insert(page)
            }
        };
        bytes.copy_from_slice(&page[within..within + bytes.len()]);
        Ok(())
    }
}

impl Memory for Guarded {
    fn bytes<const N: usize>(&self, address: usize) -> [u8; N] {
        let mut bytes = [0; N];
        if self.has_failed() || self.copy(address, &mut bytes).is_err() {
            self.reads.set(MAX_GUARDED_READS);
            return [0; N];
        }
        self.reads.set(self.reads.get() + 1);
        bytes
    }

    fn has_failed(&self) -> bool {
        self.reads.get() >= MAX_GUARDED_READS
    }
}

#[cfg(test)]
mod tests {
    use super::{Guarded, Memory};

    #[test]
    fn a_guarded_read_of_a_wrong_address_fails_and_does_not_crash() {
        let (memory, value) = (Guarded::open().unwrap(), std::hint::black_box(Box::new(0x1234_usize)));
        assert_eq!(
            (memory.word((&raw const *value).expose_provenance()), memory.has_failed()),
            (0x1234, false)
        );
        assert_eq!((memory.word(8), memory.has_failed()), (0, true));
    }
}
