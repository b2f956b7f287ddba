//! Address space. Invariant: under `ulimit -v`, each reservation takes a share of what is left, so that later ones and
//! `malloc` find room too.

use memmap2::{MmapOptions, MmapRaw};
use rustix::param::page_size;
use rustix::process::{Resource, getrlimit};
use std::{fs, io};

/// Zeroed memory that costs nothing until it is touched.
pub(crate) fn reserve(size: usize) -> io::Result<MmapRaw> {
    MmapOptions::new().len(size).no_reserve_swap().map_anon().map(MmapRaw::from)
}

/// `wanted`, or if that is less, the whole pages in so many percent of what the process may still map.
pub fn affordable(wanted: usize, percent: usize) -> usize {
    let limits = [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current);
    let Some(limit) = limits.min() else { return wanted };
    let left = (limit as usize).saturating_sub(mapped_pages().unwrap_or(0) * page_size());
    wanted.min(left / 100 * percent / page_size() * page_size())
}

fn mapped_pages() -> Option<usize> {
    fs::read_to_string("/proc/self/statm").ok()?.split(' ').next()?.parse().ok()
}
