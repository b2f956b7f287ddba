//! The collector on its own: a ring of objects moves while it is in use, and is freed once it is not.

#![forbid(unsafe_code)]

use sidewinder_gc::{Config, Heap, Weak, collects, entry, object};

#[object]
struct Link {
    #[immutable]
    number: u64,
    next: Option<Link>,
}

/// Gives the sum of the ring's numbers, and whether the ring was freed afterwards.
#[collects]
fn sum_ring(cx: Cx, length: u64) -> (u64, bool) {
    let last = Link::new(length, None);
    let mut first = last;
    for number in 1..length {
        first = Link::new(number, Some(first));
        // This may move any link. `#[collects]` updates `first` and `last`.
        cx.collect_if_due();
    }
    last.set_next(Some(first));
    let watcher = Weak::to(first.value().object().expect("a link is an object"));
    cx.collect();

    let sum = sum_from(first, length);
    // No link is used from here on, so none is a root.
    cx.collect();
    (sum, watcher.target().is_none())
}

/// Without `cx` nothing can collect, so this is plain Rust.
fn sum_from(first: Link, count: u64) -> u64 {
    std::iter::successors(Some(first), |link| link.next()).take(count as usize).map(Link::number).sum()
}

fn main() -> std::io::Result<()> {
    let (sum, was_freed) = Heap::new(Config::default())?.enter(entry!(sum_ring), 1_000_000);
    println!("the ring's sum is {sum}; freed afterwards: {was_freed}");
    Ok(())
}

#[test]
fn the_ring_survives_every_collection_until_it_is_dropped() {
    for stress in [false, true] {
        let mut config = Config::default();
        config.stress = stress;
        assert_eq!(Heap::new(config).unwrap().enter(entry!(sum_ring), 1000), (500_500, true));
    }
}
