//! Several threads on one heap.

use crate::support::{TINY_NURSERY, boxed, heap, unboxed};
use sidewinder_gc::{Config, Heap, Persistent, Pinned, Value, collects, entry, globals, object, raw, set_globals};
use std::io::{PipeReader, PipeWriter, Read, Write, pipe};
use std::sync::mpsc::{Sender, channel};
use std::thread;
use std::time::Duration;

#[object]
struct Buffer {
    bytes: [u8],
}

/// Moves what is young, and overwrites where it was.
#[collects]
fn churn(cx: Cx, (): ()) {
    cx.collect();
    (0..1000).for_each(|_| Buffer::new(100).bytes().fill(0xff));
    cx.collect();
}

#[test]
fn threads_take_turns_at_polls() {
    const THREADS: i64 = 3;
    const TURNS: i64 = 20;
    fn turn() -> i64 {
        globals().object().map_or(0, |_| unboxed(globals()).int().unwrap())
    }
    /// It ends only if the others get the heap while it polls.
    #[collects]
    fn play(cx: Cx, first: i64) {
        for own in (first..THREADS * TURNS).step_by(THREADS as usize) {
            let kept = boxed(Value::from_small_i64(own));
            while turn() != own {
                cx.poll().unwrap();
            }
            cx.collect();
            set_globals(boxed(Value::from_small_i64(unboxed(kept).int().unwrap() + 1)));
        }
    }
    #[collects]
    fn last_turn(cx: Cx, (): ()) -> i64 {
        turn()
    }
    for stress in [false, true] {
        let mut config = Config::default();
        (config.stress, config.switch_interval) = (stress, Duration::from_micros(50));
        let heap = &Heap::new(config).unwrap();
        thread::scope(|scope| (0..THREADS).for_each(|first| _ = scope.spawn(move || heap.enter(entry!(play), first))));
        assert_eq!(heap.enter(entry!(last_turn), ()), THREADS * TURNS);
    }
}

#[test]
fn a_blocked_thread_keeps_its_roots_while_the_heap_is_entered_again() {
    #[collects]
    fn check(cx: Cx, on_another_thread: bool) {
        let (kept, heap) = (boxed(Value::from_i32(7)), Heap::current());
        let enter = move || heap.enter(entry!(churn), ());
        cx.blocking(move || if on_another_thread { thread::spawn(enter).join().unwrap() } else { enter() });
        assert!(!raw::is_young(kept) && unboxed(kept) == Value::from_i32(7));
    }
    for (stress, on_another_thread) in [(false, false), (false, true), (true, false), (true, true)] {
        heap(TINY_NURSERY, stress).enter(entry!(check), on_another_thread);
    }
}

#[test]
#[should_panic(expected = "no heap has been entered")]
fn a_blocked_thread_cannot_allocate() {
    #[collects]
    fn check(cx: Cx, (): ()) {
        cx.blocking(|| _ = Buffer::new(1));
    }
    heap(TINY_NURSERY, false).enter(entry!(check), ());
}

#[test]
fn a_system_call_fills_a_pinned_buffer_while_another_thread_collects() {
    #[collects]
    fn receive(cx: Cx, (mut reader, is_blocked): (PipeReader, Sender<()>)) -> Vec<u8> {
        let buffer = Pinned::new(cx, Buffer::new(11).object());
        let filled = cx.blocking(move || {
            is_blocked.send(()).unwrap();
            // SAFETY: the bytes stay while they are pinned, and nothing else refers to them.
            reader.read_exact(unsafe { &mut *buffer.bytes() }).unwrap();
            buffer
        });
        Buffer::of(filled.get()).unwrap().bytes().iter().collect()
    }
    #[collects]
    fn send(cx: Cx, mut writer: PipeWriter) {
        for part in ["hello", " ", "world"] {
            churn(cx, ());
            writer.write_all(part.as_bytes()).unwrap();
        }
    }
    let (heap, (reader, writer), (sender, is_blocked)) = (&heap(TINY_NURSERY, true), pipe().unwrap(), channel());
    thread::scope(|scope| {
        let receiver = scope.spawn(move || heap.enter(entry!(receive), (reader, sender)));
        is_blocked.recv().unwrap();
        heap.enter(entry!(send), writer);
        assert_eq!(receiver.join().unwrap(), b"hello world");
    });
}

#[test]
#[should_panic(expected = "belongs to another heap")]
fn a_persistent_handle_is_refused_by_another_heap() {
    #[collects]
    fn make(cx: Cx, (): ()) -> Persistent {
        Persistent::new(boxed(Value::NULL))
    }
    #[collects]
    fn read(cx: Cx, handle: Persistent) {
        handle.get();
    }
    let handle = heap(TINY_NURSERY, false).enter(entry!(make), ());
    heap(TINY_NURSERY, false).enter(entry!(read), handle);
}
