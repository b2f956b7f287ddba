"""Operations that have a quick path give what their general one does, and in CPython's order."""

import operator
import re
from collections import namedtuple

from _support import attempt

state = 1


def roll(sides):
    global state
    state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
    return (state >> 33) % sides


def digest(items):
    return hash(tuple(items))


def some_set():
    made = {roll(200) for _ in range(roll(40) ** 2 // 30)}
    for _ in range(roll(8)):
        made.discard(roll(200))
    return made


for name in "or_", "and_", "sub", "xor", "ior", "iand", "isub", "ixor":
    print(name, digest(tuple(getattr(operator, name)(some_set(), some_set())) for _ in range(12)))
for name in "union", "intersection", "difference", "symmetric_difference":
    print(name, digest(tuple(getattr(some_set(), name)(kind(some_set()))) for kind in [list, frozenset] * 4))
small, large = frozenset({1, 2}), {1, 2, 3}
print(small <= large, small < small, large >= small, large != small, small.isdisjoint([3]), large.issuperset((1, 4)))
attempt(lambda: large.symmetric_difference([1], [2]), lambda: large.symmetric_difference(), lambda: large - large)

EDGES = [0, -1, 63, 64, 127, 2**62, -(2**63), 2**64 - 1, 2**126 + 5, -(2**127), 2**127 - 1]
for name in "add", "sub", "mul", "and_", "or_", "xor", "lt", "eq":
    print(name, digest(getattr(operator, name)(x, y) for x in EDGES for y in EDGES))
print(digest((x // y, x % y) for x in EDGES for y in EDGES if y), digest(EDGES))
print(digest((x << y, x >> y) for x in EDGES for y in (0, 1, 63, 64, 127, 128)))


class Counted:
    asked = 0

    def __hash__(self):
        Counted.asked += 1
        return 5


class Reversed(tuple):
    def __hash__(self):
        return hash(self[::-1])

    def __eq__(self, other):
        return self[::-1] == other


Point = namedtuple("Point", "x y")
key, table = (Counted(), 1), {(1, 2): "plain", (2, 1): "reversed"}
print(hash(key) == hash(key), Counted.asked, table[Point(1, 2)], table[Reversed((1, 2))], hash((Reversed((1, 2)),)))

print("%s|%d|%%|%d|%s|%#s|%0d|%-d" % ("é€", -3, True, (1,), 2, 4, 5), "%(a)s %(a)r" % {"a": (1, 2)})

text = "".join("abc €"[roll(5)] for _ in range(400))
for pattern in "abc|cab", "[ab]c{2,}", "a(?!bc)b", "(?:ab?){2}c", r"\bab*c", "€[^a]b", "a(?=b)", "(?i)AB.?C", "(a)b\\1":
    print(pattern, digest(match.span() for match in re.finditer(pattern, text)))
