//! An object's identity is its own for life, in whichever phase of a collection it is first asked for.

use crate::support::{TINY_NURSERY, boxed, finish_cycle, heap, step, unboxed};
use sidewinder_gc::{Native, Value, collects, entry, raw, statistics, unmoving};

#[test]
fn the_cell_kept_for_a_young_object_is_not_swept() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        for steps in 1.. {
            cx.collect();
            // Their destructors take several steps, with no minor collection between them.
            (0..10_000).for_each(|_| _ = Native::new(()));
            raw::promote_all(cx);
            for _ in 0..steps {
                step(cx);
            }
            if !statistics().is_collecting {
                return assert!(steps > 3, "the cycle took too few steps");
            }
            // The cell beside it is the first to be reused, if it is swept.
            let neighbor = unmoving(|| boxed(Value::NULL));
            let object = boxed(Value::from_i32(steps)).object().unwrap();
            let (identity, hash) = (object.identity(), object.identity_hash());
            finish_cycle(cx);
            raw::promote_all(cx);
            for _ in 0..5000 {
                assert_ne!(
                    unmoving(|| boxed(Value::NULL)).object().unwrap().identity(),
                    identity,
                    "after {steps} steps"
                );
            }
            assert_eq!((object.identity(), object.identity_hash()), (identity, hash));
            assert_eq!([object.value(), neighbor].map(unboxed), [Value::from_i32(steps), Value::NULL]);
        }
    }
    heap(TINY_NURSERY, false).enter(entry!(check), ());
}
