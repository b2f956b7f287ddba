"""Deques as sliding windows and rotating circles, and an `OrderedDict` as a cache."""

import sys
from collections import OrderedDict, deque


def main(scale):
    seed, check = 1, 0
    window, peaks, circle, cache = deque(maxlen=20), deque(), deque([0]), OrderedDict()
    for n in range(700000 * scale):
        seed = seed * 48271 % 2147483647
        value = seed % 3000
        window.append(value)
        while peaks and peaks[-1][0] <= value:
            peaks.pop()
        peaks.append((value, n))
        if peaks[0][1] < n - 100:
            peaks.popleft()
        circle.rotate(7 if n % 23 == 0 else -1)
        circle.append(value)
        if value in cache:
            cache.move_to_end(value)
        else:
            cache[value] = n
            if len(cache) > 1000:
                check += cache.popitem(last=False)[1]
        check += peaks[0][0] + (sum(window) if n % 10 == 0 else 0)
    print(check, circle[0])


main(int(sys.argv[1]) if sys.argv[1:] else 1)
