//! The heap's maximum size, and the memory that it gives back.

use crate::support::{TINY_NURSERY, heap};
use sidewinder_gc::{
    Array, Config, Entry, ExternalMemory, Heap, Native, OutOfMemory, Value, collects, entry, max_size, set_max_size,
    statistics,
};

const MB: usize = 1 << 20;
const LIMIT: usize = 4 * MB;

fn within_the_limit(entry: Entry<(), ()>) {
    let mut config = Config::default();
    (config.nursery_size, config.max_size) = (TINY_NURSERY, LIMIT);
    Heap::new(config).unwrap().enter(entry, ());
}

fn array_of(bytes: usize) -> Array {
    Array::new(bytes / 8)
}

/// Adds to a list until a poll fails.
#[collects]
fn fill(cx: Cx) -> Value {
    let mut list = Value::NULL;
    for _ in 0..2 * LIMIT / 1024 {
        let link = array_of(1024);
        link.set(0, list);
        list = link.value();
        if cx.poll() == Err(OutOfMemory) {
            return list;
        }
    }
    panic!("the heap has grown to twice its limit");
}

#[test]
fn a_full_heap_fails_one_poll_and_is_usable_after() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        for _ in 0..3 {
            let list = fill(cx);
            assert!((LIMIT..LIMIT + LIMIT / 8).contains(&statistics().old_bytes), "{:?}", statistics());
            // A handler has room to run, while all is still alive.
            array_of(LIMIT / 64);
            let again = cx.poll();
            assert_eq!(again, Ok(()));
            let links = std::iter::successors(Array::of(list), |link| Array::of(link.get(0))).count();
            assert!(links > LIMIT / 1024 * 3 / 4);
            cx.collect();
        }
    }
    within_the_limit(entry!(check));
}

#[test]
fn garbage_does_not_count() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        let kept = array_of(LIMIT * 3 / 4);
        for _ in 0..100 {
            array_of(LIMIT / 8);
            cx.poll().unwrap();
            assert!(statistics().old_bytes <= LIMIT);
        }
        assert_eq!(kept.len(), LIMIT * 3 / 32);
    }
    within_the_limit(entry!(check));
}

#[test]
fn making_room_collects_only_if_it_must_and_fails_at_once() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        cx.make_room(3 * MB).unwrap();
        assert_eq!(statistics().major_collections, 0);
        array_of(3 * MB);
        cx.make_room(3 * MB).unwrap();
        assert!(statistics().old_bytes < MB);
        let kept = array_of(3 * MB);
        for bytes in [2 * MB, LIMIT + 1, usize::MAX] {
            let outcomes = (cx.make_room(bytes), cx.poll());
            assert_eq!(outcomes, (Err(OutOfMemory), Ok(())));
        }
        cx.make_room(MB / 2).unwrap();
        assert_eq!(kept.len(), 3 * MB / 8);
    }
    within_the_limit(entry!(check));
}

#[test]
fn a_fallible_allocation_is_refused_far_past_the_limit() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        assert!(Array::try_new(LIMIT / 8).is_none() && Array::draft(LIMIT / 8).is_none());
        assert!(Array::draft(usize::MAX).is_none());
        assert_eq!((0..10).filter_map(|_| Array::try_new(3 * MB / 8)).count(), 2);
        cx.poll().unwrap();
        assert!(Array::try_new(3 * MB / 8).is_some());
    }
    within_the_limit(entry!(check));
}

#[test]
fn external_memory_counts_while_its_owner_lives() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        for bytes in [LIMIT + 1, usize::MAX] {
            let owner = Native::new(ExternalMemory::new(bytes));
            let while_alive = cx.poll();
            assert!(while_alive.is_err() && statistics().external_bytes > LIMIT);
            std::hint::black_box(owner);
            cx.collect();
            Native::new(ExternalMemory::new(bytes));
            let once_dead = cx.poll();
            assert_eq!((once_dead, statistics().external_bytes), (Ok(()), 0));
        }
    }
    within_the_limit(entry!(check));
}

#[test]
fn the_limit_can_be_changed() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        let kept = array_of(2 * MB);
        for (limit, expected) in [(MB, Err(OutOfMemory)), (0, Err(OutOfMemory)), (3 * MB, Ok(()))] {
            set_max_size(limit);
            let outcome = cx.poll();
            assert_eq!((max_size(), outcome), (limit, expected));
        }
        set_max_size(usize::MAX);
        assert!((LIMIT..1 << 47).contains(&max_size()) && kept.len() == 2 * MB / 8);
    }
    within_the_limit(entry!(check));
}

#[test]
fn free_pages_go_back_to_the_system() {
    #[collects]
    fn check(cx: Cx, size: usize) {
        let arrays = Vec::from_iter((0..16 * MB / size).map(|_| array_of(size)));
        cx.collect();
        assert!(statistics().held_bytes >= 16 * MB);
        arrays.into_iter().for_each(|array| array.items().fill(Value::from_i32(1)));
        cx.collect();
        assert!(statistics().held_bytes < MB, "{:?}", statistics());
        assert!(array_of(2 * MB).items().iter().all(Value::is_null));
    }
    for size in [200, 10_000, MB] {
        heap(TINY_NURSERY, false).enter(entry!(check), size);
    }
}
