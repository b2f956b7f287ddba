"""Corners of scopes, builtins, operators, tracing and code objects."""

import gc
import sys
import types

from _support import attempt


class Items(list):
    def __add__(self, other):
        return Items(list.__add__(self, other))


items = Items([1])
items.extend(items)
items[:] = items
attempt(lambda: items, lambda: items + (1,), lambda: "a".__add__(1), lambda: [1] * None, lambda: 2.0 * (1,))


class Operand:
    def __radd__(self, other):
        return "radd"

    def __rmul__(self, other):
        return "rmul"

    def __index__(self):
        return 2


grown = [1]
grown += Operand()
print(grown, [1] * Operand(), "a" * Operand(), b"a" + Operand(), (1,) + Operand(), 1.5 * Operand())

x = 5
print([eval("x * 2") for x in [1, 2]], [[sorted(locals()) for y in "a"] for x in "b"], x)
try:
    [1 / 0 for x in "a"]
except ZeroDivisionError:
    print(locals() is globals())


def names(n):
    return ["{n}".format(**locals()) for n in "ab"], [[n for n in n] for n in ["cd"]], locals()


print(names(1), names.__code__.co_varnames)
attempt(
    lambda: eval("len", {"__builtins__": None}),
    lambda: eval("q", {"__builtins__": types.MappingProxyType({"q": 1})}),
    lambda: exec("import os", {"__builtins__": {}}),
    lambda: exec("class A: pass", {"__builtins__": {}}),
    lambda: exec("import os", {"__builtins__": {"__import__": lambda name, *rest: print(name)}}),
)


class Base:
    pass


class Derived(Base):
    def method(self):
        pass


Base.__del__ = lambda self: print("finalized", type(self).__name__)
Derived()
gc.collect()


def leaving(n):
    with memoryview(b""):
        if n:
            return n
    for _ in "a":
        try:
            break
        finally:
            n = 1
    try:
        return n
    finally:
        n = 2


def tracer(frame, event, _):
    print(event[0], frame.f_lineno - frame.f_code.co_firstlineno, end=" ")
    return tracer


sys.settrace(tracer)
leaving(1), leaving(0)
sys.settrace(None)

nested = other = ()
for i in range(1500):
    nested, other = (i, nested), (i, other)
print(hash(nested), nested == other, len(repr(nested)))


def sample(a):
    "Doc."
    return a + 1000, "text", abs(-a), lambda: 2.5


def changed(**changes):
    return types.FunctionType(sample.__code__.replace(**changes), {})


code = sample.__code__
swaps = {1000: 2**70, "text": b"bytes"}
print(changed(co_consts=tuple(swaps.get(it, it) for it in code.co_consts), co_argcount=1)(1)[:3])
print(changed(co_names=("str",), co_varnames=("b",))(b=3)[:3], hex(Derived.method.__code__.co_flags))
attempt(lambda: code.replace(co_name=1), lambda: code.replace(name="a"))
print(types.TracebackType(None, sys._getframe(), 0, 4200).tb_lineno)


class Noisy(int):
    def __lt__(self, other):
        print(f"{self}<{other}", end=" ")
        return self // 10 < other // 10


for numbers in [30, 31, 20, 21, 22, 10, 40, 5], [10, 20, 15, 5], [11, 12, 5, 6], [3]:
    print(sorted(map(Noisy, numbers)))
attempt(lambda: sorted([3, 2, "a", 1]), lambda: "a".split(maxsplt=1), lambda: 1 << 2**70)
attempt(lambda: type("A", (tuple,), {"__slots__": ("a",)}))
print([frozenset({1, 65}) <= frozenset(other) for other in ({1}, {1, 65}, {65, 2}, {1.0, 65, 3})])
