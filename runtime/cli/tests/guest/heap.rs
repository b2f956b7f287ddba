//! The options that size the heap and describe it. Invariant: a program that grows without bound is run with `--max-heap`.

use crate::Outcome;
use crate::command::{failed, in_folders, printed, run};
use libtest_mimic::Trial;
use std::collections::HashSet;
use std::fs;
use std::path::Path;

const MODES: [&str; 4] = ["off", "on", "stress", "reference"];

pub fn trials() -> impl Iterator<Item = Trial> {
    in_folders![
        absurd_sizes,
        growing_loops,
        growing_builtins,
        growing_recursion,
        uncaught_memory_error,
        garbage_is_within_any_limit,
        working_buffers_are_not_charged,
        refused_limit_changes_nothing,
        nursery_size,
        bad_sizes,
        summary,
        dump,
        unwritable_dump,
        classes_are_freed,
        names_are_freed,
        traces_die_with_their_code,
        limited_address_space,
        working_buffers_in_limited_address_space,
        long_arguments_in_limited_address_space,
        refused_executable_memory,
    ]
    .into_iter()
}

/// Each is the body of a function. It must raise twice, with room afterwards for a good part of the limit.
fn check_memory_errors(folder: &Path, bodies: &[&str]) {
    for (body, mode) in bodies.iter().flat_map(|body| MODES.map(|mode| (body, mode))) {
        let code = format!(
            "
def grow():
    {body}
for attempt in range(2):
    try:
        grow()
    except MemoryError:
        print('caught')
    print(len([[i] * 100 for i in range(1000)]))
"
        );
        let outcome = run(folder, &["--jit", mode, "--max-heap", "3M", "-c", &code]);
        assert_eq!(outcome, printed("caught\n1000\ncaught\n1000\n"), "with --jit {mode}: {body}");
    }
}

fn absurd_sizes(folder: &Path) {
    check_memory_errors(
        folder,
        &[
            "[0] * 10**12",
            "(0,) * 10**12",
            "'a' * 10**12",
            "b'a' * 10**12",
            "bytes(10**12)",
            "items = [0]; items *= 10**12",
            "'a'.ljust(10**12)",
            "1 << 10**11",
            // The machine has this much, and the heap does not.
            "[0] * 10**6",
            "''.join(['a' * 10**5] * 10**4)",
            "('a' * 10**4).replace('a', 'b' * 10**5)",
            "'\\t'.expandtabs(10**8)",
            "'%100000000d' % 1",
            "'%.100000000f' % 1.0",
            "format(1, '100000000')",
            "format(1.0, '.100000000f')",
            "2 ** 10**8",
            "sorted(['a' * 10**5] * 10**3, key=str.upper)",
        ],
    );
}

fn growing_loops(folder: &Path) {
    check_memory_errors(
        folder,
        &[
            "items = []\n    while True: items.append(0)",
            "items = []\n    while True: items.append([1, 2, 3])",
            "items = [0]\n    while True: items += items",
            "table = {}\n    while True: table[len(table)] = 0",
            "members = set()\n    while True: members.add(len(members))",
            // The last sum is refused while the heap is over its limit, which is one error and not two.
            "items = [0] * 180000\n    items + items + items",
            "text = 'a'\n    while True: text += text",
            "texts = []\n    while True: texts.append('abc' * 30 + str(len(texts)))",
            "class Link: pass\n    last = None\n    while True: link = Link(); link.next = last; last = link",
            "last = None\n    while True: last = (last, 1.5)",
            "[(i, i) for i in range(10**10)]",
        ],
    );
}

fn growing_builtins(folder: &Path) {
    check_memory_errors(
        folder,
        &[
            "list(range(10**10))",
            "list(map(str, range(10**10)))",
            "tuple(i for i in range(10**10))",
            "set(range(10**10))",
            "dict.fromkeys(range(10**10))",
            "''.join(map(str, range(10**10)))",
        ],
    );
}

fn growing_recursion(folder: &Path) {
    let body = "import sys; sys.setrecursionlimit(10**5)\n    def down(kept): down([kept] * 200)\n    down(None)";
    check_memory_errors(folder, &[body]);
}

fn uncaught_memory_error(folder: &Path) {
    let Outcome { status, stderr, .. } = run(folder, &["--max-heap=2M", "-c", "x = None\nwhile True: x = [x]"]);
    assert_eq!(status, Some(1), "{stderr}");
    assert!(stderr.contains("line 2, in <module>") && stderr.ends_with("\nMemoryError\n"), "{stderr}");
}

fn garbage_is_within_any_limit(folder: &Path) {
    let code = "ring = [None] * 500\nfor i in range(30000): ring[i % 500] = [i] * 100\nprint(ring[-1][0])";
    for mode in MODES {
        assert_eq!(run(folder, &["--jit", mode, "--max-heap", "2M", "-c", code]), printed("29999\n"), "{mode}");
    }
}

/// The numbers in the line that contains `label`.
fn figures(summary: &str, label: &str) -> Vec<f64> {
    let line = summary.lines().find(|line| line.contains(label)).unwrap_or_else(|| panic!("no {label}: {summary}"));
    line.split([' ', ',']).filter_map(|word| word.parse().ok()).collect()
}

fn nursery_size(folder: &Path) {
    let minor_collections = |size| {
        let code = "for i in range(10000): x = [i] * 100";
        figures(&run(folder, &["--gc-summary", "--nursery", size, "-c", code]).stderr, "collections:")[0]
    };
    // The program allocates about 8 MB, and compiling a trace may take a minor collection too.
    let counts = ["64K", "1M", "64M"].map(minor_collections);
    assert!(counts[0] > 100.0 && (6.0..12.0).contains(&counts[1]) && counts[2] < 3.0, "{counts:?}");
}

fn bad_sizes(folder: &Path) {
    for (option, range, sizes) in [
        ("--max-heap", "2M to 1024T", ["", "lots", "-8M", "0", "1M", "1025T", "99999999999999999999999", "8Q"]),
        ("--nursery", "64K to 16G", ["", "M", "-1", "0", "63K", "17G", "4M4", "NaN"]),
    ] {
        for size in sizes {
            let message =
                format!("sidewinder: {option} takes a size from {range}, not {size:?}; try 'sidewinder -h'\n");
            assert_eq!(run(folder, &[option, size, "-c", "print('started')"]), failed(2, &message));
        }
    }
}

const HOARDING: &str = "
class Kept: pass
class Dropped: pass
kept, dropped = [Kept() for i in range(5000)], [Dropped() for i in range(5000)]
del dropped
print('done')
raise SystemExit(3)
";

fn summary(folder: &Path) {
    let Outcome { status, stdout, stderr } = run(folder, &["--gc-summary", "--nursery=64K", "-c", HOARDING]);
    assert_eq!((status, stdout.as_str()), (Some(3), "done\n"), "{stderr}");
    assert!(figures(&stderr, "allocated:")[0] > figures(&stderr, "alive at exit:")[0], "{stderr}");
    let &[count, total, usual, longest] = &figures(&stderr, "pauses:")[..] else { panic!("{stderr}") };
    assert!(count > 0.0 && usual <= longest && longest <= total + 0.1, "{stderr}");
    assert_eq!(figures(&stderr, "Kept")[1], 5000.0, "{stderr}");
    assert!(!stderr.contains("Dropped"), "{stderr}");
}

fn dump(folder: &Path) {
    let outcome = run(folder, &["--heap-dump", "heap", "-c", HOARDING]);
    assert_eq!(outcome, Outcome { status: Some(3), ..printed("done\n") });
    let text = fs::read_to_string(folder.join("heap")).unwrap();
    assert_eq!(text.lines().next(), Some(r#"{"format":"sidewinder-heap","version":1}"#));
    let count = |name| text.matches(&format!(r#""type":"{name}""#)).count();
    assert_eq!((count("Kept"), count("Dropped")), (5000, 0));

    let between = |start, end| text.lines().filter_map(move |line| Some(line.split_once(start)?.1.split_once(end)?.0));
    let ids: HashSet<_> = between(r#"{"id":"#, ',').collect();
    let referents: HashSet<_> = between(r#""refs":["#, ']').flat_map(|list| list.split_terminator(',')).collect();
    assert_eq!(ids.symmetric_difference(&referents).next(), None, "it has just what something refers to");
}

fn unwritable_dump(folder: &Path) {
    let message = "sidewinder: can't write the heap dump 'absent/heap': [Errno 2] No such file or directory\n";
    assert_eq!(run(folder, &["--heap-dump", "absent/heap", "-c", "print('started')"]), failed(2, message));
    let message = "sidewinder: can't write the heap dump '/dev/full': [Errno 28] No space left on device\n";
    assert_eq!(run(folder, &["--heap-dump", "/dev/full", "-c", "pass"]), failed(2, message));
}

fn classes_are_freed(folder: &Path) {
    let code = "
class Base: pass
def use_a_new_class(n, turns):
    class Derived(Base):
        ballast = [0] * 1000
        def get(self): return self.n
    instance = Derived()
    instance.n = n
    return sum(instance.get() for turn in range(turns))
class Kept(Base): pass
total, before, has_shrunk = 0, 0, False
for n in range(1500):
    total += use_a_new_class(n, 400 if n % 100 == 0 else 1)
    now = len(Base.__subclasses__())
    has_shrunk, before = has_shrunk or now < before, now
print(total, has_shrunk, Kept in Base.__subclasses__())
";
    for mode in MODES {
        let outcome = run(folder, &["--jit", mode, "--max-heap", "6M", "-c", code]);
        assert_eq!(outcome, printed("5313750 True True\n"), "with --jit {mode}");
    }
}

fn traces_die_with_their_code(folder: &Path) {
    let code = "
import gc, jit, weakref
def run(source):
    space = {}
    exec(source, space)
    return weakref.ref(space['spin'])
functions = [run('def step(n): return n + 1\\ndef spin():\\n for n in range(50): step(n)\\nspin()') for _ in range(5)]
gc.collect()
for n in range(50): pass
print([function() for function in functions], jit.counters()['freed'] >= 5)
";
    assert_eq!(run(folder, &["--jit", "stress", "-c", code]), printed("[None, None, None, None, None] True\n"));
}

/// Each result fits, though the buffers in which it is made would not.
fn working_buffers_are_not_charged(folder: &Path) {
    let code = r"
import itertools, math
n = 200_000
for make in (
    lambda: (b'a' * 2 * n).replace(b'a', b'b'),
    lambda: ('\u1234' * 2 * n).replace('\u1234', 'b'),
    lambda: ('a,' * n).split(','),
    lambda: ('\r\n' * n).splitlines(),
    lambda: hex(1 << 40 * n),
    lambda: '%s!' % ('a' * 12 * n),
    lambda: ('\t' * 2 * n).expandtabs(),
    lambda: ('a' * 6 * n + '\U0001f600').encode(),
): print(len(make()), end=' ')
print(math.fsum(itertools.repeat(1.0, 6 * n)))";
    let expected = "400000 400000 200001 200000 2000003 2400001 3200000 1200004 1200000.0\n";
    assert_eq!(run(folder, &["--max-heap", "8M", "-c", code]), printed(expected));
}

fn refused_limit_changes_nothing(folder: &Path) {
    let code = "
import os, resource
resource.setrlimit(resource.RLIMIT_AS, (1 << 42, 1 << 42))
# Root may raise a hard limit.
if os.getuid() == 0:
    try: os.setuid(1)
    except OSError: pass
try: resource.setrlimit(resource.RLIMIT_AS, (200 << 20, resource.RLIM_INFINITY))
except ValueError: print(len(bytes(100 << 20)) >> 20)";
    assert_eq!(run(folder, &["-c", code]), printed("100\n"));
}

fn names_are_freed(folder: &Path) {
    let code = "
import sys
kept = sys.intern('name' + str(7))
for n in range(100000):
    sys.intern(f'name{n}')
print(sys.intern(f'name{7}') is kept)
";
    assert_eq!(run(folder, &["--max-heap", "4M", "-c", code]), printed("True\n"));
}

/// The limit is there from the start, as `ulimit -v` has it, and then is set by a program that has compiled code and threads.
fn check_in_limited_address_space(folder: &Path, program: &str, expected: &str) {
    fs::write(folder.join("grow.py"), program).unwrap();
    let limiting = "
import os, resource, sys, threading
for n in range(5000): pass
released = threading.Event()
waiter = threading.Thread(target=released.wait)
waiter.start()
# A debug build's own code is a good part of any limit.
limit = os.path.getsize(sys.executable) + (250 << 20)
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
released.set()
waiter.join()
";
    for start in ["os.execv(sys.executable, [sys.executable, 'grow.py'])", "exec(open('grow.py').read())"] {
        assert_eq!(run(folder, &["-c", &format!("{limiting}{start}")]), printed(expected), "{start}");
    }
}

fn working_buffers_in_limited_address_space(folder: &Path) {
    let grow = r"
import ast, hashlib, json, marshal, re
long = 'x' * 10**6
def keep(make):
    kept = []
    while True: kept.append(make())
for action in (
    lambda: open('/dev/zero').readline(),
    lambda: open('/dev/zero', 'rb').readline(),
    lambda: json.dumps([long] * 2000),
    lambda: marshal.dumps([long.encode()] * 2000, 2),
    lambda: '%s' * 2000 % ((long,) * 2000),
    lambda: ('a' * 2000).translate({97: long}),
    lambda: ('a,' * 10**7).split(','),
    lambda: re.match('(?:(a)|b)*c', 'a' * 10**7),
    lambda: bin(1 << 2 * 10**8),
    lambda: exec('x = call(x, key=1)\n' * 500_000),
    lambda: eval('[' + 'lambda: 0,' * 10**6 + ']'),
    lambda: ast.parse('a\n' * 10**6),
    lambda: keep(hashlib.sha3_512),
):
    try: action()
    except MemoryError: print('refused')
";
    check_in_limited_address_space(folder, grow, &"refused\n".repeat(13));
}

/// Each argument fits, and is made longer until the work on it does not.
fn long_arguments_in_limited_address_space(folder: &Path) {
    let grow = r"
import binascii, json, math, pickle
def outgrows(item, action):
    length = 4 << 20 if type(item) is not list else 1 << 20
    action(item * (length // 4))
    try:
        while True:
            action(item * length)
            length += length // 2
    except MemoryError: return True
on_text = repr, str.title, str.format, str.expandtabs, json.dumps, pickle.dumps, lambda text: text % ()
on_text += lambda text: (text + '\u1234').find(text), lambda text: hasattr(json, text)
on_bytes = repr, pickle.dumps, int.from_bytes, lambda data: data.decode('utf-16')
on_bytes += binascii.a2b_base64, binascii.b2a_base64, binascii.a2b_qp, binascii.b2a_qp
print(all(outgrows('x', action) for action in on_text), all(outgrows(b'x', action) for action in on_bytes))
print(all(outgrows([0], action) for action in (repr, sorted, math.fsum)), outgrows('x', lambda text: text.replace('x', 'y' * 9)))
";
    check_in_limited_address_space(folder, grow, "True True\nTrue True\n");
}

fn limited_address_space(folder: &Path) {
    let grow = "
import sys, threading
def endless(n): return endless(n + 1) + 1
def fill(make):
    kept = []
    while True: kept.append(make(len(kept)))
def attempt(action, argument):
    try: action(argument)
    except (MemoryError, RecursionError) as error: print(type(error).__name__)
for make in lambda n: [n] * 100, lambda n: bytes(10**7), lambda n: bytearray(10**6), lambda n: 'x' * 5000 + str(n):
    attempt(fill, make)
sys.setrecursionlimit(10**9)
thread = threading.Thread(target=attempt, args=(endless, 0))
thread.start()
thread.join()
attempt(endless, 0)
";
    check_in_limited_address_space(folder, grow, &("MemoryError\n".repeat(4) + &"RecursionError\n".repeat(2)));
}

/// `PR_SET_MDWE` makes the kernel refuse it from then on. One before Linux 6.3 cannot, and then code is compiled as ever.
fn refused_executable_memory(folder: &Path) {
    for first in ["", "total(5000)"] {
        let code = format!(
            "
import ctypes, jit
def total(count):
    result = 0
    for n in range(count): result += n if n < 20000 else 1
    return result
{first}
is_refused = ctypes.CDLL(None).prctl(65, 1, 0, 0, 0) == 0
traces = lambda: jit.counters()['loops'] + jit.counters()['bridges']
before = traces()
print(total(30000), (traces() == before) == is_refused)
"
        );
        assert_eq!(run(folder, &["-c", &code]), printed("200000000 True\n"), "{first}");
    }
}
