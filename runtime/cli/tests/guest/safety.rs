//! Compiled code can be stopped and shares the processor, no page is writable and executable, and hashes are seeded.

use crate::command::{in_folders, printed, run};
use crate::{finish, sidewinder};
use libtest_mimic::Trial;
use std::path::Path;

pub fn trials() -> impl Iterator<Item = Trial> {
    in_folders![
        interrupt_stops_compiled_code,
        interrupt_is_not_lost_in_a_finalizer,
        interrupt_is_raised_by_the_wait_that_it_precedes,
        interrupt_leaves_a_condition_its_lock,
        threads_take_turns_in_compiled_loops,
        no_page_is_writable_and_executable,
        hashes_are_seeded,
    ]
    .into_iter()
}

/// None of these ends. The alarm ends a run that hangs.
fn interrupt_stops_compiled_code(folder: &Path) {
    let code = "
import jit, os, signal, threading, time
signal.alarm(60)
signal.signal(signal.SIGINT, signal.default_int_handler)
def loop():
    while True: pass
def tree(n=99): return n and tree(n - 1) | tree(n - 1)
def traces(): return jit.counters()['loops'] + jit.counters()['functions']
def interrupt(before):
    while traces() == before: time.sleep(0.01)
    time.sleep(0.05)
    os.kill(os.getpid(), signal.SIGINT)
for spin in loop, tree, lambda: any(False for _ in iter(int, 1)):
    try:
        try:
            threading.Thread(target=interrupt, args=[traces()]).start()
            spin()
        finally: print('finally')
    except KeyboardInterrupt: print('stopped')";
    assert_eq!(run(folder, &["-c", code]), printed(&"finally\nstopped\n".repeat(3)));
}

fn interrupt_is_raised_by_the_wait_that_it_precedes(folder: &Path) {
    let code = "
import _thread, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.setswitchinterval(100)
def finish(lock):
    _thread.interrupt_main()
    lock.release()
caught = 0
for _ in range(200):
    lock = _thread.allocate_lock()
    lock.acquire()
    try:
        _thread.start_new_thread(finish, (lock,))
        lock.acquire()
    except KeyboardInterrupt: caught += 1
print(caught)";
    assert_eq!(run(folder, &["-c", code]), printed("200\n"));
}

fn interrupt_leaves_a_condition_its_lock(folder: &Path) {
    let code = "
import _thread, os, signal, threading, time
signal.signal(signal.SIGINT, signal.default_int_handler)
def wake(interrupt):
    with condition: condition.notify(), time.sleep(0.05), interrupt()
def kill(): os.kill(os.getpid(), signal.SIGINT), time.sleep(0.05)
for lock, interrupt in (threading.Lock(), _thread.interrupt_main), (None, _thread.interrupt_main), (None, kill):
    condition = threading.Condition(lock)
    try:
        with condition:
            threading.Thread(target=wake, args=(interrupt,)).start()
            condition.wait()
    except KeyboardInterrupt: print('stopped')";
    assert_eq!(run(folder, &["-c", code]), printed(&"stopped\n".repeat(3)));
}

/// One builtin makes finalizers due and then is interrupted, so that the same poll finds both.
fn interrupt_is_not_lost_in_a_finalizer(folder: &Path) {
    let code = "
import _thread, itertools, operator, os, signal
from functools import partial
signal.signal(signal.SIGINT, signal.default_int_handler)
def nothing(): pass
class Dying:
    def __del__(self): nothing()
kept = [Dying()]
litter = partial(sum, map(len, map(list, itertools.repeat(range(100), 2000))))
try:
    list(map(operator.call, [kept.clear, litter, _thread.interrupt_main]))
    nothing()
except KeyboardInterrupt: print('stopped')

signal.signal(signal.SIGALRM, signal.default_int_handler)
reader, writer = os.pipe()
signal.setitimer(signal.ITIMER_REAL, 0.2)
try: os.write(writer, bytes(1 << 20))
except KeyboardInterrupt: print('stopped')";
    assert_eq!(run(folder, &["--nursery", "256K", "-c", code]), printed("stopped\nstopped\n"));
}

fn threads_take_turns_in_compiled_loops(folder: &Path) {
    let code = "
import jit, signal, threading
signal.alarm(60)
turn = [0]
def play(side):
    for _ in range(10):
        while turn[0] % 2 != side: pass
        turn[0] += 1
other = threading.Thread(target=play, args=[1])
other.start()
play(0)
other.join()
print(turn, jit.counters()['loops'] > 0)";
    assert_eq!(run(folder, &["-c", code]), printed("[20] True\n"));
}

fn no_page_is_writable_and_executable(folder: &Path) {
    let code = "
import ctypes, greenlet
modes = set()
def look():
    for line in open('/proc/self/maps'):
        fields = line.split()
        modes.add((fields[1], len(fields) == 5))
for step in range(1, 4):
    for i in range(2000):
        if i % (step + 1): i += step
    greenlet.greenlet(look).switch()
print(('r-xp', True) in modes, [mode for mode, is_anonymous in modes if 'wx' in mode])";
    assert_eq!(run(folder, &["-c", code]), printed("True []\n"));
}

fn hashes_are_seeded(folder: &Path) {
    let hashes = |seed: &str| {
        let code = "for text in 'a', 'é€' * 40, b'a': print(hash(text))";
        let outcome = finish(sidewinder(folder).env("PYTHONHASHSEED", seed).args(["-c", code]));
        assert_eq!(outcome.stdout.lines().count(), 3, "{outcome:?}");
        outcome.stdout
    };
    for (one, other) in [("", ""), ("random", "random"), ("0", "1"), ("1", "2")] {
        assert!(hashes(one).lines().zip(hashes(other).lines()).all(|(a, b)| a != b), "{one:?} and {other:?}");
    }
    for seed in ["0", "4294967295"] {
        assert_eq!(hashes(seed), hashes(seed));
    }
}
