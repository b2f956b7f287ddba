//! The collector's tests, through the interface that an interpreter uses.

mod graph;
mod heaps;
mod records;
mod rooting;
mod structs;
mod words;

use sidewinder_gc::{Config, Heap};

/// The least that a heap accepts.
const TINY_NURSERY: usize = 64 << 10;

fn heap(nursery_size: usize, stress: bool) -> Heap {
    let mut config = Config::default();
    (config.nursery_size, config.stress) = (nursery_size, stress);
    Heap::new(config).unwrap()
}
