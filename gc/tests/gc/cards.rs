//! Runs so long that the barrier cleans cards itself must keep those that refer to young objects.

use crate::support::{TINY_NURSERY, boxed, heap, unboxed};
use sidewinder_gc::{Array, Value, collects, entry, raw};

const LONG: usize = 400_000;

#[test]
fn young_objects_survive_a_long_overlapping_copy() {
    #[collects]
    fn check(cx: Cx, (from, to): (usize, usize)) {
        let (array, mut expected) = (Array::new(LONG), vec![Some(-1); LONG]);
        array.items().fill(boxed(Value::from_i32(-1)));
        raw::promote_all(cx);
        for index in (0..LONG).step_by(1009) {
            array.set(index, boxed(Value::from_i32(index as i32)));
            expected[index] = Some(index as i64);
        }
        // This makes the barrier go through all the dirty cards.
        Array::new(LONG).items().fill(array.get(1));
        let length = LONG - from.max(to);
        array.items().slice(to..to + length).copy_from(array.items().slice(from..from + length));
        expected.copy_within(from..from + length, to);
        raw::promote_all(cx);
        let is_intact = |(item, number)| !raw::is_young(item) && unboxed(item).int() == number;
        assert!(array.items().iter().zip(expected).all(is_intact), "from {from} to {to}");
    }
    for shift in [(0, 7), (21, 0), (5, LONG / 2)] {
        heap(TINY_NURSERY, false).enter(entry!(check), shift);
    }
}
