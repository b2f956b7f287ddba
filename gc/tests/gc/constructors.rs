//! Immutable items keep the young objects that they are made with, even in an object that is born old.

use crate::support::{TINY_NURSERY, boxed, heap, unboxed};
use sidewinder_gc::{Record, Value, collects, entry, object, unmoving};

#[object]
struct Frozen {
    #[immutable]
    label: Value,
    #[immutable]
    items: [Value],
}

fn in_each_way(label: Value, items: &[Value]) -> [Frozen; 3] {
    let (front, back) = items.split_at(items.len() / 3);
    [
        Frozen::new(label, items),
        Frozen::from_fn(Record::default_of::<Frozen>(), label, items.len(), |index| items[index]).unwrap(),
        Frozen::from_runs(label, &[front, &[], back]).unwrap(),
    ]
}

#[test]
fn the_items_survive_whatever_the_size() {
    #[collects]
    fn check(cx: Cx, (length, is_unmoving): (i32, bool)) {
        let numbers = Vec::from_iter((0..length).map(Value::from_i32));
        let (label, items) = (boxed(Value::from_i32(-1)), Vec::from_iter(numbers.iter().copied().map(boxed)));
        let all = if is_unmoving { unmoving(|| in_each_way(label, &items)) } else { in_each_way(label, &items) };
        cx.collect();
        for frozen in all {
            assert_eq!(unboxed(frozen.label()).int(), Some(-1));
            assert!(frozen.items().iter().copied().map(unboxed).eq(numbers.iter().copied()), "{length} items");
        }
    }
    // These have no cards, have cards, have a span of their own, and are born old.
    for length in [0, 3, 1000, 3000, 9000] {
        for is_unmoving in [false, true] {
            heap(16 * TINY_NURSERY, true).enter(entry!(check), (length, is_unmoving));
        }
    }
}
