"""Containers that are emptied or grown by the very methods that they call on their items and arguments."""

import bisect
import heapq
import json
from array import array
from collections import OrderedDict, deque

from _support import attempt


class Meddler:
    """Its next use, of any kind, changes the victim."""

    change = None

    def __init__(self, answer=False):
        self.answer = answer

    def meddle(self, *ignored):
        change, Meddler.change = Meddler.change, None
        if change:
            change()
        return self.answer

    __eq__ = __lt__ = __gt__ = __call__ = meddle

    def __hash__(self):
        return int(self.meddle() and 0)

    def __index__(self):
        return int(self.meddle())

    def __repr__(self):
        return self.meddle() and "yes" or "no"


def check(make, grow, *actions):
    def outcome(action, change):
        victim = make()
        Meddler.change = lambda: change(victim)
        result = action(victim)
        return result is victim or result, Meddler.change is None, len(victim)

    for action in actions:
        attempt(lambda: outcome(action, lambda victim: victim.clear()), lambda: outcome(action, grow))


def meddlers():
    return [Meddler(), Meddler(), Meddler(True)]


def extend(victim):
    victim.extend([1] * 20)


def store(victim, key, value):
    victim[key] = value


searches = [lambda c: 7 in c, lambda c: c.count(7), lambda c: c.index(7), lambda c: c.remove(7)]
check(meddlers, extend, *searches, lambda c: c == [7, 7, 7], lambda c: c < [7, 7, 7])
check(meddlers, extend, list.sort, lambda c: c.sort(key=Meddler()), max, heapq.heapify, heapq.heappop)
check(meddlers, extend, lambda c: heapq.heappush(c, 7), lambda c: bisect.bisect(c, 7), lambda c: bisect.insort(c, 7))
check(meddlers, extend, lambda c: len(json.dumps(c, default=Meddler())), bytes)
check(lambda: deque(meddlers()), extend, *searches, lambda c: c == deque([7, 7, 7]))

for make in lambda: [1, 2, 3], lambda: bytearray(b"abc"), lambda: array("i", [1, 2, 3]), lambda: deque([1, 2, 3]):
    check(make, extend, lambda c: c[Meddler(2)], lambda c: store(c, Meddler(2), 0), lambda c: c.insert(Meddler(2), 0))
for make in lambda: [1, 2, 3], lambda: bytearray(b"abc"):
    check(make, extend, lambda c: c[Meddler(2) :], lambda c: c.pop(Meddler(2)), lambda c: c.__delitem__(Meddler(2)))
check(lambda: bytearray(b"abc"), extend, lambda c: store(c, 2, Meddler(1)), lambda c: c.append(Meddler(1)))


def add_keys(victim):
    victim.update(dict.fromkeys(range(1, 30)))


for make in dict.fromkeys, OrderedDict.fromkeys, set:
    check(lambda: make(meddlers()), add_keys, lambda c: 0 in c, lambda c: Meddler() in c)
check(lambda: dict.fromkeys(meddlers()), add_keys, lambda c: c.get(0, 1), lambda c: c.pop(0, 1))
check(lambda: dict.fromkeys(meddlers()), add_keys, lambda c: c.setdefault(0))
check(lambda: dict.fromkeys(meddlers()), add_keys, lambda c: store(c, 0, 1), lambda c: len(repr(c)) > 0)
check(lambda: set(meddlers()), add_keys, lambda c: c.add(0), lambda c: c.discard(0), lambda c: len(c & {0}))
check(lambda: {"a": Meddler(True), "b": 1}, add_keys, lambda c: c == {"a": 1, "b": 1})
