//! Snapshots of the code for small programs. `INSTA_UPDATE=always cargo test` rewrites them.

use crate::{definition, module};

macro_rules! snapshots {
    ($($name:ident: $compile:ident($source:literal);)*) => {$(
        #[test]
        fn $name() {
            insta::assert_snapshot!(stringify!($name), $compile($source).to_string(), $source);
        }
    )*};
}

snapshots! {
    parallel_assignment: definition("
def fib(n):
    a, b = 0, 1
    for _ in range(n):
        a, b = b, a + b
    b, a = a, b
    return a");
    conditions: definition("
def f(a, b):
    while 1:
        if a is None or not 0 <= a < b:
            continue
        if a in [1, -2]:
            break
    a = b or a
    return a < b < 3");
    unbound_locals: definition("
def f(a):
    if a:
        x = 1
    y = x + x
    del a
    return y, a");
    inline_assignment: definition("
def f(x):
    y = x + (x := 2)
    while (x := x.next) is not None:
        y += x");
    calls: definition("
def f(a, b):
    a.m(g(b), k=1)
    g(*a)
    return g(1, *a, k=2, **b, j=3)");
    targets: definition("
def f(a):
    x, (y, *a.rest) = a[1:] = a
    a.n += 1
    a[x] //= y");
    displays: definition("
def f(a):
    return [1, 2, 3], {a, *a}, {1: a, **a}, f'x{a!r:>{a}}{a=}'");
    finally_exits: definition("
def f(a):
    for x in a:
        try:
            if x:
                continue
            return x
        finally:
            x = 0");
    except_clauses: definition("
def f(a):
    try:
        a()
    except A as e:
        return e
    except B:
        raise
    else:
        a = 1");
    with_statement: definition("
def f(a):
    with a as x:
        return x()");
    comprehensions: definition("
def f(x):
    return [x for x in x if x], {y: lambda: y for y in x}, (z for z in x)");
    generators: definition("
def f(a):
    x = yield lambda: a
    return (yield from x)");
    classes: definition("
def f(outer):
    @decorate
    class C(Base, flag=True):
        'Doc.'
        __private = outer
        def m(self, a=1, *, __b=2):
            self.x = super().m(lambda: self)");
    top_level: module("
'Doc.'
from __future__ import annotations
import a.b, a.b as c
from ..d import e as f
x: Undefined = 1
assert x, 'no'
del x");
}
