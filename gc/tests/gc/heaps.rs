//! A heap's life: entering it, moving it between threads, its limits, and its end.

use crate::{TINY_NURSERY, heap};
use sidewinder_gc::{Array, Heap, Native, Record, Value, collects, entry, globals, object, set_globals, statistics};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

#[object]
struct Link {
    number: i64,
    next: Option<Link>,
}

#[object]
struct Text {
    #[immutable]
    bytes: [u8],
}

#[object(old)]
struct Class {
    name: Text,
}

/// Adds to the list in the globals, and returns its sum.
#[collects]
fn extend(cx: Cx, count: i64) -> i64 {
    let mut list = Link::of(globals());
    for number in 1..=count {
        list = Some(Link::new(number, list));
        Array::new(20);
        cx.collect_if_due();
    }
    set_globals(list.unwrap().value());
    cx.collect();
    std::iter::successors(list, |link| link.next()).map(Link::number).sum()
}

#[test]
fn heaps_run_at_once_and_move_between_threads() {
    let sum = |count: i64| count * (count + 1) / 2;
    let start = |number: i64| {
        std::thread::spawn(move || {
            let (heap, count) = (heap(TINY_NURSERY, number % 2 == 0), 3000 + number);
            assert_eq!(heap.enter(entry!(extend), count), sum(count));
            (heap, count)
        })
    };
    for thread in (0..4).map(start).collect::<Vec<_>>() {
        let (heap, count) = thread.join().unwrap();
        assert_eq!(heap.enter(entry!(extend), 10), sum(count) + sum(10));
    }
}

#[test]
fn a_long_list_does_not_overflow_the_collector() {
    assert_eq!(heap(4 << 20, false).enter(entry!(extend), 300_000), 300_000 * 300_001 / 2);
}

#[test]
fn old_garbage_is_freed_without_being_asked() {
    #[collects]
    fn litter(cx: Cx, (): ()) {
        for _ in 0..100 {
            Array::new(10_000);
            cx.collect_if_due();
        }
        assert!(statistics().major_collections >= 10 && statistics().live_bytes == 0, "{:?}", statistics());
    }
    heap(TINY_NURSERY, false).enter(entry!(litter), ());
}

#[test]
fn a_record_keeps_its_data_alive() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        let record = Record::new::<Link>(2).unwrap();
        record.set_data(Class::new(Text::new(b"name")).value());
        cx.collect();
        let link = Link::new_as(record, 0, None);
        assert_eq!(Class::of(link.record().data()).unwrap().name().bytes(), b"name");
        assert!(Link::of(link.value()).is_some() && Link::exactly(link.value()).is_none());
    }
    heap(TINY_NURSERY, true).enter(entry!(check), ());
}

#[test]
fn absurd_sizes_give_none() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        for length in [usize::MAX, usize::MAX / 8, usize::MAX / 8 + 1, isize::MAX as usize, 1 << 47] {
            assert!(Array::try_new(length).is_none());
            assert!(Text::from_fn(Record::default_of::<Text>(), length, |_| 0).is_none());
        }
        assert_eq!(Array::try_new(100_000).map(|array| array.get(99_999)), Some(Value::NULL));
    }
    heap(TINY_NURSERY, false).enter(entry!(check), ());
}

#[test]
fn a_heap_can_be_dropped_inside_another() {
    #[collects]
    fn keep(cx: Cx, payload: Arc<()>) {
        set_globals(Native::new(payload).into());
    }
    #[collects]
    fn drop_and_go_on(cx: Cx, inner: Heap) -> i64 {
        drop(inner);
        extend(cx, 4)
    }
    let (payload, inner) = (Arc::new(()), heap(TINY_NURSERY, false));
    inner.enter(entry!(keep), payload.clone());
    assert_eq!(Arc::strong_count(&payload), 2);
    assert_eq!(heap(TINY_NURSERY, true).enter(entry!(drop_and_go_on), inner), 10);
    assert_eq!(Arc::strong_count(&payload), 1);
}

#[test]
fn a_heap_outlives_a_panic() {
    #[collects]
    fn fail(cx: Cx, depth: u32) {
        let kept = Array::new(1);
        if depth > 0 {
            fail(cx, depth - 1);
        }
        kept.get(1);
    }
    let heap = heap(TINY_NURSERY, true);
    heap.enter(entry!(extend), 3);
    assert!(catch_unwind(AssertUnwindSafe(|| heap.enter(entry!(fail), 3))).is_err());
    assert_eq!(heap.enter(entry!(extend), 2), 9);
}

#[test]
#[should_panic(expected = "inside a heap already")]
fn heaps_do_not_nest() {
    #[collects]
    fn nest(cx: Cx, (): ()) {
        heap(TINY_NURSERY, false).enter(entry!(extend), 1);
    }
    heap(TINY_NURSERY, false).enter(entry!(nest), ());
}

#[test]
#[should_panic(expected = "no heap has been entered")]
fn allocating_needs_a_heap() {
    Array::new(1);
}
