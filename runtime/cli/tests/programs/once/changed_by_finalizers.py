"""Finalizers that empty a container while it is being searched, sorted or copied."""

import gc
from collections import deque


class Clearing:
    def __init__(self, victim):
        self.victim = victim

    def __del__(self):
        self.victim.clear()


class Collecting:
    victim = None

    def __eq__(self, other):
        if Collecting.victim is not None:
            Clearing(Collecting.victim)
            Collecting.victim = None
            gc.collect()
        return False

    __lt__ = __eq__

    def __hash__(self):
        return 0


for make in list, deque, set, dict.fromkeys:
    for action in lambda victim: 0 in victim, lambda victim: len(sorted(victim)), lambda victim: len(set(iter(victim))):
        Collecting.victim = victim = make([Collecting() for _ in range(5)])
        try:
            print(action(victim), len(victim))
        except RuntimeError as error:
            print(error)
