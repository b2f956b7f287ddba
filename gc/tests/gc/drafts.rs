//! What becomes of the memory that a draft gives up.

use crate::support::{TINY_NURSERY, boxed, heap, unboxed};
use sidewinder_gc::{Array, Stored, Value, Zeroable, collects, entry, object, statistics};

#[test]
fn the_pages_of_a_shrunk_draft_are_reused() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        const CAPACITY: usize = 1 << 17;
        let draft = Array::draft(CAPACITY).unwrap();
        draft.items().fill(Value::from_i32(7));
        let shrunk = draft.finish(10);
        let before = statistics().old_bytes;
        cx.collect();
        assert!(before > CAPACITY * 8 && statistics().old_bytes < CAPACITY, "{:?}", statistics());
        let next = Array::new(CAPACITY / 2);
        assert!((shrunk.value().bits()..shrunk.value().bits() + CAPACITY as u64).contains(&next.value().bits()));
        assert!(next.items().iter().all(Value::is_null));
        assert_eq!(Vec::from_iter(shrunk.items().iter()), [Value::from_i32(7); 10]);
    }
    heap(4 << 20, false).enter(entry!(check), ());
}

/// An array of these is large, and yet so quickly verified that the steps of stress mode come close together.
#[derive(Clone, Copy)]
#[repr(C)]
struct Wide(Value, [u64; 63]);

// SAFETY: the first word is its only value.
unsafe impl Stored for Wide {
    const VALUE_WORDS: u64 = 1;
}

// SAFETY: zero is a number, and null.
unsafe impl Zeroable for Wide {}

#[object]
struct Sparse {
    items: [Wide],
}

#[test]
fn the_next_owner_of_the_pages_does_not_inherit_their_dirty_cards() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        for polls in 0.. {
            cx.collect();
            let (draft, cycles) = (Sparse::draft(200).unwrap(), statistics().major_collections);
            for _ in 0..polls {
                cx.collect_if_due();
            }
            if statistics().major_collections > cycles {
                break;
            }
            draft.items().fill(Wide(boxed(Value::NULL), [0; 63]));
            let shrunk = draft.finish(1);
            // If a sweep has begun, this sweeps the draft first.
            let next = Sparse::new(150);
            next.items().fill(Wide(boxed(Value::from_i32(polls)), [0; 63]));
            cx.collect();
            assert!(next.items().iter().all(|item| unboxed(item.0) == Value::from_i32(polls)));
            assert_eq!(unboxed(shrunk.get(0).0), Value::NULL);
        }
    }
    heap(TINY_NURSERY, true).enter(entry!(check), ());
}

#[test]
#[should_panic(expected = "a draft cannot grow")]
fn a_draft_cannot_grow() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        Array::draft(3).unwrap().finish(4);
    }
    heap(TINY_NURSERY, false).enter(entry!(check), ());
}
