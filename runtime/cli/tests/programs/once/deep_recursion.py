"""With the limit raised, calls go a million deep, and chains of other things nearly as far."""

import itertools
import json
import sys
import threading

sys.setrecursionlimit(1_000_100)


def depth(n):
    return n and 1 + depth(n - 1)


print(depth(1_000_000))
thread = threading.Thread(target=lambda: print(depth(1_000_000)))
thread.start()
thread.join()
try:
    depth(-1)
except RecursionError as error:
    print(error)


def passing_on(inner):
    yield from inner


for wrap in passing_on, itertools.chain, lambda inner: map(abs, inner):
    items = iter([1, 2])
    for _ in range(5_000):
        items = wrap(items)
    print(list(items))

last = None
for _ in range(100_000):
    context, last = last, ValueError()
    last.__context__ = context
try:
    try:
        raise last
    except ValueError:
        1 / 0
except ZeroDivisionError as error:
    print(error.__context__ is last)

for start in 0, 63, 64, 65, 300:
    levels = [[] for _ in range(400)]
    for outer, inner in itertools.pairwise(levels + [levels[start]]):
        outer.append(inner)
    try:
        json.dumps(levels[0])
    except ValueError as error:
        print(len(repr(levels[0])), len(repr(levels[0])), error)
