//! When finalizers and destructors run, and what they may do. Which of them run is judged by the random graphs.

use crate::support::{Drops, TINY_NURSERY, boxed, heap, unboxed};
use sidewinder_gc::{Array, Native, Persistent, Value, Weak, collects, entry, globals, object, set_globals};
use std::panic::catch_unwind;
use std::sync::Mutex;
use std::sync::mpsc::{Sender, channel};

#[object]
struct Log {
    entries: Native<Mutex<Vec<i64>>>,
}

fn open_log() {
    set_globals(Log::new(Native::new(Mutex::default())).value());
}

fn with_log<R>(action: impl FnOnce(&mut Vec<i64>) -> R) -> R {
    action(&mut Log::of(globals()).unwrap().entries().get().lock().unwrap())
}

#[test]
fn finalizers_wait_for_a_poll_and_do_not_nest() {
    /// Makes the next one due, and polls.
    #[collects]
    fn count_down(cx: Cx, object: Value) -> Result<(), Value> {
        let number = unboxed(object).int().unwrap();
        with_log(|log| log.push(number));
        if number > 1 {
            boxed(Value::from_small_i64(number - 1)).object().unwrap().add_finalizer(entry!(count_down));
        }
        cx.collect();
        cx.poll().unwrap();
        with_log(|log| log.push(-number));
        Ok(())
    }
    #[collects]
    fn check(cx: Cx, (): ()) {
        open_log();
        boxed(Value::from_i32(3)).object().unwrap().add_finalizer(entry!(count_down));
        cx.collect();
        cx.collect_if_due();
        assert!(with_log(|log| log.is_empty()));
        cx.poll().unwrap();
        assert_eq!(with_log(std::mem::take), [3, -3, 2, -2, 1, -1]);
    }
    for stress in [false, true] {
        heap(TINY_NURSERY, stress).enter(entry!(check), ());
    }
}

#[test]
fn a_finalizer_can_run_those_that_became_due_after_its_batch() {
    #[collects]
    fn note(cx: Cx, object: Value) -> Result<(), Value> {
        let number = unboxed(object).int().unwrap();
        if number == 1 {
            watched(3);
            cx.collect();
            let waiting: Vec<_> = cx.awaiting_finalization().into_iter().map(|it| unboxed(it).int().unwrap()).collect();
            assert_eq!(waiting, [1, 2, 3]);
            let has_run_any = [cx.run_finalizers(), cx.run_finalizers()];
            assert_eq!(has_run_any, [true, false]);
        }
        with_log(|log| log.push(number));
        Ok(())
    }
    fn watched(number: i32) -> Value {
        let object = boxed(Value::from_i32(number));
        object.object().unwrap().add_finalizer(entry!(note));
        object
    }
    #[collects]
    fn check(cx: Cx, (): ()) {
        open_log();
        let older = watched(2);
        cx.collect();
        // A young object that is dead does not keep the old one from being found in the same collection.
        let referrer = Array::new(2);
        referrer.set(0, Value::from_i32(1));
        referrer.set(1, older);
        referrer.value().object().unwrap().add_finalizer(entry!(note));
        cx.collect();
        cx.poll().unwrap();
        assert_eq!(with_log(std::mem::take), [3, 1, 2]);
    }
    heap(TINY_NURSERY, false).enter(entry!(check), ());
}

#[test]
fn referrers_are_finalized_first_unless_in_a_cycle() {
    const COUNT: usize = 7;
    #[collects]
    fn note(cx: Cx, node: Value) -> Result<(), Value> {
        with_log(|log| log.push(Array::of(node).unwrap().get(COUNT).int().unwrap()));
        Ok(())
    }
    /// Returns the nodes in the order of their finalizers.
    #[collects]
    fn finalize(cx: Cx, edges: [[bool; COUNT]; COUNT]) -> Vec<i64> {
        open_log();
        let nodes = [(); COUNT].map(|()| Array::new(COUNT + 1));
        for (from, node) in nodes.into_iter().enumerate() {
            (0..COUNT).filter(|&to| edges[from][to]).for_each(|to| node.set(to, nodes[to].value()));
            node.set(COUNT, Value::from_i32(from as i32));
            node.object().add_finalizer(entry!(note));
        }
        cx.collect();
        cx.poll().unwrap();
        with_log(std::mem::take)
    }
    let heap = heap(TINY_NURSERY, false);
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut reaches = [(); COUNT].map(|()| [(); COUNT].map(|()| rng.u8(..5) == 0));
        let order = Vec::from_iter(heap.enter(entry!(finalize), reaches).into_iter().map(|node| node as usize));
        assert!(order.len() == COUNT && (0..COUNT).all(|node| order.contains(&node)), "seed {seed}");
        for via in 0..COUNT {
            reaches = reaches.map(|row| std::array::from_fn(|to| row[to] || row[via] && reaches[via][to]));
        }
        for (position, &earlier) in order.iter().enumerate() {
            let is_overtaken = |&later: &usize| reaches[later][earlier] && !reaches[earlier][later];
            assert!(!order[position..].iter().any(is_overtaken), "seed {seed}");
        }
    }
}

#[test]
fn a_weak_reference_is_cleared_before_the_finalizer_of_its_target() {
    #[collects]
    fn inspect(cx: Cx, object: Value) -> Result<(), Value> {
        with_log(|log| log.push(Weak::of(unboxed(object)).unwrap().target().is_none().into()));
        Ok(())
    }
    #[collects]
    fn check(cx: Cx, is_held: bool) {
        open_log();
        let target = Array::new(1);
        target.set(0, Weak::to(target.object()).value());
        target.object().add_finalizer(entry!(inspect));
        let _held = is_held.then(|| Persistent::new(target.get(0)));
        cx.collect();
        cx.poll().unwrap();
        assert_eq!(with_log(std::mem::take), [1]);
    }
    for is_held in [false, true] {
        heap(TINY_NURSERY, false).enter(entry!(check), is_held);
    }
}

#[test]
fn callbacks_run_by_target_and_the_newest_first() {
    #[collects]
    fn note(cx: Cx, number: Value) -> Result<(), Value> {
        with_log(|log| log.push(number.int().unwrap()));
        Ok(())
    }
    #[collects]
    fn check(cx: Cx, is_old: bool) {
        open_log();
        let (targets, references) = (Array::new(3), Array::new(6));
        (0..3).for_each(|index| targets.set(index, boxed(Value::NULL)));
        for (number, target) in [1, 2, 1, 0, 2, 1].into_iter().enumerate() {
            let (target, argument) = (targets.get(target).object().unwrap(), Value::from_i32(number as i32));
            references.set(number, Weak::with_callback(target, entry!(note), argument).value());
        }
        if is_old {
            cx.collect();
        }
        std::hint::black_box(targets);
        cx.collect();
        cx.poll().unwrap();
        assert_eq!(with_log(std::mem::take), [5, 2, 0, 4, 1, 3]);
        std::hint::black_box(references);
    }
    for (is_old, stress) in [(false, false), (true, false), (true, true)] {
        heap(TINY_NURSERY, stress).enter(entry!(check), is_old);
    }
}

#[test]
fn what_is_due_waits_for_the_next_thread_to_enter() {
    #[collects]
    fn note(cx: Cx, _: Value) -> Result<(), Value> {
        with_log(|log| log.push(1));
        Ok(())
    }
    #[collects]
    fn leave_one_due(cx: Cx, drops: Drops) {
        open_log();
        boxed(drops.object()).object().unwrap().add_finalizer(entry!(note));
        cx.collect();
    }
    #[collects]
    fn poll(cx: Cx, (): ()) -> Vec<i64> {
        cx.poll().unwrap();
        cx.collect();
        with_log(std::mem::take)
    }
    let (heap, drops) = (heap(TINY_NURSERY, false), Drops::default());
    heap.enter(entry!(leave_one_due), drops.clone());
    assert_eq!(drops.count(), 0);
    assert_eq!((heap.enter(entry!(poll), ()), drops.count()), (vec![1], 1));
}

#[test]
fn a_destructor_cannot_use_the_heap() {
    struct Intruder(Persistent, Sender<Vec<bool>>);
    impl Drop for Intruder {
        fn drop(&mut self) {
            let refusals = vec![
                catch_unwind(|| _ = Array::new(1)).is_err(),
                catch_unwind(|| _ = Native::new(())).is_err(),
                catch_unwind(|| set_globals(Value::NULL)).is_err(),
                catch_unwind(|| _ = self.0.get()).is_err(),
                globals().is_null(),
            ];
            self.1.send(refusals).unwrap();
        }
    }
    #[collects]
    fn check(cx: Cx, refusals: Sender<Vec<bool>>) {
        set_globals(boxed(Value::from_i32(5)));
        Native::new(Intruder(Persistent::new(globals()), refusals));
        cx.collect();
        assert_eq!(unboxed(unboxed(boxed(globals()))), Value::from_i32(5));
    }
    let ((sender, refusals), heap) = (channel(), heap(TINY_NURSERY, false));
    heap.enter(entry!(check), sender);
    assert_eq!(refusals.try_recv(), Ok(vec![true; 5]));
}

#[test]
fn at_the_end_the_dead_are_finalized_and_then_the_living() {
    #[collects]
    fn note(cx: Cx, object: Value) -> Result<(), Value> {
        with_log(|log| log.push(unboxed(object).int().unwrap()));
        Ok(())
    }
    #[collects]
    fn check(cx: Cx, (): ()) {
        open_log();
        let watched = |number| {
            let object = boxed(Value::from_i32(number));
            object.object().unwrap().add_finalizer(entry!(note));
            object
        };
        let living: Vec<Value> = vec![watched(1), watched(2)];
        watched(3);
        cx.finalize_all();
        cx.finalize_all();
        assert_eq!(with_log(|log| log.clone()), [3, 1, 2]);
        assert_eq!(unboxed(living[1]).int(), Some(2));
    }
    heap(TINY_NURSERY, false).enter(entry!(check), ());
}

#[test]
fn only_the_finalizer_that_is_spared_is_dropped() {
    #[collects]
    fn note(cx: Cx, object: Value) -> Result<(), Value> {
        with_log(|log| log.push(unboxed(object).int().unwrap()));
        Ok(())
    }
    #[collects]
    fn check(cx: Cx, (): ()) {
        open_log();
        let objects = [1, 2, 3].map(|number| boxed(Value::from_i32(number)).object().unwrap());
        objects.iter().for_each(|object| object.add_finalizer(entry!(note)));
        objects[1].spare_finalizer();
        // It runs once, for the second time that it is added.
        objects[0].spare_finalizer();
        objects[0].add_finalizer(entry!(note));
        cx.finalize_all();
        with_log(|log| log.sort());
        assert_eq!(with_log(std::mem::take), [1, 3]);
    }
    heap(TINY_NURSERY, false).enter(entry!(check), ());
}
