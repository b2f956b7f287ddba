//! Coroutines inside one another, their failures, and their end.

use crate::support::{Drops, TINY_NURSERY, boxed, heap, unboxed};
use sidewinder_gc::{
    Array, Coroutine, Entry, Heap, NotResumable, Resumed, Value, collects, entry, globals, set_globals, statistics,
};
use std::panic::{AssertUnwindSafe, catch_unwind};

fn create(body: Entry<Value, Value>) -> Coroutine {
    Coroutine::create(body, 1 << 16).unwrap()
}

#[collects]
fn hold(cx: Cx, held: Value) -> Value {
    Coroutine::suspend(cx, Value::NULL);
    held
}

#[collects]
fn resume_the_global(cx: Cx, (): ()) -> Option<NotResumable> {
    Coroutine::of(globals()).unwrap().resume(cx, Value::NULL).err()
}

#[test]
fn each_of_nested_coroutines_keeps_its_locals() {
    /// Suspends with the sum of the depths from here down, and then returns its own.
    #[collects]
    fn descend(cx: Cx, depth: Value) -> Value {
        let (this, mut sum) = (Coroutine::current(), unboxed(depth).int().unwrap());
        let inner = (sum > 0).then(|| (create(entry!(descend)), Value::from_small_i64(sum - 1)));
        if let Some((coroutine, below)) = inner {
            let Ok(Resumed::Suspended(part)) = coroutine.resume(cx, boxed(below)) else { panic!("it suspends first") };
            sum += unboxed(part).int().unwrap();
        }
        cx.collect();
        let sent = Coroutine::suspend(cx, boxed(Value::from_small_i64(sum))).unwrap();
        if let Some((coroutine, below)) = inner {
            let Ok(Resumed::Returned(its_depth)) = coroutine.resume(cx, sent) else { panic!("it returns next") };
            assert_eq!(unboxed(its_depth), below);
        }
        assert!(Coroutine::current() == this && unboxed(sent) == Value::from_i32(-1));
        depth
    }
    #[collects]
    fn check(cx: Cx, (): ()) {
        let (outer, depth) = (create(entry!(descend)), boxed(Value::from_i32(5)));
        let Ok(Resumed::Suspended(sum)) = outer.resume(cx, depth) else { panic!("it suspends first") };
        cx.collect();
        let outcome = outer.resume(cx, boxed(Value::from_i32(-1)));
        assert_eq!((unboxed(sum).int(), outcome), (Some(15), Ok(Resumed::Returned(depth))));
        let outside = Coroutine::suspend(cx, Value::NULL);
        assert!(outside.is_none() && Coroutine::current().is_none());
    }
    for stress in [false, true] {
        heap(TINY_NURSERY, stress).enter(entry!(check), ());
    }
}

#[test]
fn one_that_is_running_finished_or_of_another_thread_is_not_resumed() {
    #[collects]
    fn resume_the_resumer(cx: Cx, _: Value) -> Value {
        let refusal = resume_the_global(cx, ());
        assert_eq!(refusal, Some(NotResumable::Running));
        Value::NULL
    }
    #[collects]
    fn body(cx: Cx, _: Value) -> Value {
        resume_the_resumer(cx, Value::NULL);
        create(entry!(resume_the_resumer)).resume(cx, Value::NULL).unwrap();
        hold(cx, Value::NULL)
    }
    #[collects]
    fn check(cx: Cx, (): ()) {
        set_globals(create(entry!(body)).value());
        let (first, heap) = (resume_the_global(cx, ()), Heap::current());
        let elsewhere = move || heap.enter(entry!(resume_the_global), ());
        let second = cx.blocking(move || std::thread::spawn(elsewhere).join().unwrap());
        let outcomes = [first, second, resume_the_global(cx, ()), resume_the_global(cx, ())];
        assert_eq!(outcomes, [None, Some(NotResumable::OtherThread), None, Some(NotResumable::Finished)]);
    }
    heap(TINY_NURSERY, true).enter(entry!(check), ());
}

#[test]
fn a_panic_passes_to_the_resumer_and_finishes_the_coroutine() {
    #[collects]
    fn fail(cx: Cx, _: Value) -> Value {
        panic!("from the innermost");
    }
    #[collects]
    fn relay(cx: Cx, held: Value) -> Value {
        create(entry!(fail)).resume(cx, Value::NULL).unwrap();
        held
    }
    #[collects]
    fn start(cx: Cx, drops: Drops) {
        let coroutine = create(entry!(relay));
        set_globals(coroutine.value());
        coroutine.resume(cx, drops.object()).unwrap();
    }
    #[collects]
    fn go_on(cx: Cx, (): ()) -> Option<NotResumable> {
        cx.collect();
        resume_the_global(cx, ())
    }
    let (heap, drops) = (heap(TINY_NURSERY, true), Drops::default());
    let panic = catch_unwind(AssertUnwindSafe(|| heap.enter(entry!(start), drops.clone()))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"from the innermost"));
    assert_eq!((heap.enter(entry!(go_on), ()), drops.count()), (Some(NotResumable::Finished), 1));
}

#[test]
fn an_unreachable_coroutine_is_freed_with_what_it_holds() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        let (drops, coroutine) = (Drops::default(), create(entry!(hold)));
        create(entry!(hold));
        // It holds itself too.
        let held = Array::new(2);
        held.items().copy_from_slice(&[drops.object(), coroutine.value()]);
        coroutine.resume(cx, held.value()).unwrap();
        cx.collect();
        assert!(drops.count() == 0 && statistics().external_bytes > 0);
        std::hint::black_box(coroutine);
        cx.collect();
        assert_eq!((drops.count(), statistics().external_bytes), (1, 0));
    }
    heap(TINY_NURSERY, true).enter(entry!(check), ());
}

#[test]
fn an_absurd_stack_is_refused() {
    #[collects]
    fn check(cx: Cx, size: usize) -> bool {
        Coroutine::create(entry!(hold), size).is_err()
    }
    let heap = heap(TINY_NURSERY, false);
    assert_eq!([0, 1 << 60, usize::MAX].map(|size| heap.enter(entry!(check), size)), [false, true, true]);
}
