//! Stacks that fill up, and source at and past the compiler's limits. CPython crashes on some of these.

use crate::command::{in_folders, printed, run};
use libtest_mimic::Trial;
use std::path::Path;

pub fn trials() -> impl Iterator<Item = Trial> {
    in_folders![
        compiled_recursion_fills_the_stack,
        builtins_fill_the_stack,
        finalizers_run_at_the_recursion_limit,
        a_cycle_closes_near_the_limit,
        deep_source_on_any_stack,
        many_warnings
    ]
    .into_iter()
}

/// With frames this wide, the stack is full long before the recursion limit is reached.
fn compiled_recursion_fills_the_stack(folder: &Path) {
    let names = (0..200).map(|index| format!("v{index}")).collect::<Vec<_>>().join(", ");
    let code = format!(
        "import sys\nsys.setrecursionlimit(10**7)\n\
         def f(n, {names}): return n and f(n - 1, {names})\n\
         for _ in range(300): f(10, *range(200))\n\
         try: f(2_000_000, *range(200))\n\
         except RecursionError: print('too deep')"
    );
    assert_eq!(run(folder, &["-c", &code]), printed("too deep\n"));
}

/// No Python frame counts these calls. A greenlet's stack is the quickest to fill.
fn builtins_fill_the_stack(folder: &Path) {
    let code = "
from functools import partial
from greenlet import greenlet
from itertools import chain
class Sized: pass
Sized.__len__ = staticmethod(partial(len, Sized()))
parts = []
parts.append(chain.from_iterable(parts))
for action in Sized.__len__, parts[0].__next__:
    try: greenlet(action).switch()
    except RecursionError: print('too deep')";
    assert_eq!(run(folder, &["-c", code]), printed("too deep\ntoo deep\n"));
}

/// A collection may come at any depth, and not where the object was dropped.
fn finalizers_run_at_the_recursion_limit(folder: &Path) {
    let code = "
import gc
def descend(n): return n and descend(n - 1)
class Calling:
    def __del__(self): print(descend(100))
def collect_at_the_limit(kept):
    try: collect_at_the_limit(kept)
    except RecursionError:
        kept.clear()
        gc.collect()
collect_at_the_limit([Calling()])
print('after')";
    assert_eq!(run(folder, &["-c", code]), printed("0\nafter\n"));
}

fn a_cycle_closes_near_the_limit(folder: &Path) {
    let code = "
import json
levels = [[] for _ in range(9900)]
for outer, inner in zip(levels, levels[1:] + [levels[5000]]): outer.append(inner)
try: json.dumps(levels[0])
except ValueError as error: print(error)";
    assert_eq!(run(folder, &["-c", code]), printed("Circular reference detected\n"));
}

fn deep_source_on_any_stack(folder: &Path) {
    let code = "
import ast, threading
from greenlet import greenlet
def compile_all():
    source = '-' * 4900 + '1'
    print(eval(source), eval(compile(ast.parse(source, mode='eval'), '', 'eval')))
    for attempt in eval, ast.parse:
        try: attempt('-' * 10**6 + '1')
        except SyntaxError as error: print(error)
compile_all()
threading.Thread(target=lambda: greenlet(compile_all).switch()).start()";
    let refusal = "an expression has more than 100000 operators\n";
    assert_eq!(run(folder, &["-c", code]), printed(&format!("1 1\n{refusal}{refusal}").repeat(2)));
}

/// If each cost the length of the source, these would copy 20 GB.
fn many_warnings(folder: &Path) {
    let code = r"
import warnings
with warnings.catch_warnings(record=True, action='always') as caught:
    compile('x is 1\n' * 5000 + '#' * 4_000_000, 'f', 'exec')
print(len(caught), caught[-1].lineno)";
    assert_eq!(run(folder, &["-c", code]), printed("5000 5000\n"));
}
