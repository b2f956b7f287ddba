//! The modules that are written in Python and built into the command: CPython's library, and the runtime's own in `python/`.
//!
//! Invariant: each is compiled at build time and stored without a pointer, so one that is not imported costs nothing.

#![forbid(unsafe_code)]

use std::ops::Range;

type Row = [[u32; 2]; 3];

static DATA: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/data"));
/// Sorted by path. A row has where a file's path, bytecode and deflated source start and end in `DATA`. The paths
/// lie together there, so a search brings few pages into memory.
static INDEX: &[Row] = &include!(concat!(env!("OUT_DIR"), "/index.rs"));

fn part(row: &Row, column: usize) -> Range<usize> {
    row[column][0] as usize..row[column][1] as usize
}

fn find(path: &str) -> Option<&'static Row> {
    INDEX.binary_search_by_key(&path.as_bytes(), |row| &DATA[part(row, 0)]).ok().map(|position| &INDEX[position])
}

/// Each starts with `lib/`, `modules/` or `private/`.
pub fn paths() -> Vec<&'static str> {
    INDEX.iter().filter_map(|row| str::from_utf8(&DATA[part(row, 0)]).ok()).collect()
}

pub fn bytecode(path: &str) -> Option<&'static [u8]> {
    Some(&DATA[part(find(path)?, 1)])
}

pub fn source(path: &str) -> Option<String> {
    String::from_utf8(miniz_oxide::inflate::decompress_to_vec(&DATA[part(find(path)?, 2)]).ok()?).ok()
}
