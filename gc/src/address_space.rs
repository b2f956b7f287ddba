//! Address space. Invariant: under `ulimit -v`, each reservation takes a share of what is left, so that later ones and
//! `malloc` find room too. If the limit comes later, each gives back what it has beyond such a share, but for what is in use.

use crate::heap::{self, shared};
use crate::stacks::shrink_stacks;
use memmap2::{MmapOptions, MmapRaw, RemapOptions};
use rustix::param::page_size;
use rustix::process::{Resource, getrlimit};
use std::cell::Cell;
use std::ops::Range;
use std::{fs, io};

/// Zeroed memory that costs nothing until it is touched.
pub(crate) fn reserve(size: usize) -> io::Result<MmapRaw> {
    MmapOptions::new().len(size).no_reserve_swap().map_anon().map(MmapRaw::from)
}

/// Gives back all but its first `size` bytes.
///
/// # Safety
/// The rest is never used again.
pub(crate) unsafe fn truncate(memory: &mut MmapRaw, size: usize) {
    // SAFETY: the caller's promise. It does not move, and if the kernel refuses, it stays as it was.
    _ = unsafe { memory.remap(size.min(memory.len()), RemapOptions::new()) };
}

/// The memory of a stack. It is zeroed, costs nothing until it is touched, and can shrink at either end.
pub struct Reservation {
    start: Cell<usize>,
    end: Cell<usize>,
}

impl Reservation {
    pub fn new(size: usize) -> io::Result<Reservation> {
        let memory = std::mem::ManuallyDrop::new(MmapOptions::new().len(size).no_reserve_swap().stack().map_anon()?);
        let start = memory.as_ptr() as usize;
        Ok(Reservation { start: start.into(), end: (start + size.next_multiple_of(page_size())).into() })
    }

    pub fn addresses(&self) -> Range<usize> {
        self.start.get()..self.end.get()
    }

    /// Keeps only the pages that `kept` touches.
    ///
    /// # Safety
    /// The others are never used again.
    pub(crate) unsafe fn keep(&self, kept: Range<usize>) {
        let Range { start, end } = self.addresses();
        self.start.set((kept.start - kept.start % page_size()).clamp(start, end));
        self.end.set(kept.end.next_multiple_of(page_size()).clamp(self.start.get(), end));
        for given_up in [start..self.start.get(), self.end.get()..end].into_iter().filter(|pages| !pages.is_empty()) {
            // SAFETY: the pages are ours, and the caller's promise.
            unsafe { libc::munmap(given_up.start as *mut _, given_up.len()) };
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: whoever used it has borrowed it.
        unsafe { self.keep(0..0) };
    }
}

pub(crate) fn limit() -> Option<usize> {
    let limits = [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current);
    limits.min().map(|limit| limit as usize)
}

/// `wanted`, or if that is less, the whole pages in so many percent of what the process may still map.
pub fn affordable(wanted: usize, percent: usize) -> usize {
    let Some(limit) = limit() else { return wanted };
    wanted.min(limit.saturating_sub(mapped()) / 100 * percent / page_size() * page_size())
}

/// Prepares this thread's heap for a limit of so many bytes on the process. What it gives back, it never takes again.
pub fn fit_heap_within(limit: usize) {
    const STACKS_DIVISOR: usize = 12;
    const RECORDS_DIVISOR: usize = 32;
    const OLD_SPACE_PERCENT: usize = 65;
    shrink_stacks(limit / STACKS_DIVISOR);
    heap::with(|spaces| {
        spaces.records.shrink(limit / RECORDS_DIVISOR);
        let all_else = mapped().saturating_sub(spaces.old.reserved() + spaces.remembered.reserved());
        spaces.old.shrink(limit.saturating_sub(all_else) / 100 * OLD_SPACE_PERCENT);
        spaces.remembered.shrink(spaces.old.addresses());
    });
    crate::set_max_size(crate::max_size());
    shared().cushion.lay();
}

fn mapped() -> usize {
    mapped_pages().unwrap_or(0) * page_size()
}

fn mapped_pages() -> Option<usize> {
    fs::read_to_string("/proc/self/statm").ok()?.split(' ').next()?.parse().ok()
}
