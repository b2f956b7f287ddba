//! What the tests share: heaps, a payload that tells when it is dropped, and a way to drive a major collection by hand.

use sidewinder_gc::{Array, Config, ExternalMemory, Heap, Native, Value, collects, raw, statistics};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

/// The least that a heap accepts.
pub const TINY_NURSERY: usize = 64 << 10;

pub fn heap(nursery_size: usize, stress: bool) -> Heap {
    let mut config = Config::default();
    (config.nursery_size, config.stress) = (nursery_size, stress);
    Heap::new(config).unwrap()
}

/// Counts how often the witnesses that it has given out have been dropped.
#[derive(Clone, Default)]
pub struct Drops(Arc<AtomicU32>);

pub struct Witness(Drops);

impl Drops {
    pub fn count(&self) -> u32 {
        self.0.load(SeqCst)
    }

    pub fn witness(&self) -> Witness {
        Witness(self.clone())
    }

    /// One that owns a witness.
    pub fn object(&self) -> Value {
        Native::new(self.witness()).into()
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        self.0.0.fetch_add(1, SeqCst);
    }
}

/// A young object that holds `content`.
pub fn boxed(content: Value) -> Value {
    let array = Array::new(1);
    array.set(0, content);
    array.value()
}

pub fn unboxed(value: Value) -> Value {
    Array::of(value).unwrap().get(0)
}

/// Takes the next step of the major collection, or starts one. In stress mode a step may need several calls.
#[collects]
pub fn step(cx: Cx) {
    // The heap seems to have outgrown its trigger, and to be so large that no step is late.
    let claim = (!statistics().is_collecting).then(|| ExternalMemory::new(256 << 20));
    while !raw::Cx::collection_is_due() {
        Array::new(500);
    }
    cx.collect_if_due();
    drop(claim);
}

#[collects]
pub fn finish_cycle(cx: Cx) {
    while statistics().is_collecting {
        step(cx);
    }
}
