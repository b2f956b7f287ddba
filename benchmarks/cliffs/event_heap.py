"""Priority queues of tuples, and of objects that define `__lt__`."""

import heapq
import sys


class Event:
    def __init__(self, time, name):
        self.time, self.name = time, name

    def __lt__(self, other):
        return self.time < other.time


def main(scale):
    seed, check = 1, 0
    pairs, events = [], [Event(n, n) for n in range(3000 * scale)]
    for n in range(250000 * scale):
        seed = seed * 48271 % 2147483647
        heapq.heappush(pairs, (seed % 5000 / 7, n, "job"))
        if n % 3:
            check += heapq.heappop(pairs)[1]
        first = heapq.heappop(events)
        heapq.heappush(events, Event(first.time + seed % 9000, n))
    print(check, events[0].time, heapq.nsmallest(2, pairs), list(heapq.merge(range(3), range(3))))


main(int(sys.argv[1]) if sys.argv[1:] else 1)
