"""Ackermann's function, which recurses thousands of calls deep."""

import sys


def ackermann(m, n):
    if m == 0:
        return n + 1
    if n == 0:
        return ackermann(m - 1, 1)
    return ackermann(m - 1, ackermann(m, n - 1))


sys.setrecursionlimit(100_000)
print([ackermann(3, 9) for _ in range(4)])
