//! The child of a fork has the heap, and no stack but its own.

use crate::support::{Drops, TINY_NURSERY, heap};
use sidewinder_gc::{Coroutine, Heap, NotResumable, Value, collects, entry, globals, set_globals};
use std::sync::mpsc::{Receiver, Sender, channel};

#[collects]
fn hold_suspended(cx: Cx, held: Value) -> Value {
    Coroutine::suspend(cx, Value::NULL);
    held
}

/// Holds one object on its stack, and one on that of a coroutine in the globals.
#[collects]
fn hold_blocked(cx: Cx, (drops, is_blocked, may_end): (Drops, Sender<()>, Receiver<()>)) {
    let (held, coroutine) = (drops.object(), Coroutine::create(entry!(hold_suspended), 1 << 16).unwrap());
    set_globals(coroutine.value());
    coroutine.resume(cx, drops.object()).unwrap();
    cx.blocking(move || (is_blocked.send(()), may_end.recv().is_err())).0.unwrap();
    std::hint::black_box(held);
}

#[test]
fn the_child_keeps_only_its_own_stack() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        let (own, others, heap) = (Drops::default(), Drops::default(), Heap::current());
        let ((blocked, is_blocked), (end, may_end), held) = (channel(), channel(), own.object());
        let argument = (others.clone(), blocked, may_end);
        let other = std::thread::spawn(move || heap.enter(entry!(hold_blocked), argument));
        cx.blocking(move || is_blocked.recv()).unwrap();
        // SAFETY: the child takes no lock but the allocator's, which `fork` hands over, and leaves without unwinding.
        let child = unsafe { cx.fork() }.unwrap();
        cx.blocking(|| ());
        cx.collect();
        let resumed = Coroutine::of(globals()).unwrap().resume(cx, Value::NULL);
        let seen = (own.count(), others.count(), resumed == Err(NotResumable::OtherThread));
        std::hint::black_box(held);
        let Some(child) = child else {
            // SAFETY: it runs none of the parent's handlers.
            unsafe { libc::_exit((seen != (0, 2, true)).into()) }
        };
        let mut status = -1;
        // SAFETY: the pointer is to a local.
        unsafe { libc::waitpid(child as libc::pid_t, &raw mut status, 0) };
        drop(end);
        cx.blocking(move || other.join().unwrap());
        assert_eq!((seen, status), ((0, 0, true), 0));
    }
    heap(TINY_NURSERY, false).enter(entry!(check), ());
}
