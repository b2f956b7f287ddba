//! The old space's memory: one reservation, handed out in runs of pages.
//!
//! Invariant: a page is in use, or in one of two sets of free runs. A *released* page costs no memory and reads as zero.

use crate::address_space::{affordable, reserve, truncate};
use memmap2::{Advice, MmapRaw, UncheckedAdvice};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Range;

pub(super) const PAGE: usize = 4096;
/// Huge pages make marking and growing much cheaper, but a small heap would pay for their size.
const HUGE_PAGES_FROM: usize = 8 << 20;
const LEAST_RESERVATION: usize = 16 << 20;
/// Of the address space, where that is limited.
const PERCENT: usize = 60;

/// Ranges of addresses. Those that touch are joined.
#[derive(Default)]
struct Runs {
    ends: BTreeMap<usize, usize>,
    by_size: BTreeSet<(usize, usize)>,
    bytes: usize,
}

impl Runs {
    fn add(&mut self, mut run: Range<usize>) {
        if let Some((&start, _)) = self.ends.range(..run.start).next_back().filter(|&(_, &end)| end == run.start) {
            self.remove(start);
            run.start = start;
        }
        run.end = self.remove(run.end).unwrap_or(run.end);
        self.ends.insert(run.start, run.end);
        self.by_size.insert((run.len(), run.start));
        self.bytes += run.len();
    }

    /// Returns its end, if one starts there.
    fn remove(&mut self, start: usize) -> Option<usize> {
        let end = self.ends.remove(&start)?;
        self.by_size.remove(&(end - start, start));
        self.bytes -= end - start;
        Some(end)
    }

    /// From the smallest run that has room.
    fn take(&mut self, size: usize) -> Option<usize> {
        let &(_, start) = self.by_size.range((size, 0)..).next()?;
        let end = self.remove(start)?;
        if start + size < end {
            self.add(start + size..end);
        }
        Some(start)
    }
}

pub(super) struct Pages {
    memory: MmapRaw,
    resident: Runs,
    released: Runs,
    /// Free pages are kept for reuse while the total that is not released stays below this.
    pub allowance: usize,
}

impl Pages {
    /// Takes less if the system refuses `wanted`.
    pub fn new(wanted: usize) -> io::Result<Pages> {
        let mut size = affordable(wanted, PERCENT);
        let memory = loop {
            size = (size / HUGE_PAGES_FROM * HUGE_PAGES_FROM).max(LEAST_RESERVATION);
            match reserve(size + size / 2).map(drop).and_then(|()| reserve(size)) {
                Err(_) if size > LEAST_RESERVATION => size /= 2,
                outcome => break outcome?,
            }
        };
        // It is only advice, which a kernel without huge pages refuses.
        _ = memory.advise_range(Advice::HugePage, HUGE_PAGES_FROM, size - HUGE_PAGES_FROM);
        let mut pages = Pages { memory, resident: Runs::default(), released: Runs::default(), allowance: usize::MAX };
        pages.released.add(pages.addresses());
        Ok(pages)
    }

    pub fn addresses(&self) -> Range<usize> {
        self.memory.as_ptr() as usize..self.memory.as_ptr() as usize + self.memory.len()
    }

    /// Gives up as much of the released run at its end as leaves `size` bytes.
    pub fn shrink(&mut self, size: usize) {
        let Range { start, end } = self.addresses();
        let Some((&unused, _)) = self.released.ends.last_key_value().filter(|&(_, &last)| last == end) else { return };
        self.released.remove(unused);
        let kept = size.max(unused - start + LEAST_RESERVATION).next_multiple_of(HUGE_PAGES_FROM);
        // SAFETY: what goes is free, and is no longer listed.
        unsafe { truncate(&mut self.memory, kept) };
        self.released.add(unused..self.addresses().end);
    }

    /// The bytes that are not released.
    pub fn footprint(&self) -> usize {
        self.memory.len() - self.released.bytes
    }

    /// Returns the start, and whether the run is zeroed. `size` is a whole number of pages.
    pub fn allocate(&mut self, size: usize) -> Option<(usize, bool)> {
        if let Some(start) = self.resident.take(size) {
            return Some((start, false));
        }
        let start = self.released.take(size).or_else(|| {
            self.release(usize::MAX);
            self.released.take(size)
        })?;
        self.release_excess(size);
        Some((start, true))
    }

    pub fn free(&mut self, run: Range<usize>) {
        self.resident.add(run);
    }

    /// Returns whether nothing is left to release.
    pub fn release_excess(&mut self, at_most: usize) -> bool {
        let excess = self.footprint().saturating_sub(self.allowance).min(self.resident.bytes);
        self.release(excess.min(at_most));
        excess <= at_most
    }

    /// The longest runs go first, since they need the fewest system calls.
    fn release(&mut self, mut bytes: usize) {
        while let Some(&(longest, _)) = self.resident.by_size.last().filter(|_| bytes > 0) {
            let size = longest.min(bytes).next_multiple_of(PAGE);
            let start = self.resident.take(size).expect("the longest run has room");
            // SAFETY: the run is free, so nothing refers to its contents.
            let advised = unsafe {
                self.memory.unchecked_advise_range(UncheckedAdvice::DontNeed, start - self.addresses().start, size)
            };
            if advised.is_err() {
                // SAFETY: as above. The kernel keeps locked pages, which must still read as zero.
                unsafe { (start as *mut u8).write_bytes(0, size) };
            }
            self.released.add(start..start + size);
            bytes = bytes.saturating_sub(size);
        }
    }
}
